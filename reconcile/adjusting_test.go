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
	h := newHarness(t)
	h.deliver(paid("08-20 12:00", "old", "101"),
		bp("09-02 12:00", "refund_completed", `"refundTransactionId":"r","originalTransactionId":"older","amount":300,"feeAmount":0`))
	h.month(schema.WalletStatement, principal, running, "09-02,Estorno,-300.00,r,700.00")
	require.ElementsMatch(t, rows{"orphan", "negative_balance", "balance_mismatch"}, h.kinds())

	opening := ledger.Opening{Wallet: principal, At: day("08-31").End(), Available: money("1000"),
		Holds: []ledger.OpenedHold{{Operation: ledger.Key{Kind: ledger.Dispute, ID: "blk"}, Amount: money("150")}}}
	opened := must(h.decisions.SetOpeningBalance(h.ctx, finance, opening))
	refused(t, "already_opened")(h.decisions.SetOpeningBalance(h.ctx, finance, opening))
	assert.Equal(t, "700.00 held 150.00", h.balance(principal))
	assert.Equal(t, rows{"hold_overdue"}, h.kinds())

	h.deliver(paid("08-25 12:00", "late", "51"), bp("08-30 12:00", "balance_block_created", `"blockId":"blk","amount":150,"blockType":"med"`))
	assert.Equal(t, "700.00 held 150.00", h.balance(principal), "old events change nothing after it")
	h.deliver(bp("10-05 12:00", "balance_block_rejected", `"blockId":"blk","amount":150,"blockType":"med"`))
	assert.Equal(t, "850.00", h.balance(principal))
	assert.True(t, new(h.reconcile(days("08-01", "09-30"))).Clean(), "what it includes is neither missing nor unchecked")
	assert.Equal(t, september, must(reconcile.NextToClose(h.view())))

	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: opened.ID}))
	assert.Equal(t, "-150.00", h.balance(principal))
	opening.Holds = nil
	must(h.decisions.SetOpeningBalance(h.ctx, finance, opening))
	assert.Equal(t, "1000.00", h.balance(principal, opening.At))
	h.september()
	h.rebuilds()

	refused(t, "bad_time")(h.decisions.SetOpeningBalance(h.ctx, finance, ledger.Opening{Wallet: filial, At: day("12-15").End()}))
}

func TestAnOpeningBalanceThatLeavesOutAHold(t *testing.T) {
	h := newHarness(t)
	h.deliver(bp("08-30 12:00", "balance_block_created", `"blockId":"blk","amount":30,"blockType":"med"`))
	opening := ledger.Opening{Wallet: principal, At: day("08-31").End(), Available: money("100")}
	opened := must(h.decisions.SetOpeningBalance(h.ctx, finance, opening))
	assert.NotContains(t, h.kinds(), "conflict", "the hold may have ended unseen")

	h.deliver(bp("09-05 12:00", "balance_block_rejected", `"blockId":"blk","amount":30,"blockType":"med"`))
	assert.Equal(t, "130.00 held -30.00", h.balance(principal))
	assert.Equal(t, rows{"conflict"}, h.kinds())

	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: opened.ID}))
	opening.Holds = []ledger.OpenedHold{{Operation: ledger.Key{Kind: ledger.Dispute, ID: "blk"}, Amount: money("30")}}
	must(h.decisions.SetOpeningBalance(h.ctx, finance, opening))
	assert.Equal(t, "130.00", h.balance(principal))
	assert.Empty(t, h.kinds())
}

