package quarantine

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/lastro-ledger/lastro/ingest/internal/localdb"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

const (
	tallyName  = "refusals"
	tallyTable = `
CREATE TABLE IF NOT EXISTS refused (
	hour   INTEGER NOT NULL,
	source TEXT NOT NULL,
	cause  TEXT NOT NULL,
	count  INTEGER NOT NULL,
	first  INTEGER NOT NULL,
	last   INTEGER NOT NULL,
	PRIMARY KEY (hour, source, cause)
) STRICT, WITHOUT ROWID;`
	// tallyPause is the least time between writes, so that a flood costs the disk two syncs a second.
	tallyPause = 500 * time.Millisecond
	tallyTime  = 30 * 24 * time.Hour
)

// Cause is why a delivery did not verify.
type Cause string

// The causes. Only a delivery with a wrong secret is kept in quarantine.
const (
	// WrongSecret is also a certificate or a Pix key that is not the source's.
	WrongSecret Cause = "wrong_secret"
	// Unsigned is a signature, timestamp, token or certificate that is missing or malformed.
	Unsigned Cause = "unsigned"
	Stale    Cause = "stale_timestamp"
)

func causeOf(err error) Cause {
	switch {
	case schema.IsMismatch(err):
		return WrongSecret
	case errors.Is(err, schema.ErrStaleTimestamp):
		return Stale
	default:
		return Unsigned
	}
}

// Refusals are the requests to one source that were refused for one cause. A provider's retries count again.
type Refusals struct {
	Source      string
	Cause       Cause
	Count       int
	First, Last ledger.Instant
}

func hourOf(at ledger.Instant) int64 { return int64(at) / time.Hour.Microseconds() }

// Refused returns what this machine's receivers have refused, by source and cause, over at most 30 days.
// It goes by whole hours: one counts if any of its refusals came after since. It writes nothing.
func Refused(ctx context.Context, dataDir string, since ledger.Instant) ([]Refusals, error) {
	all, err := localdb.Read(dataDir, tallyName, func(db *sql.DB) (all []Refusals, err error) {
		scan := func(rows *sql.Rows) (r Refusals, err error) {
			err = rows.Scan(&r.Source, &r.Cause, &r.Count, &r.First, &r.Last)
			return r, err
		}
		for refusals, err := range sqlite.Each(ctx, db, scan, `SELECT source, cause, sum(count), min(first), max(last)
			FROM refused WHERE hour >= ? AND last > ? GROUP BY source, cause ORDER BY source, cause`, hourOf(since), since) {
			if err != nil {
				return nil, err
			}
			all = append(all, refusals)
		}
		return all, nil
	})
	if err != nil {
		return nil, fmt.Errorf("%w; if it is damaged, delete its folder and restart", err)
	}
	return all, nil
}

// Tally counts a receiver's refusals for other processes to read. It has a file of its own,
// so that they are noticed when the quarantine is full or damaged.
type Tally struct {
	db        *sql.DB
	logger    *slog.Logger
	complaint rate.Sometimes

	mutex   sync.Mutex
	pending map[tallyKey]Refusals
	counted chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup
}

type tallyKey struct {
	hour   int64
	source string
	cause  Cause
}

// OpenTally opens or creates the data folder's tally. The logger may be nil.
func OpenTally(dataDir string, logger *slog.Logger) (*Tally, error) {
	db, err := localdb.Open(dataDir, tallyName, tallyTable)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	t := &Tally{
		db: db, logger: cmp.Or(logger, slog.New(slog.DiscardHandler)), complaint: rate.Sometimes{Interval: time.Minute},
		pending: map[tallyKey]Refusals{}, counted: make(chan struct{}, 1), stop: stop,
	}
	t.running.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-t.counted:
				t.flush()
				_ = disk.Pause(ctx, tallyPause)
			case <-ctx.Done():
			}
		}
		t.flush()
	})
	return t, nil
}

// Count notes one refusal. It does not wait for the disk.
func (t *Tally) Count(source string, at ledger.Instant, why error) {
	key := tallyKey{hourOf(at), source, causeOf(why)}
	t.mutex.Lock()
	r := t.pending[key]
	t.pending[key] = Refusals{Count: r.Count + 1, First: min(cmp.Or(r.First, at), at), Last: max(r.Last, at)}
	t.mutex.Unlock()
	select {
	case t.counted <- struct{}{}:
	default:
	}
}

// Close writes what has been counted.
func (t *Tally) Close() error {
	t.stop()
	t.running.Wait()
	return t.db.Close()
}

func (t *Tally) flush() {
	t.mutex.Lock()
	pending := t.pending
	t.pending = map[tallyKey]Refusals{}
	t.mutex.Unlock()
	for key, r := range pending {
		_, err := t.db.Exec(`
			INSERT INTO refused VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
			SET count = count + excluded.count, first = min(first, excluded.first), last = max(last, excluded.last);
			DELETE FROM refused WHERE hour < ?`,
			key.hour, key.source, key.cause, r.Count, r.First, r.Last, key.hour-int64(tallyTime.Hours()))
		if err != nil {
			t.complaint.Do(func() { t.logger.Error("cannot write the tally of refusals", "cause", err) })
		}
	}
}
