package reconcile_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/schema"
)

const withFee = "date,description,net,transaction id,fee"

// booksOf returns the trial balance of a ledger that has only these deliveries.
func booksOf(t *testing.T, records ...schema.Record) map[string]string {
	h := openHarness(t)
	h.deliver(records...)
	return h.trialBalance()
}

func TestASplitIsOneOperationInAnyOrder(t *testing.T) {
	t.Parallel()
	share := func(amount string) schema.Record {
		return paid("09-10 12:00", "pay-1", "100", ref("PED-1"), `"split":[{"subAccount":"filial","amount":`+amount+`}]`)
	}
	worded, unworded := rows{withFee, "09-10,Split recebido,88.00,pay-1,0"}, rows{withID, "09-10,Pix,88.00,pay-1"}
	for name, c := range map[string]struct {
		payer, recipient rows
		webhook          schema.Record
	}{
		"in words":      {rows{withFee, "09-10,Pix,99.00,pay-1,1.00", "09-10,Split enviado,-88.00,pay-1,0"}, worded, share("88")},
		"with no words": {rows{withFee, "09-10,Pix,-88.00,pay-1,0", "09-10,Pix,99.00,pay-1,1.00"}, unworded, share("88")},
		"a fee line":    {rows{withID, "09-10,Pix,100.00,pay-1", "09-10,Tarifa,-1.00,pay-1", "09-10,Pix,-88.00,pay-1"}, unworded, share("88")},
		"an hour apart": {rows{withFee, "09-10 12:00,Pix,99.00,pay-1,1.00", "09-10 13:00,Split,-88.00,pay-1,0"}, worded, share("88")},
		"net of it":     {rows{withFee, "09-10,Pix,11.00,pay-1,1.00"}, unworded, share("88")},
		"gross and net": {rows{"date,description,gross,net,transaction id", "09-10,Pix,100.00,11.00,pay-1"}, worded, share("88")},
		"all of it":     {rows{withFee, "09-10,Pix,99.00,pay-1,1.00", "09-10,Split,-99.00,pay-1,0"}, rows{withID, "09-10,Split,99.00,pay-1"}, share("99")},
	} {
		for order := range 4 {
			t.Run(fmt.Sprint(name, " ", order), func(t *testing.T) {
				h := newHarness(t)
				steps := []func(){
					func() { h.importing(schema.WalletStatement, principal, c.payer...) },
					func() { h.importing(schema.WalletStatement, filial, c.recipient...) },
				}
				if order%2 == 1 {
					slices.Reverse(steps)
				}
				if steps[0](); order >= 2 {
					h.adoptAll()
				}
				steps[1]()
				h.adoptAll()
				h.month(schema.Orders, ledger.Wallet{}, "order,date,amount", "PED-1,2026-09-10,100.00")
				want := booksOf(t, c.webhook)
				assert.Equal(t, want, h.trialBalance())
				assert.Empty(t, h.kinds())

				h.deliver(c.webhook)
				assert.Equal(t, want, h.trialBalance())
				assert.Empty(t, h.kinds())
				h.rebuilds()
			})
		}
	}
}

func TestHalfASplitIsRaisedUntilTheRestIsGiven(t *testing.T) {
	h := newHarness(t)
	h.statement(withFee, "09-10,Pix,99.00,pay-1,1.00", "09-10,Split enviado,-88.00,pay-1,0")
	h.adoptAll()
	assert.Equal(t, money("-88"), h.the("split_incomplete").Amount)

	event := decide.MissingEvent{
		Wallet: principal, Kind: ledger.Payment, ID: "pay-1", At: at("09-10 12:00"),
		Amount: ledger.Given(100_00), Fee: ledger.Given(1_00), Shares: []ledger.Share{{Wallet: "filial", Amount: 99_01}},
	}
	refused(t, "bad_share")(h.decisions.BookEvent(h.ctx, finance, event))
	event.Shares[0].Amount = 88_00
	must(h.decisions.BookEvent(h.ctx, finance, event))
	assert.Equal(t, booksOf(t, paid("09-10 12:00", "pay-1", "100", `"split":[{"subAccount":"filial","amount":88}]`)), h.trialBalance())
	h.importing(schema.WalletStatement, filial, withID, "09-10,Split recebido,88.00,pay-1")
	assert.Empty(t, h.kinds())
}

