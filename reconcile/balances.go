package reconcile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

// balances is a wallet's side of a check that compares balances.
type balances struct {
	// base is the books' balance before the first day read.
	base        books.Balance
	heldChanges []change
	points      []point
	// agreed is the time between balances that agree with the books.
	agreed spans
}

type change struct {
	at     ledger.Instant
	amount ledger.Money
}

// point is a balance that the provider stated, and how it compares.
type point struct {
	schema.StatedBalance
	ours, held ledger.Money
	// open is what the open items explain, reserved what money in flight does, such as a withdrawal yet to be announced.
	open, reserved, unexplained ledger.Money
}

// readPoints gathers the stated balances in order. Of two files that share a day, the one with more of its lines counts.
func (c *check) readPoints() {
	fullest := map[ledger.Day]int{}
	for _, imported := range c.imports {
		for _, day := range imported.days {
			fullest[day.day] = max(fullest[day.day], day.lines)
		}
	}
	points := map[ledger.Instant]point{}
	for _, imported := range slices.Backward(c.imports) {
		partial := map[ledger.Day]bool{}
		var stated []schema.StatedBalance
		for _, day := range imported.days {
			if partial[day.day] = day.lines < fullest[day.day] && imported.Import.Through == 0; day.closing.Given {
				stated = append(stated, schema.StatedBalance{At: day.day.End(), Available: day.closing.Value})
			}
		}
		for _, balance := range append(stated, imported.Import.Balances...) {
			if imported.sightings() {
				balance.Moved = cmp.Or(balance.Moved, balance.At)
			}
			day := balance.At.Day()
			stale := partial[day] && balance.At == day.End() || c.opening != nil && balance.At < c.opening.Opening.At
			if balance.At = imported.known(balance.At); !stale {
				points[balance.At] = point{StatedBalance: balance}
			}
		}
	}
	c.points = slices.SortedFunc(maps.Values(points), func(a, b point) int { return cmp.Compare(a.At, b.At) })
}

// pointAfter returns the index of the first point that includes an instant.
func (c *check) pointAfter(at ledger.Instant) int {
	return sort.Search(len(c.points), func(p int) bool { return c.points[p].At >= at })
}

// eachChange yields how a tie moves the provider's balance away from ours, and back.
func (c *check) eachChange(t int, visit func(at ledger.Instant, amount ledger.Money)) {
	tie := &c.Ties[t]
	if tie.Verdict == match.Matched && tie.First == tie.Last || !c.matters(tie) {
		return
	}
	lines, items := c.Members(tie)
	total := match.Sum(c.Lines, lines)
	for _, l := range lines {
		visit(c.Lines[l].At, c.Lines[l].Amount)
	}
	for _, i := range items {
		if item := &c.Items[i]; !c.facts[i].trusted {
			visit(item.At, -item.Amount)
			total -= item.Amount
		}
	}
	if total != 0 && c.ends[t] != 0 {
		visit(c.ends[t], -total)
	}
}

// checkBalances raises each difference between the provider's balances and ours that the open items do not explain.
func (s *surveyor) checkBalances(c *check) error {
	if c.readPoints(); len(c.points) == 0 {
		return nil
	}
	before, err := s.view.Balances(books.Selection(c.wallet), s.start.Start()-1)
	if err != nil {
		return err
	}
	if len(before) > 0 {
		c.base = before[0]
	}
	// Each of these has what changed since the point before, and a last element for what came after all.
	ours, held, open := make([]ledger.Money, len(c.points)+1), make([]ledger.Money, len(c.points)+1), make([]ledger.Money, len(c.points)+1)
	early, suspects := make([][]int32, len(ours)), make([][]int, len(ours))
	for i := range c.Items {
		item, facts := &c.Items[i], c.facts[i]
		next := c.pointAfter(item.At)
		ours[next] += item.Amount
		for p := next - 1; p >= 0 && facts.trusted && c.points[p].At >= after(item.At, -facts.lead()); p-- {
			early[p] = append(early[p], int32(i))
		}
	}
	for _, change := range c.heldChanges {
		held[c.pointAfter(change.at)] += change.amount
	}
	for t := range c.Ties {
		tie := &c.Ties[t]
		c.eachChange(t, func(at ledger.Instant, amount ledger.Money) { open[c.pointAfter(at)] += amount })
		if tie.Verdict != match.Matched && c.findings[t] != nil {
			p := c.pointAfter(tie.Last)
			suspects[p] = append(suspects[p], t)
		}
	}

	last, nearby := point{ours: c.base.Available, held: c.base.Held}, c.nearby()
	for n := range c.points {
		p := &c.points[n]
		p.ours, p.held, p.open = last.ours+ours[n], last.held+held[n], last.open+open[n]
		if gap := p.Available - p.ours - p.open; gap != last.unexplained && gap != 0 {
			// A day's last row, once dropped, shows only in the next day's balance.
			p.open -= c.discount(slices.Concat(suspects[max(n-1, 0):n+1]...), last.unexplained-gap, p.At)
			rest := p.Available - p.ours - p.open - last.unexplained
			if p.reserved = c.reserved(early[n], rest); p.pulled() && p.reserved != rest && nearby.explain(p, early[n], rest) {
				p.reserved = rest
			}
		}
		p.unexplained = p.Available - p.ours - p.open - p.reserved
		last = *p
	}
	c.forgiveReservations(s.lags(c.wallet.Source, ledger.Withdrawal).Debit)
	return s.raiseBalances(c, nearby)
}

