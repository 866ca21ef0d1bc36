package main

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

var updateGolden = flag.Bool("update-books", false, "record the books that a new version of the rules or the SQL gives")

// formatOne returns a copy of the stored log of format 1, which has no books.
func formatOne(t *testing.T) folder {
	t.Helper()
	return folder{t, filepath.Join("..", "..", "fixtures", "logs", "format-1")}.clone(t)
}

func TestAStoredLogOfFormat1OpensToTheSameFigures(t *testing.T) {
	t.Parallel()
	f := formatOne(t)
	text, err := os.ReadFile(filepath.Join(f.dir, "figures.json"))
	require.NoError(t, err)
	var figures []struct {
		Flags   []string
		Wallets map[string]string
	}
	require.NoError(t, json.Unmarshal(text, &figures))
	require.NotEmpty(t, figures)
	for _, want := range figures {
		assert.Equal(t, want.Wallets, f.balances(want.Flags...), want.Flags)
	}

	kinds := map[schema.Kind]int{}
	for _, decision := range runJSON[struct{ Decisions []struct{ Kind schema.Kind } }](f, exitFine, "decisions").Decisions {
		kinds[decision.Kind]++
	}
	assert.Equal(t, map[schema.Kind]int{
		"import": 3, "accept": 1, "match": 1, "adopt": 1, "adjust": 2, "opening": 1, "void": 2, "fees": 1, "close": 10, "undo": 1,
	}, kinds, "every decision is still understood")

	type checked struct {
		Signatures  int `json:"signatures_valid"`
		Checkpoints int `json:"checkpoints_valid"`
	}
	assert.Equal(t, checked{Signatures: 42, Checkpoints: 11},
		runJSON[checked](f, exitFine, "verify", "--checkpoint", filepath.Join(f.dir, "checkpoint"), "--key", filepath.Join(f.dir, "lastro.pub")))
	for _, month := range []string{"2026-09", "2026-10"} {
		f.run("export", "audit", month, "--output", filepath.Join(f.dir, month)) // it fails unless the month recomputes to its close
	}
}

func TestAStoredLogThatWentOnInFormat2OpensToTheSameFigures(t *testing.T) {
	t.Parallel()
	earlier := formatOne(t)
	f := folder{t, filepath.Join("..", "..", "fixtures", "logs", "format-2")}.clone(t)
	want := earlier.balances()
	want["banco production principal"], want["loja production vendedor"] = "35.50 0.00", "79.20 0.00"
	assert.Equal(t, want, f.balances())
	verified := f.run("verify", "--checkpoint", filepath.Join(f.dir, "checkpoint"), "--key", filepath.Join(f.dir, "lastro.pub"), "--key", filepath.Join(earlier.dir, "lastro.pub"))
	assert.Contains(t, verified, "checkpoints valid: 12")
	f.run("export", "audit", "2026-11", "--output", filepath.Join(f.dir, "2026-11"))
}

// adoptedUnderRules1 returns a copy of a ledger that the first release made, with the evidence that it wrote. It has a
// split adopted as two payments, an adoption whose import was withdrawn, and a time that those rules could not read.
func adoptedUnderRules1(t *testing.T) folder {
	t.Helper()
	return folder{t, filepath.Join("..", "..", "fixtures", "logs", "format-1-adoptions")}.clone(t)
}

func TestEvidenceOfTheFirstReleaseStillVerifies(t *testing.T) {
	t.Parallel()
	f := adoptedUnderRules1(t)
	verify := func(status int, what, file string) string {
		return f.expect(status, "verify", what, filepath.Join(f.dir, file), "--key", filepath.Join(f.dir, "lastro.pub")).stdout
	}
	verify(exitFine, "--checkpoint", "checkpoint")
	verify(exitFine, "proof", "sep.proof")
	assert.Contains(t, verify(exitFine, "audit", "2026-08.audit"), "This close has no such record")
	assert.Contains(t, verify(exitFine, "audit", "2026-09.audit"), "written under other rules")

	redated := verify(exitDifferences, "audit", "2026-10.audit")
	assert.Contains(t, redated, "2026-10-01, loja/principal, payment, available: the close recorded 30.00 and the records give 0.00")
	assert.Contains(t, redated, "written under other rules: sql 1, rules 1")
	assert.Contains(t, redated, "checkpoints invalid: 0")
	assert.Regexp(t, `income:receipts,.*,-212.00,production`, f.run("report", "trial-balance", "--month", "2026-10", "--format", "csv"), "the closed figures stand")
}

