package reconcile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/schema"
)

func TestAnOpeningBalance(t *testing.T) {
	o := newHarness(t)
	o.deliver(paid("08-20 12:00", "old", "101"),
		bp("09-02 12:00", "refund_completed", `"refundTransactionId":"r","originalTransactionId":"older","amount":300,"feeAmount":0`))
	o.month(schema.WalletStatement, principal, running, "09-02,Estorno,-300.00,r,700.00")
	require.ElementsMatch(t, rows{"orphan", "negative_balance", "balance_mismatch"}, o.kinds())

	opening := ledger.Opening{Wallet: principal, At: day("08-31").End(), Available: money("1000"),
		Holds: []ledger.OpenedHold{{Operation: ledger.Key{Kind: ledger.Dispute, ID: "blk"}, Amount: money("150")}}}
	opened := must(o.decisions.SetOpeningBalance(o.ctx, finance, opening))
	refused(t, "already_opened")(o.decisions.SetOpeningBalance(o.ctx, finance, opening))
	assert.Equal(t, "700.00 held 150.00", o.balance(principal))
	assert.Equal(t, rows{"hold_overdue"}, o.kinds())

	o.deliver(paid("08-25 12:00", "late", "51"), bp("08-30 12:00", "balance_block_created", `"blockId":"blk","amount":150,"blockType":"med"`))
	assert.Equal(t, "700.00 held 150.00", o.balance(principal), "old events change nothing after it")
	o.deliver(bp("10-05 12:00", "balance_block_rejected", `"blockId":"blk","amount":150,"blockType":"med"`))
	assert.Equal(t, "850.00", o.balance(principal))
	assert.True(t, new(o.reconcile(days("08-01", "09-30"))).Clean(), "what it includes is neither missing nor unchecked")
	assert.Equal(t, september, must(reconcile.NextToClose(o.view())))

	must(o.decisions.Undo(o.ctx, finance, opened.ID))
	assert.Equal(t, "-150.00", o.balance(principal))
	opening.Holds = nil
	must(o.decisions.SetOpeningBalance(o.ctx, finance, opening))
	assert.Equal(t, "1000.00", o.balance(principal, opening.At))
	o.september()
	o.rebuilds()

	refused(t, "bad_time")(o.decisions.SetOpeningBalance(o.ctx, finance, ledger.Opening{Wallet: filial, At: day("12-15").End()}))
}

func TestAnOpeningBalanceThatLeavesOutAHold(t *testing.T) {
	o := newHarness(t)
	o.deliver(bp("08-30 12:00", "balance_block_created", `"blockId":"blk","amount":30,"blockType":"med"`))
	opening := ledger.Opening{Wallet: principal, At: day("08-31").End(), Available: money("100")}
	opened := must(o.decisions.SetOpeningBalance(o.ctx, finance, opening))
	assert.NotContains(t, o.kinds(), "conflict", "the hold may have ended unseen")

	o.deliver(bp("09-05 12:00", "balance_block_rejected", `"blockId":"blk","amount":30,"blockType":"med"`))
	assert.Equal(t, "130.00 held -30.00", o.balance(principal))
	assert.Equal(t, rows{"conflict"}, o.kinds())

	must(o.decisions.Undo(o.ctx, finance, opened.ID))
	opening.Holds = []ledger.OpenedHold{{Operation: ledger.Key{Kind: ledger.Dispute, ID: "blk"}, Amount: money("30")}}
	must(o.decisions.SetOpeningBalance(o.ctx, finance, opening))
	assert.Equal(t, "130.00", o.balance(principal))
	assert.Empty(t, o.kinds())
}

func TestAnOpeningWithdrawalEndsByItsWebhook(t *testing.T) {
	o := newHarness(t)
	must(o.decisions.SetOpeningBalance(o.ctx, finance, ledger.Opening{Wallet: conta, At: day("08-31").End(), Available: money("10"),
		Holds: []ledger.OpenedHold{{Operation: ledger.Key{Kind: ledger.Withdrawal, ID: "w"}, Amount: money("102.50")}}}))
	assert.Equal(t, "10.00 held 102.50", o.balance(conta))
	o.deliver(pz("09-01 00:05", "WITHDRAW_COMPLETED", `"withdrawId":"w","amount":10000,"serviceFee":250`))
	assert.Equal(t, "10.00", o.balance(conta))
	o.month(schema.WalletStatement, conta, "[]")
	o.month(schema.BankStatement, ledger.Wallet{}, plain, "09-01,Pix,100.00")
	assert.Equal(t, "matched 1", outline(o.september()))
	assert.Empty(t, o.kinds())
}

