package books

import (
	"database/sql"
	"slices"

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

// Decisions returns every decision, undone ones too, oldest first. The caller must not change the result.
func (v *View) Decisions() ([]Decision, error) {
	if v.decisions != nil {
		return v.decisions, nil
	}
	decisions, err := collect(v, func(rows *sql.Rows) (d Decision, err error) {
		var body []byte
		if err = rows.Scan(&d.Position, &d.ID, &d.Kind, &d.Author, &d.At, &body); err == nil {
			d.Decision, err = schema.ParseDecision(d.Kind, body)
		}
		return d, err
	}, "SELECT position, id, kind, author, at, body FROM decisions WHERE position <= ? ORDER BY position", v.Position)

	undoneBy := map[string]string{}
	for i := range slices.Backward(decisions) {
		decisions[i].UndoneBy = undoneBy[decisions[i].ID]
		undoneBy[decisions[i].Undoes] = decisions[i].ID
	}
	v.decisions = decisions
	return decisions, err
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
