package books

import (
	"database/sql"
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

// CanBeUndone reports whether the decision stands and is neither a close nor an undo.
func (d *Decision) CanBeUndone() bool { return d.UndoneBy == "" && d.Close == nil && d.Undoes == "" }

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
		undoneBy[decisions[i].Undoes] = decisions[i].ID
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

// ClosedTotals returns the figures that a close of that month records: those of every booking day still open up to its end.
func (v *View) ClosedTotals(closedThrough, month ledger.Month) ([]schema.ClosedTotal, error) {
	period := Period{To: month.Last()}
	if closedThrough != 0 {
		period.From = closedThrough.Last() + 1
	}
	totals, err := v.Totals(Selection{}, period)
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
