package match

import (
	"cmp"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
)

// widestGroup bounds the work on a name that very many items share, which then says little anyway.
const widestGroup = 64

// passes are the items' names in the order in which they are tried.
func passes() [4]IDKind { return [...]IDKind{ProviderID, EndToEndID, Other, Reference} }

func (s IDKind) rule() Rule {
	return [...]Rule{ProviderID: ByProviderID, EndToEndID: ByEndToEndID, Reference: ByReference, Other: ByProviderID}[s]
}

// byNames matches free lines and items that share a name and agree in amount, one to one or in their sum.
func (p *pool) byNames() {
	for _, kind := range passes() {
		p.byName(kind)
	}
}

func (p *pool) byName(kind IDKind) {
	p.eachName(kind, func(lines, items []int32) {
		if len(lines) > 1 || len(items) > 1 {
			p.eachAmount(lines, items, func(lines, items []int32) { p.pairSameName(kind, lines, items) })
			p.pairRuns(kind, stillFree(p.lines, slices.Clone(lines)), items)
			lines, items = stillFree(p.lines, lines), stillFree(p.items, items)
		}
		if len(lines) > 0 && len(items) > 0 && sumOf(p.lines, lines) == sumOf(p.items, items) {
			p.group(kind.rule(), Matched, lines, items)
		}
	})
}

// byOriginals matches what byNames left of refunds and returns whose lines carry the end-to-end id
// of the operation that they take from, and not their own.
func (p *pool) byOriginals() {
	wanted := map[Name]bool{}
	for _, i := range freeOf(p.items) {
		if original := p.items[i].Names[Other]; original != 0 {
			wanted[original] = true
		}
	}
	if len(wanted) == 0 {
		return
	}
	originals := map[Name]Name{}
	for i := range p.items {
		if names := &p.items[i].Names; names[EndToEndID] != 0 && wanted[names[ProviderID]] {
			originals[names[EndToEndID]] = names[ProviderID]
		}
	}
	// For one pass, such a line carries the original's id in place of its end-to-end id.
	renamed := map[int32]Name{}
	for _, l := range freeOf(p.lines) {
		if name := &p.lines[l].Names[EndToEndID]; originals[*name] != 0 {
			renamed[l], *name = *name, originals[*name]
		}
	}
	if len(renamed) > 0 {
		p.byName(Other)
	}
	for l, name := range renamed {
		p.lines[l].Names[EndToEndID] = name
	}
}

// pairRuns matches each run of lines that have one time, such as a gross and its fee, with the only item of their sum.
// Where lines have only days a run may hold several movements, so it then tries each line with the next.
func (p *pool) pairRuns(kind IDKind, lines, items []int32) {
	pair := func(run []int32) bool {
		sum := sumOf(p.lines, run)
		fitting := slices.DeleteFunc(slices.Clone(items), func(i int32) bool { return p.items[i].group != free || p.items[i].Amount != sum })
		if len(fitting) == 1 {
			p.group(kind.rule(), Matched, run, fitting)
		}
		return len(fitting) == 1
	}
	slices.SortStableFunc(lines, func(a, b int32) int { return cmp.Compare(p.lines[a].At, p.lines[b].At) })
	for start, end := 0, 0; start < len(lines) && len(items) <= widestGroup; start = end {
		for end < len(lines) && p.lines[lines[end]].At == p.lines[lines[start]].At {
			end++
		}
		if end-start < 2 || pair(lines[start:end]) || kind != ProviderID {
			continue
		}
		for first := start; first+1 < end; first++ {
			if pair(lines[first : first+2]) {
				first++
			}
		}
	}
}

// pairSameName pairs lines and items that have one name and one amount.
func (p *pool) pairSameName(kind IDKind, lines, items []int32) {
	if slices.ContainsFunc(items, func(i int32) bool { return p.items[i].Row != p.items[items[0]].Row }) {
		p.groupRivals(kind.rule(), p.pairByDate(kind.rule(), lines, items, 0))
		return
	}
	for i := range min(len(lines), len(items)) {
		if !contradicts(kind, &p.lines[lines[i]], &p.items[items[i]]) {
			p.group(kind.rule(), Matched, lines[i:i+1], items[i:i+1])
		}
	}
}

