package projector

import (
	"cmp"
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
	openings map[ledger.Wallet]*books.Decision
	voids    schema.Voids
	standIns standIns
	// namings counts how often the decisions that stand name each wallet.
	namings map[ledger.Wallet]int
}

func readTerms(view *books.View) (terms, error) {
	t := terms{decisions: map[string]*books.Decision{}, standIns: newStandIns(), openings: map[ledger.Wallet]*books.Decision{}, namings: map[ledger.Wallet]int{}}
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
	case d.Opening != nil && t.openings[d.Opening.Wallet] != nil:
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
	for _, wallet := range d.Wallets() {
		t.namings[wallet]++
	}
	switch {
	case d.Close != nil:
		t.closes = append(t.closes, d.Close)
	case d.Void != nil:
		t.voids.Add(d.Void)
	case d.Opening != nil:
		t.openings[d.Opening.Wallet] = d
	case d.StandIns != nil:
		t.standIns.add(d)
	}
}

// withdraw takes a decision out of the terms.
func (t *terms) withdraw(undone, by *books.Decision) {
	undone.UndoneBy = by.ID
	t.closes = slices.DeleteFunc(t.closes, func(c *schema.Close) bool { return c == undone.Close })
	if undone.Void != nil {
		t.voids.Remove(undone.Void)
	} else if undone.Opening != nil {
		delete(t.openings, undone.Opening.Wallet)
	}
	for _, wallet := range undone.Wallets() {
		t.namings[wallet]--
	}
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

// openingsOf returns the opening balances of an entry's wallets, oldest first.
func (t *terms) openingsOf(entry *ledger.Entry) (openings []*books.Decision) {
	for i := 0; i < len(entry.Postings) && len(t.openings) > 0; i++ {
		if opening := t.openings[entry.Postings[i].Wallet]; opening != nil && !slices.Contains(openings, opening) {
			openings = append(openings, opening)
		}
	}
	slices.SortFunc(openings, func(a, b *books.Decision) int { return cmp.Compare(a.Position, b.Position) })
	return openings
}

func (t *terms) disowns(delivery *item) bool {
	return t.voids.Cover(&delivery.StoredRecord, &delivery.fact)
}
