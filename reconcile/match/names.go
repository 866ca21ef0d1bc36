package match

import (
	"cmp"
	"slices"
)

// widestGroup bounds the work on a name that very many items share, which then says little anyway.
const widestGroup = 64

// passes are the items' names in the order in which they are tried.
func passes() [4]Sort { return [...]Sort{ProviderID, EndToEndID, Other, Reference} }

func (s Sort) rule() Rule {
	return [...]Rule{ProviderID: ByProviderID, EndToEndID: ByEndToEndID, Reference: ByReference, Other: ByProviderID}[s]
}

// ByNames matches free lines and items that share a name and agree in amount, one to one or in their sum.
func (p *Pool) ByNames() {
	for _, sort := range passes() {
		p.byName(sort)
	}
}

func (p *Pool) byName(sort Sort) {
	p.eachName(sort, func(lines, items []int32) {
		if len(lines) > 1 || len(items) > 1 {
			p.eachAmount(lines, items, func(lines, items []int32) { p.pairNamesakes(sort, lines, items) })
			p.pairRuns(sort, stillFree(p.Lines, slices.Clone(lines)), items)
			lines, items = stillFree(p.Lines, lines), stillFree(p.Items, items)
		}
		if len(lines) > 0 && len(items) > 0 && Sum(p.Lines, lines) == Sum(p.Items, items) {
			p.Tie(sort.rule(), Matched, lines, items)
		}
	})
}

// ByOriginals matches what ByNames left of refunds and returns whose lines carry the end-to-end id
// of the operation that they take from, and not their own.
func (p *Pool) ByOriginals() {
	wanted := map[Name]bool{}
	for _, i := range FreeOf(p.Items) {
		if original := p.Items[i].Names[Other]; original != 0 {
			wanted[original] = true
		}
	}
	if len(wanted) == 0 {
		return
	}
	originals := map[Name]Name{}
	for i := range p.Items {
		if names := &p.Items[i].Names; names[EndToEndID] != 0 && wanted[names[ProviderID]] {
			originals[names[EndToEndID]] = names[ProviderID]
		}
	}
	// For one pass, such a line carries the original's id in place of its end-to-end id.
	renamed := map[int32]Name{}
	for _, l := range FreeOf(p.Lines) {
		if name := &p.Lines[l].Names[EndToEndID]; originals[*name] != 0 {
			renamed[l], *name = *name, originals[*name]
		}
	}
	if len(renamed) > 0 {
		p.byName(Other)
	}
	for l, name := range renamed {
		p.Lines[l].Names[EndToEndID] = name
	}
}

// pairRuns matches each run of lines that have one time, such as a gross and its fee, with the only item of their sum.
func (p *Pool) pairRuns(sort Sort, lines, items []int32) {
	slices.SortStableFunc(lines, func(a, b int32) int { return cmp.Compare(p.Lines[a].At, p.Lines[b].At) })
	for start, end := 0, 0; start < len(lines) && len(items) <= widestGroup; start = end {
		for end < len(lines) && p.Lines[lines[end]].At == p.Lines[lines[start]].At {
			end++
		}
		sum := Sum(p.Lines, lines[start:end])
		fitting := slices.DeleteFunc(slices.Clone(items), func(i int32) bool { return p.Items[i].Tie != Free || p.Items[i].Amount != sum })
		if len(fitting) == 1 && end-start > 1 {
			p.Tie(sort.rule(), Matched, lines[start:end], fitting)
		}
	}
}

// pairNamesakes pairs lines and items that have one name and one amount.
func (p *Pool) pairNamesakes(sort Sort, lines, items []int32) {
	if slices.ContainsFunc(items, func(i int32) bool { return p.Items[i].Row != p.Items[items[0]].Row }) {
		p.tieRivals(sort.rule(), p.pairByDate(sort.rule(), lines, items, 0))
		return
	}
	for i := range min(len(lines), len(items)) {
		if !contradicts(sort, &p.Lines[lines[i]], &p.Items[items[i]]) {
			p.Tie(sort.rule(), Matched, lines[i:i+1], items[i:i+1])
		}
	}
}

