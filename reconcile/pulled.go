package reconcile

import (
	"cmp"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/match"
)

// WebhookDelay is how long a webhook may be on its way, and how far our clock may be from a provider's.
// A file is older than that by the time it is imported; an API's answer is not.
const WebhookDelay = 2 * time.Minute

// pulled reports whether a balance was read from an API while money may have been moving.
func (p *point) pulled() bool { return p.Moved != 0 }

// waitUntil makes a finding a matter of timing until the clock reaches an instant.
func (f *finding) waitUntil(ripe ledger.Instant) {
	f.lag, f.ripe = InFlight, ripe
}

// allowForPull completes the finding of a line that the books lack, if a pull brought it.
func (c *check) allowForPull(f *finding, l int32) {
	imported, line := &c.imports[sort.Search(len(c.imports), func(n int) bool { return c.imports[n].end > int(l) })], &f.Lines[0]
	if ripe := after(line.At, WebhookDelay); ripe > imported.At && (imported.sightings() || imported.Import.Through != 0) {
		f.waitUntil(ripe)
	}
	if line.Amount == 0 {
		// This finding says why the provider holds less, so no mismatch need say it again.
		f.Amount = -line.Gross.Value
		c.heldChanges = append(c.heldChanges, change{line.At, f.Amount})
	}
}

// shifts returns how much a balance at an instant would differ, had it been read up to WebhookDelay earlier or later.
type shifts func(at ledger.Instant) []ledger.Money

// shiftsOf gathers the changes only when first asked, since most balances agree.
func shiftsOf(gather func() []change) shifts {
	sorted := sync.OnceValue(func() []change {
		changes := gather()
		slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
		return changes
	})
	return func(at ledger.Instant) (found []ledger.Money) {
		changes := sorted()
		next := sort.Search(len(changes), func(i int) bool { return changes[i].at > at })
		var later, earlier ledger.Money
		for i := next; i < len(changes) && changes[i].at <= after(at, WebhookDelay); i++ {
			later += changes[i].amount
			found = append(found, later)
		}
		for i := next - 1; i >= 0 && changes[i].at >= after(at, -WebhookDelay); i-- {
			earlier -= changes[i].amount
			found = append(found, earlier)
		}
		return found
	}
}

// nearby looks at what moved around a pulled balance, whose exact instant only the provider knows.
type nearby struct {
	check              *check
	items, lines, held shifts
}

func (c *check) nearby() nearby {
	of := func(members []match.Member) shifts {
		return shiftsOf(func() []change {
			changes := make([]change, len(members))
			for i := range members {
				changes[i] = change{members[i].At, members[i].Amount}
			}
			return changes
		})
	}
	return nearby{c, of(c.Items), of(c.Lines), shiftsOf(func() []change { return c.heldChanges })}
}

// explain reports whether the instant of reading accounts for a gap, alone or with debits announced soon after.
func (n nearby) explain(p *point, early []int32, gap ledger.Money) bool {
	return slices.ContainsFunc(append(n.items(p.At), n.lines(p.At)...), func(shift ledger.Money) bool {
		return n.check.reserved(early, gap-shift) == gap-shift
	})
}

// forgiveReservations explains a dip in pulled balances that ended by itself, as when a withdrawal is reserved and then fails.
func (c *check) forgiveReservations(lead time.Duration) {
	var level ledger.Money
	for n := 0; n < len(c.points) && lead > 0; n++ {
		end := n
		for end < len(c.points) && c.points[end].pulled() && c.points[end].unexplained < level && c.points[end].At <= after(c.points[n].At, lead) {
			end++
		}
		for i := n; i < end && end < len(c.points) && c.points[end].unexplained == level; i++ {
			p := &c.points[i]
			p.reserved, p.unexplained = p.reserved+p.unexplained-level, level
		}
		level = c.points[n].unexplained
	}
}
