package reconcile

import (
	"context"
	"errors"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Obstacles are what a month can be closed over only with a reason. Sandbox money is never one.
type Obstacles struct {
	Exceptions []ledger.Exception `json:"exceptions"`
	Unchecked  []WalletDay        `json:"unchecked"`

	aging []schema.AgedItems
}

// Obstacles returns what is still open in a month, or a Refusal if it cannot be closed at all.
func (d *Desk) Obstacles(view *books.View, month ledger.Month) (Obstacles, error) {
	return d.obstacles(view, month, recent)
}

func (d *Desk) obstacles(view *books.View, month ledger.Month, need freshness) (obstacles Obstacles, err error) {
	closed, err := view.ClosedThrough()
	if err != nil {
		return obstacles, err
	}
	next, err := NextToClose(view)
	switch {
	case err != nil:
		return obstacles, err
	case month <= 0:
		return obstacles, Invalid.refuse("no_month", "name the month, such as 2026-09")
	case month <= closed:
		return obstacles, Conflict.refuse("already_closed", "%s is already closed", month)
	case d.now() <= month.Last().End():
		return obstacles, Conflict.refuse("month_not_over", "%s has not ended", month)
	case next != 0 && next < month:
		return obstacles, Conflict.refuse("out_of_order", "months close in order: close %s first", next)
	}

	// The period starts on the first open day, since quiet months before this one close with it.
	result, err := d.reconcile(view, Query{Period: books.Period{To: month.Last()}}, need)
	if err != nil {
		return obstacles, err
	}
	exceptions, err := withOwnExceptions(view, books.Selection{Environment: ledger.Production}, &result)
	if err != nil {
		return obstacles, err
	}
	aging, err := aged(exceptions, &result)
	return Obstacles{exceptions, result.Unchecked, aging}, err
}

// NextToClose returns the oldest open month in which production money is booked, or zero if there is none.
// An opening balance, and what it already includes, gives a month nothing to close.
func NextToClose(view *books.View) (ledger.Month, error) {
	production := books.Selection{Environment: ledger.Production}
	from, err := firstOpenDay(view)
	if err != nil {
		return 0, err
	}
	for {
		if from, err = view.FirstBooked(production, from); err != nil || from == 0 {
			return 0, err
		}
		month := from.Month()
		if active, err := activeDays(view, production, books.MonthPeriod(month)); err != nil || len(active) > 0 {
			return month, err
		}
		from = month.Last() + 1
	}
}

// Close fixes a month's figures for good. Whatever comes later is booked in the oldest open month, as late.
// Without a reason it is refused while the month has Obstacles.
func (d *Desk) Close(ctx context.Context, by By, month ledger.Month) (books.Decision, error) {
	if d.Checkpoint == nil {
		return books.Decision{}, errors.New("this desk cannot sign a checkpoint, so it cannot close a month")
	}
	return d.decide(ctx, schema.KindClose, by, func(view *books.View) (decision schema.Decision, err error) {
		obstacles, err := d.obstacles(view, month, exact)
		if err != nil {
			return decision, err
		}
		record := &schema.Close{
			Month: month, Position: view.Position,
			OpenExceptions: len(obstacles.Exceptions), UncheckedDays: len(obstacles.Unchecked), Aging: obstacles.aging,
		}
		if record.OpenExceptions+record.UncheckedDays > 0 && strings.TrimSpace(by.Reason) == "" {
			return decision, Conflict.refuse("month_not_clean",
				"%s is not reconciled (open exceptions: %d, unchecked days: %d); see `lastro reconcile` and `lastro exceptions`, or give a reason to close it as it is",
				month, record.OpenExceptions, record.UncheckedDays)
		}
		closed, err := view.ClosedThrough()
		if err != nil {
			return decision, err
		}
		if record.Totals, err = view.ClosedTotals(closed, month); err != nil {
			return decision, err
		}
		record.Checkpoint, err = d.Checkpoint(ctx, view.Position)
		return schema.Decision{Close: record}, err
	})
}
