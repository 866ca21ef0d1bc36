package projector

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Each new event has its operation settled again, so an operation keeps only so many deliveries of one step.
// It keeps those of highest precedence that stand, which no order of arrival can change. The rest are its surplus.

// isFull reports whether an event's step has no room left.
func (o *operation) isFull(event *ledger.Event) bool {
	return !event.Manual && len(o.Events) > ledger.MaxDeliveries && o.Deliveries(event.Step) > ledger.MaxDeliveries
}

// countSurplus changes the active copies of an event for which its operation has no room. Arriving is nil unless a copy is coming now.
func (w *writer) countSurplus(ctx context.Context, bucket *bucket, o *operation, event *ledger.Event, change int, arriving *schema.Arrival) error {
	kept, arrival, err := w.readSurplus(ctx, "digest = ?", o.Row, sortable(event.Digest))
	switch {
	case err != nil:
		return err
	case kept == nil && arriving == nil:
		return w.lacking(o)
	case kept == nil:
		kept, arrival = event, *arriving
		w.indexEvent(o, event)
	case arriving != nil:
		w.rows.duplicates.Add(o.Row, int64(w.position))
	}
	arrival.Copies += change
	if err := w.writeSurplus(o, kept, arrival); err != nil {
		return err
	}
	return w.exchange(ctx, bucket, o, event.Step)
}

// exchange puts the best of a step's surplus in the place of the least that is kept, if it comes before that.
func (w *writer) exchange(ctx context.Context, bucket *bucket, o *operation, step ledger.Step) error {
	best, arrival, err := w.readSurplus(ctx, "step = ? AND stands ORDER BY rank, at, digest", o.Row, step)
	if best == nil {
		return err
	}
	least := -1
	for i := range o.Events {
		if e := &o.Events[i]; e.Step == step && !e.Manual &&
			(least < 0 || o.Arrivals[least].Copies > 0 && (o.Arrivals[i].Copies <= 0 || o.Events[least].Precedes(e))) {
			least = i
		}
	}
	leaving, left := o.Events[least], o.Arrivals[least]
	if left.Copies > 0 && leaving.Precedes(best) {
		return nil
	}
	if err := w.count(ctx, bucket, o, least, -left.Copies); err != nil {
		return err
	}
	// Each event takes its turns along, so that the operation's past can still be told.
	left.Turns = o.Arrivals[least].Turns
	o.Events, o.Arrivals = slices.Delete(o.Events, least, least+1), slices.Delete(o.Arrivals, least, least+1)
	at := sort.Search(len(o.Arrivals), func(i int) bool { return o.Arrivals[i].Position > arrival.Position })
	o.Events, o.Arrivals = slices.Insert(o.Events, at, *best), slices.Insert(o.Arrivals, at, schema.Arrival{Position: arrival.Position, Turns: arrival.Turns, Shifts: arrival.Shifts})
	return errors.Join(
		w.writeSurplus(o, &leaving, left),
		w.db.exec("DELETE FROM surplus WHERE operation = ? AND digest = ?", o.Row, sortable(best.Digest)),
		w.count(ctx, bucket, o, at, arrival.Copies))
}

// readSurplus returns the first of an operation's surplus events that a condition picks, or nil.
func (w *writer) readSurplus(ctx context.Context, condition string, args ...any) (*ledger.Event, schema.Arrival, error) {
	packed, err := sqlite.One[[]byte](ctx, w.db, "SELECT event FROM surplus WHERE operation = ? AND "+condition+" LIMIT 1", args...)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, schema.Arrival{}, nil
	} else if err != nil {
		return nil, schema.Arrival{}, err
	}
	events, arrivals, err := schema.UnpackEvents(packed)
	if err != nil || len(events) != 1 {
		return nil, schema.Arrival{}, books.ErrAltered
	}
	return &events[0], arrivals[0], nil
}

func (w *writer) writeSurplus(o *operation, e *ledger.Event, arrival schema.Arrival) error {
	return w.db.exec("INSERT OR REPLACE INTO surplus VALUES (?, ?, ?, ?, ?, ?, ?, ?)", o.Row, sortable(e.Digest), int64(arrival.Position), string(e.Step),
		arrival.Copies > 0, e.Rank(), int64(e.At), schema.PackEvents(nil, []ledger.Event{*e}, []schema.Arrival{arrival}))
}

// sortable keeps digests in their order among SQLite's signed integers.
func sortable(digest uint64) int64 { return int64(digest) ^ math.MinInt64 }

func (w *writer) lacking(o *operation) error {
	return fmt.Errorf("position %s: operation %q lacks an event that the log gave it: %w", w.position, o.ID, books.ErrAltered)
}
