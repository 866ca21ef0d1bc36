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
	o := openHarness(t)
	o.deliver(records...)
	return o.trialBalance()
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
				o := newHarness(t)
				steps := []func(){
					func() { o.importing(schema.WalletStatement, principal, c.payer...) },
					func() { o.importing(schema.WalletStatement, filial, c.recipient...) },
				}
				if order%2 == 1 {
					slices.Reverse(steps)
				}
				if steps[0](); order >= 2 {
					o.adoptAll()
				}
				steps[1]()
				o.adoptAll()
				o.month(schema.Orders, ledger.Wallet{}, "order,date,amount", "PED-1,2026-09-10,100.00")
				want := booksOf(t, c.webhook)
				assert.Equal(t, want, o.trialBalance())
				assert.Empty(t, o.kinds())

				o.deliver(c.webhook)
				assert.Equal(t, want, o.trialBalance())
				assert.Empty(t, o.kinds())
				o.rebuilds()
			})
		}
	}
}

func TestHalfASplitIsRaisedUntilTheRestIsGiven(t *testing.T) {
	o := newHarness(t)
	o.statement(withFee, "09-10,Pix,99.00,pay-1,1.00", "09-10,Split enviado,-88.00,pay-1,0")
	o.adoptAll()
	assert.Equal(t, money("-88"), o.the("split_incomplete").Amount)

	event := decide.MissingEvent{
		Wallet: principal, Kind: ledger.Payment, ID: "pay-1", At: at("09-10 12:00"),
		Amount: ledger.Given(100_00), Fee: ledger.Given(1_00), Shares: []ledger.Share{{Wallet: "filial", Amount: 99_01}},
	}
	refused(t, "bad_share")(o.decisions.Supply(o.ctx, finance, event))
	event.Shares[0].Amount = 88_00
	must(o.decisions.Supply(o.ctx, finance, event))
	assert.Equal(t, booksOf(t, paid("09-10 12:00", "pay-1", "100", `"split":[{"subAccount":"filial","amount":88}]`)), o.trialBalance())
	o.importing(schema.WalletStatement, filial, withID, "09-10,Split recebido,88.00,pay-1")
	assert.Empty(t, o.kinds())
}

func TestAnAdoptedLineWithNoFeeIsRaisedWhereTheSourceCharges(t *testing.T) {
	o := newHarness(t)
	first, second := paid("09-09 12:00", "a", "10"), paid("09-10 12:00", "b", "100")
	o.deliver(first)
	o.statement(plain, "09-09,Pix,9.00", "09-10,Pix,99.00")
	o.adoptAll()
	event := decide.MissingEvent{Wallet: principal, Kind: ledger.Payment, ID: o.the("fee_missing").Reference, At: at("09-10 12:00"), Fee: ledger.Given(1_00)}
	refused(t, "bad_amount")(o.decisions.Supply(o.ctx, finance, event))
	event.Amount = ledger.Given(100_00)
	must(o.decisions.Supply(o.ctx, finance, event))
	assert.Equal(t, booksOf(t, first, second), o.trialBalance())
	assert.Empty(t, o.kinds())
	o.deliver(second)
	assert.Equal(t, booksOf(t, first, second), o.trialBalance())
}

func TestAWebhookThatFitsSeveralAdoptionsAsksAPerson(t *testing.T) {
	o := newHarness(t)
	o.statement(plain, "09-10,Pix,99.00", "09-10,Pix,99.00")
	o.adoptAll()
	o.deliver(paid("09-10 12:00", "a", "100"))
	twice := o.finding(o.the("counted_twice").ID)
	must(o.decisions.Match(o.ctx, finance, decide.Pairing{Lines: []schema.LineKey{twice.Lines[0].Key}, Operations: []ledger.Key{must(decide.OperationNamed(o.view(), "a"))}}))
	assert.Equal(t, "198.00", o.balance(principal))
	assert.Empty(t, o.kinds())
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
			o := newHarness(t)
			o.now = at("09-10 15:00").Time()
			o.statement(plain+",reference", "09-10,Pix,99.00,PED-1")
			adopted := o.adoptAll()
			o.deliver(other)
			assert.NotEmpty(t, must(o.decisions.Undo(o.ctx, finance, adopted.ID)).Balances, "the adoption still stood")
		})
	}
}

