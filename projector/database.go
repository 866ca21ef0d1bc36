package projector

import (
	"context"
	"database/sql"
	"database/sql/driver"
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
const bulkPragmas = "PRAGMA page_size = 16384; PRAGMA cache_size = -65536;"

// readingPragmas make a reader of the connection that built some books, and give back its cache.
const readingPragmas = "PRAGMA query_only = 1; PRAGMA cache_size = -2000;"

// rowsPerInsert spreads a statement's cost over many rows.
const rowsPerInsert = 128

// table gathers rows for one statement.
type table struct {
	// statement has ROWS where the list of rows goes.
	statement string
	columns   int
	// values and spare take turns: one is filled while the other is written.
	values, spare []driver.NamedValue
}

func (t *table) add(values ...driver.Value) {
	t.columns = len(values)
	for _, value := range values {
		t.values = append(t.values, driver.NamedValue{Value: value})
	}
}

// database is the projector's one connection. It writes in the background while the next batch is applied.
// The error of a write stays: nothing more is written, and every later query and statement returns it.
type database struct {
	pool       *sql.DB
	conn       *sql.Conn
	statements map[preparedKey]driver.Stmt
	// writing delivers the outcome of the write in flight, if there is one.
	writing chan error
	failed  error
}

type preparedKey struct {
	statement string
	rows      int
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
	return &database{pool: pool, conn: conn, statements: map[preparedKey]driver.Stmt{}}, nil
}

func (d *database) close() error {
	_ = d.wait() // whoever needed the write has had its error
	for _, statement := range d.statements {
		_ = statement.Close()
	}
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
func (d *database) write(tables ...*table) {
	err := d.wait()
	taken := make([]table, len(tables))
	for i, t := range tables {
		taken[i], t.values, t.spare = *t, t.spare[:0], t.values
	}
	if err != nil {
		return
	}
	done := make(chan error, 1)
	d.writing = done
	go func() {
		// Going to the driver spares database/sql's copy of every value.
		done <- d.conn.Raw(func(conn any) (err error) {
			for i := 0; i < len(taken) && err == nil; i++ {
				err = d.insert(conn.(driver.Conn), taken[i])
			}
			return err
		})
	}()
}

// insert uses only powers of two of rows, so a few prepared statements serve every batch.
func (d *database) insert(conn driver.Conn, t table) error {
	for rows := rowsPerInsert; len(t.values) > 0; {
		count := rows * t.columns
		if count > len(t.values) {
			rows /= 2
			continue
		}
		statement, err := d.prepare(conn, t, rows)
		if err != nil {
			return err
		}
		for i := range count {
			t.values[i].Ordinal = i + 1
		}
		if _, err := statement.(driver.StmtExecContext).ExecContext(context.Background(), t.values[:count]); err != nil {
			return err
		}
		t.values = t.values[count:]
	}
	return nil
}

func (d *database) prepare(conn driver.Conn, t table, rows int) (statement driver.Stmt, err error) {
	key := preparedKey{t.statement, rows}
	if statement = d.statements[key]; statement == nil {
		if statement, err = conn.Prepare(sqlite.WithRows(t.statement, rows, t.columns)); err == nil {
			d.statements[key] = statement
		}
	}
	return statement, err
}

// isUnusable reports whether books failed to open in a way that only a rebuild mends.
func isUnusable(err error) bool {
	return errors.Is(err, books.ErrNone) || errors.Is(err, books.ErrOtherVersion) || errors.Is(err, sql.ErrNoRows) ||
		books.IsDamage(err) || sqlite.HasCode(err, sqlite3.ErrCantOpen, sqlite3.ErrError)
}
