package projector_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
)

func (r *rig) current() string {
	r.view().Close()
	path, err := books.Current(r.Dir)
	require.NoError(r.t, err)
	return path
}

// hold takes the books' write lock as another process would, and leaves a change uncommitted.
func (r *rig) hold() (release func()) {
	db, err := books.OpenDatabase(r.current(), "_txlock=immediate")
	require.NoError(r.t, err)
	tx, err := db.Begin()
	require.NoError(r.t, err)
	_, err = tx.Exec("UPDATE monthly_totals SET low = 1")
	require.NoError(r.t, err)
	release = func() { _, _ = tx.Rollback(), db.Close() }
	r.t.Cleanup(release)
	return release
}

func TestAWriterThatHasStoppedIsLeftBehind(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.append(pzPaid)
	r.hold()
	r.append(bpPaid)
	assert.Equal(t, "principal 99.00; conta 99.00", balances(t, r.view(), 0))

	r.hold()
	record, err := (&schema.Decision{Settings: &schema.Settings{Window: 2}}).Record(schema.KindSettings, "s", "finance", minute(1))
	require.NoError(t, err)
	try := func() error {
		return r.Try(t.Context(), []schema.Record{record}, 0, func(*books.View) error { return nil })
	}
	require.ErrorIs(t, try(), schema.ErrStale)
	require.NoError(t, try())
	r.requireRebuildEqualsLive()
}

func TestAWriterThatIsOnlyBusyIsWaitedFor(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.append(pzPaid)
	before, release, stop := r.current(), r.hold(), disk.Beat(filepath.Join(r.Dir, "writing"))
	defer stop()
	r.append(bpPaid)
	patient, cancel := context.WithTimeout(t.Context(), disk.Silence+time.Second)
	defer cancel()
	_, err := r.View(patient)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	release()
	assert.Equal(t, before, r.current())
}

func TestABuilderThatHasStoppedIsLeftBehind(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.append(pzPaid)
	require.NoError(t, os.MkdirAll(r.Dir, 0o700))
	lock := flock.New(filepath.Join(r.Dir, "build.lock"))
	require.NoError(t, lock.Lock())
	defer lock.Close()
	assert.Equal(t, "conta 99.00", balances(t, r.view(), 0))
}

func TestAnyDamagedPageLeadsToNewBooks(t *testing.T) {
	t.Parallel()
	const pageBytes = 16384
	r := newRig(t)
	r.append(pzPaid, pzRequested)
	want := r.dump()
	sound, err := os.ReadFile(r.current())
	require.NoError(t, err)
	for page := range len(sound) / pageBytes {
		p := r.projectorIn(t.TempDir())
		damaged := append([]byte{}, sound...)
		clear(damaged[page*pageBytes:][:pageBytes])
		require.NoError(t, os.WriteFile(filepath.Join(p.Dir, "books-1.db"), damaged, 0o600))
		require.NoError(t, books.SetCurrent(filepath.Join(p.Dir, "books-1.db")))
		read := func() error {
			view, err := p.View(t.Context())
			require.NoError(t, err, "page %d", page)
			defer view.Close()
			_, exceptionsErr := view.Exceptions()
			_, entriesErr := books.Collect(view.Entries(books.EntryFilter{}))
			if exceptionsErr != nil {
				return exceptionsErr
			}
			return entriesErr
		}
		if err := read(); err != nil {
			require.True(t, books.IsDamage(err), err)
			require.NoError(t, read())
			assert.Equal(t, want, (&rig{t, r.log, p}).dump())
		}
	}
}

func TestNothingIsCommittedAfterAWriteThatFailed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.append(pzPaid)
	db, err := books.OpenDatabase(r.current(), "")
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec("CREATE TRIGGER refusal BEFORE INSERT ON entries BEGIN SELECT raise(ABORT, 'no room'); END")
	require.NoError(t, err)
	r.append(bpPaid)
	_, err = r.View(t.Context())
	require.ErrorContains(t, err, "no room")

	_, err = db.Exec("DROP TRIGGER refusal")
	require.NoError(t, err)
	assert.Equal(t, "principal 99.00; conta 99.00", balances(t, r.view(), 0))
	r.requireRebuildEqualsLive()
}

func TestARecordOfAnUnknownKindAsksForAnUpgrade(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.append(pzPaid)
	r.view()
	r.append(schema.Record{Kind: "of a later version", ID: "x", Body: []byte("{}")})
	_, err := r.View(t.Context())
	require.ErrorIs(t, err, schema.ErrNewerFormat)
	assert.ErrorContains(t, err, "position 2:0")
	assert.ErrorIs(t, r.Follow(t.Context(), r.log), schema.ErrNewerFormat)
}

func TestSharesThatTogetherPassTheLargestAmountAreNotBooked(t *testing.T) {
	t.Parallel()
	const share = `{"subAccount":"s%d","amount":6000000000}`
	r := newRig(t)
	r.append(bp(0, "payment_completed", `"transactionId":"p","amount":100,"feeAmount":1,"netAmount":99,"split":[`+fmt.Sprintf(share+","+share, 1, 2)+"]"))
	assert.Empty(t, balances(t, r.view(), 0))
	exceptions, err := r.view().Exceptions()
	require.NoError(t, err)
	require.Len(t, exceptions, 1)
	assert.Contains(t, exceptions[0].Detail, ledger.ErrTooLarge.Error())
}
