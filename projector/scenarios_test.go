package projector_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// scenario is some deliveries and what must follow from them.
type scenario struct {
	name       string
	deliveries []schema.Record
	balances   string
	exceptions string // kinds, sorted
	// also checks whatever else matters.
	also func(*testing.T, *books.View)
}

func of(deliveries ...schema.Record) []schema.Record { return deliveries }

// runScenarios books each twice: in order by a build, and live, one at a time, backwards and then again.
func runScenarios(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			built := newRig(t)
			built.append(s.deliveries...)

			live := newRig(t)
			for _, record := range slices.Backward(s.deliveries) {
				live.view().Close()
				live.append(record)
			}
			live.append(s.deliveries...)

			for _, view := range []*books.View{built.view(), live.view()} {
				assert.Equal(t, s.balances, balances(t, view, 0))
				exceptions, err := view.Exceptions()
				require.NoError(t, err)
				var kinds []string
				for _, e := range exceptions {
					kinds = append(kinds, string(e.Kind))
				}
				slices.Sort(kinds)
				assert.Equal(t, s.exceptions, strings.Join(kinds, " "))
				if s.also != nil {
					s.also(t, view)
				}
			}
		})
	}
}

func account(name ledger.Account, want string) func(*testing.T, *books.View) {
	return func(t *testing.T, view *books.View) {
		all, err := view.AccountBalances(books.Selection{}, 0)
		require.NoError(t, err)
		var sum ledger.Money
		for _, balance := range all {
			if balance.Account == name {
				sum += balance.Amount
			}
		}
		assert.Equal(t, want, sum.String(), name)
	}
}

func at(n int, want string) func(*testing.T, *books.View) {
	return func(t *testing.T, view *books.View) { assert.Equal(t, want, balances(t, view, minute(n))) }
}

func state(id string, want ledger.Step) func(*testing.T, *books.View) {
	return func(t *testing.T, view *books.View) {
		found, err := view.Find(id)
		require.NoError(t, err)
		require.NotEmpty(t, found)
		assert.Equal(t, want, found[0].Settled().State)
	}
}

// The payments that most scenarios start from: each leaves R$ 99.00.
var (
	bpPaid = bp(0, "payment_completed", `"transactionId":"p","amount":100,"feeAmount":1,"netAmount":99`)
	pzPaid = pz(0, "PAYMENT_PAID", `"paymentId":"p","amount":10000,"serviceFee":100,"netAmount":9900,"endToEndId":"E1"`)

	bpWithdrawn = bp(1, "withdrawal_completed", `"withdrawalId":"w","amount":50,"feeAmount":2,"netAmount":48`)
	bpBlocked   = bp(1, "balance_block_created", `"blockId":"b","transactionId":"p","amount":30,"blockType":"med"`)
	pzRequested = pz(1, "WITHDRAW_CREATED", `"withdrawId":"w","amount":5000,"serviceFee":250`)
	pzDisputed  = pz(1, "INFRACTION_OPENED", `"protocol":"i","endToEndId":"E1","blockedAmount":3000`)
)

