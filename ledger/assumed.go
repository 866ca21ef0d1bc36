package ledger

import (
	"cmp"
	"strings"
)

// Assumption is a set of things that a delivery left open, and that its reader had to assume.
type Assumption uint8

// The assumptions.
const (
	// AssumedTime means that the event's own time could not be read, and AssumedHoldTime that its hold's could not.
	AssumedTime Assumption = 1 << iota
	AssumedHoldTime
	// AssumedFee and AssumedLoss mean that a dispute's outcome lacks that figure.
	AssumedFee
	AssumedLoss
	// AssumedEffect means that its fields disagree, or that nobody knows what one of them does.
	AssumedEffect
	// AssumedWhole means that a reversal's figures are known only for a withdrawal that comes back whole.
	AssumedWhole
)

// Assume notes an assumption, with the words that its exception will show.
func (e *Event) Assume(what Assumption, why string) {
	e.Assumed, e.Detail = e.Assumed|what, strings.TrimPrefix(e.Detail+"; "+why, "; ")
}

// Date gives an event that moves money its time. Without one it notes an assumption, with what could not be read.
func (e *Event) Date(at Instant, unread string) {
	if e.At = at; at == 0 || unread != "" {
		e.Assume(AssumedTime, cmp.Or(unread, "it gives no time"))
	}
}

// Lacks reports whether a manual event of the same step could give a delivered event its amount, time, fee or loss.
func (e *Event) Lacks() bool {
	return !e.Manual && (!e.hasAmount() || e.figures().feeMissing || e.Assumed&(AssumedTime|AssumedLoss) != 0)
}

// completed returns a delivered event with what it lacks taken from the manual events of its step.
func (s *settlement) completed(delivered *Event) *Event {
	if !s.events[len(s.events)-1].Manual || !delivered.Lacks() {
		return delivered
	}
	e := *delivered
	for _, supplied := range s.manualEvents(e.Step) {
		if e.Assumed&AssumedTime != 0 {
			e.At, e.Assumed = supplied.At, e.Assumed&^AssumedTime
		}
		// Only some providers charge for a dispute.
		if supplied.Fee.Given && (e.Assumed&AssumedFee != 0 || s.key.Kind != Dispute && e.hasAmount() && e.figures().feeMissing) {
			e.Fee, e.Assumed = supplied.Fee, e.Assumed&^AssumedFee
		}
		if supplied.Settled.Given && e.Assumed&AssumedLoss != 0 {
			e.Settled, e.Assumed = supplied.Settled, e.Assumed&^AssumedLoss
		}
	}
	return &e
}

// checkAssumptions raises what had to be assumed of an event that stands.
func (s *settlement) checkAssumptions(e *Event) {
	if e.Assumed&AssumedTime != 0 {
		s.raise(TimeUnread, e, e.Amount.Or(e.Net.Value))
	}
	if e.Assumed&(AssumedFee|AssumedLoss|AssumedEffect) != 0 {
		s.raise(FiguresAssumed, e, e.Amount.Or(e.Net.Value))
	}
}

// Doubts lists the problems that a statement may settle.
func Doubts() []Problem { return []Problem{NoFee, TimeUnread, FiguresAssumed, PartialReturn} }

// CanConfirm reports whether a statement that agrees with the operation settles its exception.
func (o Operation) CanConfirm(exception *Exception) bool {
	if !exception.Is(NoFee) {
		return exception.Is(Doubts()...)
	}
	// A line agrees with a net whatever the fee was.
	for i := range o.Events {
		if e := &o.Events[i]; e.Net.Given && !e.Amount.Given {
			return false
		}
	}
	return true
}