func TestTransfersAndCorrections(t *testing.T) {
	o := newHarness(t)
	o.deliver(paid("09-10 12:00", "a", "501"))
	transfer := decide.Transfer{From: principal, To: filial, Amount: money("300"), At: at("09-14 10:00")}
	moved := must(o.decisions.Transfer(o.ctx, finance, transfer))
	must(o.decisions.Correct(o.ctx, finance, reconcile.Correction{Wallet: filial, Amount: money("-0.10"), At: at("09-15 10:00")}))
	assert.Equal(t, "200.00 299.90", o.balance(principal)+" "+o.balance(filial))

	o.statement(running, "09-10,Pix,500.00,a,500.00", "09-14,Transferência,-300.00,tr-77,200.00")
	o.month(schema.WalletStatement, filial, running, "09-14,Transferência,300.00,tr-77,300.00", "09-20,Pix,5.00,b,304.90")
	assert.Equal(t, "matched 3; missing_in_books 5.00", outline(o.september()), "a correction needs no line, and counts towards the balance")
	must(o.decisions.Undo(o.ctx, finance, moved.ID))
	assert.Equal(t, "500.00", o.balance(principal))

	o.adoptAll()
	for _, posting := range must(o.view().AccountBalances(books.Selection{}, 0)) {
		assert.False(t, posting.Account == ledger.ExternalTransfers && posting.Amount != 0, "both adopted legs are ours")
	}
	assert.Equal(t, "matched 4; fee_missing 300.00; fee_missing 5.00", outline(o.september()))
	o.rebuilds()

	transfer.To = principal
	refused(t, "bad_transfer")(o.decisions.Transfer(o.ctx, finance, transfer))
	refused(t, "bad_account")(o.decisions.Correct(o.ctx, finance, reconcile.Correction{Wallet: filial, Amount: 1, At: transfer.At, Against: ledger.Available}))
	refused(t, "bad_time")(o.decisions.Correct(o.ctx, finance, reconcile.Correction{Wallet: filial, Amount: 1, At: at("12-16 00:00")}))
	refused(t, "already_booked")(o.decisions.Supply(o.ctx, finance, decide.MissingEvent{Wallet: principal, Kind: ledger.Payment, ID: "a", At: transfer.At, Amount: ledger.Given(1)}))
	refused(t, "no_effect")(o.decisions.Supply(o.ctx, finance, decide.MissingEvent{Wallet: principal, Kind: ledger.Payment, ID: "new", At: transfer.At}))
}

func TestSupplyingTheAmountThatAWebhookLacks(t *testing.T) {
	o := newHarness(t)
	o.deliver(pz("09-01 12:00", "PAYMENT_PAID", `"paymentId":"p","amount":9000,"serviceFee":0,"endToEndId":"E1"`),
		pz("09-02 12:00", "INFRACTION_OPENED", `"protocol":"m","endToEndId":"E1"`))
	hold := decide.MissingEvent{Wallet: conta, Kind: ledger.Dispute, ID: "m", Step: ledger.Opened, At: at("09-02 12:00"), Amount: ledger.Given(30_00)}
	must(o.decisions.Supply(o.ctx, finance, hold))
	assert.NotContains(t, o.kinds(), "hold_unknown")
	refused(t, "already_booked")(o.decisions.Supply(o.ctx, finance, hold))

	o.deliver(pz("09-03 12:00", "INFRACTION_CLOSED", `"protocol":"m","analysisResult":"AGREED","settledAmount":3000,"feeCharged":0`))
	assert.Equal(t, "60.00", o.balance(conta))
	assert.Empty(t, o.kinds())
}

