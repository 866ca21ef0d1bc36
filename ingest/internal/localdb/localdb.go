// Package localdb opens the small SQLite files that ingest keeps beside the log.
package localdb

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

// Path returns where the named database lives in a data folder.
func Path(dataDir, name string) string { return filepath.Join(dataDir, name, name+".db") }

// Open opens or creates the named database and runs setup on it. Every commit is synced,
// deleted rows give their space back, and several processes may have it open.
func Open(dataDir, name, setup string) (*sql.DB, error) {
	path, err := filepath.Abs(Path(dataDir, name))
	if err == nil {
		err = create(path)
	}
	if err != nil {
		return nil, fmt.Errorf("open the %s: %w", name, err)
	}
	address := url.URL{Scheme: "file", Path: path,
		RawQuery: "_auto_vacuum=full&_journal_mode=WAL&_synchronous=FULL&_busy_timeout=3000&_txlock=immediate"}
	db, err := sql.Open("sqlite3", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // writers queue here rather than poll SQLite's lock
	if _, err := db.Exec("PRAGMA journal_size_limit = 8388608;" + setup); err != nil {
		return nil, errors.Join(fmt.Errorf("open the %s in %s: %w", name, path, err), db.Close())
	}
	return db, nil
}

// IsDiskFull reports whether an error will go away once the disk has room.
func IsDiskFull(err error) bool {
	if failure, ok := errors.AsType[sqlite3.Error](err); ok {
		return failure.Code == sqlite3.ErrFull || failure.SystemErrno == syscall.ENOSPC
	}
	return errors.Is(err, syscall.ENOSPC)
}

// create makes the file private before SQLite sees it. An existing one is not opened:
// closing it would release the locks that SQLite holds on it in this process.
func create(path string) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), syncFolder(folder), syncFolder(filepath.Dir(folder)))
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
