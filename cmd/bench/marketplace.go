package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// marketplace is a ledger of many wallets. On some days of its last month each has a payment, a refund and a withdrawal.
type marketplace struct {
	wallets, days int
	// statements says whether each wallet's has been imported.
	statements bool
	// decisions are corrections and voids. Each closed month has such a day for one wallet in a hundred.
	openings, decisions, closes int
}

const (
	marketSource    = "loja"
	sharedReference = "a-reference-that-many-share"
	marketCPF       = "52998224725"
)

func (m marketplace) wallet(n int) ledger.Wallet {
	name := fmt.Sprint("seller-", n)
	if named := []string{"principal", "loja-sul", "loja-centro"}; n < len(named) { // as the scripts have them
		name = named[n]
	}
	return ledger.Wallet{Source: marketSource, Environment: ledger.Production, Name: name}
}

// activeDay spreads the days over the month, from middleDay on.
func (m marketplace) activeDay(n int) ledger.Day {
	return ledger.Date(2026, time.September, 1+(14+n)%30)
}

// sale is one wallet's day, as deliveries and as its statement's lines.
func (m marketplace) sale(wallet int, day ledger.Day) (bodies []string, lines []schema.Line) {
	id := fmt.Sprint(wallet, "-", day)
	reference, endToEndID := "order-"+id, fmt.Sprintf("E%016d%015d", wallet, int(day))
	if wallet%5 == 4 && day == m.activeDay(0) {
		reference = sharedReference
	}
	for i, step := range []struct {
		event, prefix, data string
		change              ledger.Money
	}{
		{"payment_completed", "p", `"transactionId":"p%[1]s","amount":100,"feeAmount":1,"netAmount":99,"e2eId":"` + endToEndID + `","externalReference":"` + reference + `"`, 99_00},
		{"refund_completed", "r", `"refundTransactionId":"r%[1]s","originalTransactionId":"p%[1]s","amount":10,"feeAmount":0`, -10_00},
		{"withdrawal_completed", "w", `"withdrawalId":"w%[1]s","amount":50,"feeAmount":2,"netAmount":48`, -50_00},
	} {
		at := day.Start().Add(time.Duration(9+4*i)*time.Hour + time.Duration(wallet)*time.Millisecond)
		if wallet == 0 && i == 0 {
			step.data += `,"payer":{"document":"` + marketCPF + `"}`
		}
		bodies = append(bodies, fmt.Sprintf(`{"event":%q,"timestamp":%q,"subAccount":%q,"data":{%s}}`, step.event, at, m.wallet(wallet).Name, fmt.Sprintf(step.data, id)))
		lines = append(lines, schema.Line{Day: day, At: at, Amount: step.change, OperationID: step.prefix + id})
	}
	return bodies, lines
}

// fill writes the ledger into an empty log.
func (m marketplace) fill(ctx context.Context, decisions *decide.Service, log *eventlog.Log) {
	by := benchAuthor
	month := m.activeDay(0).Month()
	for closed := month - ledger.Month(m.closes); closed < month; closed++ {
		m.deliver(ctx, log, closed.First(), m.firstWithHistory(), m.wallets)
		must(decisions.CloseMonth(ctx, by, closed))
	}
	for day := range m.days {
		m.deliver(ctx, log, m.activeDay(day), 0, m.wallets)
	}
	for n := range m.openings {
		noon := m.activeDay(0).Start().Add(12*time.Hour + time.Duration(n)*time.Second)
		must(decisions.SetOpeningBalance(ctx, by, ledger.Opening{Wallet: m.wallet(3 + n), At: noon, Available: 99_00}))
	}
	for n := 0; n < m.wallets && m.statements; n++ {
		statement := schema.Statement{From: month.First(), To: month.Last()}
		for day := range m.days {
			_, lines := m.sale(n, m.activeDay(day))
			statement.Lines = append(statement.Lines, lines...)
		}
		if n == 0 {
			statement.Lines = append(statement.Lines, schema.Line{Day: month.Last(), Amount: 7_00, OperationID: "lost", Type: "payment"})
		}
		must(importing.New(decisions).Import(ctx, by, importing.Import{Subject: schema.WalletStatement, Wallet: m.wallet(n), Statement: statement}))
	}
	for n := range m.decisions {
		if isVoid(n) {
			forged := fmt.Sprintf(`{"event":"payment_completed","data":{"transactionId":"forged-%d","amount":1,"feeAmount":0}}`, n)
			position := must(log.Append(ctx, signed(forged, ledger.InstantOf(time.Now()))))
			must(decisions.Void(ctx, by, decide.Voiding{Void: schema.Void{Positions: []schema.Position{position}}}))
		} else {
			must(decisions.Correct(ctx, by, reconcile.Correction{Wallet: m.wallet(n % m.wallets), Amount: 1, At: month.Last().Start()}))
		}
	}
}

func (m marketplace) deliver(ctx context.Context, log *eventlog.Log, day ledger.Day, from, to int) {
	var records []schema.Record
	for wallet := from; wallet < to; wallet++ {
		bodies, lines := m.sale(wallet, day)
		for i, body := range bodies {
			records = append(records, signed(body, lines[i].At))
		}
	}
	stopOn(log.AppendAll(ctx, records))
}

// signed is a delivery as ingest would have stored it.
func signed(body string, at ledger.Instant) schema.Record {
	source := simulator.Sources()[0]
	provider, _ := providers.Named(source.Provider) // the simulator's are all known
	signer := provider.(schema.Signer)
	secret := schema.NewSecret(source.Secrets[0])
	return schema.Record{
		Kind: schema.KindDelivery, At: at, Source: source.Name, Provider: source.Provider, Environment: ledger.Production,
		SecretID: secret.ID(), Headers: signer.Sign(secret, signer.HeaderPrefix(), []byte(body), at.Time()), Body: []byte(body),
	}
}

// expected works out what the books must show. The openings agree with the deliveries.
func (m marketplace) expected() expected {
	const daysGain = 39_00
	sale := fmt.Sprint("0-", m.activeDay(0))
	want := expected{Final: balances{}, Order: "order-" + sale, OrderAmount: 100_00, Payment: "p" + sale, CPF: marketCPF}
	gain := func(wallet, days int, centavos int64) {
		want.Final.add(marketSource+"/"+simulator.Production+"/"+m.wallet(wallet).Name, simulator.Balance{Available: int64(days)*daysGain + centavos})
		want.Deliveries += 3 * days
	}
	for wallet := range m.wallets {
		if gain(wallet, m.days, 0); wallet >= m.firstWithHistory() {
			gain(wallet, m.closes, 0)
		}
	}
	for n := range m.decisions {
		if isVoid(n) {
			want.Deliveries++
		} else {
			gain(n%m.wallets, 0, 1)
		}
	}
	return want
}

func (m marketplace) firstWithHistory() int { return m.wallets - m.wallets/100 - 1 }

func isVoid(decision int) bool { return decision%3 == 0 }

// workbench returns the figures that the scripts name, and writes a statement for them to import.
func (m marketplace) workbench(f *folder) workbench {
	f.want = m.expected()
	o := newWorkbench(f, lastMonth+"-01")
	o.figures["SHARED"] = sharedReference
	// Each closed month is a frame of deliveries, one of the close's lists and one of the close. Its own first delivery comes next.
	o.figures["POSITION"] = fmt.Sprint(3*m.closes+1, ":3")
	stopOn(os.WriteFile(o.lookUp("STATEMENT"), []byte("date,id,amount\n2026-10-01,october,1.00\n"), 0o600))
	return o
}