func TestAdoptionsOfTheFirstReleaseSayHowToRedoThem(t *testing.T) {
	t.Parallel()
	f := adoptedUnderRules1(t)
	type listed struct {
		Exceptions []struct{ ID, Kind, Advice string }
	}
	open := runJSON[listed](f, exitFine, "exceptions").Exceptions
	require.Len(t, open, 2)
	for _, e := range open {
		command := regexp.MustCompile("`lastro (undo \\w+)`").FindStringSubmatch(e.Advice)
		require.NotNil(t, command, e.Advice)
		f.run(append(strings.Fields(command[1]), "--reason", "as advised")...)
	}
	for _, e := range runJSON[listed](f, exitFine, "exceptions").Exceptions {
		require.Equal(t, "missing_in_books", e.Kind)
		f.run("resolve", "adopt", e.ID, "--reason", "as advised")
	}
	assert.Empty(t, runJSON[listed](f, exitFine, "exceptions").Exceptions)
	assert.Equal(t, map[string]string{"loja production principal": "71.00 0.00", "loja production filial": "88.00 0.00"}, f.balances())
	trial := f.run("report", "trial-balance", "--format", "csv")
	assert.Regexp(t, `income:receipts,.*,-163.00,production`, trial)
	assert.Regexp(t, `expenses:fees:payment,.*,4.00,production`, trial)
	f.run("verify")
}

// digestOfBooks returns the version, then a line for the SQL and for each table.
func digestOfBooks(t *testing.T, path string) string {
	t.Helper()
	db, err := books.OpenDatabase(path, "")
	require.NoError(t, err)
	defer db.Close()
	each := func(query string, use func([]sql.RawBytes)) {
		rows, err := db.Query(query)
		require.NoError(t, err)
		columns, err := rows.Columns()
		require.NoError(t, err)
		values, targets := make([]sql.RawBytes, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		for rows.Next() {
			require.NoError(t, rows.Scan(targets...))
			use(values)
		}
		require.NoError(t, rows.Err())
	}
	tables := []string{"(SELECT name, sql FROM sqlite_schema ORDER BY name)"}
	each("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name", func(name []sql.RawBytes) { tables = append(tables, string(name[0])) })

	lines := books.Version() + "\n"
	for _, table := range tables {
		digest, count := sha256.New(), 0
		each("SELECT * FROM "+table, func(row []sql.RawBytes) {
			fmt.Fprintf(digest, "%q\n", row)
			count++
		})
		lines += fmt.Sprintf("%x %4d %s\n", digest.Sum(nil)[:12], count, table)
	}
	return lines
}

// Books are kept across an upgrade unless their version differs, so any change to what a log gives must raise it.
func TestTheSameLogGivesTheSameBooksUnderTheSameVersion(t *testing.T) {
	t.Parallel()
	const golden = "testdata/books.golden"
	f := formatOne(t)
	f.run("rebuild")
	got := digestOfBooks(t, f.databases()[0])
	want, err := os.ReadFile(golden)
	if strings.HasPrefix(string(want), books.Version()+"\n") {
		require.Equal(t, string(want), got, "the books changed: raise ledger.RulesVersion or schema.BooksVersion, then run this test with -update-books")
		return
	}
	require.True(t, *updateGolden, "the version is new: run this test with -update-books (%v)", err)
	require.NoError(t, os.MkdirAll(filepath.Dir(golden), 0o755))
	require.NoError(t, os.WriteFile(golden, []byte(got), 0o644))
}