func TestAMatchReplacesAnAdjustment(t *testing.T) {
	o := newHarness(t)
	correction := must(o.decisions.Correct(o.ctx, finance, reconcile.Correction{Wallet: principal, Amount: money("99"), At: at("09-10 12:00")}))
	o.deliver(paid("09-10 12:00", "a", "100"))
	pairing := decide.Pairing{Operations: []ledger.Key{must(decide.OperationNamed(o.view(), "a"))}, Replaces: []string{correction.ID}}
	must(o.decisions.Match(o.ctx, finance, pairing))
	assert.Equal(t, "99.00", o.balance(principal))
	o.rebuilds()
}

func TestVoids(t *testing.T) {
	o := newHarness(t)
	void := func(void schema.Void) (decide.Decided, error) {
		return o.decisions.Void(o.ctx, finance, void)
	}
	test := paid("09-10 12:00", "test", "101")
	position := o.deliver(paid("09-09 12:00", "real", "11"), test, test)
	byPosition := must(void(schema.Void{Positions: []schema.Position{position}}))
	assert.Equal(t, 2, byPosition.Disowned, "both copies")
	assert.Equal(t, "10.00", o.balance(principal))
	assert.Len(t, o.september().Unchecked, 1)
	refused(t, "nothing_to_void")(void(schema.Void{Positions: []schema.Position{position}}))
	refused(t, "unknown_delivery")(void(schema.Void{Positions: []schema.Position{byPosition.Position}}))
	refused(t, "bad_period")(void(schema.Void{SecretID: "s1"}))
	refused(t, "nothing_to_void")(void(schema.Void{SecretID: "another", From: 1}))

	o.deliver(paid("09-11 12:00", "forged", "1001"), paid("09-13 12:00", "after", "21"))
	bySecret := must(void(schema.Void{SecretID: "s1", From: day("09-10").Start(), To: day("09-12").End()}))
	o.deliver(paid("09-12 12:00", "spooled", "5001"))
	assert.Equal(t, "30.00", o.balance(principal))
	must(o.decisions.Undo(o.ctx, finance, byPosition.ID))
	assert.Equal(t, "30.00", o.balance(principal), "the other void still covers it")
	must(o.decisions.Undo(o.ctx, finance, bySecret.ID))
	assert.Equal(t, "6130.00", o.balance(principal))
	o.rebuilds()
}

func TestVoidingAWebhookBringsBackTheLineThatItReplaced(t *testing.T) {
	o := newHarness(t)
	o.statement(withEnds, "09-10,Pix,99.00,"+e2e("a"))
	o.adoptAll()
	wrong := o.deliver(paid("09-10 12:00", "pay-1", "500", withE2E("a")))
	assert.Equal(t, "matched 0; amount_mismatch -400.00", outline(o.september()))
	_, err := o.decisions.Void(o.ctx, finance, schema.Void{Positions: []schema.Position{wrong}})
	require.NoError(t, err)
	assert.Equal(t, "99.00", o.balance(principal))
	assert.Equal(t, "matched 1", outline(o.september()))
	o.rebuilds()
}