func TestAnAdoptedLineWithNoFeeIsRaisedWhereTheSourceCharges(t *testing.T) {
	h := newHarness(t)
	first, second := paid("09-09 12:00", "a", "10"), paid("09-10 12:00", "b", "100")
	h.deliver(first)
	h.statement(plain, "09-09,Pix,9.00", "09-10,Pix,99.00")
	h.adoptAll()
	event := decide.MissingEvent{Wallet: principal, Kind: ledger.Payment, ID: h.the("fee_missing").Reference, At: at("09-10 12:00"), Fee: ledger.Given(1_00)}
	refused(t, "bad_amount")(h.decisions.BookEvent(h.ctx, finance, event))
	event.Amount = ledger.Given(100_00)
	must(h.decisions.BookEvent(h.ctx, finance, event))
	assert.Equal(t, booksOf(t, first, second), h.trialBalance())
	assert.Empty(t, h.kinds())
	h.deliver(second)
	assert.Equal(t, booksOf(t, first, second), h.trialBalance())
}

func TestAWebhookThatFitsSeveralAdoptionsAsksAPerson(t *testing.T) {
	h := newHarness(t)
	h.statement(plain, "09-10,Pix,99.00", "09-10,Pix,99.00")
	h.adoptAll()
	h.deliver(paid("09-10 12:00", "a", "100"))
	twice := h.finding(h.the("counted_twice").ID)
	must(h.decisions.Match(h.ctx, finance, decide.Pairing{Lines: []schema.LineKey{twice.Lines[0].Key}, Operations: []string{"a"}}))
	assert.Equal(t, "198.00", h.balance(principal))
	assert.Empty(t, h.kinds())
}

func TestOtherMoneyReplacesNoAdoption(t *testing.T) {
	t.Parallel()
	for name, other := range map[string]schema.Record{
		"after the adoption": paid("09-10 15:30", "b", "100"),
		"too early":          paid("09-08 12:00", "b", "100"),
		"another amount":     paid("09-10 12:00", "b", "100.01"),
		"another order":      paid("09-10 12:00", "b", "100", ref("PED-2")),
		"another wallet":     bp("09-10 12:00", "payment_completed", `"transactionId":"b","amount":100,"feeAmount":1,"environment":"sandbox"`),
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			h.now = at("09-10 15:00").Time()
			h.statement(plain+",reference", "09-10,Pix,99.00,PED-1")
			adopted := h.adoptAll()
			h.deliver(other)
			assert.NotEmpty(t, must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: adopted.ID})).Balances, "the adoption still stood")
		})
	}
}

func TestAnAdoptedDebitThatFailsIsTakenBack(t *testing.T) {
	h := newHarness(t)
	funds := pz("09-01 12:00", "PAYMENT_PAID", `"paymentId":"p","amount":90000,"serviceFee":0`)
	h.deliver(funds)
	h.importing(schema.WalletStatement, conta, payZuLines([3]string{"09-10 12:00", "-3100", `"description":"Transferência enviada","fee":100`}))
	h.adoptAll()
	h.importing(schema.WalletStatement, conta, `[{"id":"back","amount":3100,"description":"Transferência estornada","postedAt":"2026-09-11T12:00:00Z"}]`)
	h.adoptAll()
	assert.Equal(t, booksOf(t, funds), h.trialBalance())
	assert.Empty(t, h.kinds())
}

