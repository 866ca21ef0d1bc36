package main

import (
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/projector/books"
)

func TestTheRebuildingPage(t *testing.T) {
	t.Parallel()
	output := runPage(t, "rebuilding.md")
	assert.Contains(t, output, "No balance changed.")
	assert.Contains(t, output, "No operation would change.")
}

func (f folder) databases() []string {
	paths, err := filepath.Glob(filepath.Join(f.dir, "books", "*.db"))
	require.NoError(f.t, err)
	return paths
}

// killRebuild kills a rebuild that has begun its new database, and reports whether that was before its switch.
func (f folder) killRebuild() bool {
	dir := filepath.Join(f.dir, "books")
	before, err := books.Current(dir)
	require.NoError(f.t, err)
	known := f.databases()
	rebuild := f.command("rebuild")
	require.NoError(f.t, rebuild.Start())
	require.Eventually(f.t, func() bool {
		return slices.ContainsFunc(f.databases(), func(path string) bool { return !slices.Contains(known, path) })
	}, patience, time.Millisecond)
	_ = rebuild.Process.Kill()
	_ = rebuild.Wait()
	after, err := books.Current(dir)
	require.NoError(f.t, err)
	return after == before
}

func TestRebuildsUnderLoadAndKilledKeepBalancesAndDecisions(t *testing.T) {
	t.Parallel()
	history := simulator.Simulate(simulator.Options{Seed: 9, Deliveries: 20_000})
	f := newFolder(t, history.Config)
	s := f.serve()
	early, late := history.Deliveries[:8000], history.Deliveries[8000:]
	_, err := simulator.Sender{URL: s.URL}.Send(t.Context(), slices.Values(early))
	require.NoError(t, err)

	// These decisions cancel out, so the simulator's balances still hold.
	type recorded struct{ Decision string }
	f.run("import", "bank", "../../fixtures/statements/nubank.csv", "--account", "nubank")
	f.run("undo", runJSON[recorded](f, exitFine, "void", "1:0", "--reason", "a test").Decision, "--reason", "a test")
	for _, amount := range []string{"-29.90", "29.90"} {
		f.run("adjust", "correction", "--source", "loja", "--wallet", "principal", "--amount", amount, "--against", "expenses:fees:other", "--at", "2026-09-02", "--reason", "a test")
	}
	f.run("close", "2026-09", "--reason", "a test")
	decisions := f.run("decisions", "--format", "csv")
	closedMonth := f.run("report", "trial-balance", "--month", "2026-09", "--format", "csv")

	// The load goes on, with duplicates once the history is spent, until the rebuilds are over.
	var rebuilt atomic.Bool
	var load errgroup.Group
	load.Go(func() error {
		_, err := simulator.Sender{URL: s.URL, Connections: 4}.Send(t.Context(), func(yield func(simulator.Delivery) bool) {
			for i := 0; (i < len(late) || !rebuilt.Load()) && yield(late[i%len(late)]); i++ {
			}
		})
		return err
	})
	for attempt := 0; !f.killRebuild(); attempt++ {
		require.Less(t, attempt, 20, "no kill landed before the switch")
	}
	assert.Len(t, f.databases(), 2)
	assert.Equal(t, decisions, f.run("decisions", "--format", "csv"), "the old books are in service")
	rebuild := f.expect(exitFine, "rebuild")
	assert.Contains(t, rebuild.stdout, "No balance changed.")
	assert.Empty(t, rebuild.stderr, "a progress bar is for terminals")
	f.run("verify")
	rebuilt.Store(true)
	require.NoError(t, load.Wait())

	assert.Equal(t, simulated(history.Balances), f.balances())
	assert.Equal(t, decisions, f.run("decisions", "--format", "csv"))
	assert.Equal(t, closedMonth, f.run("report", "trial-balance", "--month", "2026-09", "--format", "csv"))
	again := runJSON[struct{ Added, Skipped int }](f, exitFine, "import", "bank", "../../fixtures/statements/nubank.csv", "--account", "nubank", "--dry-run")
	assert.Equal(t, [2]int{0, 4}, [2]int{again.Added, again.Skipped})
	assert.Len(t, f.databases(), 1)
	s.stop()
	f.run("verify")
}

func TestBooksOfOtherRulesAreComparedThenRebuiltWithTheChangeReported(t *testing.T) {
	t.Parallel()
	f := fivePayments(t)
	assert.Contains(t, f.run("rebuild", "--dry-run"), "No balance would change.")
	// As if an earlier version had taken a fee of 1.50 from the second payment.
	f.editBooks(`UPDATE progress SET version = 'sql 1, rules 0';
		UPDATE entries SET postings = replace(replace(postings, ',1900]', ',1850]'), ',100]', ',150]') WHERE id = 2;
		UPDATE monthly_totals SET low = low + CASE low WHEN 14500 THEN -50 WHEN 500 THEN 50 ELSE 0 END`)
	type change struct{ ID, Account, Before, After string }
	type changes struct{ Accounts, Operations []change }
	accounts := []change{{"", "available", "144.50", "145.00"}, {"", "expenses:fees:payment", "5.50", "5.00"}}

	before := f.evidence()
	assert.Equal(t, changes{accounts, []change{{"pay-2", "available", "18.50", "19.00"}, {"pay-2", "expenses:fees:payment", "1.50", "1.00"}}},
		runJSON[changes](f, exitDifferences, "rebuild", "--dry-run"))
	assert.Equal(t, before, f.evidence())

	assert.Regexp(t, `account=available before=144.50 after=145.00`, f.clone(t).expect(exitFine, "balances").stderr)
	assert.Equal(t, accounts, runJSON[changes](f, exitFine, "rebuild").Accounts)
	f.run("verify")

	require.NoError(t, os.WriteFile(f.databases()[0], []byte("not a database"), 0o600))
	assert.Contains(t, f.expect(exitFailed, "rebuild", "--dry-run").stderr, "`lastro rebuild` replaces them")
	f.run("rebuild")
	f.run("verify")
}
