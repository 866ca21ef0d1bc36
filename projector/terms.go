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
	decisions     map[string]*books.Decision
	closedThrough ledger.Month
	voids         []*schema.Void
	openings      []*ledger.Opening
	// standIns are by their id and end-to-end id.
	standIns map[string][]standIn
}

// standIn is a person's fact, with the position of its decision.
type standIn struct {
	schema.Fact
	position schema.Position
}

func readTerms(view *books.View) (terms, error) {
	t := terms{decisions: map[string]*books.Decision{}, standIns: map[string][]standIn{}}
	decisions, err := view.Decisions()
	for _, decision := range decisions {
		t.add(&decision)
	}
	return t, err
}

// check says why a decision cannot follow those before it. Commands check too, but the log has the last word.
func (t *terms) check(d *books.Decision) error {
	switch undone := t.decisions[d.Undoes]; {
	case d.Close != nil && d.Close.Month <= t.closedThrough:
		return fmt.Errorf("%s was already closed", d.Close.Month)
	case d.Close != nil && d.Close.Position >= d.Position:
		return errors.New("a close's figures cannot come from after it")
	case d.Opening != nil && slices.ContainsFunc(t.openings, func(o *ledger.Opening) bool { return o.Wallet == d.Opening.Wallet }):
		return fmt.Errorf("%s already had an opening balance", d.Opening.Wallet)
	case d.Undoes != "" && (undone == nil || !undone.CanBeUndone()):
		return fmt.Errorf("decision %q cannot be undone", d.Undoes)
	}
	return nil
}

func (t *terms) add(d *books.Decision) {
	t.decisions[d.ID] = d
	switch {
	case d.Close != nil:
		t.closedThrough = d.Close.Month
	case d.Void != nil:
		t.voids = append(t.voids, d.Void)
	case d.Opening != nil:
		t.openings = append(t.openings, d.Opening)
	case d.Undoes != "" && t.decisions[d.Undoes] != nil:
		undone := t.decisions[d.Undoes]
		undone.UndoneBy = d.ID
		t.voids = slices.DeleteFunc(t.voids, func(v *schema.Void) bool { return v == undone.Void })
		t.openings = slices.DeleteFunc(t.openings, func(o *ledger.Opening) bool { return o == undone.Opening })
	case d.StandIns != nil:
		for _, fact := range d.Facts(d.ID) {
			for _, name := range slices.Compact([]string{fact.Key.ID, fact.Event.EndToEndID}) {
				if name != "" {
					t.standIns[name] = append(t.standIns[name], standIn{fact, d.Position})
				}
			}
		}
	}
}

// firstOpenDay returns the earliest day that can still take an entry.
func (t *terms) firstOpenDay() ledger.Day {
	if t.closedThrough == 0 {
		return 0
	}
	return t.closedThrough.Last() + 1
}

func (t *terms) disowns(delivery *schema.StoredRecord) bool {
	return slices.ContainsFunc(t.voids, func(v *schema.Void) bool { return v.Covers(delivery) })
}

// replacedBy returns the stand-ins that a delivered event makes redundant although they are in another
// operation: their line gave only an end-to-end id, or not what kind of operation it was.
// A stand-in made after the event arrived is other money: its author could see the event.
func (t *terms) replacedBy(key ledger.Key, event *ledger.Event, arrived schema.Position) (replaced []schema.Fact) {
	direction := ledger.Direction(key.Kind, event.Step)
	if len(t.standIns) == 0 || event.StandIn || direction == 0 {
		return nil
	}
	for _, standIn := range slices.Concat(t.standIns[key.ID], t.standIns[event.EndToEndID]) {
		other := standIn.Key
		if standIn.position < arrived && other != key && other.Wallet(other.Scope) == key.Wallet(key.Scope) &&
			ledger.Direction(other.Kind, standIn.Event.Step) == direction {
			replaced = append(replaced, standIn.Fact)
		}
	}
	return replaced
}
