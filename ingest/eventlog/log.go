// Package eventlog is Lastro's log on NATS JetStream: embedded in the data folder by default,
// or on a cluster. docs/log-format.md and docs/cluster.md describe both.
package eventlog

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/lastro-ledger/lastro/schema"
)

var (
	// ErrQueueFull means that appends are coming faster than the disk takes them.
	ErrQueueFull = errors.New("too many records are waiting for the log")
	// ErrTooLarge means that a record cannot fit a frame.
	ErrTooLarge = errors.New("the record is too large for the log")
	// ErrUnavailable means that the log did not answer. Trying again later may work.
	ErrUnavailable = errors.New("the log is unavailable")
	// ErrUnsafe means that the cluster or its stream could lose an acknowledged record.
	ErrUnsafe = errors.New("refusing a log that could lose records")
	// ErrClosed means that Close has been called.
	ErrClosed = errors.New("the log is closed")
)

// Options says which log to open.
type Options struct {
	// DataDir holds the high-water mark and, unless External is set, the store.
	DataDir string
	// Resident is for processes that run until stopped. A resident takes the embedded store
	// over from a passing command, and opens even while a cluster is out of reach.
	Resident bool
	// External selects a NATS cluster. The default is the embedded server.
	External *External
	// Logger defaults to silence.
	Logger *slog.Logger
}

// Log appends and reads records. Its methods may be called from many goroutines.
type Log struct {
	backend  backend
	names    names
	resident bool
	mark     *markFile
	tip      tip
	link     *link
	queue    *queue
	close    func() error
}

var _ schema.Log = (*Log)(nil)

// Open connects to the log, creating it if need be. A log that has lost or changed
// what it once acknowledged is refused with a *schema.DamageError.
func Open(ctx context.Context, options Options) (*Log, error) { return open(ctx, options, false) }

func open(ctx context.Context, options Options, restoring bool) (*Log, error) {
	if options.DataDir == "" {
		return nil, errors.New("the log needs a data folder")
	}
	logger := cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	mark, err := openMark(options.DataDir, logger)
	if err != nil {
		return nil, err
	}
	l := &Log{names: defaultStream, resident: options.Resident, mark: mark}
	if options.External == nil {
		l.backend = newLocal(options, logger, mark, restoring)
	} else {
		l.names = cmp.Or(names(options.External.Stream), defaultStream)
		l.backend = cluster{*options.External, l.names}
	}
	l.link = startLink(logger, func(ctx context.Context) (*session, error) { return l.connect(ctx, restoring) })
	l.queue = startQueue(l.publishFrame)
	l.close = sync.OnceValue(func() error {
		l.queue.close()
		l.link.close()
		return mark.close()
	})

	mayStartWithout := options.Resident && options.External != nil
	retry := policy{patience: readPatience, failFast: true}
	if mayStartWithout {
		retry.patience = 2 * time.Second
	} else if options.External == nil {
		retry.patience = forever // after a crash, checking a large log takes as long as it takes
	}
	err = l.do(ctx, retry, func(context.Context, *session) error { return nil })
	if err != nil && (!mayStartWithout || !errors.Is(err, ErrUnavailable)) {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Ready returns nil while the log is connected, has passed its checks and has room.
func (l *Log) Ready() error {
	if err := l.link.status(); err != nil {
		return err
	}
	return l.backend.checkRoom(0)
}

// Close finishes the appends that were accepted, then lets go of the log.
func (l *Log) Close() error { return l.close() }
