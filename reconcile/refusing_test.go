package reconcile_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/schema"
)

func TestAMatchNeedsALineThatGoesTheSameWay(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-10 12:00", "a", "100"), bp("09-11 12:00", "refund_completed", `"refundTransactionId":"r","originalTransactionId":"a","amount":99,"feeAmount":0`))
	h.month(schema.WalletStatement, principal, plain, "09-20,Estorno,-99.00", "09-21,Pix,5.00")
	open := h.september().Exceptions
	payment, refund, debit, credit := open[0].ID, open[1].ID, open[2].ID, open[3].ID
	match := func(ids ...string) (decide.Decided, error) {
		return h.decisions.Match(h.ctx, finance, decide.Pairing{Exceptions: ids})
	}
	refused(t, "nothing_to_match")(match(payment, refund))
	refused(t, "other_way")(match(payment, debit))
	refused(t, "other_way")(match(refund, credit))
	refused(t, "other_way")(match(payment, refund, debit))
	refused(t, "not_cancelling")(match(debit, credit))
	must(match(refund, debit))

	bonus := must(h.decisions.Correct(h.ctx, finance, reconcile.Correction{Wallet: principal, Amount: money("99"), At: at("09-10 12:00")}))
	refused(t, "other_way")(h.decisions.Match(h.ctx, finance, decide.Pairing{Operations: []string{open[1].Items[0].Operation.Qualified()}, Replaces: []string{bonus.ID}}))
}

func TestAVoidTakesEveryCopyOfItsEvent(t *testing.T) {
	h := newHarness(t)
	payment := func(when string) schema.Record {
		return pz(when, "PAYMENT_PAID", `"paymentId":"p","amount":9000,"serviceFee":0`)
	}
	void := must(h.decisions.Void(h.ctx, finance, decide.Voiding{Void: schema.Void{Positions: []schema.Position{h.deliver(payment("09-10 12:00"), payment("09-10 12:01"))}}}))
	assert.Equal(t, 2, void.Voided)
	h.deliver(payment("09-10 12:00"), payment("09-11 03:00"))
	assert.Equal(t, "0.00", h.balance(conta), "nor does a later copy bring it back")
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: void.ID}))
	assert.Equal(t, "90.00", h.balance(conta))

	created := h.deliver(pz("09-12 12:00", "WITHDRAW_CREATED", `"withdrawId":"w","amount":1000,"serviceFee":0`))
	completed := h.deliver(pz("09-12 12:05", "WITHDRAW_COMPLETED", `"withdrawId":"w","amount":1000,"serviceFee":0`))
	assert.Equal(t, []schema.Position{completed}, must(h.decisions.Void(h.ctx, finance, decide.Voiding{Void: schema.Void{Positions: []schema.Position{created}}})).StillBooked)
	h.rebuilds()
}

func TestWalletsAreNotMadeByMistake(t *testing.T) {
	h := newHarness(t)
	careful := decide.By{Author: "finance", Reason: "a bonus"}
	correct := func(by decide.By, source, name string) (decide.Decided, error) {
		return h.decisions.Correct(h.ctx, by, reconcile.Correction{Wallet: ledger.Wallet{Source: source, Name: name}, Amount: 1, At: at("09-10 12:00")})
	}
	names := func() (names []string) {
		for _, wallet := range h.view().Wallets(books.Selection{}) {
			names = append(names, wallet.Name)
		}
		return names
	}
	refused(t, "wallet_not_new")(correct(careful, "loja", "principl"))
	refused(t, "wallet_misspelt")(correct(finance, "loja", "Principal"))
	refused(t, "wallet_not_new")(correct(careful, "zu", "principal"))
	refused(t, "bad_wallet")(correct(finance, "loja", "a\nb"))
	_, err := h.importer.Import(h.ctx, careful, file(schema.WalletStatement, filial, plain, "09-10,Pix,1.00"))
	refused(t, "wallet_not_new")(decide.Decided{}, err)
	assert.NoError(t, h.reconciler.CheckSelection(h.view(), books.Selection(principal)))

	added, imported := must(correct(finance, "loja", "filial")), h.importing(schema.WalletStatement, filial, plain, "09-10,Pix,1.00")
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: added.ID}))
	assert.Equal(t, rows{"filial"}, names())
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: imported.Decision}))
	assert.Empty(t, names())
	refused(t, "wallet_not_new")(correct(careful, "loja", "filial"))

	south := paid("09-10 12:00", "a", "100")
	south.Body = bytes.Replace(south.Body, []byte(`{`), []byte(`{"subAccount":"Loja Sul: 2",`), 1)
	h.deliver(south)
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: must(correct(careful, "loja", "Loja Sul: 2")).ID}))
	must(correct(careful, "loja", "principal"))

	// A closed month keeps the wallet that has its money.
	kept := must(correct(finance, "loja", "filial"))
	must(h.decisions.CloseMonth(h.ctx, finance, september))
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: kept.ID}))
	assert.Equal(t, rows{"Loja Sul: 2", "filial", "principal"}, names())
	h.rebuilds()
}

