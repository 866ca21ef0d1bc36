package audit_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/projector/books"
	. "github.com/lastro-ledger/lastro/projector/internal/testledger"
	"github.com/lastro-ledger/lastro/schema"
)

// smallLedger has a row in nearly every table. Its messages are 1 to 3 with two payments each,
// 4 with a duplicate and two refunds, 5 and 6 an import, 7 a close and 8 a last payment.
func smallLedger(t *testing.T) *rig {
	t.Helper()
	r := newRig(t)
	r.AppendAll(Payment("09-01 10:00", "a", 10), Payment("09-01 11:00", "b", 20))
	r.View().Close()
	r.AppendAll(Payment("09-02 10:00", "c", 30), Payment("09-02 11:00", "d", 40))
	r.AppendAll(Payment("09-03 10:00", "e", 50), Payment("09-03 11:00", "f", 60))
	r.AppendAll(Payment("09-01 10:00", "a", 10), Refund("09-04 10:00", "r", "a", 5), Refund("09-04 11:00", "orphan", "unknown", 1))
	r.ImportLines(schema.Line{Day: At("09-01 10:00").Day(), Amount: 900, EndToEndID: "E-a"})
	r.close("09")
	r.Append(Payment("10-01 10:00", "g", 70))
	r.settle()
	return r
}

func places(differences audit.Differences) (all []string) {
	for _, d := range differences {
		all = append(all, fmt.Sprintf("%s %s", d.Place, d.Position))
	}
	return all
}

func TestAnUntouchedLedgerVerifiesWithBooksBehindOrAbsent(t *testing.T) {
	t.Parallel()
	r := smallLedger(t)
	kept := r.checkpoint()
	r.Decide(schema.KindVoid, schema.Decision{Void: &schema.Void{SecretID: schema.NewSecret(ShopSecret).ID(), From: At("09-02 00:00"), To: At("09-03 00:00")}})
	r.settle()
	r.Append(Payment("10-02 10:00", "h", 80))

	found := r.verify(kept)
	assert.Empty(t, found.Differences)
	assert.Equal(t, "9:0 10:0", found.BooksPosition.String()+" "+found.Position.String())
	assert.True(t, found.Compared)
	assert.Equal(t, audit.Tally{Valid: 11}, found.Signatures, "a void's second look at the log counts nothing twice")
	assert.Equal(t, audit.Tally{Valid: 2}, found.Checkpoints)

	require.NoError(t, os.RemoveAll(r.Projector.Dir))
	found = r.verify(kept)
	assert.Empty(t, found.Differences)
	assert.False(t, found.Compared)
	assert.Equal(t, audit.Tally{Valid: 2}, found.Checkpoints)
	assert.NoDirExists(t, r.Projector.Dir)
}

func TestARebuildInMidVerifyIsNoDifference(t *testing.T) {
	t.Parallel()
	r := smallLedger(t)
	verifier := r.verifier()
	verifier.Progress = func(uint64, uint64) { Must(r.Projector.Rebuild(t.Context())) }
	found := Must(verifier.Verify(t.Context()))
	assert.True(t, found.Compared)
	assert.Empty(t, found.Differences)
}

func TestWhatCannotBeCheckedIsCounted(t *testing.T) {
	t.Parallel()
	r := smallLedger(t)
	// PayZu refuses a stale timestamp, so this passes only at the time received.
	r.Append(Signed("zu", "payzu", "retired", At("09-05 10:00"), []byte(`{}`)))
	verifier := r.verifier()
	verifier.Secrets, verifier.Keys = []schema.Secret{schema.NewSecret("retired")}, nil

	found := Must(verifier.Verify(t.Context()))
	assert.Empty(t, found.Differences)
	assert.Equal(t, audit.Tally{Valid: 1, Unchecked: 10}, found.Signatures)
	assert.Equal(t, map[string]int{schema.NewSecret(ShopSecret).ID(): 10}, found.Missing)
	assert.Equal(t, audit.Tally{Unchecked: 1}, found.Checkpoints)
}

