package reconcile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

// differencePrefix starts the id of the correction that books the difference between a line and its movement.
const differencePrefix = "difference-"

// adoption is lines with the stand-ins that book them.
type adoption struct{ lines, items []int32 }

// pair runs the rules, strongest first.
func (s *surveyor) pair(c *check) error {
	adoptions := s.setAdoptionsAside(c)
	if err := s.applyMatches(c); err != nil {
		return err
	}
	c.ByNames()
	c.ByOriginals()
	c.ByNamesLoosely()
	if c.subject == schema.WalletStatement {
		s.vouchForIDs(c)
		c.CancelOut(c.passedOn)
	}
	c.pairByAmounts()
	c.pairAdoptions(adoptions)
	c.raiseSightings()
	return nil
}

// pairByAmounts first takes every webhook to have been sent at once, as nearly all are, and only then allows for a wait.
func (c *check) pairByAmounts() {
	if slices.ContainsFunc(c.facts, func(f itemFacts) bool { return f.queueHours > 0 }) {
		c.ByAmountsWhereSure()
		for _, i := range match.FreeOf(c.Items) {
			item, facts := &c.Items[i], c.facts[i]
			item.From = min(item.From, after(item.At, -facts.lead()-time.Duration(facts.queueHours)*time.Hour).Day())
		}
	}
	c.ByAmounts()
}

// noteDecisions gives each check the adoptions and matches of its lines, and an empty list for each key that those name, for readLines to fill.
func (s *surveyor) noteDecisions() error {
	checks := map[target]*check{}
	for _, c := range s.checks {
		checks[c.target] = c
	}
	name := func(c *check, keys []schema.LineKey) {
		for _, key := range keys {
			c.named[key] = nil
		}
	}
	decisions, err := s.view.Decisions()
	for i := range decisions {
		d := &decisions[i]
		if d.UndoneBy != "" {
			continue
		}
		if d.Match != nil {
			if c := checks[target{subject: d.Match.Subject, wallet: d.Match.Wallet}]; c != nil {
				name(c, d.Match.Lines)
				c.matched = append(c.matched, d.Match)
			}
		}
		for n := range d.StandIns {
			standIn := &d.StandIns[n]
			if c := s.statementsOf(standIn.Operation.Wallet(standIn.Wallet)); c != nil {
				if name(c, standIn.Lines()); d.Kind == schema.KindAdopt {
					c.adopted = append(c.adopted, standIn)
				}
			}
		}
	}
	return err
}

// freeLines returns a free line for each key that has one.
func (c *check) freeLines(keys []schema.LineKey) (lines []int32) {
	for _, key := range keys {
		if i := slices.IndexFunc(c.named[key], func(l int32) bool { return c.Lines[l].Tie == match.Free }); i >= 0 {
			lines = append(lines, c.named[key][i])
		}
	}
	return lines
}

// setAdoptionsAside keeps adopted lines and their stand-ins out of the matching. A line whose stand-in
// a webhook has replaced is an ordinary line again.
func (s *surveyor) setAdoptionsAside(c *check) (adoptions []adoption) {
	setAside := func(lines, items []int32) {
		c.setLines(lines, match.Aside)
		for _, i := range items {
			c.Items[i].Tie = match.Aside
		}
		adoptions = append(adoptions, adoption{lines, items})
	}
	freeItems := func(of supplied) []int32 {
		return slices.DeleteFunc(slices.Clone(s.standIns[of]), func(i int32) bool { return c.Items[i].Tie != match.Free })
	}
	// The parts of one payment may be adopted one by one, and still make one movement.
	var joined []supplied
	parts := map[supplied][]schema.LineKey{}

	for _, standIn := range c.adopted {
		of, lines := supplied{standIn.Operation, standIn.Wallet}, c.freeLines(standIn.Lines())
		amount, isDifference := match.Sum(c.Lines, lines), strings.HasPrefix(standIn.Operation.ID, differencePrefix)
		if isDifference {
			amount = availableBy(standIn)
		}
		items := slices.DeleteFunc(freeItems(of), func(i int32) bool { return c.Items[i].Amount != amount })
		switch {
		case lines == nil:
		case len(items) == 0:
			joined, parts[of] = append(joined, of), append(parts[of], standIn.Lines()...)
		case isDifference:
			// What is left of the line is for its own movement to match.
			c.Lines[lines[0]].Amount -= amount
			c.Items[items[0]].Tie, c.facts[items[0]].trusted = match.Aside, true
		default:
			nearest := max(slices.IndexFunc(items, func(i int32) bool { return c.Items[i].At == standIn.At }), 0)
			setAside(lines, items[nearest:nearest+1])
		}
	}
	for _, of := range joined {
		if lines, items := c.freeLines(distinct(parts[of])), freeItems(of); len(items) > 0 && match.Sum(c.Lines, lines) == match.Sum(c.Items, items) {
			setAside(lines, items)
		}
	}
	return adoptions
}

