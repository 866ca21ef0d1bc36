package books

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// Querier is a connection or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// View is the books at one position. It is not safe for concurrent use.
type View struct {
	// Position is the last record that the view knows.
	Position schema.Position
	// LastDecision is the sequence that the next decision must expect on its subject.
	LastDecision uint64
	Chart        *Chart
	// Path is the database's, beside which other projections keep their files. It is empty for the past, and for scratch books.
	Path string
	// Tried is set where the view has a decision that will be rolled back.
	Tried bool

	ctx       context.Context
	sql       Querier
	end       func() error
	lastEntry int64
	// rewound is set when the tables hold more than the view knows.
	rewound   bool
	lastBlock Tally
	decisions []Decision
	openings  map[ledger.Wallet]*Decision
	shared    *shared
}

// Over returns a view that reads through an open transaction.
func Over(ctx context.Context, querier Querier) (*View, error) {
	return over(ctx, querier, new(shared))
}

func over(ctx context.Context, querier Querier, shared *shared) (*View, error) {
	v := &View{ctx: ctx, sql: querier, shared: shared}
	err := v.readProgress()
	if err == nil {
		v.Chart, err = v.readChart()
	}
	return v, err
}

func (v *View) readProgress() error {
	err := v.row("SELECT position, last_decision, (SELECT ifnull(max(id), 0) FROM entries) FROM progress").
		Scan(&v.Position, &v.LastDecision, &v.lastEntry)
	if err != nil {
		return fmt.Errorf("read the books: %w", err)
	}
	return nil
}

// Close ends the snapshot.
func (v *View) Close() {
	if v.end != nil {
		_ = v.end() // nothing was written, and the context may have ended it already
	}
}

// Context returns the context with which the view ends.
func (v *View) Context() context.Context { return v.ctx }

// Note tells the books of an error met in a file that goes with them, and returns it. Damage there has them rebuilt too.
func (v *View) Note(err error) error { return v.shared.noted(err) }

// KnownAt returns the books as they stood at an earlier position. It lives as long as v does.
// Entries, totals and decisions are exact. An operation shows the events that had come, and stood, by then.
// Exceptions are not kept for the past.
func (v *View) KnownAt(position schema.Position) (*View, error) {
	if position == v.Position {
		return v, nil
	}
	if position > v.Position {
		return nil, fmt.Errorf("position %s is past the end of the log, which is at %s", position, v.Position)
	}
	var failure error
	// Entries are numbered in the order of their positions.
	known := sort.Search(int(v.lastEntry), func(before int) bool {
		var next schema.Position
		failure = errors.Join(failure, v.row("SELECT position FROM entries WHERE id = ?", before+1).Scan(&next))
		return next > position
	})
	return &View{Position: position, Chart: v.Chart, ctx: v.ctx, sql: v.sql, lastEntry: int64(known), rewound: true, shared: v.shared}, failure
}

// ParsePosition reads a position, or a time or date, which stands for the last record appended by then.
func (v *View) ParsePosition(text string) (schema.Position, error) {
	if position, err := schema.ParsePosition(text); err == nil {
		return position, nil
	}
	instant, err := ledger.ParseInstant(text)
	if err != nil {
		return 0, fmt.Errorf("%w, nor a log position such as 1042:7", err)
	}
	frame, err := v.frame("appended <= ? ORDER BY sequence DESC", instant)
	return min(frame.Last(), v.Position), err
}

// Frame is what the books remember of one message of the log.
type Frame struct {
	Sequence uint64
	Appended ledger.Instant
	Records  int
	Digest   []byte
}

// FrameDigestBytes is how much of a message's digest the books keep.
const FrameDigestBytes = 16

// Last returns the position of the frame's last record.
func (f Frame) Last() schema.Position { return schema.PositionAt(f.Sequence, max(f.Records-1, 0)) }

// IsOf reports whether the frame was made from a message.
func (f Frame) IsOf(message schema.Message) bool {
	digest := message.Digest()
	return bytes.Equal(f.Digest, digest[:FrameDigestBytes])
}

// LastFrame returns the frame at the view's position, or the zero Frame.
func (v *View) LastFrame() (Frame, error) { return v.frame("sequence = ?", v.Position.Sequence()) }

// Frames returns at most limit frames, in order from a sequence on.
func (v *View) Frames(from uint64, limit int) ([]Frame, error) {
	return collect(v, func(rows *sql.Rows) (frame Frame, err error) {
		err = rows.Scan(&frame.Sequence, &frame.Appended, &frame.Records, &frame.Digest)
		return frame, err
	}, "SELECT sequence, appended, records, digest FROM frames WHERE sequence >= ? ORDER BY sequence LIMIT ?", from, limit)
}

func (v *View) frame(condition string, args ...any) (frame Frame, err error) {
	err = v.row("SELECT sequence, appended, records, digest FROM frames WHERE "+condition+" LIMIT 1", args...).
		Scan(&frame.Sequence, &frame.Appended, &frame.Records, &frame.Digest)
	if errors.Is(err, sql.ErrNoRows) {
		return Frame{}, nil
	}
	return frame, err
}

// Source is what the log has seen of one source.
type Source struct {
	Name         string         `json:"source"`
	Provider     string         `json:"provider"`
	Deliveries   int64          `json:"deliveries"`
	LastReceived ledger.Instant `json:"last_delivery"`
}

// Sources lists by name the sources that have delivered anything, as of now, and those of the configured that have not.
func (v *View) Sources(configured ...Source) ([]Source, error) {
	sources, err := collect(v, func(rows *sql.Rows) (s Source, err error) {
		err = rows.Scan(&s.Name, &s.Provider, &s.Deliveries, &s.LastReceived)
		return s, err
	}, "SELECT name, provider, deliveries, last_received FROM sources")
	sources = append(sources, configured...)
	slices.SortStableFunc(sources, func(a, b Source) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(sources, func(a, b Source) bool { return a.Name == b.Name }), err
}

// row is a query's one row.
type row struct {
	*sql.Row
	shared *shared
}

func (r row) Scan(columns ...any) error { return r.shared.noted(r.Row.Scan(columns...)) }

func (v *View) row(query string, args ...any) row {
	return row{v.sql.QueryRowContext(v.ctx, query, args...), v.shared}
}

// each yields a query's rows, and ends after the first error.
func each[T any](v *View, scan func(*sql.Rows) (T, error), query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var item T
		rows, err := v.sql.QueryContext(v.ctx, query, args...)
		if err != nil {
			yield(item, v.shared.noted(err))
			return
		}
		defer rows.Close()
		for rows.Next() {
			if item, err = scan(rows); !yield(item, v.shared.noted(err)) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(item, v.shared.noted(err))
		}
	}
}

func collect[T any](v *View, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	return Collect(each(v, scan, query, args...))
}

// Collect gathers what a query yields. The result is never nil, so it is a list in JSON.
func Collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	all := []T{}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

func scanOne[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// jsonList passes any number of values as one parameter, for json_each.
func jsonList[T int64 | string](values []T) string {
	if len(values) == 0 {
		return "[]"
	}
	text, _ := json.Marshal(values) // numbers and strings always encode
	return string(text)
}
