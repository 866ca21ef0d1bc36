package reconcile

import (
	"cmp"
	"slices"
	"sort"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// balances is what a comparison of a wallet knows of its balances.
type balances struct {
	stored []match.Balance
	points []point
	// unbookedHolds are blocks that a pull has shown and the books lack.
	unbookedHolds []change
	// agreed is the time between balances that agree with the books.
	agreed ledger.Spans
}

type change struct {
	at     ledger.Instant
	amount ledger.Money
}

// point is a balance that the provider stated, and how it compares.
type point struct {
	schema.StatedBalance
	ours, held ledger.Money
	// reserved is what money in flight explains, such as a withdrawal yet to be announced.
	reserved, unexplained ledger.Money
	// step is what was raised here because the unexplained part changed.
	step *Difference
}

// readPoints gathers the stated balances in order. Of two files that share a day, the one with more of its lines counts.
func (c *comparison) readPoints() {
	fullest := map[ledger.Day]int{}
	for i := 0; i < len(c.Imports) && len(c.Imports) > 1; i++ {
		for _, day := range c.Imports[i].Days {
			fullest[day.Day] = max(fullest[day.Day], day.Lines)
		}
	}
	for _, imported := range c.Imports {
		partial := map[ledger.Day]bool{}
		for _, day := range imported.Days {
			if day.Lines < fullest[day.Day] && imported.Import.Through == 0 {
				partial[day.Day] = true
			}
		}
		stated := imported.Balances()
		c.points = slices.Grow(c.points, len(stated))
		for _, balance := range stated {
			if imported.Import.IsPartial() {
				balance.Moved = cmp.Or(balance.Moved, balance.At)
			}
			day := balance.At.Day()
			superseded := partial[day] && balance.At == day.End() || c.opening != nil && balance.At < c.opening.Opening.At
			if balance.At = imported.Known(balance.At); !superseded {
				c.points = append(c.points, point{StatedBalance: balance})
			}
		}
	}
	// Of two for one instant, the later import's counts.
	slices.SortStableFunc(c.points, func(a, b point) int { return cmp.Compare(a.At, b.At) })
	slices.Reverse(c.points)
	c.points = slices.CompactFunc(c.points, func(a, b point) bool { return a.At == b.At })
	slices.Reverse(c.points)
}

// storedAt returns the books' balance at an instant that has one stored.
func (c *comparison) storedAt(at ledger.Instant) (balance match.Balance, found bool) {
	i, found := slices.BinarySearchFunc(c.stored, at, func(b match.Balance, at ledger.Instant) int { return cmp.Compare(b.At, at) })
	if found {
		balance = c.stored[i]
	}
	return balance, found
}

// pointAfter returns the index of the first point that includes an instant.
func (c *comparison) pointAfter(at ledger.Instant) int {
	return sort.Search(len(c.points), func(p int) bool { return c.points[p].At >= at })
}

// eachChange yields how a group moves the provider's balance away from ours, and back.
func (c *comparison) eachChange(g *openGroup, visit func(at ledger.Instant, amount ledger.Money)) {
	if !c.matters(g.Group) {
		return
	}
	total := match.Sum(g.Lines)
	for _, line := range g.Lines {
		visit(line.At, line.Amount)
	}
	for _, item := range g.Items {
		if !c.inBalance[item.Key()] {
			visit(item.At, -item.Amount)
			total -= item.Amount
		}
	}
	if total != 0 && g.ends != 0 {
		visit(g.ends, -total)
	}
}

// compareBalances raises each difference between the provider's balances and ours that the open items do not explain.
func (r *Review) compareBalances(c *comparison) error {
	if c.readPoints(); len(c.points) == 0 {
		return nil
	}
	c.stored = r.matches.Balances(c.Scope)
	// Each of these has what changed since the point before, and a last element for what came after all.
	held, open, suspects := make([]ledger.Money, len(c.points)+1), make([]ledger.Money, len(c.points)+1), make([][]*openGroup, len(c.points)+1)
	for _, hold := range c.unbookedHolds {
		held[c.pointAfter(hold.at)] += hold.amount
	}
	var assumed []match.Member
	for _, g := range c.groups {
		c.eachChange(g, func(at ledger.Instant, amount ledger.Money) { open[c.pointAfter(at)] += amount })
		if p := c.pointAfter(g.To); g.difference != nil {
			suspects[p] = append(suspects[p], g)
		}
		assumed = append(assumed, slices.DeleteFunc(slices.Clone(g.Items), func(item match.Member) bool { return item.Lead() == 0 || !c.inBalance[item.Key()] })...)
	}
	var opened []*match.Group
	if c.opening != nil {
		opened = slices.Collect(r.matches.Across(c.Scope, c.opening.Opening.At))
	}

	var unbookedHeld, openItems, unexplained ledger.Money
	for n := range c.points {
		p := &c.points[n]
		stored, found := c.storedAt(p.At)
		if !found {
			return cmp.Or(r.matches.Err(), r.View.Note(books.ErrAltered))
		}
		for _, g := range opened {
			stored.InTransit -= g.Gap(p.At) // the opening balance has settled it
		}
		unbookedHeld, openItems = unbookedHeld+held[n], openItems+open[n]
		p.ours, p.held = stored.Available, stored.Held+unbookedHeld
		gap := p.Available - p.ours - stored.InTransit - openItems
		if gap != unexplained && gap != 0 {
			// A day's last row, once dropped, shows only in the next day's balance.
			dropped := c.discount(slices.Concat(suspects[max(n-1, 0):n+1]...), unexplained-gap, p.At)
			openItems, gap = openItems-dropped, gap+dropped
			var err error
			if p.reserved, err = r.reserved(c, p, assumed, gap-unexplained); err != nil {
				return err
			}
		}
		p.unexplained = gap - p.reserved
		unexplained = p.unexplained
	}
	r.raiseBlocked(c)
	c.explainEndedDips(r.lags(c.Wallet.Source, ledger.Withdrawal).Debit)
	return r.raiseBalances(c)
}

// raiseBlocked raises what the latest pull found blocked, since the first of the pulls that have found any.
func (r *Review) raiseBlocked(c *comparison) {
	var blocked ledger.Money
	var since ledger.Instant
	for _, p := range c.points {
		if !p.pulled() {
			continue
		}
		if blocked == 0 {
			since = p.At
		}
		blocked = p.Blocked
	}
	if blocked > 0 {
		r.raise(ledger.Between(since, ledger.Never), Finding{Sides: noSides(), Exception: ledger.Exception{
			ID: ledger.DeriveID(ledger.BlockUnannounced.Code, c.Wallet.String()), Problem: ledger.BlockUnannounced, Wallet: c.Wallet,
			Amount: blocked, Reference: c.Wallet.Name, Since: since,
		}})
	}
}

// discount finds open items that add up to an excess: a row that was dropped from a file, or typed
// into it, never reached its running balance. It ends them at an instant and returns their sum, or zero.
func (c *comparison) discount(suspects []*openGroup, excess ledger.Money, at ledger.Instant) ledger.Money {
	suspects = slices.DeleteFunc(suspects, func(g *openGroup) bool { return g.ends != 0 })
	choices := [][]*openGroup{suspects, slices.DeleteFunc(slices.Clone(suspects), func(g *openGroup) bool { return !g.difference.Is(ledger.NotOnStatement) })}
	for n := range suspects {
		choices = append(choices, suspects[n:n+1])
	}
	for _, groups := range choices {
		var sum ledger.Money
		for _, g := range groups {
			c.eachChange(g, func(_ ledger.Instant, amount ledger.Money) { sum += amount })
		}
		if sum == excess {
			for _, g := range groups {
				g.ends = at
			}
			return sum
		}
	}
	return 0
}

// reserved returns a gap if it is money in flight, and otherwise zero: debits with no line that were announced
// soon after the point or, where the balance was pulled, what moved around the instant of its reading.
func (r *Review) reserved(c *comparison, p *point, assumed []match.Member, gap ledger.Money) (ledger.Money, error) {
	if gap == 0 {
		return 0, nil
	}
	debits := r.matches.FreeDebits(c.Scope, ledger.Between(p.At+1, p.At.Add(match.LongestLag)))
	debits = append(slices.DeleteFunc(debits, func(item match.Member) bool { return c.expects(&item) }), assumed...)
	debits = slices.DeleteFunc(debits, func(item match.Member) bool { return item.At <= p.At || item.At.Add(-item.Lead()) > p.At })
	slices.SortStableFunc(debits, func(a, b match.Member) int { return cmp.Compare(a.At, b.At) })
	accountsFor := func(shift ledger.Money) bool {
		var sum ledger.Money
		return shift == gap || slices.ContainsFunc(debits, func(item match.Member) bool {
			sum += item.Amount
			return sum == gap-shift || item.Amount == gap-shift
		})
	}
	if accountsFor(0) {
		return gap, nil
	}
	if !p.pulled() {
		return 0, nil
	}
	available, _, err := r.movedAround(c, p.At)
	if slices.ContainsFunc(append(shifts(available, p.At), shifts(r.linesAround(c, p.At), p.At)...), accountsFor) {
		return gap, err
	}
	return 0, err
}

// raiseBalances raises a finding wherever the unexplained part changes. It lasts until the balances agree again.
func (r *Review) raiseBalances(c *comparison) error {
	var lasting []*Difference
	var last point
	var heldGap ledger.Money
	agreedAt := ledger.Instant(0)
	if c.opening != nil {
		agreedAt = c.opening.Opening.At
	}
	raise := func(problem ledger.Problem, p *point, amount, provider, ours ledger.Money) *Difference {
		f := r.raise(ledger.Between(p.At, p.At), Finding{Sides: noSides(), Exception: ledger.Exception{
			ID: ledger.DeriveID(problem.Code, c.Wallet.String(), p.At.String()), Problem: problem, Wallet: c.Wallet,
			Amount: amount, Reference: c.Wallet.Name, Since: p.At,
		}})
		f.Describe(text.ProviderAndBooks(provider, ours))
		return f
	}
	for n := range c.points {
		p := &c.points[n]
		if step := p.unexplained - last.unexplained; step != 0 && p.unexplained != 0 {
			f := raise(ledger.BalanceDiffers, p, step, p.Available, p.ours)
			if explained := p.Available - p.ours - p.unexplained; explained != 0 {
				f.Describe(text.WithOpenItems(text.ProviderAndBooks(p.Available, p.ours), explained))
			}
			if err := r.advise(f, c, n); err != nil {
				return err
			}
			if lead := r.lags(c.Wallet.Source, ledger.Withdrawal).Debit; p.pulled() && step < 0 && lead > 0 {
				f.waitUntil(p.Moved.Add(lead))
			} else if p.pulled() {
				f.waitUntil(p.Moved.Add(WebhookDelay))
			}
			f.during.To, lasting, p.step = ledger.Never, append(lasting, f), f
		}
		// Whatever keeps the available balances apart may also be held, so holds are compared only where those agree.
		if gap := p.Held.Value - p.held; p.Held.Given && p.Available == p.ours {
			if p.pulled() && gap != heldGap && gap != 0 {
				_, held, err := r.movedAround(c, p.At)
				if err != nil {
					return err
				}
				if slices.Contains(shifts(append(held, c.unbookedHolds...), p.At), gap-heldGap) {
					gap = heldGap
				}
			}
			if gap != heldGap && gap != 0 {
				if f := raise(ledger.HeldDiffers, p, gap-heldGap, p.Held.Value, p.held); p.pulled() {
					f.waitUntil(p.At.Add(WebhookDelay))
				}
			}
			heldGap = gap
		}

		if last = *p; p.unexplained != 0 {
			agreedAt = 0
			continue
		}
		for _, f := range lasting {
			f.during.To = max(f.during.From, p.At.Day().Start()-1)
		}
		if agreedAt != 0 {
			c.agreed = c.agreed.With(ledger.Between(agreedAt+1, p.At))
		}
		lasting, agreedAt = nil, p.At
	}
	return nil
}