// byNamesLoosely gives each line that byNames left to the nearest item of its name, whatever their amounts.
func (p *pool) byNamesLoosely() {
	for _, kind := range passes() {
		p.eachName(kind, func(lines, items []int32) {
			if len(items) > widestGroup {
				return
			}
			claimed := map[int32][]int32{}
			for _, l := range lines {
				line := &p.lines[l]
				nearest := slices.MinFunc(items, func(a, b int32) int { return closer(line, &p.items[a], &p.items[b]) })
				if !contradicts(kind, line, &p.items[nearest]) {
					claimed[nearest] = append(claimed[nearest], l)
				}
			}
			for n, i := range items {
				if own := claimed[i]; own != nil && p.plausible(kind, own, &p.items[i]) {
					p.join(kind.rule(), own, items[n:n+1])
				}
			}
		})
	}
}

// closer orders two items by how well they suit a line: by days apart, then by amount.
func closer(line, a, b *Member) int {
	apart := func(item *Member) int { return int(max(item.From-line.From, line.From-item.To, 0)) }
	return cmp.Or(cmp.Compare(apart(a), apart(b)), cmp.Compare((a.Amount-line.Amount).Abs(), (b.Amount-line.Amount).Abs()))
}

// plausible keeps a refund or dispute apart from the payment whose names it carries.
// It takes two of three: the operation's own id, the date, the direction.
func (p *pool) plausible(kind IDKind, lines []int32, item *Member) bool {
	day := p.lines[lines[0]].From
	byID, near, sameWay := kind == ProviderID, item.From <= day && day <= item.To, (sumOf(p.lines, lines) > 0) == (item.Amount > 0)
	return byID && near || byID && sameWay || near && sameWay
}

// byTotals matches orders, each against all the payments that name it.
func (p *pool) byTotals() {
	repaid := func(i int32) bool { return p.items[i].Is(Repaid) }
	for _, kind := range [...]IDKind{Reference, ProviderID, EndToEndID} {
		p.eachName(kind, func(lines, items []int32) {
			owed := sumOf(p.lines, lines)
			slices.SortStableFunc(items, func(a, b int32) int { return cmp.Compare(p.items[a].At, p.items[b].At) })
			// A payment that was given back counts only where no other does.
			kept := slices.DeleteFunc(slices.Clone(items), repaid)
			if len(kept) == 0 {
				kept = items[:1]
			}
			if sumOf(p.items, items) == owed {
				kept = items
			}
			for _, i := range items {
				p.items[i].group = aside
			}
			whole := slices.IndexFunc(kept, func(i int32) bool { return p.items[i].Amount == owed })
			if whole < 0 {
				p.join(kind.rule(), lines, kept)
				return
			}
			p.group(kind.rule(), Matched, lines, kept[whole:whole+1])
			for n := range kept {
				if p.items[kept[n]].Wallet != p.items[kept[whole]].Wallet {
					p.group(kind.rule(), SurplusElsewhere, nil, kept[n:n+1])
				} else if n != whole {
					p.group(kind.rule(), Surplus, nil, kept[n:n+1])
				}
			}
		})
	}
}

// eachSameID yields the free lines, grouped by their strongest id, oldest first. A reference is no id: many lines share one.
func (p *pool) eachSameID(visit func(lines []int32)) {
	groups := map[Name][]int32{}
	left := freeOf(p.lines)
	id := func(line *Member) Name {
		if line.Names[ProviderID] == 0 && line.Trusted.Has(ProviderID) {
			return line.Names[Other]
		}
		return cmp.Or(line.Names[ProviderID], line.Names[EndToEndID])
	}
	for _, l := range left {
		if name := id(&p.lines[l]); name != 0 {
			groups[name] = append(groups[name], l)
		}
	}
	for n, l := range left {
		if group := groups[id(&p.lines[l])]; group == nil {
			visit(left[n : n+1])
		} else if group[0] == l {
			// Lines of different imports are in no order.
			visit(slices.SortedStableFunc(slices.Values(group), func(a, b int32) int { return cmp.Compare(p.lines[a].At, p.lines[b].At) }))
		}
	}
}