func TestBrazilPixRules(t *testing.T) {
	runScenarios(t, []scenario{
		{"payment", of(bpPaid), "principal 99.00", "", account(ledger.PaymentFees, "1.00")},
		{"split", of(edited(bpPaid, `:99`, `:99,"split":[{"subAccount":"sul","amount":20},{"subAccount":"norte","amount":0.5}]`)),
			"norte 0.50; principal 78.50; sul 20.00", "", nil},
		{"a sub-account shares with principal", of(edited(edited(bpPaid, `:99`, `:99,"split":[{"subAccount":"principal","amount":9}]`), `"data"`, `"subAccount":"sul","data"`)),
			"principal 9.00; sul 90.00", "", nil},
		{"one id in both environments", of(bpPaid, edited(bpPaid, `"amount"`, `"environment":"sandbox","amount"`)),
			"principal 99.00; sandbox principal 99.00", "", nil},
		{"the event's own time, not the envelope's", of(edited(bpPaid, `"amount"`, `"completedAt":"2026-09-10T15:05:00Z","amount"`)),
			"principal 99.00", "", at(4, "")},
		{"expired", of(bp(0, "payment_expired", `"transactionId":"p","amount":75.5,"netAmount":75.5`)), "", "", state("p", ledger.Expired)},
		{"failed", of(bp(0, "payment_failed", `"transactionId":"p","amount":50,"netAmount":50`)), "", "", state("p", ledger.Failed)},
		{"neither undoes a payment", of(bpPaid, bp(1, "payment_expired", `"transactionId":"p"`), bp(2, "payment_failed", `"transactionId":"p"`)),
			"principal 99.00", "", state("p", ledger.Completed)},
		{"a refund costs amount and fee, whatever its net", of(bpPaid,
			bp(1, "refund_completed", `"refundTransactionId":"r","originalTransactionId":"p","amount":0.1,"feeAmount":0.25,"netAmount":-0.15`)),
			"principal 98.65", "", nil},
		{"withdrawal", of(bpPaid, bpWithdrawn), "principal 49.00", "", account(ledger.Payouts, "48.00")},
		{"failed withdrawal", of(bp(1, "withdrawal_failed", `"withdrawalId":"w","amount":50,"feeAmount":2`)), "", "", state("w", ledger.Failed)},
		{"reversal", of(bpPaid, bpWithdrawn,
			bp(2, "withdrawal_reversed", `"reversalTransactionId":"v","originalTransactionId":"w","amount":50,"feeAmount":0,"netAmount":50`)),
			"principal 99.00", "", nil},
		{"block", of(bpPaid, edited(bpBlocked, "med", "judicial")), "principal 69.00 held 30.00", "", account(ledger.Held(ledger.ForJudicial), "30.00")},
		{"block approved", of(bpPaid, bpBlocked, bp(2, "balance_block_approved", `"blockId":"b"`)), "principal 69.00", "", account(ledger.DisputeLosses, "30.00")},
		{"block rejected", of(bpPaid, bpBlocked, bp(2, "balance_block_rejected", `"blockId":"b","amount":30`)), "principal 99.00", "", nil},
		{"an outcome alone books its hold at createdAt", of(bpPaid,
			bp(9, "balance_block_rejected", `"blockId":"b","transactionId":"p","amount":30,"createdAt":"2026-09-10T15:03:00Z"`)),
			"principal 99.00", "", at(3, "principal 69.00 held 30.00")},
	})
}

