package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/eventlog/logtest"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

func TestTheAuditingPage(t *testing.T) {
	t.Parallel()
	output := runPage(t, "auditing.md")
	assert.Equal(t, 5, strings.Count(output, "verified: yes"))
	assert.Contains(t, output, "income:refunds")
}

func septemberPayment(id string, reais int, payer string) []byte {
	return fmt.Appendf(nil, `{"event":"payment_completed","timestamp":"2026-09-10T12:00:00Z","data":{"transactionId":%q,"amount":%d,"feeAmount":1,`+
		`"counterpartName":"%s","counterpartDocument":"52998224725"}}`, id, reais, payer)
}

// fivePayments returns a stopped ledger with books, whose log has one payment in each message.
func fivePayments(t *testing.T) folder {
	t.Helper()
	f := newFolder(t, twoSources)
	s := f.serve()
	for i := 1; i <= 5; i++ {
		s.deliver("brazilpix", septemberPayment(fmt.Sprint("pay-", i), 10*i, "Ana"))
	}
	f.run("project")
	s.stop()
	return f
}

func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (f folder) clone(t *testing.T) folder {
	t.Helper()
	clone := folder{t, t.TempDir()}
	require.NoError(t, os.CopyFS(clone.dir, os.DirFS(f.dir)))
	return clone
}

func (f folder) remove(names ...string) {
	for _, name := range names {
		require.NoError(f.t, os.RemoveAll(filepath.Join(f.dir, name)))
	}
}

func (f folder) editFile(name string, edit func([]byte) []byte) {
	content, err := os.ReadFile(filepath.Join(f.dir, name))
	require.NoError(f.t, err)
	require.NoError(f.t, os.WriteFile(filepath.Join(f.dir, name), edit(content), 0o600))
}