func TestTamperingWithValidChecksumsIsCaught(t *testing.T) {
	t.Parallel()
	honest := smallLedger(t)
	kept := honest.checkpoint()
	honest.settle()

	// With the books there, the first place is exact. Without them it takes a signature or a checkpoint.
	for name, c := range map[string]struct {
		edit               func(frames) frames
		withBooks, without string
	}{
		"a changed amount": {func(f frames) frames {
			f[1][1].Body = bytes.Replace(f[1][1].Body, []byte(`"amount":40`), []byte(`"amount":41`), 1)
			return f
		}, "log 2:0", "signature 2:1"},
		"a changed amount, signed again": {func(f frames) frames { f[1][1].Record = Payment("09-02 11:00", "d", 41); return f }, "log 2:0", "checkpoint 6:0"},
		"a changed source":               {func(f frames) frames { f[2][0].Source = "other"; return f }, "log 3:0", "checkpoint 6:0"},
		"a changed time appended":        {func(f frames) frames { f[2][0].Appended--; return f }, "log 3:0", "checkpoint 6:0"},
		"a removed record":               {func(f frames) frames { f[1] = f[1][1:]; return f }, "log 2:0", "checkpoint 6:0"},
		"a removed message":              {func(f frames) frames { return slices.Delete(f, 2, 3) }, "log 3:0", "checkpoint 6:0"},
		"an added record":                {func(f frames) frames { f[0] = append(f[0], f[1][0]); return f }, "log 1:0", "checkpoint 6:0"},
		"reordered records":              {func(f frames) frames { slices.Reverse(f[2]); return f }, "log 3:0", "checkpoint 6:0"},
		"reordered messages":             {func(f frames) frames { f[1], f[2] = f[2], f[1]; return f }, "log 2:0", "checkpoint 6:0"},
		"a cut-off end":                  {func(f frames) frames { return f[:5] }, "checkpoint 6:0", "checkpoint 6:0"},
		"a changed close": {func(f frames) frames {
			f[6][0].Body = bytes.Replace(f[6][0].Body, []byte(`"amount":"`), []byte(`"amount":"1`), 1)
			return f
		}, "log 7:0", "checkpoint 8:0"},
	} {
		t.Run(name, func(t *testing.T) {
			r := honest.rewritten(t, c.edit)
			assert.Equal(t, c.withBooks, append(places(r.verify(kept).Differences), "none")[0])
			assert.NotEmpty(t, r.verify().Differences, "the books alone are enough")
			_, err := r.signer.Checkpoint(t.Context(), schema.PositionAt(8, 0))
			assert.Error(t, err, "it is never signed")
			_, err = r.Projector.Rebuild(t.Context())
			assert.Error(t, err, "nor rebuilt over")

			require.NoError(t, os.RemoveAll(r.Projector.Dir))
			assert.Equal(t, c.without, append(places(r.verify(kept).Differences), "none")[0])
		})
	}
}

func TestAClosesCheckpointGuardsItsHistoryWithNothingElseLeft(t *testing.T) {
	t.Parallel()
	r := smallLedger(t).rewritten(t, func(f frames) frames { f[1] = f[1][1:]; return f })
	require.NoError(t, os.RemoveAll(r.Projector.Dir))
	found := r.verify()
	require.Len(t, found.Differences, 1)
	assert.Contains(t, found.Differences[0].Detail, "the close of 2026-09")

	_, err := r.signer.Checkpoint(t.Context(), r.View().Position)
	assert.ErrorContains(t, err, "the close of 2026-09")
	assert.ErrorContains(t, r.signer.Export(t.Context(), io.Discard, month("09")), "the close of 2026-09")
}

func TestAnotherLedgersCheckpointIsRefused(t *testing.T) {
	t.Parallel()
	r, other := smallLedger(t), newRig(t)
	assert.Equal(t, []string{"checkpoint 0:0"}, places(r.verify(other.checkpoint()).Differences), "even where the history agrees")
	assert.Equal(t, []string{"checkpoint 0:0"}, places(r.verify("not a checkpoint\n").Differences))
}

