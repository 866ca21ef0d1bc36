package ledger_test

import (
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/lastro-ledger/lastro/ledger"
)

func TestMain(m *testing.M) {
	// Defaults, so that a run is repeatable; the command line overrides them.
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "3000")
	os.Exit(m.Run())
}

var stepsOf = map[ledger.Kind][]ledger.Step{
	ledger.Payment:    {ledger.Created, ledger.Completed, ledger.Expired, ledger.Failed},
	ledger.Deposit:    {ledger.Completed},
	ledger.Refund:     {ledger.Completed, ledger.Failed},
	ledger.Withdrawal: {ledger.Opened, ledger.Completed, ledger.Failed},
	ledger.Reversal:   {ledger.Completed},
	ledger.Dispute:    {ledger.Opened, ledger.Reminded, ledger.Lost, ledger.Won, ledger.Cancelled, ledger.Closed},
	ledger.Transfer:   {ledger.Sent, ledger.Received},
}

// anyOperation draws events that contradict each other freely, from few values so that ties are common.
func anyOperation(t *rapid.T) ledger.Operation {
	kind := rapid.SampledFrom([]ledger.Kind{
		ledger.Payment, ledger.Deposit, ledger.Refund, ledger.Withdrawal, ledger.Reversal, ledger.Dispute, ledger.Transfer,
	}).Draw(t, "kind")
	figure := rapid.SampledFrom([]ledger.Figure{{}, ledger.Given(0), ledger.Given(50), ledger.Given(950), ledger.Given(1000)})
	wallet := rapid.SampledFrom([]string{"a", "a", "a", "b"})
	operation := ledger.Operation{Key: ledger.Key{Source: "s", Environment: ledger.Production, Kind: kind, ID: "1"}}
	for digest := range uint64(rapid.IntRange(1, 6).Draw(t, "events")) {
		event := ledger.Event{
			Step: rapid.SampledFrom(stepsOf[kind]).Draw(t, "step"), Wallet: wallet.Draw(t, "wallet"),
			At:     ledger.Instant(rapid.IntRange(1, 3).Draw(t, "at")),
			Amount: figure.Draw(t, "amount"), Fee: figure.Draw(t, "fee"), Net: figure.Draw(t, "net"), Settled: figure.Draw(t, "settled"),
			WasHeld: rapid.Bool().Draw(t, "held"), Manual: rapid.IntRange(0, 4).Draw(t, "manual") == 4, Digest: digest,
			FeeInside: kind != ledger.Refund && kind != ledger.Transfer && kind != ledger.Dispute && rapid.Bool().Draw(t, "inside"),
		}
		if kind == ledger.Payment && rapid.Bool().Draw(t, "split") {
			event.Shares = []ledger.Share{{Wallet: wallet.Draw(t, "recipient"), Amount: figure.Draw(t, "share").Value}}
		}
		operation.Events = append(operation.Events, event)
	}
	return operation
}

func TestOrderNeverChangesTheResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		operation := anyOperation(t)
		shuffled := ledger.Operation{Key: operation.Key, Events: rapid.Permutation(operation.Events).Draw(t, "order")}
		require.Equal(t, ledger.Settle(operation, nil), ledger.Settle(shuffled, nil))
	})
}

func TestEveryEntryBalancesAndAnOutcomeEmptiesItsHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		result := ledger.Settle(anyOperation(t), nil)
		var held ledger.Money
		for _, entry := range result.Entries {
			var sum ledger.Money
			for _, posting := range entry.Postings {
				require.NotZero(t, posting.Amount)
				if sum += posting.Amount; posting.Account.IsHeld() {
					held += posting.Amount
				}
			}
			require.Zero(t, sum, "%+v", entry)
		}
		if result.Hold.Open {
			require.Equal(t, result.Hold.Amount, held)
		} else {
			require.Zero(t, held)
		}
	})
}

func TestCorrectionsLeadToTheFinalEntries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		operation := anyOperation(t)
		var booked, previous []ledger.Entry
		for known := range operation.Events {
			current := ledger.Settle(ledger.Operation{Key: operation.Key, Events: operation.Events[:known+1]}, nil).Entries
			reverse, post := ledger.Difference(previous, current)
			for _, entry := range reverse {
				require.False(t, slices.ContainsFunc(post, entry.Equal), "an entry that stays is neither reversed nor posted again")
				cancelled := slices.IndexFunc(booked, entry.Equal)
				booked = slices.Delete(booked, cancelled, cancelled+1)
			}
			booked, previous = append(booked, post...), current
			require.ElementsMatch(t, current, booked)
		}
	})
}
