package notify

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/quarantine"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

var finance = decide.By{Author: "finance", Reason: "agreed"}

func (r *rig) decisions() *decide.Service {
	return &decide.Service{Reconciler: r.Reconciler, Log: r.log}
}

func TestADisputeIsToldOnceWhateverBefallsTheBooks(t *testing.T) {
	r := newRig(t).start()
	assert.Empty(t, r.told())
	dispute := r.opened("MED-1", week)
	r.deliver(dispute)
	assert.Equal(t, fmt.Sprintf(`**Lastro: New dispute at conta**
• conta: R$ 15,00; MED, id MED-1; opened %s; answer by %s
See at the provider whether an answer is needed.

https://lastro.example.com/operation?environment=production&id=MED-1&kind=dispute&scope=acct1&source=conta`,
		text.English.Instant(dispute.At), text.English.Instant(dispute.At.Add(week))), r.one())

	r.deliver(dispute)
	assert.Empty(t, r.told(), "a duplicate")
	assert.Empty(t, r.start().told(), "a restart")
	r.deleteBooks()
	assert.Empty(t, r.told(), "new books")

	// A restore that lost records leaves others at positions that were already looked at.
	r.newLog()
	r.deliver(r.opened("MED-2", week))
	r.deliver(dispute)
	assert.Contains(t, r.one(), "New dispute at conta**\n• conta: R$ 15,00; MED, id MED-2;")
	r.deliver(r.lost("MED-1"))
	assert.Empty(t, r.told(), "its end")
}

func TestALookReadsOnlyTheDisputesThatChanged(t *testing.T) {
	r := newRig(t)
	r.deliver(r.opened("MED-1", week), r.opened("MED-2", week))
	r.start().step()
	r.deliver(r.paid("p1", "principal", 10), r.payzu("INFRACTION_DEADLINE", `"protocol":"MED-2","hoursRemaining":99`))
	view := must(r.books.View(t.Context()))
	defer view.Close()
	changed := must(books.Collect(books.FollowerView{View: view}.DisputesAndRestrictions(r.watching.seen)))
	require.Len(t, changed, 1)
	assert.Equal(t, "MED-2", changed[0].ID)
}

func TestHistoryIsNotToldButWhatIsOpenIs(t *testing.T) {
	r := newRig(t)
	r.deliver(r.opened("MED-1", week), r.lost("MED-1"), r.opened("MED-2", week), r.opened("MED-3", 2*week),
		r.restriction("ACCOUNT_BLOCKED"), r.restriction("ACCOUNT_UNBLOCKED"), r.restriction("ACCOUNT_BLOCKED"))
	standing := []string{"2 disputes were already open", "Account blocked at conta"}
	assert.ElementsMatch(t, standing, r.start().titles())
	assert.Empty(t, r.start().told())

	r.stop()
	require.NoError(t, os.RemoveAll(filepath.Join(r.DataDir, "notify")))
	assert.ElementsMatch(t, standing, r.start().titles(), "a lost outbox is a first start")
}

func TestWhatBeganAndEndedUnseenIsToldAsOver(t *testing.T) {
	r := newRig(t).start()
	r.stop()
	r.deliver(r.opened("MED-1", time.Hour), r.lost("MED-1"), r.restriction("ACCOUNT_BLOCKED"), r.restriction("ACCOUNT_UNBLOCKED"))
	texts := r.start().told()
	require.Len(t, texts, 2, "and no deadline")
	assert.Regexp(t, `id MED-1; opened .*; already lost\n\nhttps`, strings.Join(texts, "\n"))
	assert.Regexp(t, `blocked by the provider on .*; already unblocked\n\nhttps`, strings.Join(texts, "\n"))

	r.deliver(r.restriction("ACCOUNT_BLOCKED"))
	assert.Contains(t, r.one(), "Ask the provider why")

	r.stop()
	r.deliver(r.opened("MED-2", time.Hour), r.lost("MED-2"))
	r.ahead = oldestNews + day
	assert.Empty(t, r.start().told(), "after a month with notifications off")
}

func TestADeadlineIsToldWhenTheExceptionIsRaised(t *testing.T) {
	r := newRig(t).start()
	r.setClock("2040-03-05 12:00")
	r.deliver(r.opened("MED-1", week), r.opened("MED-2", week), r.opened("MED-3", week))
	assert.Equal(t, []string{"3 new disputes"}, r.titles())
	r.deliver(r.lost("MED-2"))
	forged := must(r.log.Append(t.Context(), r.opened("MED-4", week)))
	r.step()
	must(r.decisions().Void(t.Context(), finance, decide.Voiding{Void: schema.Void{Positions: []schema.Position{forged}}}))
	r.chat.take()

	r.ahead += 5*day - time.Minute
	assert.Empty(t, r.told())
	r.ahead += time.Minute
	assert.Regexp(t, `(?s)2 disputes are near their deadlines.*MED-1.*answer by .*12:00.*MED-3.*/holds$`, r.one())
	assert.Empty(t, r.start().told())

	r.deliver(r.payzu("INFRACTION_DEADLINE", `"protocol":"MED-1","hoursRemaining":47`))
	assert.Empty(t, r.told(), "a reminder of the same day")
	r.ahead += time.Minute
	r.deliver(r.payzu("INFRACTION_DEADLINE", `"protocol":"MED-1","hoursRemaining":96`))
	assert.Empty(t, r.told())
	r.ahead += 2 * day
	assert.Equal(t, []string{"A dispute's deadline is near at conta"}, r.titles(), "one that was put off")
}