// Every table and column is found in the catalogue, so that one added later is covered too.
func TestAnEditToAnyColumnOrRowOfTheBooksIsCaught(t *testing.T) {
	t.Parallel()
	honest, crowded := smallLedger(t), smallLedger(t)
	var crowd []schema.Record
	for i := range ledger.MaxDeliveries + 2 {
		crowd = append(crowd, schema.Record{Kind: schema.KindDelivery, At: At("12-01 09:00") + ledger.Instant(i), Source: "zu", Provider: "payzu",
			Body: fmt.Appendf(nil, `{"event":"PAYMENT_CREATED","id":"%d","accountId":"conta","data":{"paymentId":"crowded"}}`, i)})
	}
	require.NoError(t, crowded.Log.AppendAll(t.Context(), crowd))
	crowded.settle()
	honest.Decide(schema.KindAdopt, schema.Decision{ManualEvents: []schema.ManualEvent{ManualEvent("adopted", "10-02 10:00", 1_00)}})
	honest.settle()
	edits := []string{
		"DROP INDEX entries_by_operation",
		"DROP TABLE lines",
		"DROP VIEW account_balances; CREATE VIEW account_balances AS SELECT 1",
		"CREATE TRIGGER skim AFTER INSERT ON entries BEGIN DELETE FROM totals; END",
		"INSERT INTO progress SELECT * FROM progress",
		"INSERT INTO recent_names VALUES (1)",
		"INSERT INTO accounts VALUES (99, 'hidden')",
		"UPDATE progress SET position = 0",
		"UPDATE progress SET position = position + 65536",
		"UPDATE entries SET postings = 'nonsense' WHERE id = 1",
		// An index that leaves rows out, under its usual definition.
		`DROP INDEX entries_by_operation; CREATE INDEX entries_by_operation ON entries (operation) WHERE id > 1; PRAGMA writable_schema = 1;
		 UPDATE sqlite_schema SET sql = replace(sql, ' WHERE id > 1', '')`,
	}
	db := Must(books.OpenDatabase(Must(books.Current(honest.Projector.Dir)), ""))
	rows := Must(db.Query(`SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`))
	for rows.Next() {
		var table, column, kind string
		require.NoError(t, rows.Scan(&table, &column, &kind))
		change := column + " || 'x'"
		if kind == "INTEGER" {
			change = column + " + 1000"
		}
		edits = append(edits, "DELETE FROM "+table,
			fmt.Sprintf("UPDATE %s SET %s = %s WHERE %[2]s = (SELECT max(%[2]s) FROM %[1]s)", table, column, change))
	}
	require.NoError(t, rows.Err())
	require.NoError(t, db.Close())

	slices.Sort(edits)
	for _, edit := range slices.Compact(edits) {
		r := honest
		if strings.Contains(edit, " surplus") || strings.Contains(edit, " unbooked_changes") || strings.Contains(edit+" ", " tree ") { // only the crowd leaves rows there
			r = crowded
		}
		r = r.withCopiedBooks(t)
		r.editBooks(edit)
		assert.NotEmpty(t, r.verify().Differences, edit)
	}
}

func TestAnEditedEntryIsNamedWithItsPosition(t *testing.T) {
	t.Parallel()
	r := smallLedger(t)
	r.editBooks("UPDATE entries SET postings = replace(postings, '3900', '3901') WHERE id = 4; DELETE FROM entries WHERE id = 6")
	differences := r.verify().Differences
	require.Equal(t, []string{"books 2:1"}, places(differences))
	assert.Regexp(t, `table entries has \(id 4,.*3901.*where the log gives \(id 4,.*3900`, differences[0].Detail)
}

func contents(t *testing.T, dir string) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	for _, file := range Must(os.ReadDir(dir)) {
		if !strings.HasSuffix(file.Name(), "-shm") { // shared memory, which holds nothing that lasts
			files[file.Name()] = Must(os.ReadFile(filepath.Join(dir, file.Name())))
		}
	}
	return files
}

func TestVerifyChangesNothingWhateverStateTheBooksAreIn(t *testing.T) {
	honest := smallLedger(t)
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	check := func(name string, r *rig, sound bool) {
		before := contents(t, r.Projector.Dir)
		assert.Equal(t, sound, len(r.verify().Differences) == 0, name)
		assert.True(t, assert.ObjectsAreEqual(before, contents(t, r.Projector.Dir)), name)
		assert.Empty(t, Must(os.ReadDir(scratch)), name)
	}
	check("closed", honest, true)

	for name, damage := range map[string]func(path string) error{
		"not a database": func(path string) error { return os.WriteFile(path, []byte(strings.Repeat("garbage ", 999)), 0o600) },
		"cut short":      func(path string) error { return os.Truncate(path, 9000) },
		"emptied":        func(path string) error { return os.Truncate(path, 0) },
		"gone":           os.Remove,
	} {
		r := honest.withCopiedBooks(t)
		require.NoError(t, damage(Must(books.Current(r.Projector.Dir))))
		check(name, r, false)
	}

	honest.Append(Payment("10-02 10:00", "h", 80))
	honest.View().Close()
	crashed := honest.withCopiedBooks(t)
	require.NotEmpty(t, Must(os.ReadFile(Must(books.Current(crashed.Projector.Dir))+"-wal")))
	check("as a crash left them", crashed, true)
}
