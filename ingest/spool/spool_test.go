package spool_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/spool"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// flakyLog answers, fails or hangs on demand. The command's tests put the spool before real JetStream.
type flakyLog struct {
	failing, hanging atomic.Bool
	waits            atomic.Int64

	mutex   sync.Mutex
	records []schema.Record
}

func (l *flakyLog) append(ctx context.Context, records []schema.Record) error {
	if l.hanging.Load() {
		l.waits.Add(1)
		<-ctx.Done()
		return ctx.Err()
	}
	if l.failing.Load() {
		return errors.New("no responders")
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.records = append(l.records, records...)
	return nil
}

func (l *flakyLog) store(ctx context.Context, record schema.Record) error {
	return l.append(ctx, []schema.Record{record})
}

func (l *flakyLog) all() []schema.Record {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.records)
}

func delivery(n int) schema.Record {
	return schema.Record{
		Kind: schema.KindDelivery, At: ledger.Instant(n + 1), Source: "loja", Provider: "payzu", Environment: ledger.Sandbox,
		SecretID: "0a1b2c3d", Headers: "X-Payzu-Event: E\n", Body: fmt.Appendf(nil, `{"n":%d}`, n),
	}
}

func open(t *testing.T, options spool.Options) (s *spool.Spool, closeSpool func()) {
	t.Helper()
	s = spool.Open(options)
	closeSpool = sync.OnceFunc(func() { assert.NoError(t, s.Close()) })
	t.Cleanup(closeSpool)
	return s, closeSpool
}

func awaitDepth(t *testing.T, s *spool.Spool, want int64) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		depth, err := s.Depth()
		require.NoError(t, err)
		assert.Equal(t, want, depth)
	}, time.Minute, 5*time.Millisecond)
}

func TestAHealthyLogIsWrittenDirectly(t *testing.T) {
	log := new(flakyLog)
	s, _ := open(t, spool.Options{DataDir: t.TempDir(), Store: log.store, Append: log.append, MaxBytes: 1})
	require.NoError(t, s.Store(delivery(1)))
	assert.Equal(t, []schema.Record{delivery(1)}, log.all())
}

func TestAnOutageAndARestartLoseNothing(t *testing.T) {
	log, dir := new(flakyLog), filepath.Join(t.TempDir(), "odd ?#% name")
	log.failing.Store(true)
	s, closeSpool := open(t, spool.Options{DataDir: dir, Store: log.store, Append: log.append})

	var senders sync.WaitGroup
	var sent []schema.Record
	for n := range 500 {
		record := delivery(n)
		if n%50 == 0 { // together, more than a frame holds
			record.Body = make([]byte, schema.MaxDeliveryBytes)
		}
		sent = append(sent, record)
		senders.Go(func() { assert.NoError(t, s.Store(record)) })
	}
	senders.Wait()
	awaitDepth(t, s, 500)
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		info, err := entry.Info()
		assert.Zero(t, info.Mode().Perm()&0o077, path)
		return err
	}))
	closeSpool()

	log.failing.Store(false)
	s, _ = open(t, spool.Options{DataDir: dir, Store: log.store, Append: log.append})
	awaitDepth(t, s, 0)
	arrived := log.all()
	slices.SortFunc(arrived, func(a, b schema.Record) int { return int(a.At - b.At) })
	assert.True(t, assert.ObjectsAreEqual(sent, arrived), "each record arrives once, unchanged")
}

func TestOnlyTheFirstDeliveryWaitsForASilentLog(t *testing.T) {
	log, began := new(flakyLog), time.Now()
	log.hanging.Store(true)
	s, _ := open(t, spool.Options{DataDir: t.TempDir(), Store: log.store, Append: log.append, Patience: 20 * time.Millisecond})
	for n := range 50 {
		require.NoError(t, s.Store(delivery(n)))
	}
	drainAttempts := 1 + int64(time.Since(began)/(5*time.Second))
	assert.LessOrEqual(t, log.waits.Load(), 1+drainAttempts)
	awaitDepth(t, s, 50)
}