func TestAnOpeningWithdrawalEndsByItsWebhook(t *testing.T) {
	h := newHarness(t)
	must(h.decisions.SetOpeningBalance(h.ctx, finance, ledger.Opening{Wallet: conta, At: day("08-31").End(), Available: money("10"),
		Holds: []ledger.OpenedHold{{Operation: ledger.Key{Kind: ledger.Withdrawal, ID: "w"}, Amount: money("102.50")}}}))
	assert.Equal(t, "10.00 held 102.50", h.balance(conta))
	h.deliver(pz("09-01 00:05", "WITHDRAW_COMPLETED", `"withdrawId":"w","amount":10000,"serviceFee":250`))
	assert.Equal(t, "10.00", h.balance(conta))
	h.month(schema.WalletStatement, conta, "[]")
	h.month(schema.BankStatement, ledger.Wallet{}, plain, "09-01,Pix,100.00")
	assert.Equal(t, "matched 1", outline(h.september()))
	assert.Empty(t, h.kinds())
}

func TestTransfersAndCorrections(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-10 12:00", "a", "501"))
	transfer := decide.Transfer{From: principal, To: filial, Amount: money("300"), At: at("09-14 10:00")}
	moved := must(h.decisions.Transfer(h.ctx, finance, transfer))
	must(h.decisions.Correct(h.ctx, finance, reconcile.Correction{Wallet: filial, Amount: money("-0.10"), At: at("09-15 10:00")}))
	assert.Equal(t, "200.00 299.90", h.balance(principal)+" "+h.balance(filial))

	h.statement(running, "09-10,Pix,500.00,a,500.00", "09-14,Transferência,-300.00,tr-77,200.00")
	h.month(schema.WalletStatement, filial, running, "09-14,Transferência,300.00,tr-77,300.00", "09-20,Pix,5.00,b,304.90")
	assert.Equal(t, "matched 3; missing_in_books 5.00", outline(h.september()), "a correction needs no line, and counts towards the balance")
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: moved.ID}))
	assert.Equal(t, "500.00", h.balance(principal))

	h.adoptAll()
	for _, posting := range must(h.view().AccountBalances(books.Selection{}, 0)) {
		assert.False(t, posting.Account == ledger.ExternalTransfers && posting.Amount != 0, "both adopted legs are ours")
	}
	assert.Equal(t, "matched 4; fee_missing 300.00; fee_missing 5.00", outline(h.september()))
	h.rebuilds()

	transfer.To = principal
	refused(t, "bad_transfer")(h.decisions.Transfer(h.ctx, finance, transfer))
	refused(t, "bad_account")(h.decisions.Correct(h.ctx, finance, reconcile.Correction{Wallet: filial, Amount: 1, At: transfer.At, Against: ledger.Available}))
	refused(t, "bad_time")(h.decisions.Correct(h.ctx, finance, reconcile.Correction{Wallet: filial, Amount: 1, At: at("12-16 00:00")}))
	refused(t, "already_booked")(h.decisions.BookEvent(h.ctx, finance, decide.MissingEvent{Wallet: principal, Kind: ledger.Payment, ID: "a", At: transfer.At, Amount: ledger.Given(1)}))
	refused(t, "no_effect")(h.decisions.BookEvent(h.ctx, finance, decide.MissingEvent{Wallet: principal, Kind: ledger.Payment, ID: "new", At: transfer.At}))
}

func TestSupplyingTheAmountThatAWebhookLacks(t *testing.T) {
	h := newHarness(t)
	h.deliver(pz("09-01 12:00", "PAYMENT_PAID", `"paymentId":"p","amount":9000,"serviceFee":0,"endToEndId":"E1"`),
		pz("09-02 12:00", "INFRACTION_OPENED", `"protocol":"m","endToEndId":"E1"`))
	hold := decide.MissingEvent{Wallet: conta, Kind: ledger.Dispute, ID: "m", Step: ledger.Opened, At: at("09-02 12:00"), Amount: ledger.Given(30_00)}
	must(h.decisions.BookEvent(h.ctx, finance, hold))
	assert.NotContains(t, h.kinds(), "hold_unknown")
	refused(t, "already_booked")(h.decisions.BookEvent(h.ctx, finance, hold))

	h.deliver(pz("09-03 12:00", "INFRACTION_CLOSED", `"protocol":"m","analysisResult":"AGREED","settledAmount":3000,"feeCharged":0`))
	assert.Equal(t, "60.00", h.balance(conta))
	assert.Empty(t, h.kinds())
}

