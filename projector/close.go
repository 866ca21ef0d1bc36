package projector

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// closeMonth makes the closed month add up to exactly the figures in its record, and
// carries every difference into the next month as a late item.
func (w *writer) closeMonth(ctx context.Context, d *books.Decision) error {
	closedBefore := w.active.closedThrough()
	w.active.add(d)

	// Deliveries can reach the log between the taking of the figures and the close's own record.
	stragglers, err := books.Collect(w.currentView(ctx).EntriesAfter(d.Close.Position))
	if err != nil {
		return err
	}
	for _, entry := range stragglers {
		if entry.Booked < w.active.firstOpenDay() {
			w.rebook(entry.OperationRow, entry.Operation.ID, entry.Entry, entry.Reversal, entry.Booked)
		}
	}

	if w.partial {
		return nil
	}
	err = w.restate(ctx, d, books.Period{From: max(closedBefore.DayAfter(), d.Close.From), To: d.Close.Month.Last()})
	if errors.Is(err, errPartLost) || errors.Is(err, ledger.ErrOverflow) || errors.Is(err, schema.ErrMalformed) {
		return w.refuseDecision(ctx, d, err)
	}
	return err
}

// restate carries out of a close's days whatever still differs from its figures. That comes from
// a change in the rules since the month was closed, or from records that were lost.
func (w *writer) restate(ctx context.Context, d *books.Decision, booked books.Period) error {
	view := w.currentView(ctx)
	if whole, err := view.HasParts(d.Close.Lists); !whole {
		return cmp.Or(err, errPartLost)
	}
	days, err := view.Recorded(d.Close).Days(booked)
	for i := 0; i < len(days) && err == nil; i++ {
		err = w.restateDay(ctx, d, days[i], booked.Has(days[i]))
	}
	return err
}

func (w *writer) restateDay(ctx context.Context, d *books.Decision, day ledger.Day, wasOpen bool) error {
	view := w.view(ctx)
	recorded, err := books.Collect(view.Recorded(d.Close).Totals(books.Period{From: day, To: day}))
	var computed []schema.ClosedTotal
	if err == nil && wasOpen {
		computed, err = view.ClosedTotals(day)
	}
	if err != nil || slices.Equal(recorded, computed) {
		return err
	}
	for _, entry := range restatements(recorded, computed) {
		row, err := w.note(ctx, d, entry.Postings[0].Wallet, "restatement of "+d.Close.Month.String())
		if err != nil {
			return err
		}
		w.rebook(row, d.ID, entry, true, day)
	}
	return nil
}

// reopenMonth books again, on the days that are now open, whatever an undone close had made late. A command refuses
// to undo such a close, but a delivery can overtake the undo, and new rules can make late what was not.
func (w *writer) reopenMonth(ctx context.Context, undone *schema.Close) error {
	late, err := books.Collect(w.currentView(ctx).Recorded(undone).MadeLate())
	for _, entry := range late {
		w.rebook(entry.OperationRow, entry.Operation.ID, entry.Entry, entry.Reversal, entry.Booked)
	}
	return err
}

// rebook takes an entry out of the day on which it is booked, and books it on its own or the first open one.
func (w *writer) rebook(row int64, id string, entry ledger.Entry, reversal bool, booked ledger.Day) {
	w.addEntry(row, entry.Reversed(), !reversal, booked)
	owners, open := w.active.owners, max(entry.At.Day(), w.active.firstOpenDay())
	switch plain := entry.Plain(); {
	case entry.Movement == ledger.Reclassified: // the money that it was for is now booked after the change of owner
	case owners.Attribute(plain, booked, id).Equal(owners.Attribute(plain, open, id)):
		w.addEntry(row, entry, reversal, open) // a restatement is a sum of entries, whose shares cannot be worked out again
	default:
		w.book(row, id, plain, reversal)
	}
}

// restatements returns the entries that lead from the closed figures to those computed now: one for each
// day, movement and source. Each balances, because no entry in the books spans two of those.
func restatements(closed, computed []schema.ClosedTotal) []ledger.Entry {
	type group struct {
		source   ledger.Wallet
		day      ledger.Day
		movement ledger.Movement
	}
	var order []group
	sides := map[group]*[2][]ledger.Posting{}
	for side, totals := range [2][]schema.ClosedTotal{closed, computed} {
		for _, total := range totals {
			key := group{ledger.Wallet{Source: total.Source, Environment: total.Environment}, total.Day, total.Movement}
			if sides[key] == nil {
				sides[key], order = new([2][]ledger.Posting), append(order, key)
			}
			sides[key][side] = append(sides[key][side], ledger.Posting{Wallet: total.Wallet, Account: total.Account, Amount: total.Amount})
		}
	}

	entries := make([]ledger.Entry, len(order))
	for i, key := range order {
		entries[i] = ledger.Entry{Movement: key.movement, At: key.day.Start()}
		for _, change := range Changes(sides[key][0], sides[key][1]) {
			entries[i].Postings = append(entries[i].Postings, ledger.Posting{Wallet: change.Wallet, Account: change.Account, Amount: change.After - change.Before})
		}
	}
	return slices.DeleteFunc(entries, func(entry ledger.Entry) bool { return entry.Postings == nil })
}
