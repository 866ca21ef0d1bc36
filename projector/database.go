package projector

import (
	"context"
	"database/sql"
	"errors"

	"github.com/mattn/go-sqlite3"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// mode is a database's driver options.
type mode string

const (
	// Live books survive a crash at some earlier commit, which is enough: the log has the rest.
	live mode = "_journal_mode=WAL&_synchronous=NORMAL&_busy_timeout=20&_cache_size=-65536"
	// A database under construction is thrown away if anything goes wrong, so it needs no journal.
	bulk mode = "_journal_mode=OFF&_synchronous=OFF"
)

// livePragmas keep each statement's undo journal off the disk, let several commits share the
// writing of a page, and give back what the write-ahead log took while a long reader held it open.
const livePragmas = "PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 3000; PRAGMA journal_size_limit = 67108864;"

// bulkPragmas set the cache after the page size, because SQLite counts it in pages at once.
const bulkPragmas = "PRAGMA page_size = 16384; PRAGMA cache_size = -16384;"

// readingPragmas make a reader of the connection that built some books, and give back its cache.
const readingPragmas = "PRAGMA query_only = 1; PRAGMA cache_size = -2000;"

// database is the projector's one connection. It writes in the background while the next batch is applied.
// The error of a write stays: nothing more is written, and every later query and statement returns it.
type database struct {
	pool    *sql.DB
	conn    *sql.Conn
	batches sqlite.BatchWriter
	// writing delivers the outcome of the write in flight, if there is one.
	writing chan error
	failed  error
}

func openDatabase(path string, options mode) (*database, error) {
	pool, err := books.OpenDatabase(path, string(options))
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return &database{pool: pool, conn: conn}, nil
}

func (d *database) close() error {
	_ = d.wait() // whoever needed the write has had its error
	d.batches.Close()
	return errors.Join(d.conn.Close(), d.pool.Close())
}

// wait blocks until the connection is free.
func (d *database) wait() error {
	if d.writing != nil {
		d.failed, d.writing = <-d.writing, nil
	}
	return d.failed
}

// QueryContext implements sqlite.Querier. A query sees all the rows that write was given.
func (d *database) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := d.wait(); err != nil {
		return nil, err
	}
	return d.conn.QueryContext(ctx, query, args...)
}

func (d *database) exec(statement string, args ...any) error {
	if err := d.wait(); err != nil {
		return err
	}
	_, err := d.conn.ExecContext(context.Background(), statement, args...)
	return err
}

// write empties the tables and starts writing their rows, in order.
func (d *database) write(tables ...*sqlite.Batch) {
	err := d.wait()
	taken := make([]sqlite.Batch, len(tables))
	for i, t := range tables {
		taken[i] = t.Take()
	}
	if err != nil {
		return
	}
	done := make(chan error, 1)
	d.writing = done
	go func() { done <- d.batches.Write(d.conn, taken...) }()
}

// isUnusable reports whether books failed to open in a way that only a rebuild mends.
func isUnusable(err error) bool {
	return errors.Is(err, books.ErrNone) || errors.Is(err, books.ErrOtherVersion) || errors.Is(err, sql.ErrNoRows) ||
		books.IsDamage(err) || sqlite.HasCode(err, sqlite3.ErrCantOpen, sqlite3.ErrError)
}
