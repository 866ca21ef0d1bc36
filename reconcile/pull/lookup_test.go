package pull_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/providerapi"
	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/pull"
	"github.com/lastro-ledger/lastro/schema"
)

// funded has 100.00 in a sub-account, received an hour ago.
func funded(t *testing.T) *world {
	w := newWorld(t, "loja")
	w.deliver(w.pay(centro, "1", 101))
	w.wait(time.Hour)
	return w
}

func (w *world) block() simulator.Delivery {
	w.Blocks = []simulator.Block{{Wallet: centro, ID: "b1", TransactionID: "1", Type: "med", Status: "awaiting_response", Amount: 40_50, CreatedAt: w.now()}}
	w.post(centro, simulator.Line{Amount: -40_50}, simulator.ProviderBalance{HeldForDisputes: 40_50})
	defer w.wait(time.Hour)
	return w.webhook(centro, "balance_block_created", `"blockId":"b1","transactionId":"1","blockType":"med","amount":40.5`)
}

func (w *world) endBlock(status string, returned int64) simulator.Delivery {
	w.Blocks[0].Status, w.Blocks[0].ResolvedAt = status, w.now()
	w.post(centro, simulator.Line{Amount: returned}, simulator.ProviderBalance{HeldForDisputes: -40_50})
	defer w.wait(time.Hour)
	return w.webhook(centro, "balance_block_"+status, `"blockId":"b1","transactionId":"1","blockType":"med","amount":40.5`)
}

// recovers pulls, adopts what is missing, then takes the late webhooks. The balance must be right after both.
func (w *world) recovers(missing []string, balance string, late ...simulator.Delivery) {
	w.t.Helper()
	w.pull()
	require.ElementsMatch(w.t, missing, w.state())
	before := w.view().Position
	w.pull()
	assert.Equal(w.t, before, w.view().Position, "a partial line is recorded once")
	w.adopt()
	var open []string
	if _, held, _ := strings.Cut(balance, " "); held != "0.00" {
		open = []string{"dispute_open " + held}
	}
	assert.Equal(w.t, balance, w.balance(centro))
	assert.Equal(w.t, open, w.state())
	w.deliver(late...)
	assert.Equal(w.t, balance, w.balance(centro))
	assert.Equal(w.t, open, w.state())
}

func TestAMissedBlock(t *testing.T) {
	w := funded(t)
	w.recovers([]string{"missing_in_books -40.50"}, "59.50 40.50", w.block())
}

func TestAMissedRejection(t *testing.T) {
	w := funded(t)
	w.deliver(w.block())
	w.recovers([]string{"dispute_open 40.50", "missing_in_books 40.50"}, "100.00 0.00", w.endBlock("rejected", 40_50))
}

func TestAMissedApproval(t *testing.T) {
	w := funded(t)
	w.deliver(w.block())
	w.recovers([]string{"dispute_open 40.50", "missing_in_books -40.50"}, "59.50 0.00", w.endBlock("approved", 0))
}

func TestABlockMissedFromStartToEnd(t *testing.T) {
	w := funded(t)
	created, approved := w.block(), w.endBlock("approved", 0)
	w.pull()
	tried, err := w.decisions.Adopt(t.Context(), decide.By{Author: "finance", DryRun: true}, decide.Adoption{Exceptions: []string{w.reconciled().Exceptions[1].ID}})
	require.NoError(t, err)
	assert.Len(t, tried.ManualEvents, 2, "the outcome brings its block along")
	w.recovers([]string{"missing_in_books -40.50", "missing_in_books -40.50"}, "59.50 0.00", approved, created)
}

func TestAnUnpaidOrderIsLookedUp(t *testing.T) {
	w := funded(t)
	late := w.pay(centro, "2 /?#%", 51)
	w.Transactions = append(w.Transactions, simulator.Transaction{Wallet: principal, ID: "3", Type: "payment", Status: "pending", Reference: "order-3", Amount: 7_00})
	w.publish()
	orders := []simulator.Order{{Reference: "order-1", Amount: 101_00}, {Reference: "order-2 /?#%", Amount: 51_00}, {Reference: "order-3", Amount: 7_00}, {Reference: "..", Amount: 8_00}}
	for i := range orders {
		orders[i].PaidAt = w.now()
	}
	w.wait(7 * time.Hour)
	w.importOrders(orders...)
	w.pull()
	unpaid := []string{"order_unpaid 7.00", "order_unpaid 8.00"}
	const unknownFee = "balance_mismatch -1.00"
	assert.ElementsMatch(t, append(unpaid, "order_unpaid 51.00", "missing_in_books 51.00", unknownFee), w.state())
	assert.Zero(t, w.requests("loja", "/transactions/order-1"))

	w.adopt()
	assert.ElementsMatch(t, append(unpaid, unknownFee, "fee_missing 51.00"), w.state())
	w.deliver(late)
	assert.ElementsMatch(t, unpaid, w.state())
	assert.Equal(t, "150.00 0.00", w.balance(centro))
}

func TestAgreeingBalancesCoverTheDaysBetween(t *testing.T) {
	w := funded(t)
	w.pull()
	for _, id := range []string{"2", "3"} {
		w.wait(24 * time.Hour)
		w.deliver(w.pay(centro, id, 10))
	}
	w.wait(24 * time.Hour)
	require.Len(t, w.reconciled().Unchecked, 3)
	w.pull()
	assert.Len(t, w.reconciled().Unchecked, 1, "only the day of the first balance")

	w.post(centro, simulator.Line{Amount: 12_34}, simulator.ProviderBalance{})
	w.pull()
	assert.Equal(t, []string{"in_flight 12.34"}, w.state())
	w.wait(reconcile.WebhookDelay)
	assert.Equal(t, []string{"balance_mismatch 12.34"}, w.state())
}

