// Package books reads the double-entry books that the projector keeps in SQLite.
package books

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// pointerFile names the database in service. Replacing it switches every process to rebuilt books at once.
const pointerFile = "current"

var (
	// ErrNone means that a folder has no books yet.
	ErrNone = errors.New("there are no books yet")
	// ErrOtherVersion means that the books were made under other rules or other SQL.
	ErrOtherVersion = errors.New("the books were made by another version of Lastro")
)

// Version names the SQL and the posting rules of this program.
func Version() string {
	return fmt.Sprintf("sql %d, rules %d", schema.BooksVersion, ledger.RulesVersion)
}

// Current returns the path of the database in service in a books folder.
func Current(dir string) (string, error) {
	name, err := os.ReadFile(filepath.Join(dir, pointerFile))
	if errors.Is(err, os.ErrNotExist) {
		return "", ErrNone
	}
	return filepath.Join(dir, filepath.Base(strings.TrimSpace(string(name)))), err
}

// SetCurrent puts a database in service in its folder, atomically.
func SetCurrent(path string) error {
	dir := filepath.Dir(path)
	return renameio.WriteFile(filepath.Join(dir, pointerFile), []byte(filepath.Base(path)+"\n"), 0o600, renameio.WithTempDir(dir))
}

// OpenDatabase opens an existing SQLite file with the driver's options.
func OpenDatabase(path, options string) (*sql.DB, error) {
	// database/sql never shares a connection, so SQLite's own mutex would only cost time.
	return sql.Open("sqlite3", disk.SQLiteURL(path, "mode=rw&_mutex=no&"+options))
}

// Books is one database, open for reading. It is safe for concurrent use.
type Books struct {
	Path   string
	db     *sql.DB
	shared shared
}

// Open opens books of this program's version.
func Open(ctx context.Context, path string) (*Books, error) {
	db, err := OpenDatabase(path, "_query_only=1&_stmt_cache_size=32")
	if err != nil {
		return nil, err
	}
	var version string
	if err = db.QueryRowContext(ctx, "SELECT version FROM progress").Scan(&version); err == nil && version != Version() {
		err = fmt.Errorf("%w (%s)", ErrOtherVersion, version)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the books at %s: %w", path, err), db.Close())
	}
	return &Books{Path: path, db: db}, nil
}

// Close releases the database. Views that are still open keep working.
func (b *Books) Close() error { return b.db.Close() }

// View returns a snapshot that later writes do not change. It ends with ctx or with its Close.
func (b *Books) View(ctx context.Context) (*View, error) {
	tx, err := b.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	view, err := over(ctx, tx, &b.shared)
	if err != nil {
		return nil, errors.Join(err, tx.Rollback())
	}
	view.Path, view.end = b.Path, tx.Rollback
	return view, nil
}

// Summary is what can be read from books of any version.
type Summary struct {
	Position schema.Position
	Balances []ledger.Posting
}

// ReadSummary returns the position and every account's balance in books of any version.
func ReadSummary(ctx context.Context, path string) (summary Summary, err error) {
	db, err := OpenDatabase(path, "_query_only=1")
	if err != nil {
		return summary, err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return summary, err
	}
	defer func() { _ = tx.Rollback() }() // nothing was written
	return SummaryOf(ctx, tx)
}

// SummaryOf is ReadSummary through an open transaction.
func SummaryOf(ctx context.Context, querier sqlite.Querier) (summary Summary, err error) {
	view := &View{ctx: ctx, sql: querier, shared: new(shared)}
	if summary.Position, err = one[schema.Position](view, "SELECT position FROM progress"); err != nil {
		return summary, err
	}
	summary.Balances, err = collect(view, func(rows *sql.Rows) (p ledger.Posting, err error) {
		err = rows.Scan(&p.Wallet.Source, &p.Wallet.Environment, &p.Wallet.Name, &p.Account, &p.Amount)
		return p, err
	}, "SELECT source, environment, wallet, account, amount FROM account_balances")
	return summary, err
}