func TestPayZuRules(t *testing.T) {
	closed := func(data string) schema.Record { return pz(2, "INFRACTION_CLOSED", `"protocol":"i",`+data) }
	returned := func(at int, data string) schema.Record {
		return pz(at, "WITHDRAW_REFUND_RECEIVED", `"withdrawId":"w",`+data)
	}
	paidOut := pz(2, "WITHDRAW_COMPLETED", `"withdrawId":"w"`)
	sent := pz(1, "INTERNAL_TRANSFER_SENT", `"transferId":"t","amount":2000,"serviceFee":10`)
	received := under("zu2", edited(pz(1, "INTERNAL_TRANSFER_RECEIVED", `"transferId":"t","amount":2000,"serviceFee":10`), "conta", "outra"))

	runScenarios(t, []scenario{
		{"created", of(pz(0, "PAYMENT_CREATED", `"paymentId":"p","amount":10000`)), "", "", state("p", ledger.Created)},
		{"expired", of(pz(0, "PAYMENT_CREATED", `"paymentId":"p"`), pz(1, "PAYMENT_EXPIRED", `"paymentId":"p"`)), "", "", state("p", ledger.Expired)},
		{"paid although expired", of(pzPaid, pz(1, "PAYMENT_EXPIRED", `"paymentId":"p"`)), "conta 99.00", "", state("p", ledger.Completed)},
		{"both channels count once, at the earliest", of(pzPaid, edited(edited(pzPaid, "d0", "d9"), "12:00:00", "12:07:00")), "conta 99.00", "", at(0, "conta 99.00")},
		{"the bank's refund keeps the fee spent", of(pzPaid, pz(1, "PAYMENT_REFUNDED", `"paymentId":"p","amount":10000,"serviceFee":100`)), "conta -1.00", "negative_balance", nil},
		{"deposit and its refund", of(pz(0, "DEPOSIT_RECEIVED", `"depositId":"k","amount":5000,"serviceFee":50,"netAmount":4950`),
			pz(1, "REFUND_COMPLETED", `"refundId":"r","depositId":"k","amount":1000,"serviceFee":25`)), "conta 39.25", "", account(ledger.DepositFees, "0.50")},
		{"failed refund", of(pzPaid, pz(1, "REFUND_FAILED", `"refundId":"r","paymentId":"p","amount":1000`)), "conta 99.00", "", state("r", ledger.Failed)},
		{"withdrawal requested", of(pzPaid, pzRequested), "conta 46.50 held 52.50", "", nil},
		{"withdrawal completed with no figures", of(pzPaid, pzRequested, paidOut), "conta 46.50", "", account(ledger.WithdrawalFees, "2.50")},
		{"withdrawal failed", of(pzPaid, pzRequested, pz(2, "WITHDRAW_FAILED", `"withdrawId":"w"`)), "conta 99.00", "", at(1, "conta 46.50 held 52.50")},
		{"an outcome alone books its hold at its own time", of(pzPaid, edited(paidOut, `"w"`, `"w","amount":5000,"serviceFee":250`)), "conta 46.50", "", at(1, "conta 99.00")},
		{"partial returns", of(pzPaid, pzRequested, paidOut, returned(3, `"amount":1000,"endToEndId":"D1"`), returned(4, `"amount":1000,"endToEndId":"D1"`),
			returned(5, `"amount":1000,"netAmount":900,"endToEndId":"E7"`), returned(6, `"amount":1000,"netAmount":900,"endToEndId":"E7"`)), "conta 74.50", "unconfirmed unconfirmed unconfirmed", nil},
		{"transfer to a stranger", of(pzPaid, sent), "conta 78.90", "", account(ledger.ExternalTransfers, "20.00")},
		{"transfer from a stranger", of(received), "outra 20.00", "", account(ledger.InTransit, "0.00")},
		{"transfer between our accounts", of(pzPaid, sent, received), "conta 78.90; outra 20.00", "", func(t *testing.T, view *books.View) {
			balances, err := view.AccountBalances(books.Selection{Name: "conta"}, 0)
			require.NoError(t, err)
			assert.Contains(t, balances, ledger.Posting{Wallet: view.Wallets(books.Selection{})[0], Account: ledger.InTransit, Amount: 2000})
			account(ledger.InTransit, "0.00")(t, view)
		}},
		{"dispute", of(pzPaid, pzDisputed), "conta 69.00 held 30.00", "", nil},
		{"dispute that holds nothing", of(pzPaid, edited(pzDisputed, "3000", "0")), "conta 99.00", "", state("i", ledger.Opened)},
		{"agreed", of(pzPaid, pzDisputed, closed(`"analysisResult":"AGREED"`)), "conta 69.00", "unconfirmed", nil},
		{"agreed in part, with a fee", of(pzPaid, pzDisputed, closed(`"analysisResult":"AGREED","settledAmount":1000,"feeCharged":200`)), "conta 87.00", "", nil},
		{"agreed with nothing held", of(pzPaid, edited(pzDisputed, "3000", "0"), closed(`"analysisResult":"AGREED","settledAmount":1000`)), "conta 89.00", "unconfirmed", nil},
		{"disagreed", of(pzPaid, pzDisputed, closed(`"analysisResult":"DISAGREED","feeCharged":200`)), "conta 97.00", "", nil},
		{"cancelled outranks the analysis", of(pzPaid, pzDisputed, closed(`"status":"CANCELLED","analysisResult":"AGREED","feeCharged":200`)), "conta 99.00", "unconfirmed", nil},
		{"deadlines", of(pzPaid, pzDisputed, pz(2, "INFRACTION_DEADLINE", `"protocol":"i","hoursRemaining":48`), pz(3, "INFRACTION_DEADLINE", `"protocol":"i","hoursRemaining":6`)),
			"conta 69.00 held 30.00", "", func(t *testing.T, view *books.View) {
				holding, err := books.Collect(view.Holding())
				require.NoError(t, err)
				require.Len(t, holding, 1)
				assert.Equal(t, minute(3+6*60), holding[0].Settled().Deadline)
			}},
		{"the latest changedAt sets the account's state", of(pz(1, "ACCOUNT_BLOCKED", `"changedAt":"2026-09-10T15:30:00Z"`), pz(2, "ACCOUNT_UNBLOCKED", `"changedAt":"2026-09-10T15:20:00Z"`)),
			"", "", func(t *testing.T, view *books.View) {
				blocked, err := view.Blocked()
				require.NoError(t, err)
				assert.Equal(t, map[ledger.Wallet]ledger.Instant{{Source: "zu", Environment: ledger.Production, Name: "conta"}: minute(30)}, blocked)
			}},
	})
}