func TestAMatchReplacesAnAdjustment(t *testing.T) {
	h := newHarness(t)
	correction := must(h.decisions.Correct(h.ctx, finance, reconcile.Correction{Wallet: principal, Amount: money("99"), At: at("09-10 12:00")}))
	h.deliver(paid("09-10 12:00", "a", "100"))
	pairing := decide.Pairing{Operations: []string{"a"}, Replaces: []string{correction.ID}}
	must(h.decisions.Match(h.ctx, finance, pairing))
	assert.Equal(t, "99.00", h.balance(principal))
	h.rebuilds()
}

func TestVoids(t *testing.T) {
	h := newHarness(t)
	void := func(void schema.Void) (decide.Decided, error) {
		return h.decisions.Void(h.ctx, finance, decide.Voiding{Void: void})
	}
	test := paid("09-10 12:00", "test", "101")
	position := h.deliver(paid("09-09 12:00", "real", "11"), test, test)
	byPosition := must(void(schema.Void{Positions: []schema.Position{position}}))
	assert.Equal(t, 2, byPosition.Voided, "both copies")
	assert.Equal(t, "10.00", h.balance(principal))
	assert.Len(t, h.september().Unchecked, 1)
	refused(t, "nothing_to_void")(void(schema.Void{Positions: []schema.Position{position}}))
	refused(t, "unknown_delivery")(void(schema.Void{Positions: []schema.Position{byPosition.Position}}))
	refused(t, "bad_period")(void(schema.Void{SecretID: "s1"}))
	refused(t, "nothing_to_void")(void(schema.Void{SecretID: "another", From: 1}))

	h.deliver(paid("09-11 12:00", "forged", "1001"), paid("09-13 12:00", "after", "21"))
	bySecret := must(void(schema.Void{SecretID: "s1", From: day("09-10").Start(), To: day("09-12").End()}))
	h.deliver(paid("09-12 12:00", "spooled", "5001"))
	assert.Equal(t, "30.00", h.balance(principal))
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: byPosition.ID}))
	assert.Equal(t, "30.00", h.balance(principal), "the other void still covers it")
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: bySecret.ID}))
	assert.Equal(t, "6130.00", h.balance(principal))
	h.rebuilds()
}

func TestVoidingAWebhookBringsBackTheLineThatItReplaced(t *testing.T) {
	h := newHarness(t)
	h.statement(withEnds, "09-10,Pix,99.00,"+e2e("a"))
	h.adoptAll()
	wrong := h.deliver(paid("09-10 12:00", "pay-1", "500", withE2E("a")))
	assert.Equal(t, "matched 0; amount_mismatch -400.00", outline(h.september()))
	_, err := h.decisions.Void(h.ctx, finance, decide.Voiding{Void: schema.Void{Positions: []schema.Position{wrong}}})
	require.NoError(t, err)
	assert.Equal(t, "99.00", h.balance(principal))
	assert.Equal(t, "matched 1", outline(h.september()))
	h.rebuilds()
}