func TestClosing(t *testing.T) {
	o := newHarness(t)
	noReason := decide.By{Author: "finance"}
	test := o.deliver(paid("09-10 12:00", "a", "101"), paid("09-11 12:00", "s", "7", `"environment":"sandbox"`), paid("10-10 12:00", "b", "21"), paid("09-12 12:00", "c", "6"))
	refused(t, "out_of_order")(o.decisions.CloseMonth(o.ctx, finance, september+1))
	refused(t, "month_not_over")(o.decisions.CloseMonth(o.ctx, finance, september+3))
	refused(t, "month_not_clean")(o.decisions.CloseMonth(o.ctx, noReason, september))
	o.month(schema.WalletStatement, principal, running, "09-10,Pix,100.00,a,100.00", "09-12,Pix,5.00,c,105.00", "09-20,Pix,49.00,lost,154.00")
	refused(t, "month_not_clean")(o.decisions.CloseMonth(o.ctx, noReason, september))
	must(o.decisions.Accept(o.ctx, finance, o.only("missing_in_books")))

	// A delivery slips in between the figures and the close's own record.
	racing := *o.decisions
	racing.Log = gatedLog{o.log, func() { o.deliver(paid("09-15 12:00", "straggler", "31")) }}
	closed := must(racing.CloseMonth(o.ctx, noReason, september))
	assert.Equal(t, "root at "+closed.Close.Position.String(), closed.Close.Checkpoint)
	refused(t, "already_closed")(o.decisions.CloseMonth(o.ctx, finance, september))
	refused(t, "close_is_final")(o.decisions.Undo(o.ctx, finance, closed.ID))

	o.deliver(paid("09-20 12:00", "lost", "50"))
	_, err := o.decisions.Void(o.ctx, finance, schema.Void{Positions: []schema.Position{test}})
	require.NoError(t, err)
	must(o.decisions.Correct(o.ctx, finance, reconcile.Correction{Wallet: principal, Amount: 1, At: at("09-30 12:00")}))
	view := o.view()
	var totals []schema.ClosedTotal
	for day := september.First(); day <= september.Last(); day++ {
		totals = append(totals, must(view.ClosedTotals(day))...)
	}
	assert.Equal(t, closed.Close.Totals, totals, "a closed month never changes")
	var late []string
	for _, entry := range must(books.Collect(view.Entries(books.EntryFilter{Booked: books.MonthPeriod(september + 1), LateOnly: true}))) {
		late = append(late, entry.At.Day().String()+" "+entry.EffectOn(principal).Available.String())
	}
	assert.Equal(t, rows{"2026-09-12 -5.00", "2026-09-15 30.00", "2026-09-20 49.00", "2026-09-30 0.01"}, late)

	// The closed month can still be reconciled, and what is found in it stays on the list.
	result := o.september()
	assert.Equal(t, "matched 2; missing_in_books 5.00; missing_in_statement 30.00", outline(result))
	assert.Equal(t, rows{"missing_in_books", "missing_in_statement"}, o.kinds())
	must(o.decisions.Accept(o.ctx, finance, result.Exceptions[0].ID))

	forced := must(o.decisions.CloseMonth(o.ctx, finance, september+1))
	assert.Equal(t, 1, forced.Close.UncheckedDays)
	o.rebuilds()
}

func TestAnAcceptedDifferenceIsBroughtForwardThroughCloses(t *testing.T) {
	o := newHarness(t)
	var lines rows
	balance := money("30")
	for _, when := range []string{"06-10", "07-10", "08-10", "09-10", "10-10"} {
		o.deliver(paid(when+" 12:00", "pay"+when, "11"))
		balance += money("10")
		lines = append(lines, "2026-"+when+",Pix,10.00,pay"+when+","+balance.String())
	}
	o.statement(append(rows{running, "2026-06-01,Pix,30.00,lost,30.00"}, lines...)...)
	lost := must(o.reconciler.Exceptions(o.view()))[0].ID
	must(o.decisions.Accept(o.ctx, finance, lost))
	for month := september - 3; month <= september; month++ {
		must(o.decisions.CloseMonth(o.ctx, finance, month))
	}
	october := o.reconcile(reconcile.Query{})
	assert.Equal(t, "matched 1", outline(october))
	assert.Equal(t, "30.00 0.00 80.00", october.Bridges[0].Earlier.String()+" "+october.Bridges[0].Unexplained.String()+" "+october.Bridges[0].Provider.String())

	must(o.decisions.Adopt(o.ctx, finance, decide.Adoption{Exceptions: []string{lost}}))
	assert.Zero(t, o.reconcile(reconcile.Query{}).Bridges[0].Earlier)
}

func TestACorrectionEndsADifferenceBroughtForward(t *testing.T) {
	o := newHarness(t)
	o.deliver(paid("06-10 12:00", "a", "11"))
	for _, when := range []string{"06-11 12:00", "09-11 12:00", "10-11 12:00"} {
		o.pulled(when, "510.00")
	}
	must(o.decisions.Accept(o.ctx, finance, must(o.reconciler.Exceptions(o.view()))[0].ID))
	for month := september - 3; month <= september; month++ {
		must(o.decisions.CloseMonth(o.ctx, finance, month))
	}
	assert.Empty(t, o.kinds(), "what was accepted is not raised again")
	must(o.decisions.Correct(o.ctx, finance, reconcile.Correction{Wallet: principal, Amount: money("500"), At: at("10-12 12:00")}))
	o.pulled("10-13 12:00", "510.00")
	assert.Empty(t, o.kinds())
}
