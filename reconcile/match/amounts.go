package match

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
)

// byAmounts matches free lines and items of equal amount where only one pairing fits their dates.
// Run it after the names: whatever is left has no name in common, so two ids of one kind are two different ids.
// It first takes every webhook to have been sent at once, as nearly all are, and only then allows for a wait.
func (p *pool) byAmounts() {
	p.eachAmount(freeOf(p.lines), freeOf(p.items), func(lines, items []int32) {
		rivals := p.pairByDate(ByAmount, lines, items, ^IDKinds(0))
		if slices.ContainsFunc(items, func(i int32) bool { return p.items[i].queueHours > 0 }) {
			rivals = p.pairByDateAfterWait(lines, items)
		}
		p.groupRivals(ByAmount, rivals)
	})
}

func (p *pool) pairByDateAfterWait(lines, items []int32) []rivals {
	lines, items = stillFree(p.lines, slices.Clone(lines)), stillFree(p.items, slices.Clone(items))
	sortByAmount(p.items, items)
	usual := make(map[int32]ledger.Day, len(items))
	for _, i := range items {
		item := &p.items[i]
		usual[i], item.From = item.From, min(item.From, item.At.Add(-item.Lead()-time.Duration(item.queueHours)*time.Hour).Day())
	}
	rivals := p.pairByDate(ByAmount, lines, items, ^IDKinds(0))
	for i, from := range usual {
		p.items[i].From = from
	}
	return rivals
}

// rivals are lines and items that could be paired in more than one way.
type rivals struct{ lines, items []int32 }

func (p *pool) groupRivals(rule Rule, groups []rivals) {
	for _, group := range groups {
		p.group(rule, Ambiguous, group.lines, group.items)
	}
}

// cell is members of one side that nothing tells apart. Working on cells keeps
// ten thousand equal payments in a day from making a hundred million candidate pairs.
type cell struct {
	from, to ledger.Day
	trusted  IDKinds
	isLine   bool
	members  []int32

	// fits are the cells on the other side that it could be paired with; open counts those not yet paired.
	fits         []int
	open         int
	seen, paired bool
}

// pairByDate matches lines and items of one amount, and returns those that it cannot. Two that both have a trusted id of a kind in telling never fit.
func (p *pool) pairByDate(rule Rule, lines, items []int32, telling IDKinds) (ambiguous []rivals) {
	cells := appendCells(nil, p.lines, lines, telling, true)
	lineCells := len(cells)
	cells = appendCells(cells, p.items, items, telling, false)
	for i := lineCells; i < len(cells); i++ {
		item := &cells[i]
		l := sort.Search(lineCells, func(l int) bool { return cells[l].from >= item.from })
		for ; l < lineCells && cells[l].from <= item.to; l++ {
			if line := &cells[l]; line.trusted&item.trusted == 0 {
				line.fits, item.fits = append(line.fits, i), append(item.fits, l)
				line.open++
				item.open++
			}
		}
	}
	for start := range lineCells {
		if cells[start].seen || cells[start].fits == nil {
			continue
		}
		group := connected(cells, start)
		if pairs := onlyPairing(cells, group); pairs != nil {
			for _, pair := range pairs {
				p.group(rule, Matched, cells[pair[0]].members, cells[pair[1]].members)
			}
			continue
		}
		var rivalLines, rivalItems []int32
		for _, c := range group {
			if cells[c].isLine {
				rivalLines = append(rivalLines, cells[c].members...)
			} else {
				rivalItems = append(rivalItems, cells[c].members...)
			}
		}
		ambiguous = append(ambiguous, rivals{rivalLines, rivalItems})
	}
	return ambiguous
}

func appendCells(cells []cell, members []Member, indexes []int32, telling IDKinds, isLine bool) []cell {
	compare := func(a, b int32) int {
		x, y := &members[a], &members[b]
		return cmp.Or(cmp.Compare(x.From, y.From), cmp.Compare(x.To, y.To), cmp.Compare(x.Trusted&telling, y.Trusted&telling))
	}
	slices.SortStableFunc(indexes, compare)
	for start, end := 0, 0; start < len(indexes); start = end {
		for end < len(indexes) && compare(indexes[start], indexes[end]) == 0 {
			end++
		}
		first := &members[indexes[start]]
		cells = append(cells, cell{from: first.From, to: first.To, trusted: first.Trusted & telling, isLine: isLine, members: indexes[start:end]})
	}
	return cells
}

// connected returns, in order, the cells that compete with one, however indirectly.
func connected(cells []cell, start int) []int {
	cells[start].seen = true
	group := []int{start}
	for next := 0; next < len(group); next++ {
		for _, other := range cells[group[next]].fits {
			if !cells[other].seen {
				cells[other].seen, group = true, append(group, other)
			}
		}
	}
	slices.Sort(group)
	return group
}

// onlyPairing returns the line and item of each pair if exactly one pairing uses every member of the group.
// Such a pairing is always found by taking, again and again, a member that has one choice left.
func onlyPairing(cells []cell, group []int) (pairs [][2]int) {
	if slices.ContainsFunc(group, func(c int) bool { return len(cells[c].members) > 1 }) {
		return nil
	}
	for queue := slices.Clone(group); len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		if cells[c].paired || cells[c].open != 1 {
			continue
		}
		partner := cells[c].fits[slices.IndexFunc(cells[c].fits, func(other int) bool { return !cells[other].paired })]
		cells[c].paired, cells[partner].paired = true, true
		pairs = append(pairs, [2]int{min(c, partner), max(c, partner)})
		for _, rival := range cells[partner].fits {
			cells[rival].open--
			queue = append(queue, rival)
		}
	}
	if 2*len(pairs) != len(group) {
		return nil
	}
	return pairs
}