// ByNamesLoosely gives each line that ByNames left to the nearest item of its name, whatever their amounts.
func (p *Pool) ByNamesLoosely() {
	for _, sort := range passes() {
		p.eachName(sort, func(lines, items []int32) {
			if len(items) > widestGroup {
				return
			}
			claimed := map[int32][]int32{}
			for _, l := range lines {
				line := &p.Lines[l]
				nearest := slices.MinFunc(items, func(a, b int32) int { return closer(line, &p.Items[a], &p.Items[b]) })
				if !contradicts(sort, line, &p.Items[nearest]) {
					claimed[nearest] = append(claimed[nearest], l)
				}
			}
			for n, i := range items {
				if own := claimed[i]; own != nil && p.plausible(sort, own, &p.Items[i]) {
					p.Join(sort.rule(), own, items[n:n+1])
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
func (p *Pool) plausible(sort Sort, lines []int32, item *Member) bool {
	day := p.Lines[lines[0]].From
	byID, near, sameWay := sort == ProviderID, item.From <= day && day <= item.To, (Sum(p.Lines, lines) > 0) == (item.Amount > 0)
	return byID && near || byID && sameWay || near && sameWay
}

// ByTotals matches orders, each against all the payments that name it. Repaid reports a payment that was given back.
func (p *Pool) ByTotals(repaid func(item int32) bool) {
	for _, sort := range [...]Sort{Reference, ProviderID, EndToEndID} {
		p.eachName(sort, func(lines, items []int32) {
			owed := Sum(p.Lines, lines)
			slices.SortStableFunc(items, func(a, b int32) int { return cmp.Compare(p.Items[a].At, p.Items[b].At) })
			// A payment that was given back counts only where no other does.
			kept := slices.DeleteFunc(slices.Clone(items), repaid)
			if len(kept) == 0 {
				kept = items[:1]
			}
			if Sum(p.Items, items) == owed {
				kept = items
			}
			for _, i := range items {
				p.Items[i].Tie = Aside
			}
			whole := slices.IndexFunc(kept, func(i int32) bool { return p.Items[i].Amount == owed })
			if whole < 0 {
				p.Join(sort.rule(), lines, kept)
				return
			}
			p.Tie(sort.rule(), Matched, lines, kept[whole:whole+1])
			for n := range kept {
				if n != whole {
					p.Tie(sort.rule(), Surplus, nil, kept[n:n+1])
				}
			}
		})
	}
}

// Namesakes yields the free lines, grouped by their strongest id, oldest first. A reference is no id: many lines share one.
func (p *Pool) Namesakes(visit func(lines []int32)) {
	groups := map[Name][]int32{}
	free := FreeOf(p.Lines)
	id := func(line *Member) Name {
		if line.Names[ProviderID] == 0 && line.Vouches.Has(ProviderID) {
			return line.Names[Other]
		}
		return cmp.Or(line.Names[ProviderID], line.Names[EndToEndID])
	}
	for _, l := range free {
		if name := id(&p.Lines[l]); name != 0 {
			groups[name] = append(groups[name], l)
		}
	}
	for n, l := range free {
		if group := groups[id(&p.Lines[l])]; group == nil {
			visit(free[n : n+1])
		} else if group[0] == l {
			// Lines of different imports are in no order.
			visit(slices.SortedStableFunc(slices.Values(group), func(a, b int32) int { return cmp.Compare(p.Lines[a].At, p.Lines[b].At) }))
		}
	}
}

// CancelOut ties free lines of one id that took money out and then put it all back, as a failed refund's do.
// It does the same for the lines of the payments in passedOn, which gave away all that they brought.
func (p *Pool) CancelOut(passedOn map[Name]bool) {
	p.Namesakes(func(lines []int32) {
		first := &p.Lines[lines[0]]
		if len(lines) > 1 && Sum(p.Lines, lines) == 0 && (first.Amount < 0 || slices.ContainsFunc(first.Names[:], func(name Name) bool { return name != 0 && passedOn[name] })) {
			p.Tie(ByProviderID, Cancelled, lines, nil)
		}
	})
}

// contradicts reports whether a line and an item that share a name differ in a stronger one.
func contradicts(shared Sort, line, item *Member) bool {
	both := line.Vouches & item.Vouches
	id := line.Names[ProviderID]
	return shared != ProviderID && both.Has(ProviderID) && id != 0 && id != item.Names[ProviderID] && id != item.Names[Other] ||
		shared == Reference && both.Has(EndToEndID) && line.Names[EndToEndID] != item.Names[EndToEndID]
}

// eachName calls visit with the free items that share a name of one sort, and the free lines that carry it
// in any column. The slices are good only during the call.
func (p *Pool) eachName(sort Sort, visit func(lines, items []int32)) {
	lines, items := FreeOf(p.Lines), FreeOf(p.Items)
	items = slices.DeleteFunc(items, func(i int32) bool { return p.Items[i].Names[sort] == 0 })
	if len(lines) == 0 || len(items) == 0 {
		return
	}
	// Groups are linked lists in flat arrays. Each link is a place in lines or items, plus one.
	head := make(map[Name]int32, len(items))
	nextItem, firstLine, nextLine := make([]int32, len(items)), make([]int32, len(items)), make([]int32, len(lines))
	for n, i := range slices.Backward(items) {
		name := p.Items[i].Names[sort]
		nextItem[n], head[name] = head[name], int32(n+1)
	}
	for n, l := range slices.Backward(lines) {
		for _, name := range p.Lines[l].Names {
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
			line := &p.Lines[lines[link-1]]
			if slices.ContainsFunc(judges, func(i int32) bool { return !contradicts(sort, line, &p.Items[i]) }) {
				groupLines = append(groupLines, lines[link-1])
			}
		}
		if len(groupLines) > 0 {
			visit(groupLines, groupItems)
		}
	}
}
