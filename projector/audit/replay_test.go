package audit_test

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

func (r *rig) replay(from, to schema.Position) (steps []audit.Step) {
	require.NoError(r.t, audit.Replay(r.t.Context(), r.log, from, to, nil, func(all iter.Seq2[audit.Step, error]) (err error) {
		steps, err = books.Collect(all)
		return err
	}))
	return steps
}

func TestReplayRunsToTheSimulatorsBalancesFromAnywhere(t *testing.T) {
	t.Parallel()
	r, history := newRig(t), simulator.Simulate(simulator.Options{Seed: 2, Mix: simulator.Rich, Deliveries: 5000})
	for records := range slices.Chunk(simulatedRecords(history), 700) {
		r.appendAll(records...)
	}
	whole := r.replay(0, math.MaxInt64)
	require.Len(t, whole, len(history.Deliveries))
	balances := map[simulator.Wallet]simulator.Balance{}
	for _, step := range whole {
		for _, move := range step.Moves {
			b := move.Balance
			balances[simulator.Wallet{Source: b.Source, Environment: string(b.Environment), Name: b.Name}] = simulator.Balance{Available: int64(b.Available), Held: int64(b.Held)}
		}
	}
	assert.Equal(t, history.Balances, balances)
	spelt := func(steps []audit.Step) (lines []string) {
		for _, step := range steps {
			lines = append(lines, step.Position.String())
			for _, move := range step.Moves {
				lines = append(lines, fmt.Sprint(move.Entry.ID(), move.Effect, move.Balance.Name, move.Balance.Available, move.Balance.Held))
			}
		}
		return lines
	}
	assert.Equal(t, spelt(whole[1000:1501]), spelt(r.replay(whole[1000].Position, whole[1500].Position)))
	assert.Empty(t, r.replay(schema.PositionAt(99, 0), math.MaxInt64))
	assert.NoDirExists(t, r.projector.Dir)

	assert.Equal(t, whole[700].Position, must(audit.FirstAppended(t.Context(), r.log, whole[700].Appended)))
	assert.Equal(t, whole[1400].Position, must(audit.FirstAppended(t.Context(), r.log, whole[700].Appended+1)))
}

func (r *rig) dryRun() (changes []string) {
	require.NoError(r.t, audit.DryRun(r.t.Context(), r.log, r.projector.Dir, nil, func(preview audit.Preview) error {
		for _, c := range preview.Accounts {
			changes = append(changes, fmt.Sprint(c.Account, " ", c.Before, " ", c.After))
		}
		for _, c := range must(books.Collect(preview.Operations)) {
			if c.Account == ledger.Available {
				changes = append(changes, fmt.Sprint(c.ID, " ", c.At.Day(), " ", c.Before, " ", c.After))
			}
		}
		return nil
	}))
	return changes
}

func TestADryRunShowsWhatOtherRulesBooked(t *testing.T) {
	t.Parallel()
	assert.Empty(t, newRig(t).dryRun())
	honest := smallLedger(t)
	honest.append(payment("10-02 10:00", "not booked yet", 10))
	assert.Empty(t, honest.dryRun())

	const otherRules = "UPDATE progress SET version = 'sql 1, rules 0';"
	for _, otherSQL := range []string{"", "ALTER TABLE entries ADD COLUMN old INTEGER;"} {
		for edit, want := range map[string][]string{
			"": nil,
			`UPDATE entries SET postings = replace(postings, '3900', '3950') WHERE id = 4;
			 UPDATE totals SET amount = amount + 50 WHERE amount = 6800`: {"available 267.50 267.00", "d 2026-09-02 39.50 39.00"},
			"UPDATE entries SET at = at - 86400000000 WHERE id = 4": {"d 2026-09-01 39.00 0.00", "d 2026-09-02 0.00 39.00"},
			"DELETE FROM entries WHERE id = 9":                      {"g 2026-10-01 0.00 69.00"},
			"UPDATE entries SET id = id + 100":                      nil,
		} {
			r := honest.withCopiedBooks(t)
			r.editBooks(otherRules + otherSQL + edit)
			before := contents(t, r.projector.Dir)
			assert.Equal(t, want, r.dryRun(), otherSQL+edit)
			assert.True(t, assert.ObjectsAreEqual(before, contents(t, r.projector.Dir)))
		}
	}
}