func TestADisputeThatBlockedNothingHasItsPaymentsAmountOrSaysThatItHasNone(t *testing.T) {
	r := newRig(t).start()
	const endToEnd = `"endToEndId":"E4826193720261005150018ac3e7343f"`
	r.deliver(r.payzu("PAYMENT_PAID", `"paymentId":"p1","amount":4200,"serviceFee":0,"netAmount":4200,`+endToEnd),
		r.payzu("INFRACTION_OPENED", `"protocol":"MED-1","blockedAmount":0,`+endToEnd), r.payzu("INFRACTION_OPENED", `"protocol":"MED-2","blockedAmount":0`))
	assert.Regexp(t, `R\$ 42,00; MED, id MED-1.*\n• conta: amount not stated; MED, id MED-2`, r.one())
}

func TestABurstIsGrouped(t *testing.T) {
	r := newRig(t).start()
	var texts []string
	for look := range 30 {
		var burst []schema.Record
		for i := range 20 {
			burst = append(burst, r.opened(fmt.Sprintf("MED-%d-%d", look, i), 2*week-time.Duration(look)*time.Hour))
		}
		r.deliver(burst...)
		texts = append(texts, r.told()...)
	}
	assert.Len(t, texts, messagesAtOnce)
	assert.Equal(t, 500, r.queues()[0].Waiting)
	r.ahead += messagePause
	assert.Regexp(t, `^\*\*Lastro: 500 new disputes\*\*\n(• .*MED-29-.*\n){8}… and 492 more.\n`, r.one(), "the nearest deadlines first")
}

func TestNoMessageHasAnyonesNameOrText(t *testing.T) {
	r := newRig(t).start()
	r.SummaryAt = 0
	seller := ledger.Wallet{Source: "loja", Environment: ledger.Production, Name: "maria-souza"}
	r.deliver(r.paid("p1", seller.Name, 100), r.paid("p2", "@channel [x](http://evil.example)", 100))
	must(r.decisions().SetWallet(t.Context(), finance, schema.WalletSetting{Wallet: seller, Owner: ledger.Seller, Label: "Maria Souza"}))
	all := r.one()
	r.SummaryAt = Never
	for _, id := range []string{"52998224725", "cpf-529.982.247-25", "<!channel> @everyone", "x\r\nBcc: evil@example.com", "evil.example", "_evil_", "b1"} {
		r.deliver(r.brazilpix("balance_block_created", seller.Name, fmt.Sprintf(`"blockId":%q,"transactionId":"p1","amount":1,"blockType":"med",`+
			`"externalReference":"Maria 52998224725","reason":"Maria","counterpartName":"Maria","counterpartDocument":"52998224725"`, id)))
		r.ahead += messagePause
		told := r.told()
		if all += strings.Join(told, "\n"); len(told) > 0 && id != "b1" {
			assert.Regexp(t, `• loja, a seller's wallet: R\$ 1,00; MED; opened [^;]*\n.*\n\nhttps://lastro.example.com/holds$`, told[0], id)
		}
	}
	assert.GreaterOrEqual(t, strings.Count(all, "New dispute"), 6)
	assert.Contains(t, all, "id=b1")
	assert.NotRegexp(t, `(?i)maria|982|evil|channel|everyone`, all)
}

func TestSandboxTellsNobody(t *testing.T) {
	r := newRig(t).start()
	for _, record := range []schema.Record{r.opened("MED-1", time.Hour), r.restriction("ACCOUNT_BLOCKED")} {
		record.Environment = ledger.Sandbox
		r.deliver(record)
	}
	r.refuse("ensaio", schema.ErrBadSignature)
	assert.Empty(t, r.told())
	r.SummaryAt = 0
	assert.Regexp(t, "Our money: R\\$ 0,00 available, R\\$ 0,00 held\nOpen exceptions: 0\n", r.one())
}

func TestSilenceIsToldOnceAndNotOverAHoliday(t *testing.T) {
	r := newRig(t).start()
	r.Sources["loja"] = 0
	r.setClock("2040-02-10 18:00") // the Friday before Carnival
	r.deliver(r.paid("p1", "principal", 10), r.payzu("PAYMENT_CREATED", `"paymentId":"p1"`))
	r.setClock("2040-02-17 07:59")
	assert.Empty(t, r.told())
	r.setClock("2040-02-17 08:01")
	assert.Regexp(t, `No webhooks from loja\*\*\n• loja: nothing since .* 18:00\n`, r.one())
	r.ahead += week
	assert.Empty(t, r.start().told())

	r.Sources["loja"] = 6 * time.Hour
	r.deliver(r.paid("p2", "principal", 10))
	r.ahead += 6*time.Hour - time.Minute
	assert.Empty(t, r.told())
	r.ahead += time.Minute
	assert.Equal(t, []string{"No webhooks from loja"}, r.titles(), "another silence")
}