func (f folder) editBooks(statement string) {
	path, err := books.Current(filepath.Join(f.dir, "books"))
	require.NoError(f.t, err)
	db, err := books.OpenDatabase(path, "")
	require.NoError(f.t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	require.NoError(f.t, err)
}

// rewriteLog stores the log anew after an edit, so that every checksum and the high-water mark are valid.
func (f folder) rewriteLog(edit func([]schema.Message) []schema.Message) {
	ctx, options := f.t.Context(), eventlog.Options{DataDir: f.dir}
	log, err := eventlog.Open(ctx, options)
	require.NoError(f.t, err)
	end, err := log.End(ctx)
	require.NoError(f.t, err)
	messages, err := books.Collect(log.Read(ctx, 1, end))
	require.NoError(f.t, err)
	require.NoError(f.t, log.Close())

	f.remove("log", eventlog.MarkFile, "run")
	var frames [][]byte
	for _, message := range edit(messages) {
		frames = append(frames, message.Data)
	}
	logtest.Store(f.t, f.dir, frames)
}

// evidence returns the log's blocks, the mark and the books.
func (f folder) evidence() (all []string) {
	for _, pattern := range []string{"log/jetstream/*/streams/*/msgs/*.blk", eventlog.MarkFile, "books/*", "keys/*"} {
		paths, err := filepath.Glob(filepath.Join(f.dir, pattern))
		require.NoError(f.t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			require.NoError(f.t, err)
			all = append(all, fmt.Sprint(path, " ", schema.Digest(content)))
		}
	}
	return all
}

type verdict struct {
	Verified    bool
	Differences []struct{ Position, In, Difference string }
}

func TestVerifyExits3AtTheFirstPlaceThatDiffersAndAltersNothing(t *testing.T) {
	t.Parallel()
	honest := fivePayments(t)
	kept := saved(t, honest.run("checkpoint"))
	assert.True(t, runJSON[verdict](honest, exitFine, "verify", "--checkpoint", kept).Verified)

	const block = "log/jetstream/$G/streams/LASTRO/msgs/1.blk"
	changeAmount := func(messages []schema.Message) []schema.Message {
		records, err := messages[2].Records()
		require.NoError(t, err)
		records[0].Body = bytes.Replace(records[0].Body, []byte(`"amount":30`), []byte(`"amount":90`), 1)
		messages[2].Data = schema.EncodeFrame(records[0].Appended, []schema.Record{records[0].Record})
		return messages
	}
	for _, c := range []struct {
		name, want string
		tamper     func(folder)
	}{
		{"a flipped bit", "log 3:0", func(f folder) { f.editFile(block, func(b []byte) []byte { b[len(b)/2] ^= 1; return b }) }},
		{"a cut-off block", "log 3:0", func(f folder) { f.editFile(block, func(b []byte) []byte { return b[:len(b)/2] }) }},
		{"a deleted log", "log 1:0", func(f folder) { f.remove("log") }},
		{"a damaged mark", "log ", func(f folder) { f.editFile(eventlog.MarkFile, bytes.ToUpper) }},
		{"a changed record", "log 3:0", func(f folder) { f.rewriteLog(changeAmount) }},
		{"a changed record and no books", "signature 3:0", func(f folder) { f.rewriteLog(changeAmount); f.remove("books") }},
		{"a removed record", "log 2:0", func(f folder) {
			f.rewriteLog(func(m []schema.Message) []schema.Message { return append(m[:1], m[2:]...) })
		}},
		{"reordered records and no books", "checkpoint 5:0", func(f folder) {
			f.rewriteLog(func(m []schema.Message) []schema.Message { m[1], m[2] = m[2], m[1]; return m })
			f.remove("books")
		}},
		{"a cut-off end and no books", "checkpoint 5:0", func(f folder) {
			f.rewriteLog(func(m []schema.Message) []schema.Message { return m[:4] })
			f.remove("books")
		}},
		{"an edited entry", "books 4:0", func(f folder) { f.editBooks("UPDATE entries SET postings = replace(postings, '3900', '9900')") }},
		{"an edited total", "books ", func(f folder) { f.editBooks("UPDATE totals SET amount = amount + 1") }},
		{"books of another version", "books ", func(f folder) { f.editBooks("UPDATE progress SET version = 'other'") }},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := honest.clone(t)
			c.tamper(f)
			before := f.evidence()
			found := runJSON[verdict](f, exitDifferences, "verify", "--checkpoint", kept)
			assert.False(t, found.Verified)
			assert.Equal(t, c.want, found.Differences[0].In+" "+found.Differences[0].Position, found.Differences)
			assert.Equal(t, before, f.evidence())
		})
	}
}

func TestVerifyUsesRetiredSecretsAndCountsTheRest(t *testing.T) {
	t.Parallel()
	type signatures struct {
		Valid     int `json:"signatures_valid"`
		Unchecked int `json:"signatures_unchecked"`
	}
	f := fivePayments(t)
	const rotated = "[sources.brazilpix]\nprovider = \"brazilpix\"\nsecrets = [\"env:NOT_SET_HERE\"]\n"
	f.editFile("lastro.toml", func([]byte) []byte { return []byte(rotated) })
	assert.Equal(t, signatures{Unchecked: 5}, runJSON[signatures](f, exitFine, "verify"))
	f.editFile("lastro.toml", func(b []byte) []byte { return fmt.Appendf(b, "retired_secrets = [%q]\n", testSecret) })
	assert.Equal(t, signatures{Valid: 5}, runJSON[signatures](f, exitFine, "verify"))
}