func TestAStatementSettlesWhatAWebhookLeftOpen(t *testing.T) {
	t.Parallel()
	funds := pz("09-01 12:00", "PAYMENT_PAID", `"paymentId":"p","amount":90000,"serviceFee":0,"endToEndId":"E1"`)
	opened := pz("09-02 12:00", "INFRACTION_OPENED", `"protocol":"m","blockedAmount":1500,"endToEndId":"E1"`)
	closed := func(data string) schema.Record { return pz("09-05 12:00", "INFRACTION_CLOSED", `"protocol":"m",`+data) }
	refund := func(data string) schema.Record {
		return pz("09-05 12:00", "REFUND_COMPLETED", `"refundId":"m","paymentId":"p","amount":3000`+data)
	}
	for name, c := range map[string]struct {
		lacking, whole schema.Record
		amount, more   string
	}{
		"won for free":     {closed(`"analysisResult":"DISAGREED"`), closed(`"analysisResult":"DISAGREED","feeCharged":0`), "1500", `"fee":0`},
		"won for a fee":    {closed(`"analysisResult":"DISAGREED"`), closed(`"analysisResult":"DISAGREED","feeCharged":200`), "1300", `"gross":0`},
		"lost in full":     {closed(`"analysisResult":"AGREED"`), closed(`"analysisResult":"AGREED","settledAmount":1500,"feeCharged":0`), "", ""},
		"lost, with a fee": {closed(`"analysisResult":"AGREED"`), closed(`"analysisResult":"AGREED","settledAmount":1500,"feeCharged":200`), "-200", `"fee":200`},
		"lost in part":     {closed(`"analysisResult":"AGREED"`), closed(`"analysisResult":"AGREED","settledAmount":1000,"feeCharged":200`), "300", `"fee":200`},
		"only the loss":    {closed(`"analysisResult":"AGREED","feeCharged":200`), closed(`"analysisResult":"AGREED","settledAmount":1000,"feeCharged":200`), "300", `"gross":0`},
		"a refund's fee":   {refund(""), refund(`,"serviceFee":100`), "-3100", `"trigger":"PAYMENT_REFUND"`},
		"a free refund":    {refund(""), refund(`,"serviceFee":0`), "-3000", `"trigger":"PAYMENT_REFUND"`},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			came, lines := []schema.Record{funds}, [][3]string{{"09-01 12:00", "90000", `"originId":"p"`}}
			if name[0] != 'a' {
				came, lines = append(came, opened), append(lines, [3]string{"09-02 12:00", "-1500", `"originId":"m"`})
			}
			if c.amount != "" {
				lines = append(lines, [3]string{"09-05 12:00", c.amount, `"originId":"m",` + c.more})
			}
			h.deliver(append(came, c.lacking)...)
			require.Len(t, h.kinds(), 1)
			assert.Equal(t, 1, must(h.reconciler.DeliveryExceptions(h.view())))

			h.month(schema.WalletStatement, conta, payZuLines(lines...))
			if slices.ContainsFunc(h.september().Exceptions, func(f reconcile.Finding) bool { return f.CanAdopt() }) {
				h.adoptAll()
			}
			assert.Equal(t, booksOf(t, append(came, c.whole)...), h.trialBalance())
			assert.Empty(t, describe(h.exceptions()...))
			assert.Zero(t, must(h.reconciler.DeliveryExceptions(h.view())))
		})
	}
}

func TestAnUnreadableTimeIsConfirmedOrGiven(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-10 12:00", "a", "100", `"completedAt":"2026-09-10 11:59:00"`), paid("09-12 12:00", "b", "50", `"completedAt":"2026-09-11 23:00:00"`))
	h.statement(withID, "09-10,Pix,99.00,a", "09-11,Pix,49.00,b")
	require.Equal(t, "b", h.the("time_unreadable").Reference)
	must(h.decisions.BookEvent(h.ctx, finance, decide.MissingEvent{Wallet: principal, Kind: ledger.Payment, ID: "b", At: at("09-11 23:00")}))
	assert.Equal(t, "148.00", h.balance(principal, day("09-11").End()))
	assert.Empty(t, h.kinds())
}

func TestADifferenceIsBookedAsAsked(t *testing.T) {
	t.Parallel()
	for kind, account := range map[ledger.Kind]ledger.Account{"": ledger.Suspense, ledger.Refund: ledger.Refunds, ledger.Withdrawal: ledger.Payouts} {
		t.Run(string(kind), func(t *testing.T) {
			h := newHarness(t)
			h.deliver(paid("09-10 12:00", "pay-1", "100"))
			h.statement(running, "09-10,Pix,90.00,pay-1,90.00")
			adoption := decide.Adoption{Exceptions: []string{h.only("amount_mismatch")}, As: ledger.Deposit}
			refused(t, "wrong_kind")(h.decisions.Adopt(h.ctx, finance, adoption))
			adoption.As = kind
			must(h.decisions.Adopt(h.ctx, finance, adoption))
			assert.Equal(t, "9.00", h.trialBalance()["loja/principal "+string(account)])
			assert.Equal(t, "matched 1", outline(h.september()))
		})
	}
	h := openHarness(t)
	h.deliver(paid("09-10 12:00", "pay-1", "100"))
	h.statement(withFee, "09-10,Pix,98.50,pay-1,1.50")
	h.adoptAll()
	assert.Equal(t, "1.50", h.trialBalance()["loja/principal expenses:fees:payment"], "the line's own fee explains it")
}

