package projector

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema/disk"
)

// A process that writes or builds the books beats while it does. One that is busy is waited for. One that is
// suspended is left behind with files that are no longer in service, and finds that out when it resumes.
const (
	writingFile   = "writing"
	buildingFile  = "building"
	buildLockFile = "build.lock"
)

// errHeld means that a process which is not running has the books' write lock.
var errHeld = errors.New("is suspended as it writes the books")

// awaitWriter notes one more try that found the books locked, and fails once their writer has stopped beating.
func (p *Projector) awaitWriter(waiter *disk.Waiter) error {
	waiter.Path = filepath.Join(p.Dir, writingFile)
	before := waiter.Waited
	switch waiter.Look(); {
	case waiter.Silent > disk.Silence:
		defer func() { *waiter = disk.Waiter{} }()
		return fmt.Errorf("%s %w", waiter.Process(), errHeld)
	case before <= 2*disk.Silence && waiter.Waited > 2*disk.Silence:
		p.Logger.Warn("waiting for " + waiter.Process() + ", which is writing the books")
	}
	return nil
}

// leaveBehind puts a copy of held books in service or, if they cannot even be read, new ones.
func (p *Projector) leaveBehind(ctx context.Context, held string, cause error) error {
	lock, err := p.lockBuilds(ctx)
	if err != nil {
		return err
	}
	defer lock.release()
	if p.replaced(held) {
		return nil
	}
	p.Logger.Warn("going on with a copy of the books", "because", cause)
	copied := p.newDatabasePath()
	if err := copyDatabase(ctx, held, copied); err != nil {
		_, err = p.replace(ctx, lock)
		return err
	}
	defer p.sweep(lock)
	return lock.putInService(copied)
}

func copyDatabase(ctx context.Context, from, to string) error {
	run := func(path, statement string, args ...any) error {
		db, err := books.OpenDatabase(path, "_synchronous=OFF")
		if err != nil {
			return err
		}
		_, err = db.ExecContext(ctx, statement, args...)
		return errors.Join(err, db.Close())
	}
	return withNewFile(to, func() error {
		if err := run(from, "VACUUM INTO ?", to); err != nil {
			return err
		}
		return run(to, "PRAGMA journal_mode = WAL")
	})
}

// buildLock lets one process at a time make books and put them in service.
type buildLock struct {
	file        *flock.Flock
	stopBeating func()
}

// errOvertaken means that this process lost its build lock while it was suspended.
var errOvertaken = errors.New("another process took over the building of the books while this one was suspended; run the command again")

func (p *Projector) lockBuilds(ctx context.Context) (*buildLock, error) {
	builder := disk.Waiter{Path: filepath.Join(p.Dir, buildingFile)}
	for told := false; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if err := os.MkdirAll(p.Dir, 0o700); err != nil {
			return nil, err
		}
		file := flock.New(filepath.Join(p.Dir, buildLockFile))
		if locked, err := file.TryLock(); err != nil {
			return nil, err
		} else if locked {
			return &buildLock{file, disk.Beat(builder.Path)}, nil
		}
		switch builder.Look(); {
		case builder.Silent > disk.Silence:
			p.Logger.Warn(builder.Process() + " is suspended as it builds the books; going on without it")
			builder.Silent, _ = 0, os.Remove(file.Path()) // another waiter may just have
		case builder.Waited > 2*disk.Silence && !told:
			told = true
			p.Logger.Warn("waiting for " + builder.Process() + ", which is building the books")
		}
	}
	return nil, fmt.Errorf("wait for another build of the books: %w", ctx.Err())
}

func (l *buildLock) lost() bool { return disk.Lost(l.file) }

func (l *buildLock) putInService(path string) error {
	if l.lost() {
		return errOvertaken
	}
	return books.SetCurrent(path)
}

func (l *buildLock) release() {
	l.stopBeating()
	_ = l.file.Close()
}
