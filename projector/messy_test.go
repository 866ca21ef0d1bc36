package projector_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// messyDelivery draws from so few ids and figures that deliveries keep contradicting and claiming each other.
func messyDelivery(random *rand.Rand) schema.Record {
	var fields []string
	for _, name := range strings.Fields(`transactionId refundTransactionId originalTransactionId withdrawalId reversalTransactionId blockId
		e2eId paymentId refundId withdrawId transferId protocol endToEndId`) {
		fields = append(fields, fmt.Sprintf("%q:%s", name, pick(random, `"a"`, `"a"`, `"a"`, `"b"`, `"b"`, `"c"`, "null")))
	}
	for _, name := range strings.Fields("amount feeAmount serviceFee blockedAmount settledAmount") {
		fields = append(fields, fmt.Sprintf("%q:%s", name, pick(random, "1", "30", "30", "50", "null")))
	}
	data := strings.Join(fields, ",") + `,"analysisResult":` + pick(random, `"AGREED"`, `"DISAGREED"`, "null")
	at := 2 * random.IntN(6)
	if random.IntN(2) == 0 {
		return under(pick(random, "loja", "loja", "outra"), bp(at, pick(random, "payment_completed", "refund_completed", "withdrawal_completed",
			"withdrawal_failed", "withdrawal_reversed", "balance_block_created", "balance_block_approved"), data))
	}
	record := pz(at, pick(random, "PAYMENT_PAID", "PAYMENT_REFUNDED", "REFUND_COMPLETED", "WITHDRAW_CREATED", "WITHDRAW_COMPLETED",
		"INTERNAL_TRANSFER_SENT", "INTERNAL_TRANSFER_RECEIVED", "INFRACTION_OPENED", "INFRACTION_CLOSED"), data)
	return under(pick(random, "zu", "zu", "zu2"), edited(record, "conta", pick(random, "conta", "conta", "filial")))
}

func (r *rig) decide(kind schema.Kind, decision schema.Decision) string {
	r.t.Helper()
	view := r.view()
	defer view.Close()
	record, err := decision.Record(kind, fmt.Sprint("after ", view.Position), "finance", minute(59))
	require.NoError(r.t, err)
	_, err = r.log.AppendDecision(r.t.Context(), record, view.LastDecision)
	require.NoError(r.t, err)
	return record.ID
}

// messyDecision moves money at an odd minute, when no delivery does.
func (r *rig) messyDecision(random *rand.Rand, made []string) string {
	record := messyDelivery(random)
	keyed := providers.Read(new(schema.PayloadReader), &record)[0]
	key, wallet, at := keyed.Key, keyed.Key.Wallet(keyed.Event.Wallet), minute(1+2*random.IntN(6))
	switch choice := random.IntN(5); {
	case choice == 0 || key.Kind == ledger.Note:
		position := schema.PositionAt(1+random.Uint64N(60), 0)
		return r.decide(schema.KindVoid, schema.Decision{Void: &schema.Void{Positions: []schema.Position{position}}})
	case choice == 1:
		key.Kind = ledger.Dispute
		holds := []ledger.OpenedHold{{Operation: key, Cause: ledger.ForMED, Amount: 30}}
		return r.decide(schema.KindOpening, schema.Decision{Opening: &ledger.Opening{Wallet: wallet, At: at + 1, Available: 500_00, Holds: holds}})
	case choice == 2 && made != nil:
		return r.decide(schema.KindMatch, schema.Decision{Match: &schema.Match{Operations: []ledger.Key{key}, Replaces: []string{pick(random, made...)}}})
	case choice == 3 && made != nil:
		return r.decide(schema.KindUndo, schema.Decision{Undoes: pick(random, made...)})
	}
	return r.decide(schema.KindAdopt, schema.Decision{ManualEvents: []schema.ManualEvent{{
		Operation: key, Step: keyed.Event.Step, Wallet: wallet.Name, At: at, Amount: ledger.Given(12_34), EndToEndID: keyed.Event.EndToEndID,
	}}})
}

func describeBooks(t *testing.T, view *books.View) (accounts []ledger.Posting, exceptions []ledger.Exception) {
	t.Helper()
	for n := range 12 {
		all, err := view.AccountBalances(books.Selection{}, minute(n))
		require.NoError(t, err)
		for _, balance := range all {
			if balance.Amount != 0 {
				accounts = append(accounts, balance)
			}
		}
	}
	raised, err := view.Exceptions()
	require.NoError(t, err)
	for _, e := range raised {
		exceptions = append(exceptions, e.Exception)
	}
	return accounts, exceptions
}

func TestMessyDeliveriesWithDecisionsAndRestarts(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 2))
			r := newRig(t)
			var deliveries []schema.Record
			var made []string
			for range 70 {
				if random.IntN(4) == 0 {
					made = append(made, r.messyDecision(random, made))
				} else {
					deliveries = append(deliveries, messyDelivery(random))
					deliveries = append(deliveries, pick(random, deliveries...))
					r.append(deliveries[len(deliveries)-2:]...)
				}
				if r.view().Close(); random.IntN(2) == 0 {
					require.NoError(t, r.Close())
				}
			}
			openings, err := r.view().ActiveDecisions(schema.KindOpening)
			require.NoError(t, err)
			for _, d := range openings {
				got, err := r.view().Balances(books.Selection(d.Opening.Wallet), d.Opening.At)
				require.NoError(t, err)
				assert.Equal(t, []books.Balance{{Wallet: d.Opening.Wallet, Available: 500_00, Held: 30}}, got)
			}
			r.requireRebuildEqualsLive()

			// With every decision undone, the books are those of the deliveries alone, in any order.
			decisions, err := r.view().Decisions()
			require.NoError(t, err)
			for _, d := range decisions {
				if d.CanBeUndone() {
					r.decide(schema.KindUndo, schema.Decision{Undoes: d.ID})
				}
			}
			plain := newRig(t)
			random.Shuffle(len(deliveries), func(i, j int) { deliveries[i], deliveries[j] = deliveries[j], deliveries[i] })
			plain.append(deliveries...)
			wantAccounts, wantExceptions := describeBooks(t, plain.view())
			accounts, exceptions := describeBooks(t, r.view())
			assert.Equal(t, wantAccounts, accounts)
			// A refused decision leaves an exception, under no source.
			assert.Equal(t, wantExceptions, slices.DeleteFunc(exceptions, func(e ledger.Exception) bool { return e.Source == "" }))
		})
	}
}
