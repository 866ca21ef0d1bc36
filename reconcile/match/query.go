package match

import (
	"database/sql"
	"iter"
	"math"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Scopes returns those that have an import that stands.
func (s *Snapshot) Scopes() []*Scope {
	return slices.DeleteFunc(slices.Clone(s.scopes), func(scope *Scope) bool { return scope.Imports == nil })
}

// window picks the groups of one class that end from one instant to another, and begin by a third.
type window [4]int64

func windowOf(c class, ending ledger.Span, beginningBy ledger.Instant) window {
	return window{int64(c), int64(ending.From), int64(ending.To), int64(beginningBy)}
}

// groupsIn yields a scope's groups in some windows, in the order in which they end. Free receipts come with every shop's.
func (m *matching) groupsIn(scope *Scope, windows ...window) iter.Seq[*Group] {
	return m.groupsFrom(scope, each(m.store, scanRow, "SELECT "+rowColumns+` FROM json_each(?) j CROSS JOIN groups g INDEXED BY groups_by_time
		ON class = j.value ->> 0 AND side = ? AND last BETWEEN j.value ->> 1 AND j.value ->> 2 AND first <= j.value ->> 3
		ORDER BY last, anchor, entry`, sqlite.List(windows), scope.side()))
}

// sidesIn returns the sides of some scopes that have a group in one of the windows. Few of a marketplace's do, which spares a query for each of the rest.
func (m *matching) sidesIn(scopes []*Scope, windows ...window) map[int32]bool {
	sides, found := make([]int32, len(scopes)), map[int32]bool{}
	for i, scope := range scopes {
		sides[i] = scope.side()
	}
	for _, w := range windows {
		for side := range each(m.store, sqlite.Value[int32], `SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM groups INDEXED BY groups_by_time
			WHERE class = ? AND side = value AND last BETWEEN ? AND ? AND first <= ?)`, sqlite.List(sides), w[0], w[1], w[2], w[3]) {
			found[side] = true
		}
	}
	return found
}

// groupsFrom unpacks rows. Given a scope, it leaves out those of others.
func (m *matching) groupsFrom(scope *Scope, rows iter.Seq[row]) iter.Seq[*Group] {
	return func(yield func(*Group) bool) {
		for r := range rows {
			g := new(Group)
			if m.store.fail(m.unpack(g, &r)) {
				return
			}
			if g.Scope == nil && scope != nil && scope.Takes(m.WalletOf(&g.Items[0])) {
				g.Scope = scope
			}
			if g.Scope != nil && (scope == nil || g.Scope == scope) && !yield(g.timed()) {
				return
			}
		}
	}
}

func balancedWindows(endingFrom, beginningBy ledger.Instant) (windows []window) {
	for i, c := range balancedClasses() {
		windows = append(windows, windowOf(c, ledger.Between(endingFrom, beginningBy.Add(lengths[i])), beginningBy))
	}
	return windows
}

// Balanced yields a scope's balanced groups that meet a span, adoptions aside.
func (m *matching) Balanced(scope *Scope, during ledger.Span) iter.Seq[*Group] {
	return m.groupsIn(scope, balancedWindows(during.From, during.To)...)
}

// Across yields those with a member up to an instant, and another after it.
func (m *matching) Across(scope *Scope, at ledger.Instant) iter.Seq[*Group] {
	return m.groupsIn(scope, balancedWindows(at+1, at)...)
}

// AllAcross is Across for many scopes.
func (m *matching) AllAcross(scopes []*Scope, at ledger.Instant) map[*Scope][]*Group {
	sides, groups := m.sidesIn(scopes, balancedWindows(at+1, at)...), map[*Scope][]*Group{}
	for _, scope := range scopes {
		if sides[scope.side()] {
			groups[scope] = slices.Collect(m.Across(scope, at))
		}
	}
	return groups
}

func (s *Snapshot) free(scope *Scope, during ledger.Span, classes ...class) (members []Member) {
	var windows []window
	for _, c := range classes {
		windows = append(windows, windowOf(c, during, during.To))
	}
	for g := range s.groupsIn(scope, windows...) {
		members = append(append(members, g.Lines...), g.Items...)
	}
	return members
}

// FreeLines returns a scope's lines of a span that nothing was paired with.
func (s *Snapshot) FreeLines(scope *Scope, during ledger.Span) []Member {
	return s.free(scope, during, freeLine)
}

// FreeItems is FreeLines for items.
func (s *Snapshot) FreeItems(scope *Scope, during ledger.Span) []Member {
	return s.free(scope, during, freeItemClasses...)
}

// FreeDebits is FreeItems for those with a lead.
func (s *Snapshot) FreeDebits(scope *Scope, during ledger.Span) []Member {
	return s.free(scope, during, freeDebit)
}

// Unsettled is what a scope's matching has left for a reader to judge.
type Unsettled struct {
	// Groups are the unbalanced ones, and the adoptions.
	Groups []*Group
	// Lines are the free ones, oldest first within each list of those with one id. A bank's are left out: most have nothing to do with payouts.
	Lines [][]Member
	// Items are the free ones of the time covered that should have had a line, and perhaps uncovered ones. A receipt is the widest shop's that covers it.
	Items []Member
}

// Unsettled returns what is left of a scope.
func (s *Snapshot) Unsettled(scope *Scope) (left Unsettled) {
	always := func(c class) window { return windowOf(c, ledger.Between(math.MinInt64, ledger.Never), ledger.Never) }
	if s.unsettled == nil {
		s.unsettled = s.sidesIn(s.scopes, always(open), always(freeLine), always(freeItem), always(freeDebit))
	}
	if !s.unsettled[scope.side()] {
		return left
	}
	windows := []window{always(open)}
	if scope.Subject != schema.BankStatement {
		windows = append(windows, always(freeLine))
	}
	for _, covered := range scope.Covered {
		windows = append(windows, windowOf(freeItem, covered, ledger.Never), windowOf(freeDebit, covered, ledger.Never))
	}
	var p pool
	var adopted []*Group
	for g := range s.groupsIn(scope, windows...) {
		switch {
		case g.Rule == ByAdoption && g.Verdict == Matched:
			adopted = append(adopted, g)
		case g.Verdict != Alone:
			left.Groups = append(left.Groups, g)
		case len(g.Items) == 0 || !s.coveredByWiderShop(scope, &g.Items[0]):
			p.lines, p.items = append(p.lines, g.Lines...), append(p.items, g.Items...)
		}
	}
	if p.sort(); scope.Subject == schema.WalletStatement {
		p.eachSameID(func(lines []int32) { left.Lines = append(left.Lines, pick(p.lines, lines)) })
	} else {
		left.Lines = slices.Collect(slices.Chunk(p.lines, 1))
	}

	p.findDoubled(s.addAdoptions(scope, &p, adopted))
	for _, g := range p.groups {
		left.Groups = append(left.Groups, p.fill(&Group{Scope: scope}, g).timed())
	}
	left.Items = pick(p.items, freeOf(p.items))
	slices.Reverse(left.Items)
	return left
}

func pick(members []Member, indexes []int32) []Member {
	picked := make([]Member, len(indexes))
	for n, i := range indexes {
		picked[n] = members[i]
	}
	return picked
}

func (s *Snapshot) coveredByWiderShop(scope *Scope, item *Member) bool {
	return scope.Subject == schema.Orders && slices.ContainsFunc(s.shops[slices.Index(s.shops, scope)+1:], func(wider *Scope) bool {
		return wider.Takes(s.WalletOf(item)) && wider.Covered.Have(item.At)
	})
}

// addAdoptions sets adoptions aside in a pool, with the free items of their amounts that it lacks.
// Their lines may have several amounts, so whether a webhook has doubled one is only judged here.
func (s *Snapshot) addAdoptions(scope *Scope, p *pool, adopted []*Group) (adoptions []adoption) {
	if adopted == nil {
		return nil
	}
	var amounts []int64
	for _, g := range adopted {
		var a adoption
		amounts = append(amounts, int64(Sum(g.Lines)))
		for _, line := range g.Lines {
			a.lines, p.lines, amounts = append(a.lines, int32(len(p.lines))), append(p.lines, line), append(amounts, int64(line.Amount))
		}
		for _, item := range g.Items {
			a.items, p.items = append(a.items, int32(len(p.items))), append(p.items, item)
		}
		p.set(a.lines, a.items, aside)
		adoptions = append(adoptions, a)
	}
	for g := range s.groupsFrom(scope, each(s.store, scanRow, "SELECT "+rowColumns+` FROM groups g INDEXED BY groups_by_amount
		WHERE side = ? AND amount IN (SELECT value FROM json_each(?)) AND class IN (?, ?) AND amount NOT NULL ORDER BY entry DESC`, scope.side(), sqlite.List(amounts), freeItem, freeDebit)) {
		if !scope.Covered.Have(g.From) {
			p.items = append(p.items, g.Items[0])
		}
	}
	return adoptions
}

// HasFreeItem reports whether a scope has one in a span.
func (s *Snapshot) HasFreeItem(scope *Scope, during ledger.Span) bool {
	return slices.Collect(each(s.store, sqlite.Value[int], "SELECT 1 FROM groups WHERE class IN (SELECT value FROM json_each(?)) AND side = ? AND last BETWEEN ? AND ? LIMIT 1",
		sqlite.List(freeItemClasses), scope.side(), int64(during.From), int64(during.To))) != nil
}

// GroupsOf returns the groups that have an item of the operations in those rows.
func (s *Snapshot) GroupsOf(operations []int64) []*Group {
	rows := slices.SortedFunc(s.rowsWith(operations), compareRows)
	return slices.Collect(s.groupsFrom(nil, slices.Values(slices.CompactFunc(rows, func(a, b row) bool { return a.groupKey == b.groupKey }))))
}

// Count is how many groups of one scope and wallet a rule has matched.
type Count struct {
	Scope  *Scope
	Wallet ledger.Wallet
	Rule   Rule
	Groups int
}

// Counts returns those of the matched groups that begin or end on some days, adoptions aside.
func (s *Snapshot) Counts(days books.Period) []Count {
	return slices.Collect(each(s.store, func(rows *sql.Rows) (count Count, err error) {
		var scope, wallet int
		if err = rows.Scan(&scope, &wallet, &count.Rule, &count.Groups); err != nil {
			return count, err
		}
		if uint(scope-1) >= uint(len(s.scopes)) || uint(wallet-1) >= uint(len(s.View.Chart.Wallets)) || count.Rule > ByAdoption {
			return count, books.ErrAltered
		}
		count.Scope, count.Wallet = s.scopes[scope-1], s.View.Chart.Wallets[wallet-1].Wallet
		return count, nil
	}, "SELECT scope, wallet, rule, sum(count) FROM counts WHERE last >= ?1 AND (last <= ?2 OR first BETWEEN ?1 AND ?2) GROUP BY 1, 2, 3", int64(days.From), int64(days.To)))
}

// Mispriced returns the rows of the operations with a fee that is not the contract's.
func (m *matching) Mispriced() []int64 {
	return slices.Collect(each(m.store, sqlite.Value[int64], "SELECT operation FROM mispriced"))
}

// DoubtfulAdoptions returns, in order, the ids of the adopted operations that lack a line, or whose lines were adopted each by itself.
func (s *Snapshot) DoubtfulAdoptions() []string {
	return slices.Collect(each(s.store, sqlite.Value[string], "SELECT operation FROM doubtful_adoptions ORDER BY operation"))
}
