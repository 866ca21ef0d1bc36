package ledger

import (
	"cmp"
	"slices"
)

// Hold is money set aside for a withdrawal or a dispute.
type Hold struct {
	Wallet Wallet
	Cause  Cause
	Amount Money
	Since  Instant
	// Open is true until an outcome is known, even when nothing is held.
	Open bool
}

// openHold books an operation's hold and returns the event whose figures it used: the opening
// event, or else the outcome. It returns nil where neither shows a hold.
func (s *settlement) openHold(cause Cause, outcomes []*Event, amount func(*Event) Money) *Event {
	var source *Event
	var since Instant
	if openings := s.withAmounts(s.effective(Opened)); openings != nil {
		source, since = openings[0], openings[0].At
		s.Hold = Hold{Wallet: s.wallet(source), Cause: cmp.Or(source.Cause, cause), Since: since, Open: true}
		if outcomes == nil {
			s.show(source)
		}
	}
	if source == nil || !source.hasAmount() {
		if outcomes == nil || !outcomes[0].WasHeld || !outcomes[0].hasAmount() {
			return nil
		}
		source, since = outcomes[0], cmp.Or(outcomes[0].HeldAt, outcomes[0].At)
		if source.Assumed&AssumedHoldTime != 0 {
			s.raise(TimeUnread, source, source.Amount.Value)
		}
	}
	s.Hold = Hold{s.wallet(source), cmp.Or(source.Cause, cause), amount(source), since, true}
	s.post(placeHold(s.Hold))
	s.Amount = source.Amount.Value

	if outcomes != nil && !outcomes[0].Manual && s.differsFromHold(outcomes[0], source) {
		s.raise(OutcomeDiffers, outcomes[0], s.Hold.Amount)
	}
	return source
}

// differsFromHold reports whether an outcome gives other figures than the event that booked the hold.
func (s *settlement) differsFromHold(outcome, held *Event) bool {
	switch f := outcome.figures(); {
	case outcome.Wallet != held.Wallet:
		return true
	case s.key.Kind == Dispute: // its fee is charged at the end, and is no part of the hold
		return differ(outcome.Amount, held.Amount)
	case !held.Manual:
		return differ(outcome.Amount, held.Amount) || outcome.Fee.Given && outcome.Fee.Value != held.Fee.Value
	case f.feeMissing && !outcome.FeeInside: // a person knows the total, of which the rest may be the fee
		return f.gross > s.Hold.Amount
	default:
		return outcome.hasAmount() && f.gross != s.Hold.Amount
	}
}

// withAmounts returns a step's effective events, or its manual events where only they give an amount.
func (s *settlement) withAmounts(effective []*Event) []*Event {
	if effective == nil || effective[0].hasAmount() {
		return effective
	}
	var supplied []*Event
	for i := range s.events {
		if e := &s.events[i]; e.Manual && e.Step == effective[0].Step && e.hasAmount() {
			supplied = append(supplied, e)
		}
	}
	if supplied == nil {
		return effective
	}
	return slices.DeleteFunc(supplied, func(e *Event) bool { return e.Part != supplied[0].Part })
}

func (s *settlement) withdrawal() {
	outcomes := s.outcome(Completed, Failed)
	held := s.openHold(ForWithdrawal, outcomes, func(e *Event) Money { return e.figures().gross })
	s.Returnable = Given(0)
	if held != nil {
		s.checkFigures(held)
	}
	s.Hold.Open = s.Hold.Open && outcomes == nil

	switch {
	case s.State == Failed:
		s.post(releaseHold(s.Hold, s.At, 0))
	case held != nil:
		s.Returnable = Given(s.Hold.Amount)
		if s.State == Completed {
			if held.Manual && outcomes[0].figures().gross == s.Hold.Amount {
				held = outcomes[0] // it knows how much of the hold was fee
			}
			s.post(withdrawal(s.Hold.Wallet, s.At, Held(s.Hold.Cause), held.figures()))
		}
	default:
		for _, e := range s.withAmounts(outcomes) {
			s.payOutUnheld(e)
		}
	}
}

func (s *settlement) payOutUnheld(e *Event) {
	if !e.hasAmount() {
		// Each such body is its own exception, as it would be had its reader refused it.
		for i := range s.events {
			if other := &s.events[i]; other.Step == Completed && !other.hasAmount() {
				s.raise(NoAmount, other, 0)
			}
		}
		s.Returnable = Figure{}
		return
	}
	s.post(withdrawal(s.wallet(e), e.At, Available, e.figures()))
	s.checkFigures(e)
	s.Returnable = Given(s.Returnable.Value + e.figures().gross)
}

func (s *settlement) dispute() {
	outcomes := s.outcome(Lost, Won, Cancelled)
	if outcomes == nil {
		outcomes = s.outcome(Closed)
	}
	held := s.openHold(ForMED, outcomes, func(e *Event) Money { return e.Amount.Value })
	if s.Hold.Since == 0 {
		s.Hold = Hold{Wallet: s.Wallet, Cause: cmp.Or(s.events[0].Cause, ForMED), Since: s.events[0].At, Open: true}
	}
	s.Deadline = s.latestDeadline()
	if s.State == Reminded {
		return
	}
	s.Taken = Given(0)
	if outcomes == nil {
		if held == nil {
			s.raise(NoHoldAmount, &s.events[0], 0)
		}
		return
	}

	outcome := outcomes[0]
	switch {
	case outcome.Step == Closed:
		s.raise(NoResult, outcome, s.Hold.Amount)
		return
	case outcome.Step == Lost && held == nil && !outcome.Settled.Given:
		s.raise(NoLossAmount, outcome, 0)
		return
	case outcome.Step == Lost:
		s.Taken = Given(outcome.Settled.Or(s.Hold.Amount))
		s.post(disputeLoss(s.Hold, outcome.At, s.Taken.Value, outcome.Fee.Value))
	case outcome.Step == Won:
		s.post(releaseHold(s.Hold, outcome.At, outcome.Fee.Value))
	default:
		s.post(releaseHold(s.Hold, outcome.At, 0))
	}
	s.Hold.Open = false
}

// latestDeadline returns the deadline in the newest event that gives one.
func (s *settlement) latestDeadline() Instant {
	var deadline Instant
	for i := range s.events {
		deadline = cmp.Or(s.events[i].Deadline, deadline)
	}
	return deadline
}

// block settles money that was blocked, released or lost by itself. Such ends meet only in their wallet's held balance.
func (s *settlement) block() {
	for _, e := range s.outcome(Lost, Blocked, Unblocked) {
		s.Hold = Hold{Wallet: s.wallet(e), Cause: cmp.Or(e.Cause, ForMED), Amount: e.Settled.Or(e.Amount.Value), Since: e.At}
		switch h := s.Hold; e.Step {
		case Blocked:
			s.post(placeHold(h))
		case Unblocked:
			s.post(releaseHold(h, e.At, 0))
		default:
			s.post(disputeLoss(h, e.At, h.Amount, 0))
		}
	}
}

// CheckBlocks raises an exception while a wallet's blocks and their ends do not come to nothing.
func CheckBlocks(wallet Wallet, blocked Money, since Instant) []Exception {
	switch {
	case blocked > 0:
		return []Exception{FundsBlocked.aboutWallet(wallet, since, blocked)}
	case blocked < 0:
		return []Exception{ReleasedUnblocked.aboutWallet(wallet, since, blocked)}
	}
	return nil
}
