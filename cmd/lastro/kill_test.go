package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ledger"
)

// simulated returns a simulator's balances in the form of folder.balances.
func simulated(balances map[simulator.Wallet]simulator.Balance) map[string]string {
	texts := map[string]string{}
	for wallet, b := range balances {
		texts[wallet.Source+" "+wallet.Environment+" "+wallet.Name] = ledger.Money(b.Available).String() + " " + ledger.Money(b.Held).String()
	}
	return texts
}

// As a provider would, the test sends again only what was not acknowledged. An acknowledged delivery
// that was lost, or any that was booked twice, would leave the balances off.
func TestSIGKILLUnderLoadLosesNoAcknowledgedDelivery(t *testing.T) {
	t.Parallel()
	history := simulator.Simulate(simulator.Options{Seed: 3, Deliveries: 15_000})
	f := newFolder(t, history.Config)

	pending, kills := history.Deliveries, 0
	for ; len(pending) > 0; kills++ {
		require.Less(t, kills, 100, "no progress")
		s := f.serve()
		var refused []simulator.Delivery
		answers, taken := 0, 0
		sender := simulator.Sender{URL: s.URL, Answered: func(delivery simulator.Delivery, err error) {
			if err != nil {
				refused = append(refused, delivery)
			}
			if answers++; answers == 1500+kills*37 {
				s.kill()
			}
		}}
		_, _ = sender.Send(t.Context(), func(yield func(simulator.Delivery) bool) {
			for ; taken < min(len(pending), 2000+kills*37) && yield(pending[taken]); taken++ {
			}
		})
		s.kill()
		pending = slices.Concat(refused, pending[taken:])
	}

	assert.Greater(t, kills, 5)
	assert.Equal(t, simulated(history.Balances), f.balances())
	assert.Contains(t, f.run("exceptions", "--kind", "conflict"), "No open exceptions")
}
