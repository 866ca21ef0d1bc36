package pull_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/reconcile/pull"
	"github.com/lastro-ledger/lastro/schema"
)

func TestACleanMonthRaisesNothing(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := newWorld(t, "loja", "matriz", "filial")
			w.payZu.Form = simulator.Form(seed % 2)
			w.simulate(simulator.Options{Seed: seed, Mix: simulator.Rich, Operations: 500, Reconcilable: true})
			w.deliver(w.Deliveries...)
			results := w.pullWith(pull.Options{})
			require.Len(t, results, 5)
			for _, result := range results {
				wallet := simulator.Wallet{Source: result.Source, Environment: simulator.Production, Name: result.Name}
				assert.EqualValues(t, w.ProviderBalances[wallet].Available, result.Balance.Available)
				if result.Source == "loja" {
					assert.Zero(t, result.Added, "the books know every block")
				} else {
					assert.Len(t, w.Statements[wallet], result.Added)
				}
			}
			require.Greater(t, w.requests("matriz", "/transactions/statement"), 1, "the statement should take several pages")

			w.wait(7 * time.Hour)
			reconciled := w.reconciled()
			assert.Empty(t, reconciled.Exceptions)
			assert.Empty(t, slices.DeleteFunc(reconciled.Unchecked, func(day reconcile.WalletDay) bool { return day.Source == "loja" }))
			w.pull() // confirms the gap that a pending refund leaves
			w.wait(time.Hour)
			before := w.view().Position
			w.pull()
			assert.Equal(t, before, w.view().Position, "nothing is new")
		})
	}
}

func TestAMissedPaymentCountsOnce(t *testing.T) {
	for _, form := range []simulator.Form{simulator.Newer, simulator.Older} {
		t.Run(fmt.Sprint(form), func(t *testing.T) {
			w := newWorld(t, "matriz")
			w.payZu.Form = form
			w.deliver(w.pay(matriz, "1", 10))
			w.wait(time.Hour)
			late := w.pay(matriz, "2", 51)
			w.wait(time.Second)
			w.pull()
			assert.Equal(t, []string{"in_flight 50.00"}, w.state())
			w.wait(reconcile.WebhookDelay)
			assert.Equal(t, []string{"missing_in_books 50.00"}, w.state())

			w.adopt()
			assert.Equal(t, "59.00 0.00", w.balance(matriz))
			assert.Empty(t, w.state())
			w.deliver(late)
			assert.Equal(t, "59.00 0.00", w.balance(matriz))
			assert.Empty(t, w.state())
		})
	}
}

func TestTodayIsCoveredOnlyUpToTheFetch(t *testing.T) {
	w := newWorld(t, "matriz")
	w.deliver(w.pay(matriz, "1", 10))
	w.wait(time.Hour)
	api := w.apis["matriz"]
	w.answer("/transactions/statement", func(out http.ResponseWriter, r *http.Request) {
		w.wait(5 * time.Minute)
		w.deliver(w.pay(matriz, "2", 20)) // between the answer and its record
		w.wait(5 * time.Minute)
		api.ServeHTTP(out, r)
	})
	w.pull()
	w.answer("", nil)
	w.wait(time.Hour)
	assert.Empty(t, w.state())
	assert.Len(t, w.reconciled().Unchecked, 1)

	second := w.pull()
	assert.Equal(t, []int{1, 0}, []int{second.Added, second.Skipped}, "only the new line is logged")
	assert.True(t, new(w.reconciled()).Clean())

	must(w.decisions.Undo(t.Context(), finance, decide.Undoing{ID: second.Decision}))
	assert.Empty(t, w.state())
	assert.Equal(t, 1, w.pull().Added, "a withdrawn pull is fetched again")
}

func TestMidnightUTCLosesNoLine(t *testing.T) {
	w := newWorld(t, "matriz")
	w.deliver(w.pay(matriz, "1", 10))
	w.wait(10*time.Hour - time.Microsecond) // the next pull asks from 21:00 in Brasília
	w.pull()
	w.wait(time.Hour)
	w.deliver(w.pay(matriz, "2", 20))
	w.wait(5 * time.Hour)
	assert.Equal(t, 1, w.pull().Added)
}