func TestAnImportIsNotWithdrawnFromUnderItsDecisions(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-01 12:00", "a", "50"))
	imported := h.statement(plain, "09-01,Tarifa mensal,-4.00", "09-10,Pix,49.00")
	open := h.september().Exceptions
	adopted := must(h.decisions.Adopt(h.ctx, finance, decide.Adoption{Exceptions: []string{open[0].ID}}))
	matched := must(h.decisions.Match(h.ctx, finance, decide.Pairing{Exceptions: []string{open[1].ID, open[2].ID}}))

	_, err := h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: imported.Decision})
	assert.ErrorContains(t, err, matched.ID+" "+adopted.ID)
	overlap := h.statement(plain, "09-10,Pix,49.00", "09-11,Pix,1.00")
	undo := must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: imported.Decision, WithDependents: true}))
	assert.Equal(t, []string{adopted.ID}, undo.UndoesAlso, "another import has the matched line")
	assert.Equal(t, "49.00", h.balance(principal))
	refused(t, "has_dependents")(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: overlap.Decision}))
	h.rebuilds()
}

func TestTheAdviceOnABalanceClosesItsGap(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-01 12:00", "a", "901"), paid("09-02 12:00", "b", "51"), paid("09-20 12:00", "c", "11"))
	h.month(schema.WalletStatement, principal, running, "09-01,Pix,900.00,a,1000.00", "09-02,Pix,50.00,b,1050.00", "09-20,Pix,10.00,c,1055.00")
	open := h.september().Exceptions
	require.Len(t, open, 2)
	assert.Contains(t, open[0].Advice, "`lastro adjust opening --source loja --wallet principal --at 2026-08-31 --available=100.00`")
	assert.Contains(t, open[1].Advice, "from 2026-09-03 to 2026-09-20")
	assert.Contains(t, open[1].Advice, "`lastro adjust correction --source loja --wallet principal --at 2026-09-20 --amount=-5.00`")
	must(h.decisions.Correct(h.ctx, finance, *open[1].Remedy.Correction))

	wrong := *open[0].Remedy.Opening
	wrong.Available = money("1000")
	opened := must(h.decisions.SetOpeningBalance(h.ctx, finance, wrong))
	remedy := h.finding(h.the("balance_mismatch").ID).Remedy
	assert.Equal(t, &reconcile.Remedy{Undo: []string{opened.ID}, Opening: open[0].Remedy.Opening}, remedy)
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: opened.ID}))
	must(h.decisions.SetOpeningBalance(h.ctx, finance, *remedy.Opening))
	assert.Empty(t, h.kinds())
}

func TestAnAdoptionAwaitsOnlyWhatItsTimeAllows(t *testing.T) {
	t.Parallel()
	const timed = "date,description,net,fee"
	t.Run("a payment of the same evening", func(t *testing.T) {
		h := newHarness(t)
		h.statement(timed, "09-30 10:00,Pix,99.00,1.00")
		h.adoptAll()
		h.deliver(paid("09-30 19:00", "other", "100"))
		assert.Equal(t, "198.00", h.balance(principal))
	})
	t.Run("a second refund, weeks later", func(t *testing.T) {
		h := newHarness(t)
		h.deliver(pz("09-01 12:00", "PAYMENT_PAID", `"paymentId":"p","amount":90000,"serviceFee":0`))
		h.importing(schema.WalletStatement, conta, withFee, "09-01,Pix,900.00,p,0", "09-10,Devolução,-60.00,p,0")
		h.adoptAll()
		h.deliver(pz("10-05 12:00", "REFUND_COMPLETED", `"refundId":"second","paymentId":"p","amount":6000,"serviceFee":0`))
		assert.Equal(t, "780.00", h.balance(conta))
	})
	for first := range 2 {
		t.Run(fmt.Sprint("twins that their times tell apart ", first), func(t *testing.T) {
			h := newHarness(t)
			h.statement(timed, "09-10 12:00,Pix,99.00,1.00", "09-10 14:00,Pix,99.00,1.00")
			must(h.decisions.Adopt(h.ctx, finance, decide.Adoption{Exceptions: []string{h.exceptions()[first].ID}}))
			h.adoptAll()
			h.deliver(paid("09-10 14:00", "b", "100"), paid("09-10 12:00", "a", "100"))
			assert.Equal(t, "198.00", h.balance(principal))
		})
	}
}

