package projector

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// terms are the decisions so far, as they bear on the records that follow.
type terms struct {
	decisions map[string]*books.Decision
	// closes are those that stand, oldest first.
	closes   []*schema.Close
	voids    []*schema.Void
	openings []*ledger.Opening
	standIns standIns
}

func readTerms(view *books.View) (terms, error) {
	t := terms{decisions: map[string]*books.Decision{}, standIns: newStandIns()}
	decisions, err := view.Decisions()
	for _, decision := range decisions {
		t.add(&decision)
		for _, id := range decision.Undone() {
			if undone := t.decisions[id]; undone != nil && undone.UndoneBy == decision.ID {
				t.withdraw(undone, &decision)
			}
		}
	}
	return t, err
}

// check says why a decision cannot follow those before it. Commands check too, but the log has the last word.
func (t *terms) check(d *books.Decision) error {
	switch {
	case d.Close != nil && d.Close.Month <= t.closedThrough():
		return fmt.Errorf("%s was already closed", d.Close.Month)
	case d.Close != nil && d.Close.Position >= d.Position:
		return errors.New("a close's figures cannot come from after it")
	case d.Opening != nil && slices.ContainsFunc(t.openings, func(o *ledger.Opening) bool { return o.Wallet == d.Opening.Wallet }):
		return fmt.Errorf("%s already had an opening balance", d.Opening.Wallet)
	case d.Undoes != "" && !slices.ContainsFunc(d.Undone(), t.canUndo):
		return fmt.Errorf("decision %q cannot be undone", d.Undoes)
	}
	return nil
}

func (t *terms) canUndo(id string) bool {
	d := t.decisions[id]
	return d != nil && d.CanBeUndone() && (d.Close == nil || d.Close.Month == t.closedThrough())
}

func (t *terms) add(d *books.Decision) {
	t.decisions[d.ID] = d
	switch {
	case d.Close != nil:
		t.closes = append(t.closes, d.Close)
	case d.Void != nil:
		t.voids = append(t.voids, d.Void)
	case d.Opening != nil:
		t.openings = append(t.openings, d.Opening)
	case d.StandIns != nil:
		t.standIns.add(d)
	}
}

// withdraw takes a decision out of the terms.
func (t *terms) withdraw(undone, by *books.Decision) {
	undone.UndoneBy = by.ID
	t.closes = slices.DeleteFunc(t.closes, func(c *schema.Close) bool { return c == undone.Close })
	t.voids = slices.DeleteFunc(t.voids, func(v *schema.Void) bool { return v == undone.Void })
	t.openings = slices.DeleteFunc(t.openings, func(o *ledger.Opening) bool { return o == undone.Opening })
	t.standIns.undoneAt[undone.Position] = by.Position
}

// closedThrough returns the latest closed month, or zero.
func (t *terms) closedThrough() ledger.Month {
	if len(t.closes) == 0 {
		return 0
	}
	return t.closes[len(t.closes)-1].Month
}

func (t *terms) firstOpenDay() ledger.Day { return t.closedThrough().DayAfter() }

func (t *terms) disowns(delivery *item) bool {
	return slices.ContainsFunc(t.voids, func(v *schema.Void) bool { return v.Covers(&delivery.StoredRecord, &delivery.fact) })
}
