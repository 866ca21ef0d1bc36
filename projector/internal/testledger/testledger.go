// Package testledger gives tests a real log with books beside it, and short ways to write its records.
package testledger

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Ledger is a log and its books, which close when the test ends.
type Ledger struct {
	t         *testing.T
	Log       *eventlog.Log
	Projector *projector.Projector
}

// Open opens the log in a data folder.
func Open(t *testing.T, dataDir, booksDir string) *Ledger {
	log := Must(eventlog.Open(t.Context(), eventlog.Options{DataDir: dataDir}))
	t.Cleanup(func() { require.NoError(t, log.Close()) })
	return Over(t, log, booksDir)
}

// Over gives an open log books in another folder.
func Over(t *testing.T, log *eventlog.Log, booksDir string) *Ledger {
	p := projector.New(projector.Options{Dir: booksDir, Log: log, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return &Ledger{t, log, p}
}

func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const ShopSecret = "the shop's secret"

var Principal = ledger.Wallet{Source: "loja", Environment: ledger.Production, Name: "principal"}

func At(text string) ledger.Instant {
	return ledger.InstantOf(Must(time.ParseInLocation("2006-01-02 15:04", "2026-"+text, ledger.Brasilia)))
}

func Signed(source, providerName, key string, received ledger.Instant, body []byte) schema.Record {
	provider, secret := Must(providers.Named(providerName)).(schema.Signer), schema.NewSecret(key)
	return schema.Record{
		Kind: schema.KindDelivery, At: received, Source: source, Provider: providerName, Environment: ledger.Production,
		SecretID: secret.ID(), Headers: provider.Sign(secret, provider.HeaderPrefix(), body, received.Time()), Body: body,
	}
}

// Event is a BrazilPix delivery that is received when it happens.
func Event(when, name, data string) schema.Record {
	body := fmt.Appendf(nil, `{"event":%q,"eventId":"event-%d","timestamp":%q,"data":{%s}}`, name, At(when), At(when), data)
	return Signed("loja", "brazilpix", ShopSecret, At(when), body)
}

// Payment is of that many reais, less a fee of one, by a payer and for an order that are named after it.
func Payment(when, id string, reais int) schema.Record {
	return Event(when, "payment_completed", fmt.Sprintf(
		`"transactionId":%q,"amount":%d,"feeAmount":1,"e2eId":"E-%[1]s","externalReference":"order-%[1]s","counterpartName":"Payer of %[1]s"`, id, reais))
}

func Refund(when, id, original string, reais int) schema.Record {
	return Event(when, "refund_completed", fmt.Sprintf(`"refundTransactionId":%q,"originalTransactionId":%q,"amount":%d,"feeAmount":0`, id, original, reais))
}

func SimulatedRecords(history *simulator.History) (records []schema.Record) {
	for _, d := range history.Deliveries {
		records = append(records, Signed(d.Source, d.Provider, d.Secret, ledger.InstantOf(d.Arrival), d.Body))
	}
	return records
}

func AllSecrets() []schema.Secret {
	secrets := []schema.Secret{schema.NewSecret(ShopSecret)}
	for _, source := range simulator.Sources() {
		for _, key := range source.Secrets {
			secrets = append(secrets, schema.NewSecret(key))
		}
	}
	return secrets
}

func ManualEvent(id, when string, centavos ledger.Money) schema.ManualEvent {
	return schema.ManualEvent{
		Operation: ledger.Key{Source: "loja", Environment: ledger.Production, Kind: ledger.Payment, ID: id},
		Step:      ledger.Completed, Wallet: "principal", At: At(when), Amount: ledger.Given(centavos),
	}
}

func (l *Ledger) Append(record schema.Record) schema.Position {
	return Must(l.Log.Append(l.t.Context(), record))
}

func (l *Ledger) AppendAll(records ...schema.Record) {
	l.t.Helper()
	require.NoError(l.t, l.Log.AppendAll(l.t.Context(), records))
}

// View returns the books at the log's end, open until the test ends.
func (l *Ledger) View() *books.View {
	view := Must(l.Projector.View(l.t.Context()))
	l.t.Cleanup(view.Close)
	return view
}

func (l *Ledger) Decide(kind schema.Kind, decision schema.Decision) string {
	return l.DecideAs(schema.NewID(), kind, decision)
}

func (l *Ledger) DecideAs(id string, kind schema.Kind, decision schema.Decision) string {
	view := l.View()
	defer view.Close()
	Must(l.Log.AppendDecision(l.t.Context(), Must(decision.Record(kind, id, "finance", At("12-01 09:00"))), view.LastDecision))
	return id
}

func (l *Ledger) Undo(id string) string {
	return l.Decide(schema.KindUndo, schema.Decision{Undoes: id})
}

func (l *Ledger) Void(positions ...schema.Position) string {
	return l.Decide(schema.KindVoid, schema.Decision{Void: &schema.Void{Positions: positions}})
}

func (l *Ledger) ImportLines(lines ...schema.Line) string {
	id, body := schema.NewID(), []byte{}
	for i, key := range (schema.Statement{Lines: lines}).Keys() {
		body = append(append(body, Must(json.Marshal(schema.KeyedLine{Key: key, Line: lines[i]}))...), '\n')
	}
	l.Append(schema.Record{Kind: schema.KindLines, ID: id, At: At("12-01 09:00"), Body: body})
	return l.DecideAs(id, schema.KindImport, schema.Decision{
		Import: &schema.Import{Subject: schema.WalletStatement, Wallet: Principal, File: "statement.csv", Lines: len(lines)},
	})
}

// PostOrder opens an import that takes posted orders, and posts one to it.
func (l *Ledger) PostOrder(order schema.Line) schema.Position {
	at := At("12-01 09:00")
	id := l.Decide(schema.KindImport, schema.Decision{Import: &schema.Import{Subject: schema.Orders, PostedIn: at.Day().Month()}})
	posted := schema.PostedOrder{KeyedLine: schema.KeyedLine{Key: schema.OrderKey(&order), Line: order}, Import: id}
	return l.Append(Must(schema.OrdersRecord("token:shop", at, []schema.PostedOrder{posted})))
}
