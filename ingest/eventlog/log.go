// Package eventlog is Lastro's log on NATS JetStream: embedded in the data folder by default,
// or on a cluster. docs/log-format.md and docs/cluster.md describe both.
package eventlog

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/blocks"
	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/embedded"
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
	// ErrRestoreUnfinished means that the log is being restored, or holds only part of a backup.
	ErrRestoreUnfinished = embedded.ErrRestoreUnfinished
	// ErrClosed means that Close has been called.
	ErrClosed = errors.New("the log is closed")
)

// Options says which log to open.
type Options struct {
	// DataDir holds the high-water mark and, unless External is set, the store.
	DataDir string
	// Resident is for processes that run until stopped. A resident opens at once,
	// even while the log is being checked or restored, damaged or out of reach.
	Resident bool
	// Receives makes the process take the embedded store over from any that does not.
	Receives bool
	// External selects a NATS cluster. The default is the embedded server.
	External *External
	// Logger defaults to silence.
	Logger *slog.Logger
}

func (o Options) logger() *slog.Logger { return cmp.Or(o.Logger, slog.New(slog.DiscardHandler)) }

// Log appends and reads records. Its methods may be called from many goroutines.
type Log struct {
	backend  backend
	names    names
	resident bool
	// store is the data folder's, even where the log is on a cluster.
	store *embedded.Store
	mark  *markFile
	tip   tip
	link  *link
	queue *queue
	close func() error
}

var _ schema.Log = (*Log)(nil)

// Open connects to the log, creating it if need be. A log that has lost or changed
// what it once acknowledged is refused with a *schema.DamageError.
func Open(ctx context.Context, options Options) (*Log, error) { return open(ctx, options, false) }

func open(ctx context.Context, options Options, restoring bool) (*Log, error) {
	if options.DataDir == "" {
		return nil, errors.New("the log needs a data folder")
	}
	mark, err := openMark(options.DataDir, options.logger())
	if err != nil {
		return nil, err
	}
	l := &Log{names: defaultStream, resident: options.Resident, mark: mark, store: storeIn(options)}
	l.store.Restoring = restoring
	l.store.Acknowledged = func() (uint64, error) {
		acknowledged, err := l.acknowledged()
		return acknowledged.sequence, err
	}
	if options.External == nil {
		l.backend = local{l.store, &blocks.Guard{Folder: l.store.Folder()}}
	} else {
		l.names = cmp.Or(names(options.External.Stream), defaultStream)
		l.backend = cluster(*options.External)
	}
	l.link = startLink(options.logger(), l.connect, l.watch)
	l.queue = startQueue(l.publishFrame)
	l.close = sync.OnceValue(func() error {
		l.queue.close()
		l.link.close()
		return mark.close()
	})

	retry := policy{patience: readPatience, failFast: true}
	if options.Resident {
		retry.patience = residentPatience
	} else if options.External == nil {
		retry.patience = forever // after a crash, checking a large log takes as long as it takes
	}
	err = l.do(ctx, retry, func(context.Context, *session) error { return nil })
	// Wrong settings for a cluster are for whoever starts the process to see. All else can be mended while it runs.
	canWait := options.External == nil || Damaged(err) || errors.Is(err, ErrUnavailable) || errors.Is(err, ErrRestoreUnfinished)
	if err != nil && (!options.Resident || !canWait || ctx.Err() != nil) {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// acknowledged returns the mark that the log must reach. A restore has yet to.
func (l *Log) acknowledged() (mark, error) {
	if l.store.Restoring {
		return mark{}, nil
	}
	if err := l.mark.follow(); err != nil {
		return mark{}, err
	}
	stored, err := l.mark.read()
	// If the whole data folder has gone, a new ledger must not begin in its place.
	if published := l.tip.lastPublished(); err == nil && stored.sequence == 0 && l.Embedded() && l.store.CheckNoRestore() == nil {
		l.mark.advance(published)
		return l.mark.read()
	}
	return stored, err
}

// Damaged reports whether an error says that the log, or its mark, is not as it was written.
func Damaged(err error) bool {
	return errors.As(err, new(*schema.DamageError)) || errors.Is(err, ErrMarkDamaged)
}

// Connected returns nil while the log is connected and has passed its checks.
func (l *Log) Connected() error { return l.link.status() }

// Ready returns nil while the log is connected and has room.
func (l *Log) Ready() error {
	if err := l.Connected(); err != nil {
		return err
	}
	return l.backend.checkRoom(0)
}

// Embedded reports whether the log is in the data folder.
func (l *Log) Embedded() bool {
	_, embedded := l.backend.(local)
	return embedded
}

// Close finishes the appends that were accepted, then lets go of the log.
func (l *Log) Close() error { return l.close() }
