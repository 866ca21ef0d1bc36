package reconcile

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
)

// WebhookDelay is how long a webhook may be on its way, and how far our clock may be from a provider's.
// A file is older than that by the time it is imported; an API's answer is not.
const WebhookDelay = 2 * time.Minute

// pulled reports whether a balance was read from an API while money may have been moving.
func (p *point) pulled() bool { return p.Moved != 0 }

// waitUntil makes a finding a matter of timing until the clock reaches an instant.
func (f *Difference) waitUntil(dueAt ledger.Instant) {
	f.lag, f.dueAt = InFlight, dueAt
}

// allowForPull completes the finding of a line that the books lack, if a pull brought it.
func (c *comparison) allowForPull(f *Difference, imported *match.Import) {
	line := &f.Lines[0]
	if dueAt := line.At.Add(WebhookDelay); dueAt > imported.At && (imported.Import.IsPartial() || imported.Import.Through != 0) {
		f.waitUntil(dueAt)
	}
	if line.Amount == 0 {
		// This finding says why the provider holds less, so no mismatch need say it again.
		f.Amount = -line.Gross.Value
		c.unbookedHolds = append(c.unbookedHolds, change{line.At, f.Amount})
	}
}

func around(at ledger.Instant) ledger.Span {
	return ledger.Between(at.Add(-WebhookDelay), at.Add(WebhookDelay))
}

// shifts returns how much a balance at an instant would differ, had it been read up to WebhookDelay earlier or later.
// Only the provider knows the exact instant of a pulled balance.
func shifts(changes []change, at ledger.Instant) (found []ledger.Money) {
	changes = slices.DeleteFunc(changes, func(c change) bool { return !around(at).Has(c.at) })
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	next := sort.Search(len(changes), func(i int) bool { return changes[i].at > at })
	var later, earlier ledger.Money
	for _, c := range changes[next:] {
		later += c.amount
		found = append(found, later)
	}
	for _, c := range slices.Backward(changes[:next]) {
		earlier -= c.amount
		found = append(found, earlier)
	}
	return found
}

// movedAround returns the changes to a wallet's balances in the books, by the operations that moved around an instant.
func (r *Review) movedAround(c *comparison, at ledger.Instant) (available, held []change, err error) {
	rows, err := r.View.MovedDuring(books.Selection(c.Wallet), around(at))
	for move, err := range r.View.MovesOf(rows) {
		if err != nil {
			return nil, nil, err
		}
		effect := move.EffectOn(c.Wallet)
		available, held = append(available, change{move.At, effect.Available}), append(held, change{move.At, effect.Held})
	}
	return available, held, err
}

// linesAround is movedAround for the wallet's lines.
func (r *Review) linesAround(c *comparison, at ledger.Instant) (changes []change) {
	var lines []match.Member
	for g := range r.matches.Balanced(c.Scope, around(at)) {
		lines = append(lines, g.Lines...)
	}
	for _, g := range c.groups {
		if g.Meets(around(at)) {
			lines = append(lines, g.Lines...)
		}
	}
	match.SortLines(lines) // those of one instant add up in their file's order
	for _, line := range lines {
		changes = append(changes, change{line.At, line.Amount})
	}
	return changes
}

// explainEndedDips explains a dip in pulled balances that ended by itself, as when a withdrawal is reserved and then fails.
func (c *comparison) explainEndedDips(lead time.Duration) {
	var level ledger.Money
	for n := 0; n < len(c.points) && lead > 0; n++ {
		end := n
		for end < len(c.points) && c.points[end].pulled() && c.points[end].unexplained < level && c.points[end].At <= c.points[n].At.Add(lead) {
			end++
		}
		for i := n; i < end && end < len(c.points) && c.points[end].unexplained == level; i++ {
			p := &c.points[i]
			p.reserved, p.unexplained = p.reserved+p.unexplained-level, level
		}
		level = c.points[n].unexplained
	}
}