func (c *check) setLines(lines []int32, state int32) {
	for _, l := range lines {
		c.Lines[l].Tie = state
	}
}

// pairAdoptions offers adopted lines the delivered movements that no other line took. One that
// finds a partner is in the books twice; the rest are matched with their stand-ins.
func (c *check) pairAdoptions(adoptions []adoption) {
	if adoptions == nil {
		return
	}
	// A pool of its own keeps these lines from disturbing the others.
	var trial match.Pool
	var owners []int
	for n, adopted := range adoptions {
		for _, l := range adopted.lines {
			trial.Lines, owners = append(trial.Lines, c.Lines[l]), append(owners, n)
			trial.Lines[len(trial.Lines)-1].Tie = match.Free
		}
	}
	delivered := slices.DeleteFunc(match.FreeOf(c.Items), func(i int32) bool { return c.facts[i].standIn })
	for _, i := range delivered {
		trial.Items = append(trial.Items, c.Items[i])
	}
	trial.ByNames()
	trial.ByAmounts()
	for t := range trial.Ties {
		var lines, items []int32
		trialLines, trialItems := trial.Members(&trial.Ties[t])
		for _, i := range trialItems {
			items = append(items, delivered[i])
		}
		for _, l := range trialLines {
			if adopted := &adoptions[owners[l]]; adopted.lines != nil {
				lines, items = append(lines, adopted.lines...), append(items, adopted.items...)
				adopted.lines = nil
			}
		}
		if lines != nil {
			c.Tie(match.ByAdoption, match.Surplus, lines, items)
		}
	}
	for _, adopted := range adoptions {
		if adopted.lines != nil {
			c.Tie(match.ByAdoption, match.Matched, adopted.lines, adopted.items)
		}
	}
}

// applyMatches ties what people have matched. A match lapses while any of its lines or operations is gone.
func (s *surveyor) applyMatches(c *check) error {
	if len(c.matched) == 0 {
		return nil
	}
	var ids []string
	for _, m := range c.matched {
		for _, key := range m.Operations {
			ids = append(ids, key.ID)
		}
	}
	operations, err := s.view.Find(ids...)
	rows, itemsByRow := map[ledger.Key]int32{}, map[int32][]int32{}
	for _, operation := range operations {
		rows[operation.Key], itemsByRow[int32(operation.Row)] = int32(operation.Row), nil
	}
	for i := range c.Items {
		if items, wanted := itemsByRow[c.Items[i].Row]; wanted {
			itemsByRow[c.Items[i].Row] = append(items, int32(i))
		}
	}

	for _, m := range c.matched {
		lines := c.freeLines(m.Lines)
		whole := len(lines) == len(m.Lines)
		var items []int32
		for _, key := range m.Operations {
			own := slices.DeleteFunc(slices.Clone(itemsByRow[rows[key]]), func(i int32) bool { return c.Items[i].Tie != match.Free })
			items, whole = append(items, own...), whole && len(own) > 0
		}
		if whole {
			c.Join(match.ByHand, lines, c.meant(items, match.Sum(c.Lines, lines), len(m.Operations)))
		}
	}
	return err
}

// meant narrows the items of a match's operations to those that its lines are about: a hold, say, and not its release.
func (c *check) meant(items []int32, amount ledger.Money, operations int) []int32 {
	if len(items) == operations || match.Sum(c.Items, items) == amount {
		return items
	}
	sameWay := slices.DeleteFunc(slices.Clone(items), func(i int32) bool { return (c.Items[i].Amount > 0) != (amount > 0) })
	if len(sameWay) == 0 {
		return items
	}
	return sameWay
}

// raiseSightings frees each sighting that neither the books nor a statement knows of, so that it counts as missing.
// Its amount is not compared, because an API that lists no movements gives no fee either.
func (c *check) raiseSightings() {
	type sighting struct {
		id   match.Name
		sign int
	}
	of := func(member *match.Member) sighting {
		return sighting{member.Names[match.ProviderID], cmp.Compare(member.Amount, 0)}
	}
	unknown := map[sighting]int{}
	for _, imported := range c.imports {
		for l := imported.first; l < imported.end && imported.sightings(); l++ {
			unknown[of(&c.Lines[l])] = l
		}
	}
	if len(unknown) == 0 {
		return
	}
	for i := range c.Items {
		delete(unknown, of(&c.Items[i]))
	}
	for _, id := range c.forfeited {
		delete(unknown, sighting{id, 0})
	}
	for l := range c.Lines {
		if line := &c.Lines[l]; line.Tie != match.Aside {
			delete(unknown, of(line))
			delete(unknown, sighting{line.Names[match.Other], cmp.Compare(line.Amount, 0)})
		}
	}
	for _, l := range unknown {
		c.Lines[l].Tie = match.Free
	}
}