func TestShopsThatShareOrderNumbers(t *testing.T) {
	h := newHarness(t)
	other := paid("09-11 12:00", "b", "250", ref("1001"))
	other.Source = "outra"
	h.deliver(paid("09-10 12:00", "a", "100", ref("1001")), other, paid("09-12 12:00", "c", "30", ref("7")), paid("09-13 12:00", "d", "40", ref("8")))
	const header = "order,date,amount"
	mixed := h.month(schema.Orders, ledger.Wallet{}, header, "1001,2026-09-11,250.00", "7,2026-09-12,30.00", "8,2026-09-13,40.00")
	assert.True(t, new(h.the("ambiguous_match")).Is(ledger.OrderInTwoWallets), "and no advice to refund it")
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: mixed.Decision}))

	h.month(schema.Orders, ledger.Wallet{Source: "loja"}, header, "1001,2026-09-10,100.00")
	h.month(schema.Orders, ledger.Wallet{Source: "outra"}, header, "1001,2026-09-11,250.00")
	h.month(schema.Orders, ledger.Wallet{}, header, "7,2026-09-12,30.00")
	assert.Equal(t, "matched 3; payment_without_order 40.00", outline(h.september()))
	h.month(schema.Orders, principal, header, "8,2026-09-13,40.00")
	assert.Equal(t, "matched 4", outline(h.september()))
}

func TestTheLatestFileSaysWhetherAnOrderIsPaid(t *testing.T) {
	h := newHarness(t)
	export := func(status string) importing.Imported {
		return h.month(schema.Orders, ledger.Wallet{}, "order,date,amount,status", "1001,2026-09-10,100.00,"+status, "1002,,50.00,cancelado")
	}
	export("pago")
	h.the("order_unpaid")
	cancelled := export("cancelado")
	assert.Equal(t, 1, cancelled.Cancelled)
	assert.Empty(t, h.kinds())
	assert.Empty(t, export("cancelado").Decision)
	require.NotEmpty(t, export("pago").Decision)
	h.the("order_unpaid")
	assert.Empty(t, export("pago").Decision)
}