func TestAnAdoptedDebitThatFailsIsTakenBack(t *testing.T) {
	o := newHarness(t)
	funds := pz("09-01 12:00", "PAYMENT_PAID", `"paymentId":"p","amount":90000,"serviceFee":0`)
	o.deliver(funds)
	o.importing(schema.WalletStatement, conta, payZuLines([3]string{"09-10 12:00", "-3100", `"description":"Transferência enviada","fee":100`}))
	o.adoptAll()
	o.importing(schema.WalletStatement, conta, `[{"id":"back","amount":3100,"description":"Transferência estornada","postedAt":"2026-09-11T12:00:00Z"}]`)
	o.adoptAll()
	assert.Equal(t, booksOf(t, funds), o.trialBalance())
	assert.Empty(t, o.kinds())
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
			o := newHarness(t)
			came, lines := []schema.Record{funds}, [][3]string{{"09-01 12:00", "90000", `"originId":"p"`}}
			if name[0] != 'a' {
				came, lines = append(came, opened), append(lines, [3]string{"09-02 12:00", "-1500", `"originId":"m"`})
			}
			if c.amount != "" {
				lines = append(lines, [3]string{"09-05 12:00", c.amount, `"originId":"m",` + c.more})
			}
			o.deliver(append(came, c.lacking)...)
			require.Len(t, o.kinds(), 1)
			assert.Equal(t, 1, must(o.reconciler.DeliveryExceptions(o.view())))

			o.month(schema.WalletStatement, conta, payZuLines(lines...))
			if slices.ContainsFunc(o.september().Exceptions, func(f reconcile.Finding) bool { return f.CanAdopt() }) {
				o.adoptAll()
			}
			assert.Equal(t, booksOf(t, append(came, c.whole)...), o.trialBalance())
			assert.Empty(t, describe(o.exceptions()...))
			assert.Zero(t, must(o.reconciler.DeliveryExceptions(o.view())))
		})
	}
}

func TestAnUnreadableTimeIsConfirmedOrGiven(t *testing.T) {
	o := newHarness(t)
	o.deliver(paid("09-10 12:00", "a", "100", `"completedAt":"2026-09-10 11:59:00"`), paid("09-12 12:00", "b", "50", `"completedAt":"2026-09-11 23:00:00"`))
	o.statement(withID, "09-10,Pix,99.00,a", "09-11,Pix,49.00,b")
	require.Equal(t, "b", o.the("time_unreadable").Reference)
	must(o.decisions.Supply(o.ctx, finance, decide.MissingEvent{Wallet: principal, Kind: ledger.Payment, ID: "b", At: at("09-11 23:00")}))
	assert.Equal(t, "148.00", o.balance(principal, day("09-11").End()))
	assert.Empty(t, o.kinds())
}

func TestADifferenceIsBookedAsAsked(t *testing.T) {
	t.Parallel()
	for kind, account := range map[ledger.Kind]ledger.Account{"": ledger.Suspense, ledger.Refund: ledger.Refunds, ledger.Withdrawal: ledger.Payouts} {
		t.Run(string(kind), func(t *testing.T) {
			o := newHarness(t)
			o.deliver(paid("09-10 12:00", "pay-1", "100"))
			o.statement(running, "09-10,Pix,90.00,pay-1,90.00")
			adoption := decide.Adoption{Exceptions: []string{o.only("amount_mismatch")}, As: ledger.Deposit}
			refused(t, "wrong_kind")(o.decisions.Adopt(o.ctx, finance, adoption))
			adoption.As = kind
			must(o.decisions.Adopt(o.ctx, finance, adoption))
			assert.Equal(t, "9.00", o.trialBalance()["loja/principal "+string(account)])
			assert.Equal(t, "matched 1", outline(o.september()))
		})
	}
	o := openHarness(t)
	o.deliver(paid("09-10 12:00", "pay-1", "100"))
	o.statement(withFee, "09-10,Pix,98.50,pay-1,1.50")
	o.adoptAll()
	assert.Equal(t, "1.50", o.trialBalance()["loja/principal expenses:fees:payment"], "the line's own fee explains it")
}

