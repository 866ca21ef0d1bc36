package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Obstacles are what a month can be closed over only with a reason: the exceptions that are open now and
// dated up to its end, and its unchecked days. Sandbox money is never one.
type Obstacles struct {
	Exceptions []ledger.Exception `json:"exceptions"`
	Unchecked  []WalletDay        `json:"unchecked"`

	aging []schema.AgedItems
}

// Obstacles returns what is still open in a month, or a Refusal if it cannot be closed at all.
func (d *Desk) Obstacles(view *books.View, month ledger.Month) (Obstacles, error) {
	return reviewed(d, view, func(r *Review) (Obstacles, error) { return r.Obstacles(month) })
}

// Obstacles is what Desk.Obstacles returns.
func (r *Review) Obstacles(month ledger.Month) (obstacles Obstacles, err error) {
	view := r.View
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
	case r.now <= month.Last().End():
		return obstacles, Conflict.refuse("month_not_over", "%s has not ended", month)
	case next != 0 && next < month:
		return obstacles, Conflict.refuse("out_of_order", "months close in order: close %s first", next)
	}

	// The period starts on the first open day, since quiet months before this one close with it.
	result, err := r.Result(Query{Period: books.Period{To: month.Last()}})
	if err != nil {
		return obstacles, err
	}
	aging, err := aged(&result)
	return Obstacles{exceptionsOf(result.Exceptions), result.Unchecked, aging}, err
}

func (o *Obstacles) overridden() (items []schema.Overridden) {
	for _, e := range o.Exceptions {
		items = append(items, schema.Overridden{ID: e.ID, Kind: e.Kind, Wallet: e.Wallet, Amount: ledger.Given(e.Amount), Reference: e.Reference, Since: e.Since})
	}
	for _, run := range Runs(o.Unchecked) {
		items = append(items, schema.Overridden{Kind: schema.UncheckedDays, Wallet: run.Wallet, Since: run.From.Start(), To: run.To})
	}
	return items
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
		// Most often its first day settles it: while a month is open, whatever cancels an entry is booked on that entry's day.
		if active, err := activeDays(view, production, books.Period{From: from, To: from}); err != nil || slices.ContainsFunc(active, func(d WalletDay) bool { return d.Day == from }) {
			return month, err
		}
		if active, err := activeDays(view, production, books.MonthPeriod(month)); err != nil || len(active) > 0 {
			return month, err
		}
		from = month.Last() + 1
	}
}

// Close fixes a month's figures. Whatever comes later is booked in the oldest open month, as late.
// Without a reason it is refused while the month has Obstacles; with one it names each, and they stay open.
func (d *Desk) Close(ctx context.Context, by By, month ledger.Month) (Decided, error) {
	if d.Checkpoint == nil {
		return Decided{}, errors.New("this desk cannot sign a checkpoint, so it cannot close a month")
	}
	return d.decide(ctx, schema.KindClose, by, d.reviewing(func(r *Review, decided *Decided) error {
		view := r.View
		obstacles, err := r.Obstacles(month)
		if err != nil {
			return err
		}
		record := &schema.Close{
			Month: month, Position: view.Position,
			OpenExceptions: len(obstacles.Exceptions), UncheckedDays: len(obstacles.Unchecked), Totals: []schema.ClosedTotal{},
		}
		if decided.Close, decided.Overridden = record, obstacles.overridden(); decided.Overridden != nil && !by.hasReason() && !by.DryRun {
			return Conflict.refuse("month_not_clean",
				"%s is not reconciled (open exceptions: %d, unchecked days: %d); `lastro close %[1]s --dry-run` lists them. Resolve them, or give a reason to close it as it is",
				month, record.OpenExceptions, record.UncheckedDays)
		}
		closed, err := view.ClosedThrough()
		if err != nil {
			return err
		}
		record.From = closed.DayAfter()
		if decided.parts, err = closeLists(view, record, obstacles.aging, decided.Overridden); err != nil {
			return err
		}
		if decided.Closed, err = closedBalances(view, closed, month); err != nil || by.DryRun {
			return err
		}
		record.Checkpoint, err = d.Checkpoint(ctx, view.Position)
		return err
	}))
}

func closedBalances(view *books.View, closed, month ledger.Month) ([]ClosedBalance, error) {
	wallets := view.Wallets(books.Selection{})
	at := func(through ledger.Day) ([]books.Balance, error) {
		accounts, err := view.BookedBalances(books.Selection{}, through)
		balances, sumErr := books.WalletBalances(wallets, accounts)
		return balances, cmp.Or(err, sumErr)
	}
	before, beforeErr := at(closed.DayAfter() - 1)
	after, afterErr := at(month.Last())
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	balances := make([]ClosedBalance, len(wallets))
	for i := range balances {
		balances[i] = ClosedBalance{before[i], after[i]}
	}
	return balances, nil
}

// closeLists packs a close's figures, one day at a time, with its aging and what it overrides.
func closeLists(view *books.View, record *schema.Close, aging []schema.AgedItems, overridden []schema.Overridden) (parts []schema.Record, err error) {
	days, err := view.Recorded(record).Days(books.Period{From: record.From, To: record.Month.Last()})
	for i := 0; i < len(days) && err == nil; i++ {
		var totals []schema.ClosedTotal
		totals, err = view.ClosedTotals(days[i])
		parts, record.TotalCount = append(parts, schema.TotalsParts(totals)...), record.TotalCount+len(totals)
	}
	agingParts, agingErr := schema.ListParts(schema.KindAging, aging)
	overriddenParts, overriddenErr := schema.ListParts(schema.KindOverridden, overridden)
	parts = slices.Concat(parts, agingParts, overriddenParts)
	record.Lists = schema.Parts{ID: schema.NewID(), Count: len(parts)}
	for i := range parts {
		parts[i].ID = record.Lists.ID
	}
	return parts, cmp.Or(err, agingErr, overriddenErr)
}
