//go:build linux

package faults

import (
	"encoding/binary"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
)

const (
	blockFile = "log/jetstream/$G/streams/LASTRO/msgs/1.blk"
	indexFile = "log/jetstream/$G/streams/LASTRO/msgs/index.db"
	damaged   = "the log is damaged at position "
	pageBytes = 16384
)

// original is a stopped ledger, and what its owner has kept elsewhere.
type original struct {
	*machine
	history            *simulator.History
	backup, checkpoint string
	// midway is a position in the middle of the log, with the balances known then.
	midway, end    string
	midwayBalances map[simulator.Wallet]simulator.Balance
}

func newOriginal(t *testing.T) original {
	elsewhere := t.TempDir()
	o := original{
		machine: newMachine(t, t.TempDir(), nil), history: simulator.Simulate(simulator.Options{Seed: *seed, Operations: 300}),
		backup: filepath.Join(elsewhere, "backup"), checkpoint: filepath.Join(elsewhere, "checkpoint"),
	}
	serve, half := o.serve(), len(o.history.Deliveries)/2
	send(serve, o.history.Deliveries[:half]...)
	o.midway, o.midwayBalances = o.balances()
	send(serve, o.history.Deliveries[half:]...)
	o.end, _ = o.balances()
	o.expect(0, "backup", o.backup)
	require.NoError(t, os.WriteFile(o.checkpoint, []byte(o.expect(0, "checkpoint").stdout), 0o600))
	serve.stop()
	return o
}

// heir is a new machine with some of the original's folders.
func (o original) heir(t *testing.T, external *eventlog.External, folders ...string) *machine {
	m := newMachine(t, t.TempDir(), external)
	for _, folder := range folders {
		require.NoError(t, os.CopyFS(m.path(folder), os.DirFS(o.path(folder))))
	}
	return m
}

// requireSameLedger checks the balances, the positions and the checkpoint.
func (o original) requireSameLedger(m *machine) {
	end, balances := m.balances()
	require.Equal(m.t, o.end, end)
	require.Equal(m.t, o.history.Balances, balances)
	_, balances = m.balances("--known-at", o.midway)
	require.Equal(m.t, o.midwayBalances, balances)
	m.expect(0, "verify", "--checkpoint", o.checkpoint)
}

// lastMessage returns where a block's last message starts. Each begins with its length, whose top bit is a flag.
func lastMessage(block []byte) (start int) {
	for next := 0; next < len(block); next += int(binary.LittleEndian.Uint32(block[next:]) &^ (1 << 31)) {
		start = next
	}
	return start
}

func TestDamageIsReportedAndRestoreRecovers(t *testing.T) {
	begin(t)
	o := newOriginal(t)
	mark, err := os.ReadFile(o.path(eventlog.MarkFile))
	require.NoError(t, err)
	copyOf := func(t *testing.T) *machine {
		m := o.heir(t, nil, "log", "keys", "books", "run")
		require.NoError(t, os.WriteFile(m.path(eventlog.MarkFile), mark, 0o600))
		return m
	}
	o.requireSameLedger(copyOf(t)) // so it is the damage that is refused below, and not the copy

	damages := map[string]func([]byte) []byte{
		"a flipped bit":             func(block []byte) []byte { block[len(block)/2] ^= 1; return block },
		"a flipped bit at the end":  func(block []byte) []byte { block[len(block)-20] ^= 1; return block },
		"a zeroed page":             func(block []byte) []byte { clear(block[4096:8192]); return block },
		"cut within a message":      func(block []byte) []byte { return block[:len(block)-20] },
		"cut before a last message": func(block []byte) []byte { return block[:lastMessage(block)] },
		"emptied":                   func([]byte) []byte { return []byte{} },
	}
	losses := map[string][]string{
		"alone":                   nil,
		"books deleted":           {"books"},
		"books and index deleted": {"books", indexFile},
		"books and the mark gone": {"books", eventlog.MarkFile},
	}
	for damage, change := range damages {
		for loss, paths := range losses {
			t.Run(damage+", "+loss, func(t *testing.T) {
				m := copyOf(t)
				block := edit(m, change)
				for _, path := range paths {
					require.NoError(t, os.RemoveAll(m.path(path)))
				}
				requireReported(m)
				serve := m.launchReceiver("ingest")
				serve.awaitReadiness(http.StatusServiceUnavailable)
				send(serve, o.history.Deliveries[0])
				serve.stop()
				assert.Contains(t, serve.printed(), damaged)
				after, err := os.ReadFile(m.path(blockFile))
				require.NoError(t, err)
				assert.Equal(t, block, after, "the evidence is untouched")

				m.expect(0, "restore", o.backup)
				_, balances := m.balances()
				assert.Equal(t, o.history.Balances, balances)
			})
		}
	}

	t.Run("only the books remember", func(t *testing.T) {
		m := o.heir(t, nil, "log", "books")
		edit(m, damages["cut before a last message"])
		require.NoError(t, os.Remove(m.path(indexFile)))
		assert.Empty(t, m.expect(1, "balances").stdout)
		m.expect(1, "rebuild")
		m.expect(3, "verify")
	})
	t.Run("only a checkpoint remembers", func(t *testing.T) {
		m := o.heir(t, nil, "log", "keys")
		edit(m, damages["cut before a last message"])
		require.NoError(t, os.Remove(m.path(indexFile)))
		m.expect(3, "verify", "--checkpoint", o.checkpoint)
	})
	t.Run("under a running serve", func(t *testing.T) {
		m := copyOf(t)
		m.serve()
		edit(m, damages["a flipped bit"])
		requireReported(m)
	})
	t.Run("restore", func(t *testing.T) {
		m := o.heir(t, nil, "keys")
		m.expect(0, "restore", o.backup)
		o.requireSameLedger(m)
	})
}

// edit changes the log's block in place, and returns its new content.
func edit(m *machine, change func([]byte) []byte) []byte {
	block, err := os.ReadFile(m.path(blockFile))
	require.NoError(m.t, err)
	block = change(block)
	require.NoError(m.t, os.WriteFile(m.path(blockFile), block, 0o600))
	return block
}

func requireReported(m *machine) {
	balances := m.expect(1, "balances")
	require.Empty(m.t, balances.stdout)
	require.Contains(m.t, balances.stderr, damaged)
	found := ask[struct{ Differences []struct{ Position string } }](m, 3, "verify")
	require.NotEmpty(m.t, found.Differences)
	require.Contains(m.t, balances.stderr, damaged+found.Differences[0].Position+":", "both name the same place")
}