func TestAnImportIsNotWithdrawnFromUnderItsDecisions(t *testing.T) {
	o := newHarness(t)
	o.deliver(paid("09-01 12:00", "a", "50"))
	imported := o.statement(plain, "09-01,Tarifa mensal,-4.00", "09-10,Pix,49.00")
	open := o.september().Exceptions
	adopted := must(o.decisions.Adopt(o.ctx, finance, decide.Adoption{Exceptions: []string{open[0].ID}}))
	matched := must(o.decisions.Match(o.ctx, finance, decide.Pairing{Exceptions: []string{open[1].ID, open[2].ID}}))

	_, err := o.decisions.Undo(o.ctx, finance, imported.Decision)
	assert.ErrorContains(t, err, matched.ID+" "+adopted.ID)
	overlap := o.statement(plain, "09-10,Pix,49.00", "09-11,Pix,1.00")
	undo := must(o.decisions.UndoWithDependents(o.ctx, finance, imported.Decision))
	assert.Equal(t, []string{adopted.ID}, undo.UndoesAlso, "another import has the matched line")
	assert.Equal(t, "49.00", o.balance(principal))
	refused(t, "has_dependents")(o.decisions.Undo(o.ctx, finance, overlap.Decision))
	o.rebuilds()
}

func TestTheAdviceOnABalanceClosesItsGap(t *testing.T) {
	o := newHarness(t)
	o.deliver(paid("09-01 12:00", "a", "901"), paid("09-02 12:00", "b", "51"), paid("09-20 12:00", "c", "11"))
	o.month(schema.WalletStatement, principal, running, "09-01,Pix,900.00,a,1000.00", "09-02,Pix,50.00,b,1050.00", "09-20,Pix,10.00,c,1055.00")
	open := o.september().Exceptions
	require.Len(t, open, 2)
	assert.Contains(t, open[0].Advice, "`lastro adjust opening --source loja --wallet principal --at 2026-08-31 --available=100.00`")
	assert.Contains(t, open[1].Advice, "from 2026-09-03 to 2026-09-20")
	assert.Contains(t, open[1].Advice, "`lastro adjust correction --source loja --wallet principal --at 2026-09-20 --amount=-5.00`")
	must(o.decisions.Correct(o.ctx, finance, *open[1].Remedy.Correction))

	wrong := *open[0].Remedy.Opening
	wrong.Available = money("1000")
	opened := must(o.decisions.SetOpeningBalance(o.ctx, finance, wrong))
	remedy := o.finding(o.the("balance_mismatch").ID).Remedy
	assert.Equal(t, &reconcile.Remedy{Undo: []string{opened.ID}, Opening: open[0].Remedy.Opening}, remedy)
	must(o.decisions.Undo(o.ctx, finance, opened.ID))
	must(o.decisions.SetOpeningBalance(o.ctx, finance, *remedy.Opening))
	assert.Empty(t, o.kinds())
}

func TestAnAdoptionAwaitsOnlyWhatItsTimeAllows(t *testing.T) {
	t.Parallel()
	const timed = "date,description,net,fee"
	t.Run("a payment of the same evening", func(t *testing.T) {
		o := newHarness(t)
		o.statement(timed, "09-30 10:00,Pix,99.00,1.00")
		o.adoptAll()
		o.deliver(paid("09-30 19:00", "other", "100"))
		assert.Equal(t, "198.00", o.balance(principal))
	})
	t.Run("a second refund, weeks later", func(t *testing.T) {
		o := newHarness(t)
		o.deliver(pz("09-01 12:00", "PAYMENT_PAID", `"paymentId":"p","amount":90000,"serviceFee":0`))
		o.importing(schema.WalletStatement, conta, withFee, "09-01,Pix,900.00,p,0", "09-10,Devolução,-60.00,p,0")
		o.adoptAll()
		o.deliver(pz("10-05 12:00", "REFUND_COMPLETED", `"refundId":"second","paymentId":"p","amount":6000,"serviceFee":0`))
		assert.Equal(t, "780.00", o.balance(conta))
	})
	for first := range 2 {
		t.Run(fmt.Sprint("twins that their times tell apart ", first), func(t *testing.T) {
			o := newHarness(t)
			o.statement(timed, "09-10 12:00,Pix,99.00,1.00", "09-10 14:00,Pix,99.00,1.00")
			must(o.decisions.Adopt(o.ctx, finance, decide.Adoption{Exceptions: []string{o.exceptions()[first].ID}}))
			o.adoptAll()
			o.deliver(paid("09-10 14:00", "b", "100"), paid("09-10 12:00", "a", "100"))
			assert.Equal(t, "198.00", o.balance(principal))
		})
	}
}

