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

// activeDecisions are the decisions that have not been undone, indexed for the records that follow.
type activeDecisions struct {
	// byID also has those that were undone.
	byID map[string]*books.Decision
	// closes are oldest first.
	closes       []*schema.Close
	openings     map[ledger.Wallet]*books.Opened
	voids        schema.Voids
	redates      schema.Redates
	manualEvents manualEvents
	owners       *books.Owners
	// walletUses counts how often the decisions name each wallet.
	walletUses map[ledger.Wallet]int
	// unread are the adoptions still in brief, which manualEvents and walletUses leave out.
	unread map[schema.Position]*books.Decision
}

func readActiveDecisions(view *books.View) (activeDecisions, error) {
	a := activeDecisions{
		byID: map[string]*books.Decision{}, manualEvents: newManualEvents(), openings: map[ledger.Wallet]*books.Opened{},
		owners: books.NewOwners(), walletUses: map[ledger.Wallet]int{}, unread: map[schema.Position]*books.Decision{},
	}
	decisions, err := view.DecisionsInBrief()
	books.Replay(decisions, a.add, a.withdraw)
	return a, err
}

// check says why a decision cannot follow those before it. Commands check too, but the log has the last word.
func (a *activeDecisions) check(d *books.Decision) error {
	switch {
	case d.Close != nil && d.Close.Month <= a.closedThrough():
		return fmt.Errorf("%s was already closed", d.Close.Month)
	case d.Close != nil && d.Close.Position >= d.Position:
		return errors.New("a close's figures cannot come from after it")
	case d.Undoes != "" && !slices.ContainsFunc(d.Undone(), a.canUndo):
		return fmt.Errorf("decision %q cannot be undone", d.Undoes)
	}
	for _, opening := range d.AllOpenings() {
		if a.openings[opening.Wallet] != nil {
			return fmt.Errorf("%s already had an opening balance", opening.Wallet)
		}
	}
	return nil
}

func (a *activeDecisions) canUndo(id string) bool {
	d := a.byID[id]
	return d != nil && d.CanBeUndone() && (d.Close == nil || d.Close.Month == a.closedThrough())
}

func (a *activeDecisions) add(d *books.Decision) {
	a.byID[d.ID] = d
	a.owners.Add(d)
	a.useWallets(d, +1)
	for _, opened := range d.Opened() {
		a.openings[opened.Opening.Wallet] = opened
	}
	switch {
	case d.Close != nil:
		a.closes = append(a.closes, d.Close)
	case d.Void != nil:
		a.voids.Add(d.Void)
	case d.Redate != nil:
		a.redates = append(a.redates, d.Redate)
	case d.ManualEvents != nil:
		a.manualEvents.add(d)
	case d.Kind == schema.KindAdopt:
		a.unread[d.Position] = d
	}
}

func (a *activeDecisions) useWallets(d *books.Decision, change int) {
	for _, wallet := range d.Wallets() {
		a.walletUses[wallet] += change
	}
}

// withdraw makes a decision inactive.
func (a *activeDecisions) withdraw(undone, by *books.Decision) {
	undone.UndoneBy = by.ID
	a.owners.Withdraw(undone)
	a.closes = slices.DeleteFunc(a.closes, func(c *schema.Close) bool { return c == undone.Close })
	a.redates = slices.DeleteFunc(a.redates, func(r *schema.Redate) bool { return r == undone.Redate })
	if undone.Void != nil {
		a.voids.Remove(undone.Void)
	}
	for _, opening := range undone.AllOpenings() {
		delete(a.openings, opening.Wallet)
	}
	a.useWallets(undone, -1)
	a.manualEvents.undoneAt[undone.Position] = by.Position
}

// closedThrough returns the latest closed month, or zero.
func (a *activeDecisions) closedThrough() ledger.Month {
	if len(a.closes) == 0 {
		return 0
	}
	return a.closes[len(a.closes)-1].Month
}

func (a *activeDecisions) firstOpenDay() ledger.Day { return a.closedThrough().DayAfter() }

// openingsOf returns the opening balances of an entry's wallets, oldest first.
func (a *activeDecisions) openingsOf(entry *ledger.Entry) (openings []*books.Opened) {
	for i := 0; i < len(entry.Postings) && len(a.openings) > 0; i++ {
		if opening := a.openings[entry.Postings[i].Wallet]; opening != nil && !slices.Contains(openings, opening) {
			openings = append(openings, opening)
		}
	}
	slices.SortStableFunc(openings, func(a, b *books.Opened) int { return cmp.Compare(a.Position, b.Position) })
	return openings
}

func (a *activeDecisions) isVoided(delivery *item) bool {
	return a.voids.Cover(&delivery.StoredRecord, &delivery.keyed)
}