func TestALineThatShowsLateIsFound(t *testing.T) {
	w := newWorld(t, "matriz")
	w.deliver(w.pay(matriz, "1", 10))
	w.wait(time.Hour)
	w.pull()
	w.wait(-time.Minute)
	w.pay(matriz, "2", 51)
	w.wait(time.Hour)
	w.pull()
	assert.Contains(t, w.state(), "missing_in_books 50.00")
}

func TestARequestedRefundIsTimingUntilItSettles(t *testing.T) {
	w := newWorld(t, "matriz")
	w.payZu.Form = simulator.Older
	w.deliver(w.pay(matriz, "1", 101))
	w.wait(time.Hour)
	w.post(matriz, simulator.Line{OperationID: "r1", Type: "PAYMENT_REFUND", Amount: -30_00, Pending: true}, simulator.ProviderBalance{HeldForRefunds: 30_00})
	w.wait(3 * time.Hour)
	assert.Equal(t, ledger.Given(0), w.pull().Balance.Held)
	w.wait(72 * time.Hour)
	w.pull()
	assert.Equal(t, []string{"refund_pending -30.00"}, w.state())

	w.Statements[matriz][1].Pending, w.ProviderBalances[matriz] = false, simulator.ProviderBalance{Available: 70_00}
	w.publish()
	w.wait(time.Hour)
	w.pull()
	assert.Equal(t, []string{"missing_in_books -30.00"}, w.state())
	w.deliver(w.webhook(matriz, "REFUND_COMPLETED", `"refundId":"r1","paymentId":"1","amount":3000,"serviceFee":0`))
	assert.Empty(t, w.state())
}

func TestAHoldThatEndsAsTheBalanceIsReadIsNoMismatch(t *testing.T) {
	w := newWorld(t, "matriz")
	w.payZu.Form = simulator.Older
	w.deliver(w.pay(matriz, "1", 101))
	w.post(matriz, simulator.Line{OperationID: "w1", Type: "PAYOUT", Amount: -40_00}, simulator.ProviderBalance{})
	w.deliver(w.webhook(matriz, "WITHDRAW_CREATED", `"withdrawId":"w1","amount":4000,"serviceFee":0`))
	w.wait(time.Hour)
	w.pull()
	assert.Empty(t, w.reconciled().Exceptions)
	w.wait(time.Second)
	completed := w.webhook(matriz, "WITHDRAW_COMPLETED", `"withdrawId":"w1"`)
	w.wait(time.Hour)
	assert.Contains(t, w.state(), "balance_mismatch -40.00")
	w.deliver(completed)
	assert.Empty(t, w.state())
}

func TestWhichWalletACredentialIs(t *testing.T) {
	w := newWorld(t, "matriz")
	paid := w.pay(matriz, "1", 10)
	assert.Contains(t, w.try()[0].Failure, "set wallet under [sources.matriz.api]")

	named := w.source("matriz")
	named.Wallet = matriz.Name
	w.puller = pull.New(w.decisions, named)
	assert.Equal(t, 1, w.pull().Added)

	w.deliver(paid)
	swapped := w.source("filial")
	swapped.Wallet, swapped.BaseURL = "filial-account", w.urls["matriz"]
	w.puller = pull.New(w.decisions, swapped)
	result := w.try()[0]
	assert.Contains(t, result.Failure, "statement is that of "+inBooks(matriz).String())
	assert.Empty(t, result.Decision)
}

func TestAPullCarriesOnFromAFile(t *testing.T) {
	w := newWorld(t, "matriz")
	w.deliver(w.pay(matriz, "1", 10))
	w.wait(11*time.Hour + 30*time.Minute)
	w.deliver(w.pay(matriz, "2", 20))
	day := ledger.InstantOf(w.now()).Day()
	w.wait(10 * time.Hour)
	must(importing.New(w.decisions).Import(t.Context(), finance, importing.Import{
		Subject: schema.WalletStatement, Wallet: inBooks(matriz),
		Statement: schema.Statement{Lines: []schema.Line{{Day: day, Amount: 9_00}, {Day: day, Amount: 19_00}}},
	}))
	w.deliver(w.pay(matriz, "3", 30))
	assert.Equal(t, 1, w.pull().Added)
	assert.Empty(t, w.state())
	assert.Contains(t, w.puller.Pull(t.Context(), pull.Options{By: finance, From: day})[0].Failure, "would count twice")
}
