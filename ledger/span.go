package ledger

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Never is later than any other instant.
const Never = Instant(math.MaxInt64)

// Add returns the instant so much later.
func (i Instant) Add(wait time.Duration) Instant { return i + Instant(wait.Microseconds()) }

// Span is a stretch of time, both ends inclusive.
type Span struct{ From, To Instant }

// Between returns the span from one instant to another.
func Between(from, to Instant) Span { return Span{from, to} }

// Days returns the span from one day's start to another's end.
func Days(from, to Day) Span { return Span{from.Start(), to.End()} }

// Has reports whether an instant is in the span.
func (s Span) Has(at Instant) bool { return s.From <= at && at <= s.To }

// Meets reports whether two spans share an instant.
func (s Span) Meets(other Span) bool { return s.From <= other.To && other.From <= s.To }

// Spans are in order, and none touches the next.
type Spans []Span

// With returns the spans joined with more.
func (s Spans) With(added ...Span) (merged Spans) {
	all := slices.Concat(s, added)
	slices.SortFunc(all, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	for _, next := range all {
		if last := len(merged) - 1; last >= 0 && next.From <= merged[last].To+1 {
			merged[last].To = max(merged[last].To, next.To)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// Without returns the time that is in the spans and not in others.
func (s Spans) Without(others Spans) (rest Spans) {
	for _, span := range s {
		for _, other := range others {
			if !span.Meets(other) {
				continue
			}
			if span.From < other.From {
				rest = append(rest, Span{span.From, other.From - 1})
			}
			span.From = other.To + 1
		}
		if span.From <= span.To {
			rest = append(rest, span)
		}
	}
	return rest
}

// Contain reports whether all of a span is in the spans.
func (s Spans) Contain(wanted Span) bool {
	return slices.ContainsFunc(s, func(known Span) bool { return known.From <= wanted.From && wanted.To <= known.To })
}

// Have reports whether an instant is in the spans.
func (s Spans) Have(at Instant) bool { return s.Contain(Span{at, at}) }