func TestAFullSpoolRefusesThenRecovers(t *testing.T) {
	const bound = 256 << 10
	log, dir := new(flakyLog), t.TempDir()
	log.failing.Store(true)
	s, closeSpool := open(t, spool.Options{DataDir: dir, Store: log.store, Append: log.append, MaxBytes: bound})
	fill := func() (accepted int) {
		for ; ; accepted++ {
			record := delivery(accepted)
			record.Body = make([]byte, 20<<10)
			_, _ = rand.Read(record.Body)
			if err := s.Store(record); err != nil {
				require.ErrorIs(t, err, spool.ErrFull)
				return accepted
			}
		}
	}
	accepted := fill()
	require.InDelta(t, 11, accepted, 1)

	log.failing.Store(false)
	require.NoError(t, s.Store(schema.Record{Body: []byte(rand.Text())}))
	awaitDepth(t, s, 0)
	assert.Len(t, log.all(), accepted+1)

	log.failing.Store(true)
	assert.Equal(t, accepted, fill(), "the room came back")
	closeSpool()
	info, err := os.Stat(filepath.Join(dir, "spool", "spool.db"))
	require.NoError(t, err)
	assert.LessOrEqual(t, info.Size(), int64(bound))
}

func TestADamagedFrameIsKeptAndHoldsUpNoOther(t *testing.T) {
	log, dir := new(flakyLog), t.TempDir()
	log.failing.Store(true)
	s, closeSpool := open(t, spool.Options{DataDir: dir, Store: log.store, Append: log.append})
	for n := range 3 {
		require.NoError(t, s.Store(delivery(n)))
	}
	closeSpool()
	alter(t, dir, `UPDATE frames SET frame = substr(frame, 2) WHERE id = 2`)

	log.failing.Store(false)
	s, _ = open(t, spool.Options{DataDir: dir, Store: log.store, Append: log.append})
	awaitDepth(t, s, 1)
	assert.Equal(t, []schema.Record{delivery(0), delivery(2)}, log.all())
}

func TestFramesThatCannotBeDeletedAreAppendedOnce(t *testing.T) {
	log, dir := new(flakyLog), t.TempDir()
	s, _ := open(t, spool.Options{DataDir: dir, Append: log.append,
		Store: func(context.Context, schema.Record) error { return errors.New("only the drain gets through") }})
	alter(t, dir, `CREATE TRIGGER full BEFORE DELETE ON frames BEGIN SELECT raise(ABORT, 'the disk is full'); END`)
	for n := range 2 {
		require.NoError(t, s.Store(delivery(n)))
		require.Eventually(t, func() bool { return len(log.all()) > n }, time.Minute, time.Millisecond)
	}
	alter(t, dir, `DROP TRIGGER full`)
	awaitDepth(t, s, 0)
	assert.Equal(t, []schema.Record{delivery(0), delivery(1)}, log.all())
}

func alter(t *testing.T, dir, statement string) {
	db, err := sql.Open("sqlite3", filepath.Join(dir, "spool", "spool.db")+"?_busy_timeout=60000")
	require.NoError(t, err)
	_, err = db.Exec(statement)
	require.NoError(t, errors.Join(err, db.Close()))
}

func TestASpoolThatIsRemovedOrReplacedWhileOpenLosesNothing(t *testing.T) {
	for _, removed := range []string{"", "spool", "spool/spool.db", "spool/spool.db-wal"} {
		log, dir := new(flakyLog), filepath.Join(t.TempDir(), "data")
		s, closeSpool := open(t, spool.Options{DataDir: dir, Store: log.store, Append: log.append})
		log.failing.Store(true)
		require.NoError(t, s.Store(delivery(0)))
		log.failing.Store(false)
		awaitDepth(t, s, 0) // so that the drain has ids to remember
		log.failing.Store(true)
		require.NoError(t, s.Store(delivery(1)))
		require.NoError(t, os.Rename(filepath.Join(dir, removed), filepath.Join(t.TempDir(), "gone")))
		require.NoError(t, s.Store(delivery(2)))
		closeSpool()

		log.failing.Store(false)
		require.NoError(t, spool.Drain(t.Context(), dir, log.append, slog.Default()))
		assert.Subset(t, log.all(), []schema.Record{delivery(0), delivery(1), delivery(2)}, removed)
	}
}