func TestAnAdjustmentThatCannotBeRightIsRefused(t *testing.T) {
	h := newHarness(t)
	must(h.decisions.SetOpeningBalance(h.ctx, finance, ledger.Opening{Wallet: principal, At: day("08-31").End(), Available: money("1000")}))
	h.deliver(paid("09-05 12:00", "a", "100"), bp("09-10 12:00", "balance_block_created", `"blockId":"open","transactionId":"a","amount":30`),
		bp("09-12 12:00", "balance_block_rejected", `"blockId":"ended","transactionId":"a"`))
	supply := func(kind ledger.Kind, id string, step ledger.Step, when ledger.Instant, amount, fee ledger.Money) (decide.Decided, error) {
		return h.decisions.BookEvent(h.ctx, finance, decide.MissingEvent{
			Wallet: principal, Kind: kind, ID: id, Step: step, At: when, Amount: ledger.Figure{Value: amount, Given: amount != 0}, Fee: ledger.Given(fee), Original: "a",
		})
	}
	refused(t, "fee_above_amount")(supply(ledger.Payment, "b", "", at("09-10 12:00"), 1_00, 1_01))
	refused(t, "out_of_sequence")(supply(ledger.Dispute, "open", ledger.Won, at("09-10 11:59"), 0, 0))
	refused(t, "out_of_sequence")(supply(ledger.Dispute, "ended", ledger.Opened, day("09-13").End(), 5_00, 0))
	refused(t, "out_of_sequence")(supply(ledger.Refund, "r", "", day("09-04").End(), 5_00, 0))
	sameDay := must(supply(ledger.Dispute, "ended", ledger.Opened, day("09-12").End(), 5_00, 0))
	assert.Equal(t, at("09-12 12:00"), sameDay.ManualEvents[0].At)

	for _, when := range []ledger.Instant{day("08-30").End(), day("08-31").End()} {
		refused(t, "before_opening")(supply(ledger.Payment, "b", "", when, 5_00, 0))
		refused(t, "before_opening")(h.decisions.Correct(h.ctx, finance, reconcile.Correction{Wallet: principal, Amount: 1, At: when}))
		refused(t, "before_opening")(h.decisions.Transfer(h.ctx, finance, decide.Transfer{From: filial, To: principal, Amount: 1, At: when}))
	}
}

func TestADryRunShowsWhatIsThenBookedAndRecordsNothing(t *testing.T) {
	h := newHarness(t)
	forged := h.deliver(paid("08-10 12:00", "old", "11"), paid("09-10 12:00", "a", "100"))
	h.statement(withFee, "09-11,Pix,49.00,lost,1.00", "09-12,Pix,9.00,other,1.00")
	open := h.september().Exceptions
	var last decide.Decided
	for _, record := range []func(decide.By) (decide.Decided, error){
		func(by decide.By) (decide.Decided, error) {
			return h.decisions.SetOpeningBalance(h.ctx, by, ledger.Opening{Wallet: principal, At: day("08-31").End(), Available: money("70")})
		},
		func(by decide.By) (decide.Decided, error) { return h.decisions.Accept(h.ctx, by, open[1].ID) },
		func(by decide.By) (decide.Decided, error) { return h.decisions.CloseMonth(h.ctx, by, september) },
		func(by decide.By) (decide.Decided, error) {
			return h.decisions.Adopt(h.ctx, by, decide.Adoption{Exceptions: []string{open[0].ID}})
		},
		func(by decide.By) (decide.Decided, error) {
			return h.decisions.Void(h.ctx, by, decide.Voiding{Void: schema.Void{Positions: []schema.Position{forged}}})
		},
		func(by decide.By) (decide.Decided, error) {
			return h.decisions.Undo(h.ctx, by, decide.Undoing{ID: last.ID})
		},
		func(by decide.By) (decide.Decided, error) {
			return h.decisions.Transfer(h.ctx, by, decide.Transfer{From: principal, To: filial, Amount: 5_00, Fee: 10, At: at("10-01 12:00")})
		},
	} {
		end, before := must(h.log.End(h.ctx)), h.trialBalance()
		tried := must(record(decide.By{Author: "finance", DryRun: true, NewWallet: true}))
		require.Equal(t, end, must(h.log.End(h.ctx)))
		require.Equal(t, before, h.trialBalance())
		assert.Empty(t, tried.ID)

		by := finance
		by.Seen = "something else"
		refused(t, "preview_outdated")(record(by))
		by.Seen = tried.Digest
		last = must(record(by))
		assert.Equal(t, tried.Balances, last.Balances)
		for _, change := range tried.Balances {
			account := change.String() + " " + string(change.Account)
			if before[account] = change.After.String(); change.After == 0 {
				delete(before, account)
			}
		}
		assert.Equal(t, before, h.trialBalance(), last.Kind)
	}
	h.rebuilds()
}
