package books

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"iter"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// ClosedThrough returns the latest closed month, or zero.
func (v *View) ClosedThrough() (ledger.Month, error) {
	closes, err := v.Standing(schema.KindClose)
	if len(closes) == 0 {
		return 0, err
	}
	return closes[len(closes)-1].Close.Month, nil
}

// MadeLateBy yields the entries that are booked after a closed month and would not be without its close.
func (v *View) MadeLateBy(closed *schema.Close) iter.Seq2[Entry, error] {
	first := closed.Month.DayAfter()
	return v.Entries(EntryFilter{Booked: Period{From: first, To: first}, LateOnly: true, Standing: true})
}

// Overridden yields what a close overrode.
func (v *View) Overridden(closed *schema.Close) iter.Seq2[schema.Overridden, error] {
	return listed[schema.Overridden](v, closed, schema.KindOverridden)
}

// Aging yields the open items that a close recorded.
func (v *View) Aging(closed *schema.Close) iter.Seq2[schema.AgedItems, error] {
	return listed[schema.AgedItems](v, closed, schema.KindAging)
}

func listed[T schema.AgedItems | schema.Overridden](v *View, closed *schema.Close, kind schema.Kind) iter.Seq2[T, error] {
	return each(v, func(rows *sql.Rows) (item T, err error) {
		var text sql.RawBytes
		if err = rows.Scan(&text); err == nil {
			err = json.Unmarshal(text, &item)
		}
		return item, err
	}, "SELECT value FROM parts p, json_each(CAST(body AS TEXT)) WHERE list = ? AND kind = ? ORDER BY day, p.id, key", closed.Lists.ID, kind)
}

// ClosedDays returns, in order, the days of a period for which the books have figures, or a close recorded some.
func (v *View) ClosedDays(closed *schema.Close, booked Period) ([]ledger.Day, error) {
	return collect(v, scanOne[ledger.Day], daysOfTotals(booked)+`
		SELECT pair >> 32 FROM days WHERE pair NOT NULL UNION SELECT day FROM parts WHERE list = ? AND kind = ? ORDER BY 1`,
		closed.Lists.ID, schema.KindTotals)
}

// RecordedTotals returns the figures that a close recorded for one day.
func (v *View) RecordedTotals(closed *schema.Close, day ledger.Day) (totals []schema.ClosedTotal, err error) {
	for body, err := range each(v, scanOne[[]byte], "SELECT body FROM parts WHERE list = ? AND kind = ? AND day = ? ORDER BY id", closed.Lists.ID, schema.KindTotals, day) {
		if err == nil {
			totals, err = schema.UnpackTotals(totals, body)
		}
		if err != nil {
			return nil, err
		}
	}
	return totals, nil
}

// EachRecordedTotal yields all of a close's figures, and holds only one part of them at a time.
func (v *View) EachRecordedTotal(closed *schema.Close) iter.Seq2[schema.ClosedTotal, error] {
	return func(yield func(schema.ClosedTotal, error) bool) {
		var totals []schema.ClosedTotal
		for body, err := range each(v, scanOne[[]byte], "SELECT body FROM parts WHERE list = ? AND kind = ? ORDER BY day, id", closed.Lists.ID, schema.KindTotals) {
			if err == nil {
				totals, err = schema.UnpackTotals(totals[:0], body)
			}
			if err != nil {
				yield(schema.ClosedTotal{}, err)
				return
			}
			for _, total := range totals {
				if !yield(total, nil) {
					return
				}
			}
		}
	}
}

// mostSpeltOut bounds the totals of a close that is shown whole: about 5 MB of JSON.
const mostSpeltOut = 35_000

// SpeltOut returns a close with its totals and its aging in it, unless they are too many to show.
func (v *View) SpeltOut(closed *schema.Close) (*schema.Close, error) {
	whole := *closed
	if closed.TotalCount > mostSpeltOut {
		return &whole, nil
	}
	var totalsErr, agingErr error
	whole.Totals, totalsErr = Collect(v.EachRecordedTotal(closed))
	whole.Aging, agingErr = Collect(v.Aging(closed))
	return &whole, cmp.Or(totalsErr, agingErr)
}

// ClosedTotals returns the figures that a close would record for one booking day.
func (v *View) ClosedTotals(day ledger.Day) ([]schema.ClosedTotal, error) {
	totals, err := v.Totals(Selection{}, Period{From: day, To: day})
	closed := make([]schema.ClosedTotal, 0, len(totals))
	// Late money comes first, and joins the totals of the day itself.
	late := map[schema.ClosedTotal]int{}
	for _, total := range totals {
		key := schema.ClosedTotal{Wallet: total.Wallet, Day: day, Movement: total.Movement, Account: total.Account}
		at, seen := late[key]
		if !seen {
			if at, closed = len(closed), append(closed, key); total.Day != day {
				late[key] = at
			}
		}
		if closed[at].Amount, err = closed[at].Amount.Add(total.Amount); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(closed, func(total schema.ClosedTotal) bool { return total.Amount == 0 }), err
}