func TestAnEventEnteredUnderTheProvidersIDReplacesLinesThatHadNone(t *testing.T) {
	o := newHarness(t)
	o.statement(plain, "09-10 12:00,Pix recebido,99.00", "09-10 12:00,Split,-88.00", "09-11,Bloqueio MED,-5.00")
	o.importing(schema.WalletStatement, filial, plain, "09-10,Split,88.00")
	o.adoptAll()
	adopted := o.trialBalance()
	supplied := must(o.decisions.Supply(o.ctx, finance, decide.MissingEvent{
		Wallet: principal, Kind: ledger.Payment, ID: "pay-1", At: day("09-10").End(),
		Amount: ledger.Given(100_00), Fee: ledger.Given(1_00), Shares: []ledger.Share{{Wallet: "filial", Amount: 88_00}},
	}))
	webhooks := []schema.Record{
		paid("09-10 12:00", "pay-1", "100", `"split":[{"subAccount":"filial","amount":88}]`),
		bp("09-11 12:00", "balance_block_created", `"blockId":"m","blockType":"med","transactionId":"pay-1","amount":5`),
	}
	assert.Equal(t, booksOf(t, webhooks...), o.trialBalance())

	outcome := decide.MissingEvent{Wallet: principal, Kind: ledger.Dispute, ID: "m", Step: ledger.Lost, At: at("09-15 12:00"), Amount: ledger.Given(5_00)}
	_, err := o.decisions.Supply(o.ctx, finance, outcome)
	assert.ErrorContains(t, err, "give "+o.the("hold_overdue").Reference+" as the id")
	must(o.decisions.Undo(o.ctx, finance, supplied.ID))
	assert.Equal(t, adopted, o.trialBalance())
	o.rebuilds()
}

func TestAFailedWithdrawalWhoseLinesHaveNoID(t *testing.T) {
	t.Parallel()
	const header, out, back = "date,description,net,fee", "09-10 12:00,Saque,-102.50,2.50", "09-11 12:00,Estorno de saque,102.50,2.50"
	funds := pz("09-01 12:00", "PAYMENT_PAID", `"paymentId":"p","amount":90000,"serviceFee":0`)
	created := pz("09-10 12:00", "WITHDRAW_CREATED", `"withdrawId":"w","amount":10000,"serviceFee":250`)
	failed := pz("09-11 12:00", "WITHDRAW_FAILED", `"withdrawId":"w","amount":10000,"serviceFee":250`)
	for name, work := range map[string]func(*harness){
		"both lost": func(o *harness) { o.importing(schema.WalletStatement, conta, header, out, back) },
		"its ending": func(o *harness) {
			o.deliver(created)
			o.importing(schema.WalletStatement, conta, header, out, back)
			o.adoptAll()
		},
		"a file each": func(o *harness) {
			for _, line := range []string{out, back} {
				o.importing(schema.WalletStatement, conta, header, line)
				o.adoptAll()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newHarness(t)
			o.deliver(funds)
			work(o)
			for range 2 {
				assert.Equal(t, booksOf(t, funds), o.trialBalance())
				assert.Empty(t, o.kinds())
				o.deliver(created, failed)
			}
		})
	}
}

func TestAnyAdoptedDebitWithNoFeeIsRaisedWhereTheSourceCharges(t *testing.T) {
	o := newHarness(t)
	o.deliver(paid("09-01 12:00", "a", "901"))
	o.statement(withID, "09-01,Pix,900.00,a", "09-10,Saque,-500.00,w", "09-11,Devolução,-50.25,r", "09-12,Transferência,-40.30,t")
	o.adoptAll()
	assert.Equal(t, rows{"fee_missing", "fee_missing", "fee_missing"}, o.kinds())
}

func TestAnUnreadableTimeStandsInTheWayOfItsLinesMonth(t *testing.T) {
	o := newHarness(t)
	o.deliver(paid("12-20 12:00", "a", "100", `"completedAt":"2026-09-10 12:00:00"`))
	o.month(schema.WalletStatement, principal, withID, "09-10,Pix,99.00,a")
	assert.Contains(t, o.the("time_unreadable").Detail, "the statement has it at 2026-09-10")
	refused(t, "month_not_clean")(o.decisions.CloseMonth(o.ctx, decide.By{Author: "finance"}, september))
	must(o.decisions.Supply(o.ctx, finance, decide.MissingEvent{Wallet: principal, Kind: ledger.Payment, ID: "a", At: at("09-10 12:00")}))
	assert.Equal(t, "99.00", o.balance(principal))
	assert.Empty(t, o.kinds())
}
