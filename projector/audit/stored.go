package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/mattn/go-sqlite3"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema/disk"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// snapshot is the books in service, of any version, held still and opened so that no byte of them changes.
type snapshot struct {
	db      *sql.DB
	tx      *sql.Tx
	version string
}

// openSnapshot returns books.ErrNone where there are no books.
func openSnapshot(ctx context.Context, dir string) (*snapshot, error) {
	path, err := books.Current(dir)
	if err != nil {
		return nil, err
	}
	s := new(snapshot)
	if s.db, err = sql.Open("sqlite3", disk.InspectURL(path)); err != nil {
		return nil, err
	}
	if s.tx, err = s.db.BeginTx(ctx, nil); err == nil {
		err = s.tx.QueryRowContext(ctx, "SELECT version FROM progress").Scan(&s.version)
	}
	if err == nil {
		return s, nil
	}
	s.close()
	if now, _ := books.Current(dir); now != path {
		return openSnapshot(ctx, dir) // a rebuild has just replaced them
	}
	return nil, err
}

func (s *snapshot) close() {
	if s.tx != nil {
		_ = s.tx.Rollback() // nothing was written
	}
	_ = s.db.Close()
}

// storedBooks is a snapshot of books of this program's version.
type storedBooks struct {
	*snapshot
	view *books.View
	// second lets another core check the file while the first compares its rows.
	second *snapshot
}

func (s *storedBooks) close() {
	s.second.close()
	s.snapshot.close()
}

// openStored returns nil where there are no books.
func openStored(ctx context.Context, dir string) (*storedBooks, error) {
	s, err := openSnapshot(ctx, dir)
	if errors.Is(err, books.ErrNone) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var view *books.View
	if s.version != books.Version() {
		err = fmt.Errorf("they say that they are of version %q, and this program's is %q; `lastro rebuild --dry-run` compares their money", s.version, books.Version())
	} else {
		view, err = books.Over(ctx, s.tx)
	}
	var second *snapshot
	if err == nil {
		second, err = openSnapshot(ctx, dir)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return &storedBooks{s, view, second}, nil
}

// addUnreadable adds an error in reading the stored books as a difference, unless the fault is this machine's.
func (d *Differences) addUnreadable(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || sqlite.HasCode(err, sqlite3.ErrBusy, sqlite3.ErrFull, sqlite3.ErrNomem) {
		return err
	}
	d.add(InBooks, 0, "the books cannot be compared: %v", err)
	return nil
}