func (r *rig) refuse(source string, causes ...error) {
	tally := must(quarantine.OpenTally(r.DataDir, nil))
	for _, why := range causes {
		tally.Count(source, r.now(), why)
	}
	require.NoError(r.t, tally.Close())
}

func TestRefusalsAreToldOnceADayForASource(t *testing.T) {
	r := newRig(t).start()
	r.refuse("conta", schema.ErrBadSignature, schema.ErrBadSignature, schema.ErrNoSignature, schema.ErrStaleTimestamp)
	assert.Regexp(t, `• conta: 1 with a time far .*; 1 with no credentials, on .*; 2 with a wrong secret or certificate, the last on`, r.one())

	r.ahead += day - time.Minute
	r.refuse("conta", schema.ErrBadSignature)
	r.refuse("loja", schema.ErrBadSignature, schema.ErrNoSignature)
	assert.Equal(t, []string{"Webhooks are being refused at loja"}, r.start().titles())
	r.ahead += time.Hour
	assert.Empty(t, r.told(), "they have stopped")
	r.refuse("conta", schema.ErrBadSignature)
	assert.Equal(t, []string{"Webhooks are being refused at conta"}, r.titles())
	r.SummaryAt = 0
	assert.Contains(t, r.one(), "Webhooks refused in the last day: 4\n")
}

func TestTheSummaryComesOnceADayAndStaysShort(t *testing.T) {
	r := newRig(t).start()
	r.SummaryAt, r.Language = 8*time.Hour+30*time.Minute, text.Portuguese
	r.setClock("2040-03-05 08:29")
	records := []schema.Record{r.paid("p", "principal", 1000), r.payzu("PAYMENT_PAID", `"paymentId":"p1","amount":4200,"serviceFee":0,"netAmount":4200`)}
	for i := range 5000 {
		records = append(records, r.paid(fmt.Sprint("p", i), fmt.Sprint("vendedor-", i), 2))
	}
	r.deliver(append(records, r.opened("MED-1", 9*week))...)
	must(r.decisions().SetDefaultOwner(t.Context(), finance, decide.DefaultOwner{Source: "loja", Owner: ledger.Seller, Existing: true}))
	r.setClock("2040-03-05 08:29")
	assert.Equal(t, []string{"Nova disputa em conta"}, r.titles())
	r.setClock("2040-03-05 08:31")
	assert.Equal(t, `**Lastro: Resumo de 05/03/2040**
Produção, em 05/03/2040 08:31.
Nosso dinheiro: R$ 1.027,00 disponível, R$ 15,00 bloqueado
• conta: R$ 27,00 disponível, R$ 15,00 bloqueado
• loja: R$ 1.000,00 disponível, R$ 0,00 bloqueado
Devido a 5.000 vendedores: R$ 10.000,00, com R$ 0,00 bloqueado
Pendências em aberto: 2
• Disputa em aberto: 1
• Sem operação original: 1

https://lastro.example.com/`, r.one())
	r.setClock("2040-03-05 23:58")
	assert.Empty(t, r.start().told())

	r.setClock("2040-03-09 15:00")
	assert.Equal(t, []string{"Resumo de 09/03/2040"}, r.start().titles(), "after days with nothing running")
	r.chat.answers(503)
	for range 3 {
		r.ahead += day
		r.step()
	}
	r.chat.answers(0)
	assert.Equal(t, []string{"Resumo de 12/03/2040"}, r.start().titles(), "after days with the chat away")
}

func TestEveryMessageHasItsWords(t *testing.T) {
	var all []notice
	for _, of := range []kind{newDispute, oldDispute, nearDeadline, blockedAccount, refusedSignatures, silentSource, dailySummary} {
		all = append(all, notice{Kind: of, Source: "loja", Owner: ledger.Seller, Cause: ledger.ForJudicial, Case: "b1", Deadline: 1, Summary: &summary{Blocked: 1, Refused: 1}})
	}
	all[6].Summary.Sellers.Count, all[6].Summary.Sellers.Owing = 2, 2
	for _, outcome := range []ledger.Step{ledger.Lost, ledger.Won, ledger.Cancelled, ledger.Closed} {
		all = append(all, notice{Kind: newDispute, Outcome: outcome})
	}
	for _, language := range []text.Language{text.English, text.Portuguese} {
		s := Settings{Language: language}
		for _, n := range all {
			for _, m := range []message{s.compose([]notice{n}), s.compose([]notice{n, n}), s.trial(1)} {
				assert.NotRegexp(t, `notify\.|%!|http`, m.title+m.text()+m.open)
			}
		}
	}
}
