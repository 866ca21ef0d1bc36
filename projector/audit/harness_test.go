package audit_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/note"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/eventlog/logtest"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

const shopSecret = "the shop's secret"

var principal = ledger.Wallet{Source: "loja", Environment: ledger.Production, Name: "principal"}

// rig is a real log with books and keys beside it.
type rig struct {
	t         *testing.T
	log       *eventlog.Log
	projector *projector.Projector
	audit.Notary
}

func newRig(t *testing.T) *rig {
	t.Helper()
	dir := t.TempDir()
	return openRig(t, dir, filepath.Join(dir, "books"), audit.Keys(filepath.Join(dir, "keys")))
}

func openRig(t *testing.T, dir, booksDir string, keys audit.Keys) *rig {
	t.Helper()
	log, err := eventlog.Open(t.Context(), eventlog.Options{DataDir: dir})
	require.NoError(t, err)
	p := projector.New(projector.Options{Dir: booksDir, Log: log, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() {
		require.NoError(t, p.Close())
		require.NoError(t, log.Close())
	})
	return &rig{t, log, p, audit.Notary{Log: log, Keys: keys, View: p.View}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func at(text string) ledger.Instant {
	return ledger.InstantOf(must(time.ParseInLocation("2006-01-02 15:04", "2026-"+text, ledger.Brasilia)))
}

func month(text string) ledger.Month { return must(ledger.ParseMonth("2026-" + text)) }

func signed(source, providerName, key string, received ledger.Instant, body []byte) schema.Record {
	provider, secret := must(providers.Named(providerName)), schema.NewSecret(key)
	return schema.Record{
		Kind: schema.KindDelivery, At: received, Source: source, Provider: providerName, Environment: ledger.Production,
		SecretID: secret.ID(), Headers: provider.Sign(secret, provider.HeaderPrefix(), body, received.Time()), Body: body,
	}
}

// event is a BrazilPix delivery that is received when it happens.
func event(when, name, data string) schema.Record {
	body := fmt.Appendf(nil, `{"event":%q,"eventId":"event-%d","timestamp":%q,"data":{%s}}`, name, at(when), at(when), data)
	return signed("loja", "brazilpix", shopSecret, at(when), body)
}

// payment is of that many reais, less a fee of one, by a payer and for an order that are named after it.
func payment(when, id string, reais int) schema.Record {
	return event(when, "payment_completed", fmt.Sprintf(
		`"transactionId":%q,"amount":%d,"feeAmount":1,"e2eId":"E-%[1]s","externalReference":"order-%[1]s","counterpartName":"Payer of %[1]s"`, id, reais))
}

func refund(when, id, original string, reais int) schema.Record {
	return event(when, "refund_completed", fmt.Sprintf(`"refundTransactionId":%q,"originalTransactionId":%q,"amount":%d,"feeAmount":0`, id, original, reais))
}

func receivedAt(when string, record schema.Record) schema.Record {
	record.At = at(when)
	return record
}

func simulatedRecords(history *simulator.History) (records []schema.Record) {
	for _, d := range history.Deliveries {
		records = append(records, signed(d.Source, d.Provider, d.Secret, ledger.InstantOf(d.Arrival), d.Body))
	}
	return records
}

func allSecrets() audit.Secrets {
	secrets := audit.Secrets{schema.NewSecret(shopSecret)}
	for _, source := range simulator.Sources() {
		for _, key := range source.Secrets {
			secrets = append(secrets, schema.NewSecret(key))
		}
	}
	return secrets
}

func (r *rig) append(record schema.Record) schema.Position {
	return must(r.log.Append(r.t.Context(), record))
}

func (r *rig) appendAll(records ...schema.Record) {
	r.t.Helper()
	require.NoError(r.t, r.log.AppendAll(r.t.Context(), records))
}

// view returns the books at the log's end, open until the test ends.
func (r *rig) view() *books.View {
	view := must(r.projector.View(r.t.Context()))
	r.t.Cleanup(view.Close)
	return view
}

// settle brings the books up to date and lets go of them.
func (r *rig) settle() {
	r.t.Helper()
	r.view().Close()
	require.NoError(r.t, r.projector.Close())
}

func (r *rig) decide(kind schema.Kind, decision schema.Decision) string {
	return r.decideAs(schema.NewID(), kind, decision)
}

func (r *rig) decideAs(id string, kind schema.Kind, decision schema.Decision) string {
	view := r.view()
	defer view.Close()
	must(r.log.AppendDecision(r.t.Context(), must(decision.Record(kind, id, "finance", at("12-01 09:00"))), view.LastDecision))
	return id
}

func (r *rig) undo(id string) string { return r.decide(schema.KindUndo, schema.Decision{Undoes: id}) }

func (r *rig) void(positions ...schema.Position) string {
	return r.decide(schema.KindVoid, schema.Decision{Void: &schema.Void{Positions: positions}})
}

func (r *rig) importLines(lines ...schema.Line) string {
	id, body := schema.NewID(), []byte{}
	for i, key := range (schema.Statement{Lines: lines}).Keys() {
		body = append(append(body, must(json.Marshal(schema.KeyedLine{Key: key, Line: lines[i]}))...), '\n')
	}
	r.append(schema.Record{Kind: schema.KindLines, ID: id, At: at("12-01 09:00"), Body: body})
	return r.decideAs(id, schema.KindImport, schema.Decision{
		Import: &schema.Import{Subject: schema.WalletStatement, Wallet: principal, File: "statement.csv", Lines: len(lines)},
	})
}

// figures returns the close of a month as it would be recorded now.
func (r *rig) figures(name string) *schema.Close {
	view := r.view()
	defer view.Close()
	var totals []schema.ClosedTotal
	for _, day := range must(view.ClosedDays(new(schema.Close), books.Period{From: must(view.ClosedThrough()).DayAfter(), To: month(name).Last()})) {
		totals = append(totals, must(view.ClosedTotals(day))...)
	}
	return &schema.Close{
		Month: month(name), Position: view.Position, Totals: totals,
		Checkpoint: must(r.Checkpoint(r.t.Context(), view.Position)),
	}
}

// close records a month, after stragglers that come between its figures and its record.
func (r *rig) close(name string, stragglers ...schema.Record) {
	figures := r.figures(name)
	r.appendAll(stragglers...)
	r.decide(schema.KindClose, schema.Decision{Close: figures})
}

func (r *rig) checkpoint() string {
	view := r.view()
	defer view.Close()
	return must(r.Checkpoint(r.t.Context(), view.Position))
}

func (r *rig) keys() []note.Verifier { return must(r.Keys.Verifiers()) }

func (r *rig) verifier(kept ...string) audit.Verifier {
	return audit.Verifier{Log: r.log, BooksDir: r.projector.Dir, Secrets: allSecrets(), Keys: r.keys(), Kept: kept}
}

func (r *rig) verify(kept ...string) audit.Verification {
	return must(r.verifier(kept...).Verify(r.t.Context()))
}

// editBooks runs SQL on the books in service, as someone with access to the file could.
func (r *rig) editBooks(statement string) {
	r.t.Helper()
	db := must(books.OpenDatabase(must(books.Current(r.projector.Dir)), ""))
	defer db.Close()
	_, err := db.Exec(statement)
	require.NoError(r.t, err)
}

// withCopiedBooks returns the same log with a copy of the books, which must be settled.
func (r *rig) withCopiedBooks(t *testing.T) *rig {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "books")
	require.NoError(t, os.CopyFS(dir, os.DirFS(r.projector.Dir)))
	p := projector.New(projector.Options{Dir: dir, Log: r.log, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return &rig{t, r.log, p, audit.Notary{Log: r.log, Keys: r.Keys, View: p.View}}
}

// frames are a log's records, a message to an item.
type frames [][]schema.StoredRecord

// rewritten returns a ledger whose log is this one after an edit, with every checksum and the high-water
// mark made anew. It has a copy of these books, which must be settled.
func (r *rig) rewritten(t *testing.T, edit func(frames) frames) *rig {
	t.Helper()
	var all frames
	for message, err := range r.log.Read(t.Context(), 1, must(r.log.End(t.Context()))) {
		require.NoError(t, err)
		all = append(all, must(message.Records()))
	}
	var encoded [][]byte
	for _, frame := range edit(all) {
		var records []schema.Record
		for _, record := range frame {
			records = append(records, record.Record)
		}
		encoded = append(encoded, schema.EncodeFrame(frame[0].Appended, records))
	}
	dir := t.TempDir()
	logtest.Store(t, dir, encoded)
	return openRig(t, dir, r.withCopiedBooks(t).projector.Dir, r.Keys)
}

// written returns what a command writes.
func written(t *testing.T, write func(io.Writer) error) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "written")
	file := must(os.Create(path))
	defer file.Close()
	require.NoError(t, write(file))
	return must(os.ReadFile(path))
}

// checking gives a check the content as a file.
func checking[T any](t *testing.T, content []byte, check func(*os.File) (T, error)) (T, error) {
	t.Helper()
	file := must(os.CreateTemp("", "lastro-test"))
	defer os.Remove(file.Name())
	defer file.Close()
	must(file.Write(content))
	return check(file)
}

func flipped(content []byte, index int, bit uint) []byte {
	changed := slices.Clone(content)
	changed[index] ^= 1 << bit
	return changed
}
