package spool

import (
	"database/sql"
	"path/filepath"
	"sync"

	"github.com/lastro-ledger/lastro/ingest/internal/localdb"
)

// file is the spool's database. SQLite needs room even to open one, so each use tries until that has worked.
type file struct {
	dataDir string

	mu sync.Mutex
	db *sql.DB
}

func (f *file) open() (_ *sql.DB, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.db == nil {
		f.db, err = localdb.Open(f.dataDir, name, tables)
	}
	return f.db, err
}

// beside returns the path of another file in the spool's folder.
func (f *file) beside(other string) string { return filepath.Join(f.dataDir, name, other) }

func (f *file) exec(statement string, args ...any) (sql.Result, error) {
	db, err := f.open()
	if err != nil {
		return nil, err
	}
	return db.Exec(statement, args...)
}

func (f *file) number(query string) (n int64, err error) {
	db, err := f.open()
	if err == nil {
		err = db.QueryRow(query).Scan(&n)
	}
	return n, err
}

func (f *file) close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.db == nil {
		return nil
	}
	return f.db.Close()
}
