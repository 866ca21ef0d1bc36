package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
)

// ErrRestoreUnfinished means that the log is being restored, or holds only part of a backup.
var ErrRestoreUnfinished = errors.New("a restore into this log has not finished; wait for it or, if it was interrupted, run lastro restore again with the same files")

// BooksAside is the name in AsideDir of books that the restored log would not give.
const BooksAside = "books"

// AsideDir holds what the log was before a restore. It exists from the restore's first write to its last.
func (s *Store) AsideDir() string { return filepath.Join(s.logDir(), "restoring") }

// Interrupted reports whether a restore has begun to write, and has not finished.
func (s *Store) Interrupted() bool {
	_, err := os.Stat(s.AsideDir())
	return err == nil
}

// IsAside reports whether the store's files from before the restore are in AsideDir.
func (s *Store) IsAside() bool {
	_, err := os.Stat(filepath.Join(s.AsideDir(), server.JetStreamStoreDir))
	return err == nil
}

func (s *Store) restoreLockPath() string { return filepath.Join(s.runDir(), "restore") }

// CheckNoRestore fails while the data folder's log is another process's to restore.
func (s *Store) CheckNoRestore() error {
	if !s.Restoring && (disk.Locked(s.restoreLockPath()) || s.Interrupted()) {
		return ErrRestoreUnfinished
	}
	return nil
}

// Reserve has every other process let go of the store, and keep off it until release is called.
func (s *Store) Reserve(ctx context.Context) (release func(), err error) {
	if err := makePrivate(s.runDir()); err != nil {
		return nil, err
	}
	reservation := flock.New(s.restoreLockPath())
	brief, cancel := context.WithTimeout(ctx, time.Second) // others take it only to look
	defer cancel()
	if _, err := reservation.TryLockContext(brief, pollInterval); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another restore into %s is running", s.DataDir)
	} else if err != nil {
		return nil, err
	}
	for wait := s.NewWait(); err == nil; {
		var lock *storeLock
		if err = makePrivate(s.logDir()); err != nil {
			break
		}
		if lock, err = s.tryLock(); lock != nil {
			lock.release()
			return func() { _ = reservation.Close() }, nil
		} else if err == nil {
			err = wait.More(ctx)
		}
	}
	return nil, errors.Join(err, reservation.Close())
}

// SetAside moves a reserved store's files into AsideDir, after keep has put there whatever belongs with them.
func (s *Store) SetAside(ctx context.Context, keep func(dir string) error) error {
	files := filepath.Join(s.logDir(), server.JetStreamStoreDir)
	if s.IsAside() {
		// An earlier try had not synced what it wrote. If a power cut has broken that, it is written again.
		if _, err := s.Folder().Inspect(ctx, 0, time.Time{}); !errors.As(err, new(*schema.DamageError)) {
			return err
		}
		return os.RemoveAll(files)
	}
	if err := errors.Join(os.MkdirAll(s.AsideDir(), 0o700), os.MkdirAll(files, 0o700)); err != nil {
		return err
	}
	if err := keep(s.AsideDir()); err != nil {
		return err
	}
	if err := os.Rename(files, filepath.Join(s.AsideDir(), server.JetStreamStoreDir)); err != nil {
		return err
	}
	return errors.Join(disk.SyncFolder(s.AsideDir()), disk.SyncFolder(s.logDir()))
}

// EndRestore puts the store back in service. It returns where the earlier files are kept, if there were any.
func (s *Store) EndRestore() (kept string, err error) {
	if err := disk.SyncTree(filepath.Join(s.logDir(), server.JetStreamStoreDir)); err != nil && !errors.Is(err, os.ErrNotExist) { // a cluster has synced its own
		return "", err
	}
	name := filepath.Join(s.logDir(), "before-restore-"+time.Now().UTC().Format("20060102T150405.000Z"))
	if err := disk.SyncFolder(s.logDir()); err != nil {
		return "", err
	}
	if err := os.Rename(s.AsideDir(), name); err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(name, BooksAside)); err != nil && s.FolderIn(name).Empty() {
		return "", errors.Join(os.RemoveAll(name), disk.SyncFolder(s.logDir()))
	}
	return name, disk.SyncFolder(s.logDir())
}
