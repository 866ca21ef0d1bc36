package reconcile_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/schema"
)

func inAccount(name string, record schema.Record) schema.Record {
	record.Body = []byte(strings.ReplaceAll(string(record.Body), `"conta"`, `"`+name+`"`))
	return record
}

func TestAMonthTooLargeForOneFrameCloses(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs twelve thousand deliveries")
	}
	h := newHarness(t)
	const wallets = 200
	var records []schema.Record
	for i := range wallets * 30 {
		when, name := fmt.Sprintf("09-%02d 10:00", 1+i/wallets), fmt.Sprint("seller-", i%wallets)
		records = append(records,
			inAccount(name, pz(when, "PAYMENT_PAID", fmt.Sprintf(`"paymentId":"p%d","amount":1000,"serviceFee":10,"netAmount":990`, i))),
			inAccount(name, pz(when, "WITHDRAW_COMPLETED", fmt.Sprintf(`"withdrawId":"w%d","amount":500,"serviceFee":10`, i))))
	}
	require.NoError(t, h.log.AppendAll(h.ctx, records))
	before := h.trialBalance()
	tried := must(h.decisions.CloseMonth(h.ctx, decide.By{Author: "finance", DryRun: true}, september))
	closed := must(h.decisions.CloseMonth(h.ctx, decide.By{Author: "finance", Reason: "no statements", Seen: tried.Digest}, september))
	assert.Greater(t, closed.Close.TotalCount, 35_000)
	assert.Empty(t, closed.Balances)

	view := h.view()
	assert.Len(t, must(books.Collect(view.Recorded(closed.Close).Totals(books.Period{}))), closed.Close.TotalCount)
	assert.Len(t, must(books.Collect(view.Recorded(closed.Close).Overridden())), wallets)
	assert.Empty(t, must(books.Collect(view.Recorded(closed.Close).MadeLate())), "nothing is restated")
	assert.Equal(t, before, h.trialBalance())
	h.rebuilds()
}

func TestADecisionTooLargeForOneFrameGoesInParts(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-01 10:00", "p", "10"))
	huge := file(schema.WalletStatement, principal, withID, "09-01,Pix,9.00,p")
	for i := range ledger.Instant(80_000) {
		huge.Statement.Balances = append(huge.Statement.Balances, schema.StatedBalance{At: at("09-01 11:00") + i*1000, Available: money("9")})
	}
	imported := must(h.importer.Import(h.ctx, finance, huge))
	decision := must(decide.DecisionWithID(h.view(), imported.Decision))
	assert.Equal(t, huge.Statement.Balances, decision.Import.Balances)
	_, split := schema.PartsOf(must(schema.ReadRecord(h.ctx, h.log, decision.Position)).Body)
	assert.True(t, split)
	h.rebuilds()
}

// overtaken is a log in which someone else's decision always comes first.
type overtaken struct{ decide.Log }

func (overtaken) AppendDecision(context.Context, schema.Record, uint64) (schema.Position, error) {
	return 0, schema.ErrStale
}

func TestADecisionThatIsAlwaysOvertakenGivesUp(t *testing.T) {
	h := newHarness(t)
	h.decisions.Log, h.decisions.Patience = overtaken{h.log}, 50*time.Millisecond
	refused(t, "overtaken")(h.decisions.Configure(h.ctx, finance, schema.Settings{Window: 2}))
}

// It takes nine million forged payments to overflow a total, so the test writes their sums into the books itself.
func TestAVoidGoesThroughWhileATotalOverflowsAndTheRestThenAddsUp(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-01 10:00", "real", "10"), withdrew("09-01 11:00", "w", "20"))
	must(h.decisions.Accept(h.ctx, finance, h.the("negative_balance").ID))
	want := h.trialBalance()
	forged := paid("09-02 10:00", "forged", "10")
	forged.SecretID = "leaked"
	h.deliver(forged)
	h.view()

	db := must(books.OpenDatabase(must(books.Current(h.reconciler.Books.(*projector.Projector).Dir)), ""))
	defer db.Close()
	addTwice := func(amount ledger.Money) {
		must(db.Exec("UPDATE monthly_totals SET high = high + ?", 2*int64(amount/(1<<32))))
	}
	addTwice(9e18)
	_, err := h.view().Balances(books.Selection{}, 0)
	require.ErrorIs(t, err, ledger.ErrOverflow)

	assert.Equal(t, 1, must(h.decisions.Void(h.ctx, finance, decide.Voiding{Void: schema.Void{SecretID: "leaked", From: 1}})).Voided)
	addTwice(-9e18)
	assert.Equal(t, want, h.trialBalance())
}
