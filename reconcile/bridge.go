package reconcile

import (
	"cmp"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
)

// bridges returns a bridge for each wallet that the books know.
func (r *reading) bridges() ([]Bridge, error) {
	balances, err := r.view.Balances(r.wallets, r.during.to)
	if err != nil {
		return nil, err
	}
	bridges := make([]Bridge, len(balances))
	for i, balance := range balances {
		bridges[i] = Bridge{Wallet: balance.Wallet, At: r.during.to, Books: balance.Available, Items: []OpenItem{}}
		if c := r.statementsOf(balance.Wallet); c != nil {
			if err := r.cross(c, &bridges[i]); err != nil {
				return nil, err
			}
		}
	}
	return bridges, nil
}

// cross fills in a bridge from a wallet's check.
func (r *reading) cross(c *check, bridge *Bridge) error {
	stated := r.lastPoint(c, bridge)
	var lagging []int
	var amounts []ledger.Money
	for t := range c.Ties {
		if c.settledBy(t, bridge.At) {
			continue
		}
		var amount ledger.Money
		c.eachChange(t, func(at ledger.Instant, change ledger.Money) {
			if at <= bridge.At {
				amount += change
			}
		})
		switch f := c.findings[t]; {
		case amount == 0:
		case c.Ties[t].Last < r.during.from:
			bridge.Earlier += amount
		case f == nil:
			lagging, amounts = append(lagging, t), append(amounts, amount)
		case r.lags(f):
			bridge.Items = append(bridge.Items, OpenItem{string(f.lag), "", f.Reference, f.Since, amount})
		default:
			bridge.Items = append(bridge.Items, OpenItem{string(f.Kind), f.ID, f.Reference, f.Since, amount})
		}
	}
	timings, err := r.timings(c, lagging)
	for n, timing := range timings {
		bridge.Items = append(bridge.Items, OpenItem{string(timing.Lag), "", timing.Reference, timing.Since, amounts[n]})
	}
	slices.SortStableFunc(bridge.Items, func(a, b OpenItem) int { return cmp.Compare(a.Since, b.Since) })
	if stated == nil {
		return err
	}

	if stated.reserved != 0 && stated.At == bridge.At {
		bridge.Items = append(bridge.Items, OpenItem{Kind: string(InFlight), Since: stated.At, Amount: stated.reserved})
	}
	provider := bridge.Books + bridge.Earlier + stated.unexplained
	for _, item := range bridge.Items {
		provider += item.Amount
	}
	bridge.Provider, bridge.Unexplained = ledger.Given(provider), ledger.Given(stated.unexplained)
	return err
}

// lastPoint returns the provider's last balance that bears on the period, and moves the bridge to
// the last instant up to which the statement's lines carry that balance.
func (r *reading) lastPoint(c *check, bridge *Bridge) *point {
	n := c.pointAfter(r.during.to+1) - 1
	if n < 0 {
		return nil
	}
	stated := &c.points[n]
	at := stated.At
	if i := slices.IndexFunc(c.covered, func(covered span) bool { return covered.has(at + 1) }); i >= 0 {
		at = min(c.covered[i].to, r.during.to)
	}
	if at < r.during.from {
		return nil
	}
	bridge.At, bridge.Books = at, stated.ours
	for i := 0; i < len(c.Items) && at > stated.At; i++ {
		if item := &c.Items[i]; stated.At < item.At && item.At <= at {
			bridge.Books += item.Amount
		}
	}
	return stated
}

// settledBy is a quick test for ties that leave nothing open at an instant.
func (c *check) settledBy(t int, at ledger.Instant) bool {
	tie := &c.Ties[t]
	return tie.First > at || balanced(tie) && tie.Last <= at
}
