package search

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog/logtest"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/explain"
	. "github.com/lastro-ledger/lastro/projector/internal/testledger"
	"github.com/lastro-ledger/lastro/schema"
)

func TestADocumentIsFoundInAnyMessageWhateverBecomesOfItsIndex(t *testing.T) {
	t.Parallel()
	mentions := map[int]string{
		1: `"counterpartDocument":"52998224725"`, runMessages: `"description":"CPF 529.982.247-25."`,
		runMessages + 1: `"other":{"deep":[52998224725]}`, runMessages + 9: `"within":"152998224725"`, 2*runMessages + 5: `"last":"529982247-25"`,
	}
	var frames [][]byte
	for n := 1; n <= 2*runMessages+10; n++ {
		data := fmt.Sprintf(`"transactionId":"p%d","amount":2,"feeAmount":1,"payer":"%011d"`, n, n)
		if mentions[n] != "" {
			data += "," + mentions[n]
		}
		frames = append(frames, schema.EncodeFrame(1, []schema.Record{Event("09-01 10:00", "payment_completed", data)}))
	}
	dir := t.TempDir()
	logtest.Store(t, dir, frames)
	l := Open(t, dir, filepath.Join(dir, "books"))
	x, view := Index{Log: l.Log, KeyPath: filepath.Join(dir, "keys", "search.key")}, l.View()

	check := func(after string) {
		sequences, through, err := x.Mentioning(t.Context(), view, []string{"52998224725"})
		require.NoError(t, err, after)
		assert.Equal(t, []uint64{1, runMessages, runMessages + 1}, sequences, after)
		assert.EqualValues(t, 2*runMessages, through, after)
	}
	check("nothing")
	indexed := Must(explain.Explainer{View: view, Log: l.Log, Mentioning: x.Mentioning}.Explain(t.Context(), "529.982.247-25"))
	assert.Len(t, indexed.Operations, 4)
	assert.Equal(t, Must(explain.Explainer{View: view, Log: l.Log}.Explain(t.Context(), "529.982.247-25")), indexed)
	for _, path := range Must(filepath.Glob(view.Path + documentsSuffix + "*")) {
		assert.NotContains(t, string(Must(os.ReadFile(path))), "52998224725")
	}

	for _, damage := range []string{"DELETE FROM runs WHERE first = 1", "UPDATE runs SET mentions = substr(mentions, 13) WHERE first = 1", "UPDATE runs SET last = last + 5 WHERE first > 1"} {
		s := Must(openStore(view.Path + documentsSuffix))
		require.NoError(t, s.exec(damage))
		s.close()
		check(damage)
	}
	require.NoError(t, os.Remove(x.KeyPath))
	check("a lost key")
}

func TestAnIndexOfAnotherHistoryIsNotBelieved(t *testing.T) {
	t.Parallel()
	keys := filepath.Join(t.TempDir(), "search.key")
	explained := func(messages, mentioning int, earlier []byte) (operations int, index []byte) {
		dir, frames := t.TempDir(), make([][]byte, messages)
		for n := range frames {
			data := fmt.Sprintf(`"transactionId":"p%d","amount":2,"feeAmount":1`, n)
			if n == mentioning {
				data += `,"note":"52998224725"`
			}
			frames[n] = schema.EncodeFrame(ledger.Instant(mentioning), []schema.Record{Event("09-01 10:00", "payment_completed", data)})
		}
		logtest.Store(t, dir, frames)
		l := Open(t, dir, filepath.Join(dir, "books"))
		view := l.View()
		require.NoError(t, os.WriteFile(view.Path+documentsSuffix, earlier, 0o600))
		story := Must(explain.Explainer{View: view, Log: l.Log, Mentioning: Index{Log: l.Log, KeyPath: keys}.Mentioning}.Explain(t.Context(), "52998224725"))
		return len(story.Operations), Must(os.ReadFile(view.Path + documentsSuffix))
	}
	_, other := explained(runMessages+1, 1, nil)
	for _, messages := range []int{10, runMessages + 1, 2*runMessages + 1} {
		found, _ := explained(messages, 5, other)
		assert.Equal(t, 1, found, "%d messages", messages)
	}
}
