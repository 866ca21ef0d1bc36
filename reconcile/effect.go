package reconcile

import (
	"fmt"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Decided is a decision with what it does. After a dry run it has no id or position.
type Decided struct {
	books.Decision
	DryRun bool `json:"dry_run"`
	// Balances are those that it changes, as the projector books it.
	Balances []projector.Change `json:"balances"`
	// LateOn is set where money of a closed month is booked on that day instead.
	LateOn ledger.Day `json:"booked_late_on,omitempty"`
	// Digest stands for all of this, for By.Seen.
	Digest string `json:"digest"`

	// Disowned counts a void's deliveries. StillBooked are others of their operations, which keep money in the books.
	Disowned    int               `json:"disowned,omitempty"`
	StillBooked []schema.Position `json:"still_booked,omitempty"`
	// Closed are the balances that a close fixes, and Overridden is what it leaves open.
	Closed     []ClosedBalance     `json:"closed_balances,omitempty"`
	Overridden []schema.Overridden `json:"overridden,omitempty"`
}

// ClosedBalance is a wallet's money before the first day that a close fixes, and after the last.
type ClosedBalance struct {
	Before books.Balance `json:"before"`
	After  books.Balance `json:"after"`
}

// measure reads what the record at a position did to the books.
func (d *Decided) measure(view *books.View, position schema.Position) (err error) {
	firstOpen, err := firstOpenDay(view)
	var balances [2][]ledger.Posting
	var late [2][]books.Total
	for side := 0; side < 2 && err == nil && d.Import == nil; side++ {
		balances[side], late[side], err = balancesAt(view, position-1+schema.Position(side), firstOpen)
	}
	if d.Balances, d.LateOn = projector.Changes(balances[0], balances[1]), 0; d.Close == nil && !slices.Equal(late[0], late[1]) {
		d.LateOn = firstOpen
	}

	// Deliveries keep moving the balances, so only the changes count.
	parts := []string{d.LateOn.String()}
	for _, change := range d.Balances {
		parts = append(parts, fmt.Sprint(change.Wallet, change.Account, change.After-change.Before))
	}
	for _, closed := range d.Closed {
		parts = append(parts, fmt.Sprint(closed.After.Wallet, closed.After.Available, closed.After.Held))
	}
	for _, item := range d.Overridden {
		parts = append(parts, fmt.Sprint(item.ID, item.Wallet, item.Amount, item.Since, item.To))
	}
	d.Digest = ledger.DeriveID(parts...)
	return err
}

// balancesAt returns every balance as known at a position, and the totals booked late on the first open day.
func balancesAt(view *books.View, position schema.Position, firstOpen ledger.Day) ([]ledger.Posting, []books.Total, error) {
	then, err := view.KnownAt(position)
	if err != nil {
		return nil, nil, err
	}
	balances, err := then.AccountBalances(books.Selection{}, 0)
	if err != nil || firstOpen == 0 {
		return balances, nil, err
	}
	totals, err := then.Totals(books.Selection{}, books.Period{From: firstOpen, To: firstOpen})
	return balances, slices.DeleteFunc(totals, func(t books.Total) bool { return t.Day == t.Booked }), err
}
