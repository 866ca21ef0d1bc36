package match

import (
	"cmp"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
)

// pool is the lines and items that may be paired with each other. Its rules never guess:
// where more than one pairing fits, they say so and pair nothing.
type pool struct {
	lines, items []Member
	groups       []grouping
	indexes      []int32
}

// The states of a member that is in no group.
const (
	free  int32 = 0
	aside int32 = -1
)

// grouping is a group whose members are still in their pool.
type grouping struct {
	rule    Rule
	verdict Verdict

	lines, items, end int32 // offsets in pool.indexes
}

func (p *pool) members(g grouping) (lines, items []int32) {
	return p.indexes[g.lines:g.items:g.items], p.indexes[g.items:g.end:g.end]
}

// fill makes a group of a grouping, in the memory that the group had.
func (p *pool) fill(group *Group, g grouping) *Group {
	lines, items := p.members(g)
	group.Rule, group.Verdict, group.Lines, group.Items = g.rule, g.verdict, group.Lines[:0], group.Items[:0]
	for _, l := range lines {
		group.Lines = append(group.Lines, p.lines[l])
	}
	for _, i := range items {
		group.Items = append(group.Items, p.items[i])
	}
	return group
}

func sumOf(members []Member, indexes []int32) (sum ledger.Money) {
	for _, i := range indexes {
		sum += members[i].Amount
	}
	return sum
}

// join groups lines and items as Matched, Unequal or Cancelled, as their amounts say.
func (p *pool) join(rule Rule, lines, items []int32) {
	switch {
	case sumOf(p.lines, lines) != sumOf(p.items, items):
		p.group(rule, Unequal, lines, items)
	case len(lines) == 0 || len(items) == 0:
		p.group(rule, Cancelled, lines, items)
	default:
		p.group(rule, Matched, lines, items)
	}
}

// group takes lines and items out of the matching.
func (p *pool) group(rule Rule, verdict Verdict, lines, items []int32) {
	start := int32(len(p.indexes))
	p.indexes = append(append(p.indexes, lines...), items...)
	p.groups = append(p.groups, grouping{rule, verdict, start, start + int32(len(lines)), int32(len(p.indexes))})
	p.set(lines, items, int32(len(p.groups)))
}

func (p *pool) set(lines, items []int32, state int32) {
	for _, l := range lines {
		p.lines[l].group = state
	}
	for _, i := range items {
		p.items[i].group = state
	}
}

// sort puts the members in the one order that every run gives them, whichever others it has. Exceptions' ids depend on it.
func (p *pool) sort() {
	SortLines(p.lines)
	sortItems(p.items)
}

// SortLines puts lines in the order of their files.
func SortLines(lines []Member) {
	slices.SortFunc(lines, func(a, b Member) int { return compareLines(&a, &b) })
}

func sortItems(items []Member) {
	slices.SortFunc(items, func(a, b Member) int { return cmp.Compare(b.order, a.order) })
}

// compareLines puts the newest import first, since it has a line's latest status and an order's latest amount.
func compareLines(a, b *Member) int {
	return cmp.Or(cmp.Compare(b.order, a.order), cmp.Compare(a.From, b.From), cmp.Compare(a.Row, b.Row))
}

// freeOf returns the indexes of the free members.
func freeOf(members []Member) (indexes []int32) {
	for i := range members {
		if members[i].group == free {
			indexes = append(indexes, int32(i))
		}
	}
	return indexes
}

func stillFree(members []Member, indexes []int32) []int32 {
	return slices.DeleteFunc(indexes, func(i int32) bool { return members[i].group != free })
}

// eachAmount calls visit with the lines and items of each amount that both sides have, oldest first.
func (p *pool) eachAmount(lines, items []int32, visit func(lines, items []int32)) {
	sortByAmount(p.lines, lines)
	sortByAmount(p.items, items)
	for len(lines) > 0 && len(items) > 0 {
		amount := min(p.lines[lines[0]].Amount, p.items[items[0]].Amount)
		l, i := leading(p.lines, lines, amount), leading(p.items, items, amount)
		if l > 0 && i > 0 {
			visit(lines[:l], items[:i])
		}
		lines, items = lines[l:], items[i:]
	}
}

func sortByAmount(members []Member, indexes []int32) {
	slices.SortFunc(indexes, func(a, b int32) int {
		if x, y := members[a].Amount, members[b].Amount; x != y {
			return cmp.Compare(x, y)
		}
		return cmp.Or(cmp.Compare(members[a].At, members[b].At), cmp.Compare(a, b))
	})
}

func leading(members []Member, indexes []int32, amount ledger.Money) (count int) {
	for count < len(indexes) && members[indexes[count]].Amount == amount {
		count++
	}
	return count
}
