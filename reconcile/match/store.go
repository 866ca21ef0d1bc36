package match

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	_ "embed"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

//go:embed matches.sql
var tablesSQL string

// fileSuffix goes after the name of the books' file. Raise its number whenever the SQL, the packing or a rule of matching changes.
const fileSuffix = "-matches-3"

// store is a connection to the matches. It is a file of its own, so that matching never keeps the projector waiting.
// Its first error stays, and makes every later call do nothing.
type store struct {
	ctx     context.Context
	db      *sql.DB
	conn    *sql.Conn
	batches sqlite.BatchWriter
	err     error
}

// openStore opens the matches at a path or, with none, new ones in a file that has no name.
func openStore(ctx context.Context, path string) *store {
	s := connect(ctx, disk.SQLiteURL(path, "_mutex=no&_stmt_cache_size=32&_cache_size=-65536&_busy_timeout=20&_synchronous=NORMAL"))
	if s.err == nil && path != "" {
		_ = os.Chmod(path, 0o600) // its folder is private already
		s.exec("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864")
	}
	return s
}

func connect(ctx context.Context, url string) *store {
	s := &store{ctx: ctx}
	if s.db, s.err = sql.Open("sqlite3", url); s.err == nil {
		s.conn, s.err = s.db.Conn(ctx)
	}
	return s
}

// close rolls back whatever was not committed.
func (s *store) close() {
	s.batches.Close()
	if s.conn != nil {
		_ = s.conn.Close()
	}
	if s.db != nil {
		_ = s.db.Close()
	}
}

func (s *store) fail(err error) bool {
	s.err = cmp.Or(s.err, err)
	return s.err != nil
}

func (s *store) exec(statement string, args ...any) {
	if s.err == nil {
		_, s.err = s.conn.ExecContext(s.ctx, statement, args...)
	}
}

// QueryContext implements sqlite.Querier. The driver starts a goroutine for each row of a query that can be cancelled, so none can.
func (s *store) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if s.fail(ctx.Err()) {
		return nil, s.err
	}
	return s.conn.QueryContext(context.WithoutCancel(ctx), query, args...)
}

// each yields a query's rows, and leaves its error with the store.
func each[T any](s *store, scan func(*sql.Rows) (T, error), query string, args ...any) iter.Seq[T] {
	return func(yield func(T) bool) {
		for value, err := range sqlite.Each(s.ctx, s, scan, query, args...) {
			if s.fail(err) || !yield(value) {
				return
			}
		}
	}
}

// batch writes its rows to the store as they gather.
type batch struct {
	sqlite.Batch
	store *store
}

func (s *store) batch(statement string) *batch { return &batch{sqlite.Batch{Statement: statement}, s} }

func (b *batch) add(values ...driver.Value) {
	if b.Add(values...); b.Full() {
		b.flush()
	}
}

func (b *batch) flush() {
	if s, rows := b.store, b.Take(); !s.fail(s.ctx.Err()) {
		s.err = s.batches.Write(s.conn, rows)
	}
}

// progress is how far the stored matches have come, and what they were made under.
type progress struct {
	position  schema.Position
	digest    []byte
	window    int
	providers string
}

func (m *matching) progress(window int) (progress, error) {
	frame, frameErr := m.View.LastFrame()
	sources, err := m.View.Sources()
	providers := map[string]string{}
	// Manual events take on their source's lags once it has delivered.
	for _, wallet := range m.View.Wallets(books.Selection{}) {
		providers[wallet.Source] = ""
	}
	for _, source := range sources {
		providers[source.Name] = source.Provider
	}
	p := progress{m.View.Position, frame.Digest, window, ""}
	for source, provider := range providers {
		p.providers += source + "=" + provider + " "
	}
	return p, cmp.Or(frameErr, err)
}

// progress is zero where there are no tables yet.
func (s *store) progress() (p progress) {
	if slices.Contains(s.tables(), "progress") {
		s.fail(s.conn.QueryRowContext(s.ctx, "SELECT * FROM progress").Scan(&p.position, &p.digest, &p.window, &p.providers))
	}
	return p
}

// leadsTo reports whether matches that have come so far can be brought up to a view's progress.
func (p progress) leadsTo(view *books.View, next progress) bool {
	frames, _ := view.Frames(p.position.Sequence()) // an error would come again in matching anew
	known := strings.Fields(next.providers)
	return len(frames) == 1 && p.position != 0 && p.position <= next.position && p.window == next.window && bytes.Equal(p.digest, frames[p.position.Sequence()].Digest) &&
		!slices.ContainsFunc(strings.Fields(p.providers), func(pair string) bool { return !slices.Contains(known, pair) })
}

func (s *store) tables() []string {
	return slices.Collect(each(s, sqlite.Value[string], "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name"))
}

func (s *store) reset() {
	for _, table := range s.tables() {
		s.exec("DROP TABLE " + table)
	}
	s.exec(tablesSQL)
}