// discount finds open items that add up to an excess: a row that was dropped from a file, or typed
// into it, never reached its running balance. It ends them at an instant and returns their sum, or zero.
func (c *check) discount(suspects []int, excess ledger.Money, at ledger.Instant) ledger.Money {
	suspects = slices.DeleteFunc(suspects, func(t int) bool { return c.ends[t] != 0 })
	choices := [][]int{suspects, slices.DeleteFunc(slices.Clone(suspects), func(t int) bool { return !c.findings[t].Is(NotOnStatement) })}
	for n := range suspects {
		choices = append(choices, suspects[n:n+1])
	}
	for _, ties := range choices {
		var sum ledger.Money
		for _, t := range ties {
			c.eachChange(t, func(_ ledger.Instant, amount ledger.Money) { sum += amount })
		}
		if sum == excess {
			for _, t := range ties {
				c.ends[t] = at
			}
			return sum
		}
	}
	return 0
}

// reserved returns a gap if debits that were announced soon after account for it, and otherwise zero.
func (c *check) reserved(early []int32, gap ledger.Money) ledger.Money {
	slices.SortFunc(early, func(a, b int32) int { return cmp.Compare(c.Items[a].At, c.Items[b].At) })
	var sum ledger.Money
	for _, i := range early {
		if sum += c.Items[i].Amount; sum == gap || c.Items[i].Amount == gap {
			return gap
		}
	}
	return 0
}

// raiseBalances raises a finding wherever the unexplained part changes. It lasts until the balances agree again.
func (s *surveyor) raiseBalances(c *check, nearby nearby) error {
	var lasting []*finding
	var last point
	var heldGap ledger.Money
	agreedAt := ledger.Instant(0)
	if c.opening != nil {
		agreedAt = c.opening.Opening.At
	}
	raise := func(problem ledger.Problem, p *point, amount, provider, ours ledger.Money) *finding {
		f := &finding{during: span{p.At, p.At}, Finding: Finding{Sides: noSides(), Exception: ledger.Exception{
			ID: ledger.DeriveID(problem.Code, c.wallet.String(), p.At.String()), Problem: problem, Wallet: c.wallet,
			Amount: amount, Reference: c.wallet.Name, Since: p.At, Detail: fmt.Sprintf("provider %s, books %s", provider, ours),
		}}}
		s.findings = append(s.findings, f)
		return f
	}
	for n := range c.points {
		p := &c.points[n]
		if step := p.unexplained - last.unexplained; step != 0 && p.unexplained != 0 {
			f := raise(BalanceDiffers, p, step, p.Available, p.ours)
			if explained := p.Available - p.ours - p.unexplained; explained != 0 {
				f.Detail += fmt.Sprintf(", open items %s", explained)
			}
			if err := s.advise(f, c, n); err != nil {
				return err
			}
			if lead := s.lags(c.wallet.Source, ledger.Withdrawal).Debit; p.pulled() && step < 0 && lead > 0 {
				f.waitUntil(after(p.Moved, lead))
			} else if p.pulled() {
				f.waitUntil(after(p.Moved, WebhookDelay))
			}
			f.during.to, lasting = never, append(lasting, f)
		}
		// Whatever keeps the available balances apart may also be held, so holds are compared only where those agree.
		if gap := p.Held.Value - p.held; p.Held.Given && p.Available == p.ours {
			if p.pulled() && gap != heldGap && gap != 0 && slices.Contains(nearby.held(p.At), gap-heldGap) {
				gap = heldGap
			}
			if gap != heldGap && gap != 0 {
				if f := raise(HeldDiffers, p, gap-heldGap, p.Held.Value, p.held); p.pulled() {
					f.waitUntil(after(p.At, WebhookDelay))
				}
			}
			heldGap = gap
		}

		if last = *p; p.unexplained != 0 {
			agreedAt = 0
			continue
		}
		for _, f := range lasting {
			f.during.to = max(f.during.from, p.At.Day().Start()-1)
		}
		if agreedAt != 0 {
			c.agreed = c.agreed.with(span{agreedAt + 1, p.At})
		}
		lasting, agreedAt = nil, p.At
	}
	return nil
}

func noSides() Sides { return Sides{Lines: []books.Line{}, Items: []Item{}} }
