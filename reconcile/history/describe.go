package history

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Described is a decision with what it bears on.
type Described struct {
	*books.Decision
	Bearing
}

// Bearing is how much a decision is about, and whose and which days' money.
type Bearing struct {
	Amount  ledger.Figure   `json:"amount" doc:"Its total without signs. Absent where it has none, or one too large to hold"`
	Wallets []ledger.Wallet `json:"wallets" doc:"One with no name stands for its whole source"`
	Affects books.Period    `json:"affects" doc:"From the first day that it bears on to the last. An end may be open"`

	// days may leave gaps in Affects.
	days        []books.Period
	everyWallet bool
}

func (b *Bearing) addWallet(wallet ledger.Wallet) {
	if wallet.Source != "" {
		b.Wallets = append(b.Wallets, wallet)
	}
}

func (b *Bearing) addDay(day ledger.Day) {
	if day != 0 {
		b.days = append(b.days, books.Period{From: day, To: day})
	}
}

// finish drops repeats. A decision that is about no day bears on the one on which it was made.
func (b *Bearing) finish(made ledger.Day) {
	slices.SortFunc(b.Wallets, ledger.Wallet.Compare)
	b.Wallets = append([]ledger.Wallet{}, slices.Compact(b.Wallets)...)
	if b.days == nil {
		b.addDay(made)
	}
	slices.SortFunc(b.days, func(x, y books.Period) int { return cmp.Compare(x.From, y.From) })
	b.days = slices.Compact(b.days)
	for i, days := range b.days {
		if i == 0 {
			b.Affects = days
		} else if b.Affects.To != 0 && (days.To == 0 || days.To > b.Affects.To) {
			b.Affects.To = days.To
		}
	}
}

// total adds amounts up without their signs.
type total struct {
	sum ledger.Money
	err error
}

func (t *total) add(amount ledger.Money) {
	if t.err == nil {
		t.sum, t.err = t.sum.Add(amount.Abs())
	}
}

func (t *total) figure() ledger.Figure {
	if t.err != nil || t.sum == 0 {
		return ledger.Figure{}
	}
	return ledger.Given(t.sum)
}

// Describe works out what some decisions bear on, in a few queries however many they are.
func (h History) Describe(decisions []*books.Decision) ([]Described, error) {
	known, err := h.gather(decisions)
	if err != nil {
		return nil, err
	}
	described := make([]Described, len(decisions))
	for i, d := range decisions {
		described[i].Decision = d
		if described[i].Bearing, err = known.bearingOf(d); err != nil {
			return nil, err
		}
	}
	return described, nil
}

func (f *facts) bearingOf(d *books.Decision) (b Bearing, err error) {
	addNamed(&b, d)
	for _, posted := range f.posted[d.Position] {
		b.addWallet(posted.Wallet)
		b.addDay(posted.Day)
		b.addDay(posted.Booked)
	}
	// What the decision rests on gives its amount where it neither names nor posts one.
	var implied total
	switch {
	case d.Accepted != nil:
		f.addAccepted(&b, &implied, d)
	case d.Match != nil:
		f.addMatched(&b, &implied, d)
	case d.Void != nil && len(f.posted[d.Position]) == 0:
		f.addOperations(&b, &implied, d)
	case d.Undoes != "":
		err = f.addUndone(&b, &implied, d)
	case d.Close != nil:
		err = f.addOverridden(&implied, d.Close)
	case d.Request != nil:
		implied.add(d.Request.Total)
	case d.Rejection != nil:
		var asked *books.Decision
		if asked, err = f.view.DecisionWithID(d.Rejection.Request); asked != nil && asked.Request != nil {
			implied.add(asked.Request.Total)
		}
	}
	var own total
	own.sum, own.err = d.UnsignedTotal(f.posted[d.Position])
	if b.Amount = own.figure(); own.sum == 0 {
		b.Amount = implied.figure()
	}
	b.finish(d.At.Day())
	return b, err
}

// addNamed adds the wallets and days that a decision's own record gives.
func addNamed(b *Bearing, d *books.Decision) {
	for _, wallet := range d.Wallets() {
		b.addWallet(wallet)
	}
	for i := range d.ManualEvents {
		b.addDay(d.ManualEvents[i].At.Day())
	}
	onwards := func(wallet ledger.Wallet, from ledger.Day) {
		b.addWallet(wallet)
		b.days = append(b.days, books.Period{From: from})
	}
	switch {
	case d.Import != nil:
		if b.addWallet(d.Import.Wallet); d.Import.TakesPostedOrders() {
			b.days = append(b.days, books.MonthPeriod(d.Import.PostedIn))
		} else if !d.Import.IsPartial() {
			b.days = append(b.days, books.Period{From: d.Import.From, To: d.Import.To})
		}
	case d.AllOpenings() != nil:
		for _, opening := range d.AllOpenings() {
			b.addDay(opening.At.Day())
		}
	case d.Close != nil:
		b.everyWallet, b.days = true, append(b.days, books.Period{From: d.Close.From, To: d.Close.Month.Last()})
	case d.Redate != nil:
		onwards(ledger.Wallet{Source: d.Redate.Source}, d.Redate.From.Day())
	case d.Fees != nil:
		onwards(ledger.Wallet{Source: d.Fees.Source}, d.Fees.From)
	case d.WalletSetting != nil && d.WalletSetting.Owner != "":
		onwards(d.WalletSetting.Wallet, d.WalletSetting.From)
	case d.Transfers != nil && d.Transfers.ID == "":
		onwards(ledger.Wallet{}, d.Transfers.From)
	case d.Rule != nil:
		onwards(d.Rule.Wallet, d.At.Day())
	}
}

func (f *facts) addAccepted(b *Bearing, sum *total, d *books.Decision) {
	for _, a := range d.Accepted {
		a = f.whole(a, d.Position)
		b.addWallet(a.Wallet)
		b.addDay(a.Since)
		sum.add(a.Amount)
	}
}

func (f *facts) addMatched(b *Bearing, sum *total, d *books.Decision) {
	var lines, operations total
	b.addWallet(d.Match.Wallet)
	for _, key := range d.Match.Lines {
		b.addDay(f.lines[key].Day)
		lines.add(f.lines[key].Amount)
	}
	f.addOperations(b, &operations, d)
	sum.sum, sum.err = max(lines.sum, operations.sum), errors.Join(lines.err, operations.err)
}

func (f *facts) addOperations(b *Bearing, sum *total, d *books.Decision) {
	for _, operation := range f.operationsOf(d) {
		if operation.Step != "" {
			b.addWallet(operation.Wallet)
			b.addDay(operation.At.Day())
			sum.add(operation.Amount)
		}
	}
}

func (f *facts) addUndone(b *Bearing, sum *total, undo *books.Decision) error {
	for _, undone := range f.undoneBy[undo.ID] {
		theirs, err := f.bearingOf(undone)
		if err != nil {
			return err
		}
		b.Wallets, b.days, b.everyWallet = append(b.Wallets, theirs.Wallets...), append(b.days, theirs.days...), b.everyWallet || theirs.everyWallet
		sum.add(theirs.Amount.Value)
	}
	return nil
}

// addOverridden reads a close's aging, which has the sums of its open exceptions even where it does not name them.
func (f *facts) addOverridden(sum *total, closed *schema.Close) error {
	if closed.OpenExceptions == 0 {
		return nil
	}
	for items, err := range f.view.Recorded(closed).Aging() {
		if err != nil {
			return err
		}
		if !items.Timing {
			sum.add(items.Amount)
		}
	}
	return nil
}