func TestClosing(t *testing.T) {
	h := newHarness(t)
	noReason := decide.By{Author: "finance"}
	test := h.deliver(paid("09-10 12:00", "a", "101"), paid("09-11 12:00", "s", "7", `"environment":"sandbox"`), paid("10-10 12:00", "b", "21"), paid("09-12 12:00", "c", "6"))
	refused(t, "out_of_order")(h.decisions.CloseMonth(h.ctx, finance, september+1))
	refused(t, "month_not_over")(h.decisions.CloseMonth(h.ctx, finance, september+3))
	refused(t, "month_not_clean")(h.decisions.CloseMonth(h.ctx, noReason, september))
	h.month(schema.WalletStatement, principal, running, "09-10,Pix,100.00,a,100.00", "09-12,Pix,5.00,c,105.00", "09-20,Pix,49.00,lost,154.00")
	refused(t, "month_not_clean")(h.decisions.CloseMonth(h.ctx, noReason, september))
	must(h.decisions.Accept(h.ctx, finance, h.only("missing_in_books")))

	// A delivery slips in between the figures and the close's own record.
	racing := *h.decisions
	racing.Log = gatedLog{h.log, func() { h.deliver(paid("09-15 12:00", "straggler", "31")) }}
	closed := must(racing.CloseMonth(h.ctx, noReason, september))
	assert.Equal(t, "root at "+closed.Close.Position.String(), closed.Close.Checkpoint)
	refused(t, "already_closed")(h.decisions.CloseMonth(h.ctx, finance, september))
	refused(t, "close_is_final")(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: closed.ID}))

	h.deliver(paid("09-20 12:00", "lost", "50"))
	_, err := h.decisions.Void(h.ctx, finance, decide.Voiding{Void: schema.Void{Positions: []schema.Position{test}}})
	require.NoError(t, err)
	must(h.decisions.Correct(h.ctx, finance, reconcile.Correction{Wallet: principal, Amount: 1, At: at("09-30 12:00")}))
	view := h.view()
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
	result := h.september()
	assert.Equal(t, "matched 2; missing_in_books 5.00; missing_in_statement 30.00", outline(result))
	assert.Equal(t, rows{"missing_in_books", "missing_in_statement"}, h.kinds())
	must(h.decisions.Accept(h.ctx, finance, result.Exceptions[0].ID))

	forced := must(h.decisions.CloseMonth(h.ctx, finance, september+1))
	assert.Equal(t, 1, forced.Close.UncheckedDays)
	h.rebuilds()
}

func TestAnAcceptedDifferenceIsBroughtForwardThroughCloses(t *testing.T) {
	h := newHarness(t)
	var lines rows
	balance := money("30")
	for _, when := range []string{"06-10", "07-10", "08-10", "09-10", "10-10"} {
		h.deliver(paid(when+" 12:00", "pay"+when, "11"))
		balance += money("10")
		lines = append(lines, "2026-"+when+",Pix,10.00,pay"+when+","+balance.String())
	}
	h.statement(append(rows{running, "2026-06-01,Pix,30.00,lost,30.00"}, lines...)...)
	lost := must(h.reconciler.Exceptions(h.view()))[0].ID
	must(h.decisions.Accept(h.ctx, finance, lost))
	for month := september - 3; month <= september; month++ {
		must(h.decisions.CloseMonth(h.ctx, finance, month))
	}
	october := h.reconcile(reconcile.Query{})
	assert.Equal(t, "matched 1", outline(october))
	assert.Equal(t, "30.00 0.00 80.00", october.Bridges[0].Earlier.String()+" "+october.Bridges[0].Unexplained.String()+" "+october.Bridges[0].Provider.String())

	must(h.decisions.Adopt(h.ctx, finance, decide.Adoption{Exceptions: []string{lost}}))
	assert.Zero(t, h.reconcile(reconcile.Query{}).Bridges[0].Earlier)
}

func TestACorrectionEndsADifferenceBroughtForward(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("06-10 12:00", "a", "11"))
	for _, when := range []string{"06-11 12:00", "09-11 12:00", "10-11 12:00"} {
		h.pulled(when, "510.00")
	}
	must(h.decisions.Accept(h.ctx, finance, must(h.reconciler.Exceptions(h.view()))[0].ID))
	for month := september - 3; month <= september; month++ {
		must(h.decisions.CloseMonth(h.ctx, finance, month))
	}
	assert.Empty(t, h.kinds(), "what was accepted is not raised again")
	must(h.decisions.Correct(h.ctx, finance, reconcile.Correction{Wallet: principal, Amount: money("500"), At: at("10-12 12:00")}))
	h.pulled("10-13 12:00", "510.00")
	assert.Empty(t, h.kinds())
}
