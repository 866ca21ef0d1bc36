package pull_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

// rewind has the APIs answer as they would have at an instant of a whole history.
func (w *world) rewind(whole *simulator.History, at time.Time) {
	inBooks := whole.BalancesAt(at)
	for wallet, lines := range whole.Statements {
		if later := slices.IndexFunc(lines, func(line simulator.Line) bool { return line.At.After(at) }); later >= 0 {
			lines = lines[:later]
		}
		if len(lines) > 0 {
			w.Statements[wallet] = lines
			w.ProviderBalances[wallet] = simulator.ProviderBalance{Available: lines[len(lines)-1].BalanceAfter, HeldForDisputes: inBooks[wallet].Held}
		}
	}
	w.Blocks = slices.DeleteFunc(slices.Clone(whole.Blocks), func(block simulator.Block) bool { return block.CreatedAt.After(at) })
	for i, block := range w.Blocks {
		if block.ResolvedAt.After(at) {
			w.Blocks[i].Status, w.Blocks[i].ResolvedAt = "defended", time.Time{}
		}
	}
	w.publish()
}

// Each pull comes just as money moves, by a clock that is a little off, with webhooks late and out of order.
func TestPullsInTheThickOfTrafficLeaveNoException(t *testing.T) {
	for _, seed := range []uint64{0, 13} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := newWorld(t, "loja", "matriz")
			w.payZu.Form = simulator.Form(seed % 2)
			options := simulator.Options{Seed: seed, Mix: simulator.Rich, Operations: 300, Reconcilable: true}
			whole, random := simulator.Simulate(options), rand.New(rand.NewPCG(seed, 0))
			waiting := whole.Deliveries
			pullAt := func(at time.Time, skew time.Duration) {
				arrived := 0
				for arrived < len(waiting) && !waiting[arrived].Arrival.After(at) {
					arrived++
				}
				w.clock.Store(at.Add(skew).UnixMicro())
				w.deliver(waiting[:arrived]...)
				waiting = waiting[arrived:]
				w.rewind(whole, at)
				w.pull()
			}
			for i := len(whole.Instants) / 5; i < len(whole.Instants); i += 1 + random.IntN(60) {
				pullAt(whole.Instants[i], time.Duration(random.IntN(10_000)-5_000)*time.Millisecond)
			}
			_, end := options.Period()
			pullAt(end.Add(5*24*time.Hour), 0)
			w.wait(7 * time.Hour)
			assert.Zero(t, len(waiting), "every webhook should have come")
			for _, f := range w.reconciled().Exceptions {
				if f.Source != "filial" { // nothing is pulled there to confirm what its webhooks leave open
					assert.Fail(t, "an exception", "%s %s %s %s %s", f.Code, f.Wallet, f.Since, f.Amount, f.Detail)
				}
			}
		})
	}
}
