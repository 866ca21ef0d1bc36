package reconcile

import (
	"cmp"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// Obstacles are what a month can be closed over only with a reason: the exceptions that are open now and
// dated up to its end, and its unchecked days. Sandbox money is never one.
type Obstacles struct {
	Exceptions []ledger.Exception `json:"exceptions"`
	Unchecked  []WalletDay        `json:"unchecked"`
	// Aging and Agreements are what a close records of the open items and of each wallet's statements.
	Aging      []schema.AgedItems `json:"-"`
	Agreements []schema.Agreement `json:"-"`
}

// Obstacles returns what is still open in a month, or a Refusal if it cannot be closed at all.
func (rc *Reconciler) Obstacles(view *books.View, month ledger.Month) (Obstacles, error) {
	return reviewed(rc, view, func(r *Review) (Obstacles, error) { return r.Obstacles(month) })
}

// Obstacles is what Reconciler.Obstacles returns.
func (r *Review) Obstacles(month ledger.Month) (obstacles Obstacles, err error) {
	next, err := NextToClose(r.View)
	switch {
	case err != nil:
		return obstacles, err
	case month <= 0:
		return obstacles, Invalid.RefuseField("month", text.NoMonth)
	case r.firstOpen != 0 && month.Last() < r.firstOpen:
		return obstacles, Conflict.RefuseField("month", text.AlreadyClosed(month))
	case r.now <= month.Last().End():
		return obstacles, Conflict.RefuseField("month", text.MonthNotOver(month))
	case next != 0 && next < month:
		return obstacles, Conflict.RefuseField("month", text.OutOfOrder(next))
	}

	// The period starts on the first open day, since quiet months before this one close with it.
	period, err := r.during(Query{Period: books.Period{To: month.Last()}})
	if err != nil {
		return obstacles, err
	}
	result, err := period.result()
	if err != nil {
		return obstacles, err
	}
	aging, agingErr := aged(&result)
	agreements, err := period.agreements(&result)
	return Obstacles{exceptionsOf(result.Exceptions), result.Unchecked, aging, agreements}, cmp.Or(agingErr, err)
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
		booked, err := view.Booked(production, books.Period{From: from})
		if from = booked.From; err != nil || from == 0 {
			return 0, err
		}
		month := from.Month()
		// Most often its first day settles it: while a month is open, whatever cancels an entry is booked on that entry's day.
		if active, err := activeDays(view, production, books.Period{From: from, To: from}, nil); err != nil || slices.ContainsFunc(active, func(d WalletDay) bool { return d.Day == from }) {
			return month, err
		}
		if active, err := activeDays(view, production, books.MonthPeriod(month), nil); err != nil || len(active) > 0 {
			return month, err
		}
		from = month.Last() + 1
	}
}
