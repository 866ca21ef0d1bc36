package books

import (
	"database/sql"
	"encoding/json"
	"iter"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// Decision is a person's record as the books keep it.
type Decision struct {
	ID       string          `json:"id"`
	Kind     schema.Kind     `json:"kind"`
	Position schema.Position `json:"position"`
	Author   string          `json:"author"`
	At       ledger.Instant  `json:"at"`
	// UndoneBy is the id of the decision that undid this one.
	UndoneBy string `json:"undone_by,omitempty"`
	schema.Decision
}

// CanBeUndone reports whether the decision stands and is no undo. Of the closes, only the latest can be.
func (d *Decision) CanBeUndone() bool { return d.UndoneBy == "" && d.Undoes == "" }

// parsedDecisions is the first so many decisions of one database, which never change. Views share it,
// because each close takes milliseconds to parse and nearly every query needs the decisions.
type parsedDecisions = atomic.Pointer[[]Decision]

// Decisions returns every decision, undone ones too, oldest first. The caller must not change the result.
func (v *View) Decisions() ([]Decision, error) {
	if v.decisions != nil {
		return v.decisions, nil
	}
	var known []Decision
	if kept := v.parsed.Load(); kept != nil {
		known = (*kept)[:sort.Search(len(*kept), func(i int) bool { return (*kept)[i].Position > v.Position })]
	}
	var after schema.Position
	if len(known) > 0 {
		after = known[len(known)-1].Position
	}
	newer, err := collect(v, func(rows *sql.Rows) (d Decision, err error) {
		var body []byte
		if err = rows.Scan(&d.Position, &d.ID, &d.Kind, &d.Author, &d.At, &body); err == nil {
			d.Decision, err = schema.ParseDecision(d.Kind, body)
		}
		return d, err
	}, "SELECT position, id, kind, author, at, body FROM decisions WHERE position > ? AND position <= ? ORDER BY position", after, v.Position)
	if err != nil {
		return nil, err
	}
	if len(newer) > 0 {
		v.parsed.Store(new(slices.Concat(known, newer)))
	}

	decisions := append(append([]Decision{}, known...), newer...)
	undoneBy := map[string]string{}
	for i := range slices.Backward(decisions) {
		decisions[i].UndoneBy = undoneBy[decisions[i].ID]
		for _, id := range decisions[i].Undone() {
			undoneBy[id] = decisions[i].ID
		}
	}
	v.decisions = decisions
	return decisions, nil
}

// Standing returns the decisions of one kind that have not been undone, oldest first.
func (v *View) Standing(kind schema.Kind) ([]Decision, error) {
	decisions, err := v.Decisions()
	standing := []Decision{}
	for _, decision := range decisions {
		if decision.Kind == kind && decision.UndoneBy == "" {
			standing = append(standing, decision)
		}
	}
	return standing, err
}

// ClosedThrough returns the latest closed month, or zero.
func (v *View) ClosedThrough() (ledger.Month, error) {
	closes, err := v.Standing(schema.KindClose)
	if len(closes) == 0 {
		return 0, err
	}
	return closes[len(closes)-1].Close.Month, nil
}

// Settings returns the settings in force.
func (v *View) Settings() (schema.Settings, error) {
	all, err := v.Standing(schema.KindSettings)
	if len(all) == 0 {
		return schema.Settings{Window: 1}, err
	}
	return *all[len(all)-1].Settings, err
}

// MadeLateBy yields the entries that are booked after a closed month and would not be without its close.
func (v *View) MadeLateBy(closed *schema.Close) iter.Seq2[Entry, error] {
	first := closed.Month.DayAfter()
	return v.Entries(EntryFilter{Booked: Period{From: first, To: first}, LateOnly: true, Standing: true})
}

// Overridden yields what a close overrode.
func (v *View) Overridden(closed *schema.Close) iter.Seq2[schema.Overridden, error] {
	return each(v, func(rows *sql.Rows) (item schema.Overridden, err error) {
		var text sql.RawBytes
		if err = rows.Scan(&text); err == nil {
			err = json.Unmarshal(text, &item)
		}
		return item, err
	}, "SELECT value FROM overridden, json_each(items) WHERE list = ? ORDER BY position, key", closed.OverriddenList)
}

// ClosedTotals returns the figures that a close of that month records: those of every booking day still open up to its end.
func (v *View) ClosedTotals(closedThrough, month ledger.Month) ([]schema.ClosedTotal, error) {
	totals, err := v.Totals(Selection{}, Period{From: closedThrough.DayAfter(), To: month.Last()})
	closed := []schema.ClosedTotal{}
	index := map[schema.ClosedTotal]int{}
	for _, total := range totals {
		key := schema.ClosedTotal{Wallet: total.Wallet, Day: total.Booked, Movement: total.Movement, Account: total.Account}
		if _, seen := index[key]; !seen {
			index[key], closed = len(closed), append(closed, key)
		}
		sum := &closed[index[key]].Amount
		if *sum, err = sum.Add(total.Amount); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(closed, func(total schema.ClosedTotal) bool { return total.Amount == 0 }), err
}
