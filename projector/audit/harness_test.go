package audit_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/note"

	"github.com/lastro-ledger/lastro/ingest/eventlog/logtest"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/projector/books"
	. "github.com/lastro-ledger/lastro/projector/internal/testledger"
	"github.com/lastro-ledger/lastro/schema"
)

// rig is a ledger with a signing key.
type rig struct {
	t *testing.T
	*Ledger
	signer audit.Signer
}

func newRig(t *testing.T) *rig {
	t.Helper()
	dir := t.TempDir()
	return rigOf(t, Open(t, dir, filepath.Join(dir, "books")), audit.Keys(filepath.Join(dir, "keys")))
}

func rigOf(t *testing.T, l *Ledger, keys audit.Keys) *rig {
	return &rig{t, l, audit.Signer{Log: l.Log, Keys: keys, View: l.Projector.View}}
}

func month(text string) ledger.Month { return Must(ledger.ParseMonth("2026-" + text)) }

func receivedAt(when string, record schema.Record) schema.Record {
	record.At = At(when)
	return record
}

// settle brings the books up to date and lets go of them.
func (r *rig) settle() {
	r.t.Helper()
	r.View().Close()
	require.NoError(r.t, r.Projector.Close())
}

// figures returns the close of a month as it would be recorded now.
func (r *rig) figures(name string) *schema.Close {
	view := r.View()
	defer view.Close()
	var totals []schema.ClosedTotal
	for _, day := range Must(view.Recorded(new(schema.Close)).Days(books.Period{From: Must(view.ClosedThrough()).DayAfter(), To: month(name).Last()})) {
		totals = append(totals, Must(view.ClosedTotals(day))...)
	}
	return &schema.Close{
		Month: month(name), Position: view.Position, Totals: totals,
		Checkpoint: Must(r.signer.Checkpoint(r.t.Context(), view.Position)),
	}
}

// close records a month, after stragglers that come between its figures and its record.
func (r *rig) close(name string, stragglers ...schema.Record) {
	figures := r.figures(name)
	r.AppendAll(stragglers...)
	r.Decide(schema.KindClose, schema.Decision{Close: figures})
}

func (r *rig) checkpoint() string {
	view := r.View()
	defer view.Close()
	return Must(r.signer.Checkpoint(r.t.Context(), view.Position))
}

func (r *rig) keys() []note.Verifier { return Must(r.signer.Keys.Verifiers()) }

func (r *rig) verifier(kept ...string) audit.Verifier {
	return audit.Verifier{Log: r.Log, BooksDir: r.Projector.Dir, Secrets: AllSecrets(), Keys: r.keys(), Kept: kept}
}

func (r *rig) verify(kept ...string) audit.Verification {
	return Must(r.verifier(kept...).Verify(r.t.Context()))
}

// editBooks runs SQL on the books in service, as someone with access to the file could.
func (r *rig) editBooks(statement string) {
	r.t.Helper()
	db := Must(books.OpenDatabase(Must(books.Current(r.Projector.Dir)), ""))
	defer db.Close()
	_, err := db.Exec(statement)
	require.NoError(r.t, err)
}

// withCopiedBooks returns the same log with a copy of the books, which must be settled.
func (r *rig) withCopiedBooks(t *testing.T) *rig {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "books")
	require.NoError(t, os.CopyFS(dir, os.DirFS(r.Projector.Dir)))
	return rigOf(t, Over(t, r.Log, dir), r.signer.Keys)
}

// frames are a log's records, a message to an item.
type frames [][]schema.StoredRecord

// rewritten returns a ledger whose log is this one after an edit, with every checksum and the high-water
// mark made anew. It has a copy of these books, which must be settled.
func (r *rig) rewritten(t *testing.T, edit func(frames) frames) *rig {
	t.Helper()
	var all frames
	for message, err := range r.Log.Read(t.Context(), 1, Must(r.Log.End(t.Context()))) {
		require.NoError(t, err)
		all = append(all, Must(message.Records()))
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
	return rigOf(t, Open(t, dir, r.withCopiedBooks(t).Projector.Dir), r.signer.Keys)
}

// written returns what a command writes.
func written(t *testing.T, write func(io.Writer) error) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "written")
	file := Must(os.Create(path))
	defer file.Close()
	require.NoError(t, write(file))
	return Must(os.ReadFile(path))
}

// checking gives a check the content as a file.
func checking[T any](t *testing.T, content []byte, check func(*os.File) (T, error)) (T, error) {
	t.Helper()
	file := Must(os.CreateTemp("", "lastro-test"))
	defer os.Remove(file.Name())
	defer file.Close()
	Must(file.Write(content))
	return check(file)
}

func flipped(content []byte, index int, bit uint) []byte {
	changed := slices.Clone(content)
	changed[index] ^= 1 << bit
	return changed
}
