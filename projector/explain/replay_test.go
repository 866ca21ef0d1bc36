package explain_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/explain"
	. "github.com/lastro-ledger/lastro/projector/internal/testledger"
	"github.com/lastro-ledger/lastro/schema"
)

func (r *rig) replay(from, to schema.Position) []explain.Replayed {
	view := r.View()
	defer view.Close()
	return Must(books.Collect(explain.Replay(r.t.Context(), r.Log, view, from, to)))
}

func TestReplayRunsToTheSimulatorsBalancesFromAnywhere(t *testing.T) {
	t.Parallel()
	r, history := newRig(t), simulator.Simulate(simulator.Options{Seed: 2, Mix: simulator.Rich, Deliveries: 5000})
	for records := range slices.Chunk(SimulatedRecords(history), 700) {
		r.AppendAll(records...)
	}
	whole := r.replay(0, math.MaxInt64)
	require.Len(t, whole, len(history.Deliveries))
	balances := map[simulator.Wallet]simulator.Balance{}
	for _, step := range whole {
		for _, move := range step.Changes {
			b := move.Balance
			balances[simulator.Wallet{Source: b.Source, Environment: string(b.Environment), Name: b.Name}] = simulator.Balance{Available: int64(b.Available), Held: int64(b.Held)}
		}
	}
	assert.Equal(t, history.Balances, balances)
	spelt := func(steps []explain.Replayed) (lines []string) {
		for _, step := range steps {
			lines = append(lines, step.Position.String())
			for _, move := range step.Changes {
				lines = append(lines, fmt.Sprint(move.Entry.ID(), move.Effect, move.Balance.Name, move.Balance.Available, move.Balance.Held))
			}
		}
		return lines
	}
	assert.Equal(t, spelt(whole[1000:1501]), spelt(r.replay(whole[1000].Position, whole[1500].Position)))
	assert.Empty(t, r.replay(schema.PositionAt(99, 0), math.MaxInt64))

	assert.Equal(t, whole[700].Position, Must(explain.FirstAppended(t.Context(), r.Log, whole[700].Appended)))
	assert.Equal(t, whole[1400].Position, Must(explain.FirstAppended(t.Context(), r.Log, whole[700].Appended+1)))
}
