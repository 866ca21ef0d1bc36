// Package projector replays the log into the books.
//
// Any process may project. Each batch commits with the position that it reached,
// so two projectors on the same books take turns and neither repeats the other.
package projector

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

const (
	// followPause lets deliveries gather, since a commit costs the same pages for one as for a thousand.
	// Readers do not wait for it: they catch the books up themselves.
	followPause = 150 * time.Millisecond
	retryPause  = 2 * time.Second
)

// Progress is told how many of the log's messages have been replayed, out of how many.
type Progress func(done, total uint64)

// Report tells it, if there is one.
func (p Progress) Report(done, total uint64) {
	if p != nil {
		p(done, total)
	}
}

// Options are a projector's settings.
type Options struct {
	// Dir is the books folder. It is made if it is missing.
	Dir    string
	Log    schema.Log
	Logger *slog.Logger
	// Progress, if set, follows each build from the start of the log.
	Progress Progress
}

// Projector keeps one folder's books up to date. It is safe for concurrent use.
type Projector struct {
	Options

	turn sync.Mutex // held while the fields below are used
	// books is the database in service. Its writer is opened only once there is something to write.
	books  *books.Books
	writer *writer
	// path is that of the books last looked for, seen their position, and waiter how long another process has kept them there.
	path   string
	seen   schema.Position
	waiter disk.Waiter
}

// New returns a projector. It touches nothing until it is used.
func New(options Options) *Projector { return &Projector{Options: options} }

// Close releases the books.
func (p *Projector) Close() error {
	p.turn.Lock()
	defer p.turn.Unlock()
	return p.release()
}

func (p *Projector) release() (err error) {
	if p.books != nil {
		err = errors.Join(p.dropWriter(), p.books.Close())
		p.books = nil
	}
	return err
}

func (p *Projector) dropWriter() (err error) {
	if p.writer != nil {
		err, p.writer = p.writer.close(), nil
	}
	return err
}

// View brings the books up to the log's end and returns a snapshot of them, which the caller closes.
func (p *Projector) View(ctx context.Context) (*books.View, error) {
	for built := false; ; {
		end, err := p.Log.End(ctx)
		if err != nil {
			return nil, err
		}
		view, path, err := p.reach(ctx, end)
		// New books are made outside the turn, so that those who wait for them can still be cancelled.
		switch {
		case errors.Is(err, errHeld) || sqlite.IsBusy(err):
			err = p.leaveBehind(ctx, path, err)
		case errors.Is(err, errNeedsBuild) && (!built || !books.IsDamage(err)):
			built, err = true, p.buildIfNeeded(ctx)
		default:
			return view, err
		}
		if err != nil && !errors.Is(err, errOvertaken) {
			return nil, err
		}
	}
}

// Stored returns a snapshot of the books as they are, without waiting for the log or for a build.
func (p *Projector) Stored(ctx context.Context) (*books.View, error) {
	p.turn.Lock()
	defer p.turn.Unlock()
	return p.viewCurrent(ctx)
}

// viewCurrent returns a snapshot that began while its books were in service. A rebuild removes
// their files straight after replacing them, and one begun then could fail or miss the write-ahead log.
func (p *Projector) viewCurrent(ctx context.Context) (*books.View, error) {
	for {
		path, err := p.openCurrent(ctx)
		var view *books.View
		if err == nil {
			view, err = p.books.View(ctx)
		}
		if books.IsDamage(err) && !errors.Is(err, errNeedsBuild) {
			err = errors.Join(errNeedsBuild, err)
		}
		if !p.replaced(path) {
			return view, err
		}
		if err == nil {
			view.Close()
		}
	}
}

func (p *Projector) replaced(path string) bool {
	current, err := books.Current(p.Dir)
	return err == nil && current != path
}

// reach projects until the books know the message with that sequence. With an error, it says which books those were.
func (p *Projector) reach(ctx context.Context, end uint64) (view *books.View, path string, err error) {
	for view == nil && err == nil {
		p.turn.Lock()
		view, err = p.advance(ctx, end)
		path = p.path
		p.turn.Unlock()
	}
	return view, path, err
}

// advance returns a view if the books have reached end, and otherwise commits one step towards it.
func (p *Projector) advance(ctx context.Context, end uint64) (*books.View, error) {
	view, err := p.viewCurrent(ctx)
	if err != nil {
		return nil, err
	}
	if view.Position != p.seen {
		p.seen, p.waiter = view.Position, disk.Waiter{}
	}
	if err = CheckOrigin(ctx, view, p.Log); err == nil && view.Position.Sequence() >= end {
		return view, nil
	}
	view.Close()

	if err == nil && p.writer == nil {
		p.writer, err = openWriter(p.books.Path, p.Log, live)
	}
	if err == nil {
		// One reader's going away must not roll back what others are waiting for.
		err = p.writer.advance(context.WithoutCancel(ctx), end)
	}
	switch {
	case err == nil || p.replaced(p.books.Path):
		return nil, ctx.Err()
	case sqlite.IsBusy(err):
		return nil, cmp.Or(ctx.Err(), p.awaitWriter(&p.waiter))
	case books.IsDamage(p.books.Note(err)):
		return nil, p.dropWriter() // the next look calls for a rebuild
	}
	return nil, errors.Join(err, p.dropWriter())
}

// errNeedsBuild wraps the reason why the folder has no books that this program can use.
var errNeedsBuild = errors.New("the books must be built")

// openCurrent makes p.books the database in service, which a rebuild in any process may have replaced.
func (p *Projector) openCurrent(ctx context.Context) (path string, err error) {
	path, err = books.Current(p.Dir)
	if p.path = path; err == nil && p.books != nil && p.books.Path == path {
		err = p.books.Damage()
	} else if err == nil {
		if err = p.release(); err != nil {
			return path, err
		}
		p.books, err = books.Open(ctx, path)
	}
	if isUnusable(err) {
		return path, errors.Join(errNeedsBuild, err)
	}
	return path, err
}

// Tail is a log that can tell when it grows.
type Tail interface {
	// Wait blocks until the log's end is past a sequence.
	Wait(ctx context.Context, after uint64) (uint64, error)
}

// Follow keeps the books at the log's end until ctx ends. It outlasts passing faults,
// and stops with an error where the log cannot be trusted or read by this version.
func (p *Projector) Follow(ctx context.Context, tail Tail) error {
	for told := ""; ; {
		pause := followPause
		view, err := p.View(ctx)
		if err == nil {
			view.Close()
			_, err = tail.Wait(ctx, view.Position.Sequence())
		}
		_, damaged := errors.AsType[*schema.DamageError](err)
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // being told to stop is how it ends well
		case damaged, errors.Is(err, ErrOtherLog), errors.Is(err, schema.ErrNewerFormat):
			return err
		case err == nil:
			told = ""
		default:
			if pause = retryPause; err.Error() != told {
				told = err.Error()
				p.Logger.Error("the books are falling behind; trying again", "error", err)
			}
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}
