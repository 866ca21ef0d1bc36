// Package match pairs outside lines with items of the books. It is pure, and it never guesses:
// where more than one pairing fits, it says so and pairs nothing.
//
// Lines and items hold no pointers, so that millions of them cost the garbage collector nothing.
package match

import (
	"cmp"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/lastro-ledger/lastro/ledger"
)

// Name is the 64-bit hash of an id. Zero means that there is none.
type Name uint64

// NameOf hashes an id.
func NameOf(id string) Name {
	if id == "" {
		return 0
	}
	return Name(xxh3.HashString(id) | 1)
}

// Sort is a sort of name.
type Sort uint8

// The sorts, strongest first.
const (
	ProviderID Sort = iota
	EndToEndID
	Reference
	// Other is a line's own id, or the id of the operation that an item takes from.
	Other
)

// Sorts is a set of sorts.
type Sorts uint8

// With returns the set with one more sort.
func (s Sorts) With(sort Sort) Sorts { return s | 1<<sort }

// Has reports whether the set has a sort.
func (s Sorts) Has(sort Sort) bool { return s&(1<<sort) != 0 }

// Member is a line or an item.
type Member struct {
	Names  [4]Name
	Amount ledger.Money
	At     ledger.Instant
	// From and To are the days on which an item's line may be dated. A line has its own day in both.
	From, To ledger.Day
	// Row is the caller's: an item's is its operation's.
	Row int32
	// Tie is the index of the member's tie plus one, or Free, or Aside.
	Tie int32
	// Vouches are the sorts of name that rule out a partner with another name of that sort.
	Vouches Sorts
}

// The states of a member that is in no tie.
const (
	Free  int32 = 0
	Aside int32 = -1
)

// Rule says what brought a tie's members together.
type Rule uint8

// The rules.
const (
	NoRule Rule = iota
	ByProviderID
	ByEndToEndID
	ByReference
	ByAmount
	ByHand
	ByAdoption
)

// Verdict says what a tie amounts to.
type Verdict uint8

// The verdicts.
const (
	// Matched lines and items are the same money.
	Matched Verdict = iota
	// Unequal ones belong together, and their amounts differ.
	Unequal
	// Ambiguous ones could be paired in more than one way.
	Ambiguous
	// Cancelled members are all on one side, and add up to nothing.
	Cancelled
	// Surplus items name a line that other items have already met.
	Surplus
	// Alone members have nothing on the other side.
	Alone
)

// Tie is some lines and items taken together.
type Tie struct {
	// First and Last are the earliest and latest of its members' times.
	First, Last ledger.Instant
	Rule        Rule
	Verdict     Verdict

	lines, items, end int32 // offsets in Pool.members
}

// Pool is the lines and items that may be paired with each other.
type Pool struct {
	Lines, Items []Member
	Ties         []Tie
	members      []int32
}

// Members returns the indexes of a tie's lines and items.
func (p *Pool) Members(tie *Tie) (lines, items []int32) {
	return p.members[tie.lines:tie.items:tie.items], p.members[tie.items:tie.end:tie.end]
}

// Difference returns a tie's lines less its items.
func (p *Pool) Difference(tie *Tie) ledger.Money {
	lines, items := p.Members(tie)
	return Sum(p.Lines, lines) - Sum(p.Items, items)
}

// Sum adds up the members with those indexes.
func Sum(members []Member, indexes []int32) (sum ledger.Money) {
	for _, i := range indexes {
		sum += members[i].Amount
	}
	return sum
}

// Join ties lines and items as Matched, Unequal or Cancelled, as their amounts say.
func (p *Pool) Join(rule Rule, lines, items []int32) {
	switch {
	case Sum(p.Lines, lines) != Sum(p.Items, items):
		p.Tie(rule, Unequal, lines, items)
	case len(lines) == 0 || len(items) == 0:
		p.Tie(rule, Cancelled, lines, items)
	default:
		p.Tie(rule, Matched, lines, items)
	}
}

// Tie takes lines and items out of the matching, and returns their tie's index.
func (p *Pool) Tie(rule Rule, verdict Verdict, lines, items []int32) int {
	start := int32(len(p.members))
	tie := Tie{First: math.MaxInt64, Rule: rule, Verdict: verdict, lines: start, items: start + int32(len(lines))}
	tie.end = tie.items + int32(len(items))
	p.members = append(append(p.members, lines...), items...)
	number := int32(len(p.Ties) + 1)
	for _, i := range items {
		item := &p.Items[i]
		item.Tie, tie.First, tie.Last = number, min(tie.First, item.At), max(tie.Last, item.At)
	}
	for _, i := range lines {
		line := &p.Lines[i]
		// A line with only a date is timed at its day's end, until its item tells better.
		if verdict <= Unequal && len(items) > 0 {
			if at := p.Items[items[0]].At; at < line.At && isDayEnd(line.At) && at.Day() == line.From {
				line.At = at
			}
		}
		line.Tie, tie.First, tie.Last = number, min(tie.First, line.At), max(tie.Last, line.At)
	}
	p.Ties = append(p.Ties, tie)
	return len(p.Ties) - 1
}

// isDayEnd relies on no statement giving times to the microsecond.
func isDayEnd(at ledger.Instant) bool { return (at+1)%1_000_000 == 0 }

// FreeOf returns the indexes of the free members.
func FreeOf(members []Member) (free []int32) {
	for i := range members {
		if members[i].Tie == Free {
			free = append(free, int32(i))
		}
	}
	return free
}

func stillFree(members []Member, indexes []int32) []int32 {
	return slices.DeleteFunc(indexes, func(i int32) bool { return members[i].Tie != Free })
}

// eachAmount calls visit with the lines and items of each amount that both sides have, oldest first.
func (p *Pool) eachAmount(lines, items []int32, visit func(lines, items []int32)) {
	sortByAmount(p.Lines, lines)
	sortByAmount(p.Items, items)
	for len(lines) > 0 && len(items) > 0 {
		amount := min(p.Lines[lines[0]].Amount, p.Items[items[0]].Amount)
		l, i := leading(p.Lines, lines, amount), leading(p.Items, items, amount)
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