func TestAReservedWithdrawalIsTiming(t *testing.T) {
	for outcome, want := range map[string][]string{"completed": nil, "failed": nil, "unannounced": {"balance_mismatch -30.00", "unknown_event 0.00"}} {
		t.Run(outcome, func(t *testing.T) {
			w := funded(t)
			w.post(centro, simulator.Line{Amount: -30_00}, simulator.ProviderBalance{})
			w.wait(time.Hour)
			w.pull()
			assert.Equal(t, []string{"in_flight -30.00"}, w.state())
			w.wait(time.Hour)
			if outcome == "failed" {
				w.post(centro, simulator.Line{Amount: 30_00}, simulator.ProviderBalance{})
			}
			w.deliver(w.webhook(centro, "withdrawal_"+outcome, `"withdrawalId":"w1","amount":30,"feeAmount":1`))
			w.wait(24 * time.Hour)
			w.pull()
			assert.Equal(t, want, w.state())
		})
	}
}

func TestClocksThatDifferAreNoMismatch(t *testing.T) {
	w := funded(t)
	w.wait(3 * time.Second)
	ahead := w.pay(centro, "2", 20)
	w.wait(-3 * time.Second)
	w.pull()
	w.deliver(ahead)
	w.wait(time.Hour)
	assert.Empty(t, w.state())
}

func TestAForgedPaymentCannotHideInFlight(t *testing.T) {
	w := funded(t)
	w.deliver(w.webhook(centro, "payment_completed", `"transactionId":"forged","amount":21,"feeAmount":1`))
	w.wait(time.Second)
	w.pull()
	w.wait(7 * time.Hour)
	w.pull()
	assert.Equal(t, []string{"balance_mismatch -20.00"}, w.state())
}

func TestWithoutSubAccountsTheMainWalletIsStillPulled(t *testing.T) {
	w := newWorld(t, "loja")
	w.brazilPix.SubAccounts = false
	w.deliver(w.pay(principal, "1", 101))
	results := w.pullWith(pull.Options{})
	require.Len(t, results, 1)
	assert.Regexp(t, "^not pulled: loja-centro, loja-sul: .*SUB_ACCOUNT_FORBIDDEN: to pull sub-accounts, turn on[^\n]*$", results[0].Warning)
	assert.Equal(t, "100.00", results[0].Balance.Available.String())
	assert.NotEmpty(t, results[0].Decision)
}

func TestACredentialThatCannotListStillPullsTheMainWallet(t *testing.T) {
	w := newWorld(t, "loja")
	w.brazilPix.CannotList = true
	w.publish()
	results := w.pullWith(pull.Options{})
	require.Len(t, results, 1)
	assert.Contains(t, results[0].Warning, "only the main wallet is pulled")
}

func TestOnlyAForbiddenSubAccountIsLeftOutWithoutFailing(t *testing.T) {
	for _, c := range []struct {
		header, code string
		failed       []bool
	}{
		{"loja-centro", "SUB_ACCOUNT_FORBIDDEN", []bool{false, false}},
		{"loja-centro", "SUB_ACCOUNT_SUSPENDED", []bool{false, true, false}},
		{"", "SUB_ACCOUNT_FORBIDDEN", []bool{true, false, false}},
	} {
		t.Run(c.header+c.code, func(t *testing.T) {
			w := newWorld(t, "loja")
			w.answer("/account", func(out http.ResponseWriter, r *http.Request) {
				if r.Header.Get("X-Sub-Account") != c.header {
					w.apis["loja"].ServeHTTP(out, r)
					return
				}
				out.WriteHeader(http.StatusForbidden)
				fmt.Fprintf(out, `{"details":{"code":%q}}`, c.code)
			})
			var failed []bool
			for _, result := range w.try() {
				failed = append(failed, result.Failure != "")
			}
			assert.Equal(t, c.failed, failed)
		})
	}
}

func TestACredentialMustBeOfTheSourcesEnvironment(t *testing.T) {
	for _, c := range []struct {
		id      string
		source  ledger.Environment
		refusal string
	}{
		{"mp_test_k81", ledger.Production, "a sandbox credential, and the source is production"},
		{"mp_live_k81", ledger.Sandbox, "a production credential, and the source is sandbox"},
		{"mp_test_k81", ledger.Sandbox, ""},
		{"mp_live_k81", ledger.Production, ""},
		{"unmarked_k81", ledger.Sandbox, ""},
	} {
		t.Run(c.id+" "+string(c.source), func(t *testing.T) {
			w := newWorld(t)
			w.brazilPix.ClientID, w.brazilPix.ClientSecret = c.id, providerapi.ClientSecret
			w.publish()
			source := w.source("loja")
			source.Environment = c.source
			source.Credentials = func() (pull.Credentials, error) {
				return pull.Credentials{Login: schema.Login{ClientID: c.id, ClientSecret: providerapi.ClientSecret}}, nil
			}
			w.puller = pull.New(w.decisions, source)
			if c.refusal == "" {
				assert.NotEmpty(t, w.pull().Decision)
				return
			}
			results := w.try()
			require.Len(t, results, 1)
			assert.Contains(t, results[0].Failure, c.refusal)
			assert.NotRegexp(t, "k81|"+providerapi.ClientSecret, results[0].Failure)
			assert.Empty(t, w.apis["loja"].Requests())
			assert.Zero(t, w.view().Position)
		})
	}
}
