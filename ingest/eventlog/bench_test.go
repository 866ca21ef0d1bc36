package eventlog_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/schema"
)

// typical returns a delivery of about 600 bytes, of which a fifth is random.
func typical() schema.Record {
	return delivery(strings.Repeat(`"field":"value",`, 30) + fmt.Sprintf("%x", [...]uint64{
		rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64()}))
}

func BenchmarkAppend(b *testing.B) {
	log := open(b, eventlog.Options{DataDir: b.TempDir()})
	b.SetParallelism(32)
	b.ReportAllocs()
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, err := log.Append(b.Context(), typical()); err != nil {
				assert.NoError(b, err)
			}
		}
	})
}

func BenchmarkMillionDeliveries(b *testing.B) {
	options := eventlog.Options{DataDir: b.TempDir()}
	log := open(b, options)
	const frames, each = 10_000, 100
	records := make([]schema.Record, each)
	for range frames {
		for i := range records {
			records[i] = typical()
		}
		require.NoError(b, log.AppendAll(b.Context(), records))
	}
	read := func(b *testing.B, from, to uint64) {
		for _, err := range log.Read(b.Context(), from, to) {
			require.NoError(b, err)
		}
	}
	b.Run("replay", func(b *testing.B) {
		for b.Loop() {
			read(b, 1, frames)
		}
	})
	b.Run("one message", func(b *testing.B) {
		for b.Loop() {
			sequence := 1 + rand.Uint64N(frames)
			read(b, sequence, sequence)
		}
	})
	require.NoError(b, log.Close())
	b.Run("open and close", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, open(b, options).Close())
		}
	})
}