func TestAnEventEnteredUnderTheProvidersIDReplacesLinesThatHadNone(t *testing.T) {
	h := newHarness(t)
	h.statement(plain, "09-10 12:00,Pix recebido,99.00", "09-10 12:00,Split,-88.00", "09-11,Bloqueio MED,-5.00")
	h.importing(schema.WalletStatement, filial, plain, "09-10,Split,88.00")
	h.adoptAll()
	adopted := h.trialBalance()
	supplied := must(h.decisions.BookEvent(h.ctx, finance, decide.MissingEvent{
		Wallet: principal, Kind: ledger.Payment, ID: "pay-1", At: day("09-10").End(),
		Amount: ledger.Given(100_00), Fee: ledger.Given(1_00), Shares: []ledger.Share{{Wallet: "filial", Amount: 88_00}},
	}))
	webhooks := []schema.Record{
		paid("09-10 12:00", "pay-1", "100", `"split":[{"subAccount":"filial","amount":88}]`),
		bp("09-11 12:00", "balance_block_created", `"blockId":"m","blockType":"med","transactionId":"pay-1","amount":5`),
	}
	assert.Equal(t, booksOf(t, webhooks...), h.trialBalance())

	outcome := decide.MissingEvent{Wallet: principal, Kind: ledger.Dispute, ID: "m", Step: ledger.Lost, At: at("09-15 12:00"), Amount: ledger.Given(5_00)}
	_, err := h.decisions.BookEvent(h.ctx, finance, outcome)
	assert.ErrorContains(t, err, "give "+h.the("hold_overdue").Reference+" as the id")
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: supplied.ID}))
	assert.Equal(t, adopted, h.trialBalance())
	h.rebuilds()
}

func TestAFailedWithdrawalWhoseLinesHaveNoID(t *testing.T) {
	t.Parallel()
	const header, out, back = "date,description,net,fee", "09-10 12:00,Saque,-102.50,2.50", "09-11 12:00,Estorno de saque,102.50,2.50"
	funds := pz("09-01 12:00", "PAYMENT_PAID", `"paymentId":"p","amount":90000,"serviceFee":0`)
	created := pz("09-10 12:00", "WITHDRAW_CREATED", `"withdrawId":"w","amount":10000,"serviceFee":250`)
	failed := pz("09-11 12:00", "WITHDRAW_FAILED", `"withdrawId":"w","amount":10000,"serviceFee":250`)
	for name, work := range map[string]func(*harness){
		"both lost": func(h *harness) { h.importing(schema.WalletStatement, conta, header, out, back) },
		"its ending": func(h *harness) {
			h.deliver(created)
			h.importing(schema.WalletStatement, conta, header, out, back)
			h.adoptAll()
		},
		"a file each": func(h *harness) {
			for _, line := range []string{out, back} {
				h.importing(schema.WalletStatement, conta, header, line)
				h.adoptAll()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			h.deliver(funds)
			work(h)
			for range 2 {
				assert.Equal(t, booksOf(t, funds), h.trialBalance())
				assert.Empty(t, h.kinds())
				h.deliver(created, failed)
			}
		})
	}
}

func TestAnyAdoptedDebitWithNoFeeIsRaisedWhereTheSourceCharges(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-01 12:00", "a", "901"))
	h.statement(withID, "09-01,Pix,900.00,a", "09-10,Saque,-500.00,w", "09-11,Devolução,-50.25,r", "09-12,Transferência,-40.30,t")
	h.adoptAll()
	assert.Equal(t, rows{"fee_missing", "fee_missing", "fee_missing"}, h.kinds())
}

func TestAnUnreadableTimeStandsInTheWayOfItsLinesMonth(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("12-20 12:00", "a", "100", `"completedAt":"2026-09-10 12:00:00"`))
	h.month(schema.WalletStatement, principal, withID, "09-10,Pix,99.00,a")
	assert.Contains(t, h.the("time_unreadable").Detail, "the statement has it at 2026-09-10")
	refused(t, "month_not_clean")(h.decisions.CloseMonth(h.ctx, decide.By{Author: "finance"}, september))
	must(h.decisions.BookEvent(h.ctx, finance, decide.MissingEvent{Wallet: principal, Kind: ledger.Payment, ID: "a", At: at("09-10 12:00")}))
	assert.Equal(t, "99.00", h.balance(principal))
	assert.Empty(t, h.kinds())
}
