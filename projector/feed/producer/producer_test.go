package producer

import (
	"fmt"
	"log/slog"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/eventlog/logtest"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/feed"
	"github.com/lastro-ledger/lastro/schema"
)

var noon = ledger.InstantOf(time.Date(2026, 9, 10, 12, 0, 0, 0, ledger.Brasilia))

// payments returns a frame for each id.
func payments(ids ...string) (frames [][]byte) {
	for _, id := range ids {
		body := fmt.Appendf(nil, `{"event":"payment_completed","data":{"transactionId":%q,"amount":10,"feeAmount":1,"metadata":{"n":1}}}`, id)
		frames = append(frames, schema.EncodeFrame(noon, []schema.Record{{Kind: schema.KindDelivery, At: noon, Source: "loja", Provider: "brazilpix", Body: body}}))
	}
	return frames
}

// over returns the producer of a real log of those frames, and its books' folder.
func over(t *testing.T, frames [][]byte) (*Producer, string) {
	t.Helper()
	dir := t.TempDir()
	logtest.Store(t, dir, frames)
	log, err := eventlog.Open(t.Context(), eventlog.Options{DataDir: dir})
	require.NoError(t, err)
	p := projector.New(projector.Options{Dir: filepath.Join(dir, "books"), Log: log, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() {
		require.NoError(t, p.Close())
		require.NoError(t, log.Close())
	})
	return New(p, log), p.Dir
}

func read(t *testing.T, p *Producer, after feed.Cursor) feed.Page {
	t.Helper()
	page, err := p.Read(t.Context(), feed.Request{After: after})
	require.NoError(t, err)
	return page
}

func refusal(t *testing.T, p *Producer, after feed.Cursor) error {
	_, err := p.Read(t.Context(), feed.Request{After: after})
	return err
}

func TestAnyMistakeInACursorIsSeen(t *testing.T) {
	t.Parallel()
	p, _ := over(t, payments("a"))
	good := read(t, p, "").Cursor
	for i := range good {
		assert.ErrorIs(t, refusal(t, p, good[:i]+feed.Cursor(good[i]^1)+good[i+1:]), feed.ErrBadCursor)
		assert.ErrorIs(t, refusal(t, p, good[:i]+good[i+1:]), feed.ErrBadCursor)
	}
	assert.ErrorIs(t, refusal(t, p, good+"A"), feed.ErrBadCursor)
}

func TestACursorHoldsOnlyWhereTheLogBeforeItIsTheSame(t *testing.T) {
	t.Parallel()
	original, _ := over(t, payments("a", "b", "c", "d"))
	changes := read(t, original, "").Changes
	require.Len(t, changes, 4)

	forked, _ := over(t, payments("a", "b", "x"))
	assert.Equal(t, "x", read(t, forked, changes[1].Cursor).Changes[0].ID)
	assert.ErrorIs(t, refusal(t, forked, changes[2].Cursor), feed.ErrOtherLog)
	assert.ErrorIs(t, refusal(t, forked, changes[3].Cursor), feed.ErrOtherLog, "past the end")

	loss, err := schema.Loss{First: 2, Last: 2, From: noon, To: noon}.Frame(noon)
	require.NoError(t, err)
	holed, _ := over(t, slices.Replace(payments("a", "b", "c", "d"), 1, 2, loss))
	rest := read(t, holed, changes[0].Cursor)
	assert.Equal(t, ledger.Missing, rest.Changes[0].State)
	assert.Empty(t, read(t, holed, rest.Cursor).Changes)
	assert.ErrorIs(t, refusal(t, holed, changes[2].Cursor), feed.ErrPastChanged)
	assert.ErrorIs(t, refusal(t, original, rest.Cursor), feed.ErrPastChanged, "the lost frame was found again")
}

func TestOtherRulesRefuseOnlyTheCursorsWhosePastTheyChange(t *testing.T) {
	t.Parallel()
	old, dir := over(t, payments("a", "b", "c"))
	changes := read(t, old, "").Changes
	upgrade := func() *Producer {
		p := New(old.books, old.log)
		p.version = "later"
		return p
	}

	renewed := read(t, upgrade(), changes[2].Cursor)
	assert.Empty(t, renewed.Changes)
	assert.NotEqual(t, changes[2].Cursor, renewed.Cursor, "so that its past is checked only once")
	assert.Equal(t, read(t, upgrade(), "").Cursor, renewed.Cursor)

	// These are the books of rules that date the second payment a microsecond later.
	path, err := books.Current(dir)
	require.NoError(t, err)
	db, err := books.OpenDatabase(path, "")
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec("UPDATE entries SET at = at + 1 WHERE id = 2")
	require.NoError(t, err)
	p := upgrade()
	for range 2 {
		assert.Len(t, read(t, p, changes[0].Cursor).Changes, 2)
		assert.ErrorIs(t, refusal(t, p, changes[1].Cursor), feed.ErrPastChanged)
		assert.ErrorIs(t, refusal(t, p, changes[2].Cursor), feed.ErrPastChanged)
	}
}

// If this fails, every consumer's cursor is refused after the upgrade. That is right only if the rules changed this payment.
func TestACursorOfTheFirstFormatStillResumes(t *testing.T) {
	t.Parallel()
	p, _ := over(t, payments("a", "b"))
	first, err := parseCursor(read(t, p, "").Changes[0].Cursor)
	require.NoError(t, err)
	stored, err := parseCursor("AYCABAEAnKPT37-Eu2PRmOW2vOqfb92a3YyRvuwajLETjQ")
	require.NoError(t, err)
	assert.Equal(t, first.past, stored.past)
}

func TestAConsumerNeedsNeitherSQLiteNorNATS(t *testing.T) {
	t.Parallel()
	imports, err := exec.Command("go", "list", "-deps", "..").Output()
	require.NoError(t, err)
	assert.Contains(t, string(imports), "lastro/ledger")
	assert.NotRegexp(t, "sqlite|nats|lastro/schema", string(imports))
}
