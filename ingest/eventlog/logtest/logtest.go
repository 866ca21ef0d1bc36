// Package logtest makes logs for tests.
package logtest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/schema"
)

// Store makes a data folder's log of these frames, whatever they hold, with every checksum and the high-water mark valid.
func Store(t testing.TB, dataDir string, frames [][]byte) {
	t.Helper()
	restoration, err := eventlog.BeginRestore(t.Context(), eventlog.Options{DataDir: dataDir})
	require.NoError(t, err)
	require.NoError(t, restoration.SetAside(t.Context(), false, 0))
	require.NoError(t, restoration.Fill(t.Context(), uint64(len(frames)), func(yield func(schema.Message, error) bool) {
		for i := 0; i < len(frames) && yield(schema.Message{Sequence: uint64(i + 1), Data: frames[i]}, nil); i++ {
		}
	}))
	_, err = restoration.Finish(t.Context())
	require.NoError(t, err)
	require.NoError(t, restoration.Close())
}
