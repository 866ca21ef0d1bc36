package books

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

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
	// Rewound is set for a view of the past, of which Holding and Exceptions know nothing.
	Rewound bool

	ctx       context.Context
	sql       sqlite.Querier
	end       func() error
	lastEntry int64
	lastBlock Tally
	// decisions are in brief.
	decisions, wholeDecisions []Decision
	openings                  map[ledger.Wallet]*Opened
	shared                    *shared
}

// Over returns a view that reads through an open transaction.
func Over(ctx context.Context, querier sqlite.Querier) (*View, error) {
	return over(ctx, querier, new(shared))
}

func over(ctx context.Context, querier sqlite.Querier, shared *shared) (*View, error) {
	v := &View{ctx: ctx, sql: querier, shared: shared}
	var changed schema.Position
	var accounts int
	_, err := sqlite.First(each(v, func(rows *sql.Rows) (*View, error) {
		return v, rows.Scan(&v.Position, &v.LastDecision, &v.lastEntry, &changed, &accounts)
	}, `SELECT position, last_decision, (SELECT ifnull(max(id), 0) FROM entries),
		(SELECT ifnull(max(changed), 0) FROM wallets), (SELECT count(*) FROM accounts) FROM progress`))
	if err != nil {
		return nil, fmt.Errorf("read the books: %w", err)
	}
	v.Chart, err = v.readChart(changed, accounts)
	return v, err
}

// Close ends the snapshot.
func (v *View) Close() {
	if v.end != nil {
		_ = v.end() // nothing was written, and the context may have ended it already
	}
}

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
		next, err := one[schema.Position](v, "SELECT position FROM entries WHERE id = ?", before+1)
		failure = errors.Join(failure, err)
		return next > position
	})
	return &View{Position: position, Chart: v.Chart, ctx: v.ctx, sql: v.sql, lastEntry: int64(known), Rewound: true, shared: v.shared}, failure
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
	last, err := one[schema.Position](v, "SELECT ifnull((SELECT (sequence << 16) + max(records - 1, 0) FROM frames WHERE appended <= ? ORDER BY sequence DESC LIMIT 1), 0)", instant)
	return min(last, v.Position), err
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

// IsOf reports whether the frame was made from a message.
func (f Frame) IsOf(message schema.Message) bool {
	digest := message.Digest()
	return bytes.Equal(f.Digest, digest[:FrameDigestBytes])
}

// LastFrame returns the frame at the view's position, or the zero Frame.
func (v *View) LastFrame() (Frame, error) {
	frames, err := v.Frames(v.Position.Sequence())
	return frames[v.Position.Sequence()], err
}

// Frames returns those of the frames that the books have, by sequence.
func (v *View) Frames(sequences ...uint64) (map[uint64]Frame, error) {
	frames, err := collect(v, func(rows *sql.Rows) (frame Frame, err error) {
		err = rows.Scan(&frame.Sequence, &frame.Appended, &frame.Records, &frame.Digest)
		return frame, err
	}, "SELECT sequence, appended, records, digest FROM frames WHERE sequence IN (SELECT value FROM json_each(?))", sqlite.List(sequences))
	bySequence := map[uint64]Frame{}
	for _, frame := range frames {
		bySequence[frame.Sequence] = frame
	}
	return bySequence, err
}

// FrameDigests returns those of the frames from one sequence to another, one after another.
func (v *View) FrameDigests(from, to uint64) ([]byte, error) {
	return one[[]byte](v, "SELECT unhex(ifnull(group_concat(hex(digest), ''), '')) FROM (SELECT digest FROM frames WHERE sequence BETWEEN ? AND ? ORDER BY sequence)", from, to)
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

// each yields a query's rows, and notes any damage that it meets.
func each[T any](v *View, scan func(*sql.Rows) (T, error), query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for item, err := range sqlite.Each(v.ctx, v.sql, scan, query, args...) {
			if !yield(item, v.Note(err)) {
				return
			}
		}
	}
}

// only leaves out the items that are not wanted.
func only[T any](items iter.Seq2[T, error], wanted func(T) bool) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		items(func(item T, err error) bool { return err == nil && !wanted(item) || yield(item, err) })
	}
}

// failed yields nothing but an error.
func failed[T any](err error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) { yield(*new(T), err) }
}

// one returns the value that a query selects, or sql.ErrNoRows.
func one[T any](v *View, query string, args ...any) (T, error) {
	return sqlite.First(each(v, sqlite.Value[T], query, args...))
}

// column returns the values that a query selects.
func column[T any](v *View, query string, args ...any) ([]T, error) {
	return collect(v, sqlite.Value[T], query, args...)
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

// LastReceived returns when each source's last delivery came, by name.
func LastReceived(sources []Source) map[string]ledger.Instant {
	last := map[string]ledger.Instant{}
	for _, s := range sources {
		last[s.Name] = s.LastReceived
	}
	return last
}