// cancelOut groups free lines of one id that took money out and then put it all back, as a failed refund's do.
// It does the same for the lines of the payments in passedOn, which gave away all that they brought.
func (p *pool) cancelOut(passedOn map[Name]bool) {
	p.eachSameID(func(lines []int32) {
		first := &p.lines[lines[0]]
		if len(lines) > 1 && sumOf(p.lines, lines) == 0 && (first.Amount < 0 || slices.ContainsFunc(first.Names[:], func(name Name) bool { return name != 0 && passedOn[name] })) {
			p.group(ByProviderID, Cancelled, lines, nil)
		}
	})
}

// contradicts reports whether a line and an item that share a name differ in a stronger one.
func contradicts(shared IDKind, line, item *Member) bool {
	both := line.Trusted & item.Trusted
	id := line.Names[ProviderID]
	return shared != ProviderID && both.Has(ProviderID) && id != 0 && id != item.Names[ProviderID] && id != item.Names[Other] ||
		shared == Reference && both.Has(EndToEndID) && line.Names[EndToEndID] != item.Names[EndToEndID]
}

// eachName calls visit with the free items that share a name of one kind, and the free lines that carry it
// in any column. The slices are good only during the call.
func (p *pool) eachName(kind IDKind, visit func(lines, items []int32)) {
	lines, items := freeOf(p.lines), freeOf(p.items)
	items = slices.DeleteFunc(items, func(i int32) bool { return p.items[i].Names[kind] == 0 })
	if len(lines) == 0 || len(items) == 0 {
		return
	}
	// Groups are linked lists in flat arrays. Each link is a place in lines or items, plus one.
	head := make(map[Name]int32, len(items))
	nextItem, firstLine, nextLine := make([]int32, len(items)), make([]int32, len(items)), make([]int32, len(lines))
	for n, i := range slices.Backward(items) {
		name := p.items[i].Names[kind]
		nextItem[n], head[name] = head[name], int32(n+1)
	}
	for n, l := range slices.Backward(lines) {
		for _, name := range p.lines[l].Names {
			if name == 0 {
				continue
			}
			if group := head[name]; group != 0 {
				nextLine[n], firstLine[group-1] = firstLine[group-1], int32(n+1)
				break
			}
		}
	}

	var groupLines, groupItems []int32
	for group, first := range firstLine {
		if first == 0 {
			continue
		}
		groupLines, groupItems = groupLines[:0], groupItems[:0]
		for link := int32(group + 1); link != 0; link = nextItem[link-1] {
			groupItems = append(groupItems, items[link-1])
		}
		judges := groupItems[:min(len(groupItems), widestGroup)]
		for link := first; link != 0; link = nextLine[link-1] {
			line := &p.lines[lines[link-1]]
			if slices.ContainsFunc(judges, func(i int32) bool { return !contradicts(kind, line, &p.items[i]) }) {
				groupLines = append(groupLines, lines[link-1])
			}
		}
		if kind == Reference {
			p.eachUse(groupLines, groupItems, visit)
		} else if len(groupLines) > 0 {
			visit(groupLines, groupItems)
		}
	}
}

// referenceLife is how long a merchant's reference may go unused and still be one sale's. Renewals and order numbers recur.
const referenceLife = 90 * 24 * time.Hour

// eachUse parts the lines and items of one reference wherever it went unused for longer than that.
func (p *pool) eachUse(lines, items []int32, visit func(lines, items []int32)) {
	times := make([]ledger.Instant, 0, 8) // on the stack, for nearly every reference
	for _, l := range lines {
		times = append(times, p.lines[l].At)
	}
	for _, i := range items {
		times = append(times, p.items[i].At)
	}
	slices.Sort(times)
	for start, end := 0, 1; end <= len(times); end++ {
		if end < len(times) && times[end] <= times[end-1].Add(referenceLife)+1 {
			continue
		}
		ownLines, ownItems := lines, items
		if end-start < len(times) {
			use := ledger.Between(times[start], times[end-1])
			ownLines, ownItems = during(use, p.lines, lines), during(use, p.items, items)
		}
		if start = end; len(ownLines) > 0 && len(ownItems) > 0 {
			visit(ownLines, ownItems)
		}
	}
}

func during(span ledger.Span, members []Member, indexes []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(indexes), func(i int32) bool { return !span.Has(members[i].At) })
}
