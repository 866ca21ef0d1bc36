// Package spool keeps deliveries on the local disk while the log cannot take them: as it starts, during a restore,
// once it is damaged, or while its cluster is away. It moves them into the log when that returns.
package spool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ingest/internal/localdb"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
)

const (
	name = "spool"
	// receivingLock is shared by the receivers.
	receivingLock = "receiving"
	// retryTime is the pause after a failure, and between looks at an empty spool.
	retryTime = 250 * time.Millisecond
)

// A row is one group commit, in the log's own frame format. Ids are never reused,
// so two processes that drain one spool can at worst append a frame twice.
const tables = `
CREATE TABLE IF NOT EXISTS frames (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	records INTEGER NOT NULL,
	damaged INTEGER NOT NULL DEFAULT 0,
	frame   BLOB NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS frames_depth ON frames (damaged, records);`

// Options configure a Spool. DataDir, Store and Append are required.
type Options struct {
	DataDir string
	// Store takes a new delivery to the log, and Append what is drained.
	Store  func(ctx context.Context, delivery schema.Record) error
	Append ingest.Append
	// Ready, if set, says why the log cannot take a delivery now. That spares the wait.
	Ready func() error
	// MaxBytes bounds the spool's file. Default 1 GiB.
	MaxBytes int64
	// Patience is how long a delivery waits for the log before it is spooled. Default 2 s.
	Patience time.Duration
	Metrics  prometheus.Registerer
	Logger   *slog.Logger
}

// Spool stands in front of the log.
type Spool struct {
	options Options
	file    *file
	lock    *flock.Flock
	// logAway spares deliveries the wait once one of them has found the log silent.
	logAway atomic.Bool
	queue   chan pending
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu sync.Mutex
	// shared is the deadline of the deliveries that come by sharedUntil.
	shared      context.Context
	sharedUntil time.Time
}

// Receiving reports whether a process has the data folder's spool open for deliveries.
func Receiving(dataDir string) bool {
	probe := flock.New((&file{dataDir: dataDir}).beside(receivingLock), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryLock()
	return err == nil && !free
}

// Open opens the data folder's spool and starts to drain what an earlier run left in it.
// If its file cannot be opened, as on a full disk, deliveries still go to the log, and each use tries again.
func Open(options Options) *Spool {
	options.MaxBytes = cmp.Or(options.MaxBytes, 1<<30)
	options.Patience = cmp.Or(options.Patience, 2*time.Second)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	if options.Ready == nil {
		options.Ready = func() error { return nil }
	}
	file := &file{dataDir: options.DataDir}
	if _, err := file.number(lastWaiting); err != nil {
		options.Logger.Error("running without a spool for now", "cause", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Spool{options: options, file: file, queue: make(chan pending, schema.MaxFrameRecords), stop: stop}
	s.lock = flock.New(file.beside(receivingLock))
	patient, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, _ = s.lock.TryRLockContext(patient, time.Millisecond) // without it, a restore only asks for more
	s.workers.Go(s.writeQueued)
	s.workers.Go(func() { s.drain(ctx) })
	s.register(options.Metrics)
	return s
}

// Store makes a delivery durable: in the log if it answers in time, else in the spool.
// One that reaches both is a duplicate like any other.
func (s *Spool) Store(delivery schema.Record) error {
	triedLog := !s.logAway.Load()
	if triedLog && s.tryLog(delivery) == nil {
		return nil
	}
	err := s.write(delivery)
	if err != nil && !triedLog && s.tryLog(delivery) == nil { // no room here, but the log is back
		return nil
	}
	return err
}

func (s *Spool) tryLog(delivery schema.Record) error {
	err := s.options.Ready()
	if err == nil {
		err = s.options.Store(s.deadline(), delivery)
	}
	s.noteLog(err)
	return err
}

// deadline returns a context that ends in Patience, or up to a twentieth more.
// Deliveries that come together share one, since a timer for each is a twentieth of what receiving costs.
func (s *Spool) deadline() context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := time.Now(); now.After(s.sharedUntil) {
		s.sharedUntil = now.Add(s.options.Patience / 20)
		ctx, cancel := context.WithDeadline(context.Background(), s.sharedUntil.Add(s.options.Patience))
		context.AfterFunc(ctx, cancel)
		s.shared = ctx
	}
	return s.shared
}

// drain empties the spool for as long as it is open. It doubles as the probe that finds the log back.
func (s *Spool) drain(ctx context.Context) {
	d := drainer{file: s.file, logger: s.options.Logger, toLog: func(ctx context.Context, records []schema.Record) error {
		appending, cancel := context.WithTimeout(ctx, drainTime)
		defer cancel()
		err := s.options.Append(appending, records)
		if ctx.Err() == nil {
			s.noteLog(err)
		}
		return err
	}}
	complaint := rate.Sometimes{Interval: time.Minute}
	for ctx.Err() == nil {
		var moved bool
		var err error
		if s.options.Ready() == nil {
			moved, err = d.step(ctx)
		}
		if err != nil && !errors.As(err, new(logError)) {
			complaint.Do(func() { s.options.Logger.Error("cannot drain the spool", "cause", err) })
		}
		if !moved {
			_ = disk.Pause(ctx, retryTime)
		}
	}
}

// noteLog records how the last append went, and reports a change.
func (s *Spool) noteLog(err error) {
	away := err != nil
	switch {
	case !s.logAway.CompareAndSwap(!away, away):
	case away:
		s.options.Logger.Warn("the log is not answering; deliveries go to the spool", "cause", err)
	default:
		s.options.Logger.Info("the log is answering again")
	}
}

// Depth returns how many acknowledged deliveries are not yet in the log.
func (s *Spool) Depth() (deliveries int64, err error) {
	return s.file.number(`SELECT coalesce(sum(records), 0) FROM frames`)
}

const usedBytes = `(SELECT page_count * page_size FROM pragma_page_count, pragma_page_size)`

func (s *Spool) register(registry prometheus.Registerer) {
	localdb.Gauge(registry, "lastro_spool_depth", "Acknowledged deliveries that are not yet in the log.", s.Depth)
	localdb.Gauge(registry, "lastro_spool_bytes", "Size of the spool.", func() (int64, error) { return s.file.number(`SELECT ` + usedBytes) })
	localdb.Gauge(registry, "lastro_spool_limit_bytes", "Size at which the spool refuses deliveries.",
		func() (int64, error) { return s.options.MaxBytes, nil })
}

// Close stops the spool; what it holds waits for the next Open. No Store may be under way.
func (s *Spool) Close() error {
	s.stop()
	close(s.queue)
	s.workers.Wait()
	depth, _ := s.Depth() // one that never opened has been reported
	if depth > 0 {
		s.options.Logger.Warn(fmt.Sprintf("%d acknowledged deliveries are only in the spool: keep %s; the next command here moves them to the log",
			depth, localdb.Path(s.options.DataDir, name)))
	}
	return errors.Join(s.file.close(), s.lock.Close())
}
