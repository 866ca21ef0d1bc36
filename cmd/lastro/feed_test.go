package main

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/feed"
	"github.com/lastro-ledger/lastro/reconcile/report"
)

func sale(id, day string, reais int) []byte {
	return fmt.Appendf(nil, `{"event":"payment_completed","timestamp":"%sT15:00:00Z","data":{"transactionId":%q,"amount":%d,"feeAmount":1,"externalReference":%q}}`,
		day, id, reais, plantedCPF)
}

func TestTheFeedOfAStoredLogAddsUpToItsTrialBalance(t *testing.T) {
	t.Parallel()
	f := formatOne(t)
	printed := f.run("feed")
	sums, cursors := map[string]ledger.Money{}, []string{}
	for line := range strings.Lines(printed) {
		var change feed.Change
		require.NoError(t, json.Unmarshal([]byte(line), &change))
		cursors = append(cursors, string(change.Cursor))
		for _, posting := range change.Postings {
			if change.Environment == ledger.Production {
				sums[posting.Account] += posting.Amount
			}
		}
	}
	type trialBalance struct {
		Accounts []report.AccountLine `json:"trial_balance"`
	}
	trial := runJSON[trialBalance](f, exitFine, "report", "trial-balance", "--from", "2000-01-01", "--to", "2099-12-31").Accounts
	require.NotEmpty(t, trial)
	for _, account := range trial {
		sums[account.Account] -= account.Closing
	}
	maps.DeleteFunc(sums, func(_ string, difference ledger.Money) bool { return difference == 0 })
	assert.Empty(t, sums)

	require.NoError(t, os.RemoveAll(filepath.Join(f.dir, "books")))
	assert.Equal(t, printed, f.run("feed", "--limit", "5")+f.run("feed", "--after", cursors[4]))
	assert.Contains(t, f.expect(exitUsage, "feed", "--after", cursors[4][1:]).stderr, "not a cursor")
	assert.Contains(t, newFolder(t, twoSources).expect(exitFailed, "feed", "--follow", "--after", cursors[4]).stderr, "another ledger")
}

func TestAFollowerSharesTheLogAndEndsWithItsReader(t *testing.T) {
	t.Parallel()
	f := newFolder(t, twoSources)
	correct := func() {
		f.run("adjust", "correction", "--source", "brazilpix", "--wallet", "principal", "--amount", "1", "--at", "2026-09-14", "--reason", "bonus", "--new-wallet")
	}
	correct()
	follower := f.command("feed", "--follow")
	output, err := follower.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, follower.Start())
	defer time.AfterFunc(patience, func() { _ = follower.Process.Kill() }).Stop()
	t.Cleanup(func() { _ = follower.Process.Kill() })
	lines := bufio.NewScanner(output)
	next := func() string {
		require.True(t, lines.Scan())
		return lines.Text()
	}

	assert.Contains(t, next(), `"kind":"correction"`)
	s := f.serve()
	s.deliver("brazilpix", sale("pix-1", "2026-09-10", 10))
	assert.Contains(t, next(), `"reference":"`+plantedCPF+`"`)
	s.stop()
	f.run("void", "2:0", "--reason", "forged")
	assert.Contains(t, next(), `"state":"void"`)

	require.NoError(t, output.Close())
	require.Error(t, follower.Wait())
	assert.Equal(t, exitBrokenPipe, follower.ProcessState.ExitCode())
}

func TestTheFeedPagesExampleKeepsSalesPerDay(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "feed.md"))
	require.NoError(t, err)
	dir := t.TempDir()
	source, program := filepath.Join(dir, "main.go"), filepath.Join(dir, "sales")
	require.NoError(t, os.WriteFile(source, regexp.MustCompile("(?s)```go\n(.*?)```").FindSubmatch(page)[1], 0o600))
	built, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, source).CombinedOutput()
	require.NoError(t, err, string(built))

	f, console := newFolder(t, twoSources), freeAddress(t)
	token := f.run("token", "create", "sales")
	start := func() (stop func()) {
		example := exec.Command(program)
		example.Dir, example.Env = dir, []string{"LASTRO_URL=http://" + console, "LASTRO_TOKEN=" + token}
		require.NoError(t, example.Start())
		stop = func() { _, _ = example.Process.Kill(), example.Wait() }
		t.Cleanup(stop)
		return stop
	}
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(dir, "sales.db")+"?mode=ro")
	require.NoError(t, err)
	defer db.Close()
	await := func(want string) {
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			var got string
			require.NoError(t, db.QueryRow("SELECT group_concat(concat_ws(' ', day, gross, refunds, fees), ', ' ORDER BY day) FROM sales").Scan(&got))
			assert.Equal(t, want, got)
		}, patience, 20*time.Millisecond)
	}

	s := f.start(freeAddress(t), "serve", "--console", console)
	stop := start()
	s.deliver("brazilpix", sale("pix-1", "2026-09-10", 10))
	s.deliver("brazilpix", sale("pix-2", "2026-09-10", 20))
	await("2026-09-10 3000 0 200")

	s.stop()
	f.run("void", "1:0", "--reason", "forged")
	s = f.start(freeAddress(t), "serve", "--console", console)
	await("2026-09-10 2000 0 100")

	stop()
	f.run("rebuild")
	s.deliver("brazilpix", sale("pix-2", "2026-09-10", 20))
	s.deliver("brazilpix", []byte(`{"event":"refund_completed","timestamp":"2026-09-11T15:00:00Z","data":{"refundTransactionId":"r","originalTransactionId":"pix-2","amount":5,"feeAmount":0}}`))
	start()
	await("2026-09-10 2000 0 100, 2026-09-11 0 500 0")
}