func TestAnAuditFileVerifiesInAnEmptyFolderUntilAByteChanges(t *testing.T) {
	t.Parallel()
	f, file := fivePayments(t), filepath.Join(t.TempDir(), "september.audit")
	assert.Contains(t, f.expect(exitFailed, "export", "audit", "2026-09", "-o", file).stderr, "not closed")
	assert.NoFileExists(t, file)
	f.run("close", "2026-09", "--reason", "a test")
	f.run("export", "audit", "2026-09", "-o", file)
	f.expect(exitUsage, "export", "audit", "2026-09", "-o", t.TempDir())
	key := strings.TrimSpace(f.run("checkpoint", "--public-key"))
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())

	empty := t.TempDir()
	check := func() (string, int) {
		command := exec.Command(binary, "verify", "audit", file, "--key", key)
		command.Dir, command.Env = empty, []string{"TMPDIR=" + empty}
		output, _ := command.CombinedOutput()
		return string(output), command.ProcessState.ExitCode()
	}
	output, status := check()
	assert.Equal(t, exitFine, status, output)
	assert.Regexp(t, `principal +0.00 +0.00 +145.00 +0.00`, output)

	folder{t, filepath.Dir(file)}.editFile(filepath.Base(file), func(b []byte) []byte { b[len(b)/3] ^= 1; return b })
	output, status = check()
	assert.Equal(t, exitDifferences, status, output)
	left, err := os.ReadDir(empty)
	require.NoError(t, err)
	assert.Empty(t, left)
	f.expect(exitUsage, "verify", "audit", file)
}

func TestExplainJoinsMatchesAndKeepsAPayersTextHarmless(t *testing.T) {
	t.Parallel()
	f := newFolder(t, twoSources)
	s := f.serve()
	body := septemberPayment("pay-1", 10, `\u001b[2JAna`+"\u009b\u202e")
	s.deliver("brazilpix", body)
	s.deliver("brazilpix", body)
	f.run("import", "statement", saved(t, "Data;Descrição;Valor\n10/09/2026;Pix de 529.982.247-25;9,00\n"), "--source", "brazilpix", "--wallet", "principal")

	for _, format := range []string{"table", "json", "csv"} {
		output := f.run("explain", "529.982.247-25", "--format", format)
		assert.Contains(t, output, "amount_and_date", format)
		assert.Contains(t, output, "***.982.247-**", format)
		assert.NotRegexp(t, `529\.?982`, output, format)
		assert.False(t, strings.ContainsAny(output, "\x1b\u009b\u202e"), format)
	}
	assert.Contains(t, f.run("explain", "pay-1", "--show-cpf"), "52998224725")
	assert.Equal(t, string(body), f.run("explain", "2:0", "--raw"))
	assert.Equal(t, string(body)+"\n"+string(body), f.run("explain", "pay-1", "--raw"))
	assert.Contains(t, f.expect(exitFailed, "explain", "pay-2").stderr, "nothing in the ledger")
}

func TestReplayShowsTheRunningBalanceWithoutTheBooks(t *testing.T) {
	t.Parallel()
	f := fivePayments(t)
	f.remove("books")
	type step struct{ Position, Appended, Available string }
	replay := func(args ...string) []step {
		return runJSON[struct{ Steps []step }](f, exitFine, append([]string{"replay", "--log-only"}, args...)...).Steps
	}
	middle := replay("--from", "2:0", "--to", "3:0")
	require.Len(t, middle, 2)
	assert.Equal(t, "2:0 28.00, 3:0 57.00", fmt.Sprint(middle[0].Position, " ", middle[0].Available, ", ", middle[1].Position, " ", middle[1].Available))
	assert.Equal(t, middle, replay("--from", middle[0].Appended, "--to", middle[1].Appended))
	assert.Len(t, replay("--from", middle[0].Appended[:len("2026-09-10")], "--to", "99:0"), 5)
	assert.Empty(t, replay("--to", "2001-01-01"))
	assert.Empty(t, replay("--to", "0:0"))
	f.expect(exitUsage, "replay", "--from", "3:0", "--to", "1:0")
	f.expect(exitUsage, "replay", "--from", "yesterday")
	assert.NoDirExists(t, filepath.Join(f.dir, "books"))
	assert.Equal(t, f.run("replay", "--log-only", "--from", "2:0"), f.run("replay", "--from", "2:0"), "the books say the same")
}
