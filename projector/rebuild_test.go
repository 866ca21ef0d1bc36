package projector_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
)

func TestRebuildRefusesALogAlteredBeforeItsLastMessage(t *testing.T) {
	r := newRig(t)
	r.append(bpPaid)
	r.append(bpWithdrawn)
	r.view().Close()
	path, err := books.Current(r.Dir)
	require.NoError(t, err)
	db, err := books.OpenDatabase(path, "")
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec("UPDATE frames SET digest = zeroblob(16) WHERE sequence = 1")
	require.NoError(t, err)

	_, err = r.Rebuild(t.Context())
	assert.ErrorIs(t, err, projector.ErrOtherLog)
	assert.ErrorContains(t, err, "position 1:0")
	assert.FileExists(t, path, "the old books stay")
}

func TestAnInterruptedRebuildLeavesTheOldBooksAndNothingElse(t *testing.T) {
	r := newRig(t)
	history := simulator.Simulate(simulator.Options{Seed: 5, Deliveries: 15_000})
	r.append(recordsOf(history)...)
	r.view().Close()
	before, err := os.ReadDir(r.Dir)
	require.NoError(t, err)

	ctx, interrupt := context.WithCancel(t.Context())
	other := r.projectorIn(r.Dir)
	other.Progress = func(uint64, uint64) { interrupt() }
	_, err = other.Rebuild(ctx)
	require.ErrorIs(t, err, context.Canceled)

	after, err := os.ReadDir(r.Dir)
	require.NoError(t, err)
	assert.True(t, slices.EqualFunc(before, after, func(a, b os.DirEntry) bool { return a.Name() == b.Name() }), "%v became %v", before, after)
	requireBalances(t, history.Balances, r.view(), 0)
}

// Each reader has a projector of its own, as another process would.
func TestReadersNeverFailOrGoBackAcrossSwitches(t *testing.T) {
	r := newRig(t)
	history := simulator.Simulate(simulator.Options{Seed: 6, Operations: 150})
	ctx, stop := context.WithCancel(t.Context())
	var readers errgroup.Group
	for range 4 {
		reader := r.projectorIn(r.Dir)
		readers.Go(func() error {
			var held []*books.View // open views make the next one need a new connection
			defer func() {
				for _, view := range held {
					view.Close()
				}
			}()
			for ctx.Err() == nil {
				view, err := reader.View(t.Context())
				if err != nil {
					return err
				}
				if len(held) > 0 {
					assert.GreaterOrEqual(t, view.Position, held[len(held)-1].Position)
				}
				if held = append(held, view); len(held) > 8 {
					if _, err := held[0].Balances(books.Selection{}, 0); err != nil {
						return err
					}
					held[0].Close()
					held = held[1:]
				}
			}
			return nil
		})
	}
	for records := range slices.Chunk(recordsOf(history), 8) {
		r.append(records...)
		rebuilt, err := r.Rebuild(t.Context())
		assert.NoError(t, err)
		assert.Empty(t, rebuilt.Changes)
	}
	stop()
	require.NoError(t, readers.Wait())
	requireBalances(t, history.Balances, r.view(), 0)
	databases, err := filepath.Glob(filepath.Join(r.Dir, "*.db"))
	require.NoError(t, err)
	assert.Len(t, databases, 1)
}
