package projector

import (
	"cmp"
	"context"
	"time"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// shiftOf returns what the active decisions add to the times of a delivery's event.
func (a *activeDecisions) shiftOf(delivery *item) time.Duration {
	if len(a.redates) == 0 || delivery.keyed.Undated {
		return 0
	}
	return time.Duration(a.redates.Hours(delivery.Source, delivery.At)) * time.Hour
}

// noteDelay counts a delivery that is no duplicate towards what is known of its source's clock.
func (w *writer) noteDelay(delivery *item) {
	key := books.DelayKey{Source: delivery.Source, Day: delivery.At.Day(), Delay: schema.DelayOf(delivery.newest, delivery.At)}
	seen := w.delays[key]
	w.delays[key] = books.DelayCount{Count: seen.Count + 1, First: min(cmp.Or(seen.First, delivery.At), delivery.At), Last: max(seen.Last, delivery.At)}
}

// redate gives the deliveries so far that a decision covers the times that the active ones call for, once it is made or undone.
func (w *writer) redate(ctx context.Context, changed *schema.Redate) error {
	covered := func(record *schema.StoredRecord) bool { return changed.Covers(record.Source, record.At) }
	return w.readAgain(ctx, [][2]schema.Position{{0, w.position - 1}}, covered, func(ctx context.Context, delivery *item) error {
		o, event := w.locate(delivery.bucket, &delivery.keyed)
		if event == len(o.Events) || o.Arrivals[event].Position != delivery.Position {
			return nil
		}
		by, copies := w.active.shiftOf(delivery)-o.Arrivals[event].Shifted(), o.Arrivals[event].Copies
		if by == 0 {
			return nil
		}
		// It stops counting and starts again, since which adopted lines it replaces depends on its time.
		return w.settleOnce(func() error {
			if err := w.count(ctx, delivery.bucket, o, event, -copies); err != nil {
				return err
			}
			o.Events[event].Shift(by)
			o.Arrivals[event].Shifts = append(o.Arrivals[event].Shifts, schema.Shift{Position: w.position, By: by})
			return w.count(ctx, delivery.bucket, o, event, copies)
		})
	})
}
