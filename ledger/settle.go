package ledger

import (
	"cmp"
	"slices"
)

// Result is all that follows from an operation's events.
type Result struct {
	// State is the step that stands; it is empty when the operation has no events.
	State Step
	// Wallet, At, Detail and Manual are those of the event that set the state.
	Wallet Wallet
	At     Instant
	Detail string
	Manual bool
	// Amount is the principal: before a receipt's fee, or without a fee that goes on top.
	Amount Money
	// Shares are what a payment's split passed on.
	Shares []Share
	Names
	// Deadline is when an open dispute must be answered, if known.
	Deadline Instant
	// Hold is the money that is or was held for the operation.
	Hold Hold

	// Returnable is how much refunds, disputes or reversals may take back of a payment or withdrawal.
	Returnable Figure
	// Taken is how much a refund, dispute or reversal took back of its original.
	Taken Figure
	// assumesWhole marks a reversal that is in doubt unless it takes back all of its withdrawal.
	assumesWhole bool

	Entries    []Entry
	Exceptions []Exception
}

// Names are what an operation is known by, besides its id.
type Names struct {
	EndToEndID string `json:"end_to_end_id"`
	Reference  string `json:"reference"`
	Original   string `json:"original"`
}

// Names returns each name from the event of highest precedence that gives it.
func (o Operation) Names() Names { return namesIn(o.ranked()) }

func namesIn(events []Event) (names Names) {
	for i := range events {
		e := &events[i]
		names.EndToEndID = cmp.Or(names.EndToEndID, e.EndToEndID)
		names.Reference = cmp.Or(names.Reference, e.Reference)
		names.Original = cmp.Or(names.Original, e.Original)
	}
	return names
}

func (o Operation) ranked() []Event {
	// Events are large and mostly come in order, so copy them only if they did not.
	for i := 1; i < len(o.Events); i++ {
		if precedence(&o.Events[i-1], &o.Events[i]) > 0 {
			order := make([]*Event, len(o.Events))
			for i := range o.Events {
				order[i] = &o.Events[i]
			}
			slices.SortFunc(order, precedence)
			sorted := make([]Event, len(order))
			for i, event := range order {
				sorted[i] = *event
			}
			return sorted
		}
	}
	return o.Events
}

// Settle applies the posting rules. The result depends only on the set of events, never on
// their order. sameID holds the other operations with the same provider's id: the other
// leg of a transfer, or the same operation under another source.
func Settle(operation Operation, sameID []Operation) Result {
	s := settlement{key: operation.Key, events: operation.ranked()}
	if len(s.events) == 0 {
		return Result{}
	}
	s.Names = namesIn(s.events)
	s.show(&s.events[0])

	switch operation.Kind {
	case Payment:
		s.receipt(PaymentReceived, PaymentFees)
	case Deposit:
		s.receipt(DepositReceived, DepositFees)
	case Refund:
		s.refund()
	case Withdrawal:
		s.withdrawal()
	case Reversal:
		s.reversal()
	case Dispute:
		s.dispute()
	case Transfer:
		s.transfer(sameID)
	case Block:
		s.block()
	case Correction:
		for _, e := range s.effective(Completed) {
			s.post(correction(s.wallet(e), e))
		}
	case Note:
		s.note()
	case Restriction:
	}
	s.checkSources(sameID)
	s.checkCrowding()
	return s.Result
}

// settlement is a Result being worked out.
type settlement struct {
	Result
	key    Key
	events []Event // in order of precedence
}

func (s *settlement) wallet(e *Event) Wallet { return s.key.Wallet(e.Wallet) }

// show makes e the event that sets the state.
func (s *settlement) show(e *Event) {
	s.State, s.Wallet, s.At, s.Detail, s.Manual = e.Step, s.wallet(e), e.At, e.Detail, e.Manual
	s.Amount = e.Amount.Or(e.Net.Or(s.Amount))
}

func (s *settlement) post(entry Entry) {
	if len(entry.Postings) > 0 {
		s.Entries = append(s.Entries, entry)
	}
}

// effective returns the one delivered event of a step that counts. Failing that it returns its manual events.
func (s *settlement) effective(step Step) []*Event {
	var found *Event
	for i := range s.events {
		switch e := &s.events[i]; {
		case e.Step != step || e.Manual:
		case found == nil:
			found = e
		case found.contradicts(e):
			s.raise(OtherFigures, found, found.Amount.Value)
		}
	}
	if found == nil {
		return s.manualEvents(step)
	}
	found = s.completed(found)
	s.checkAssumptions(found)
	return []*Event{found}
}

// manualEvents returns a step's manual events of the highest rank. There may be several, since
// a statement can spread one operation over several lines; a receipt's are joined into one.
func (s *settlement) manualEvents(step Step) (found []*Event) {
	for i := range s.events {
		if e := &s.events[i]; e.Manual && e.Step == step && (found == nil || e.Part == found[0].Part) {
			found = append(found, e)
		}
	}
	if found != nil && found[0].Part && step == Completed && (s.key.Kind == Payment || s.key.Kind == Deposit) {
		return []*Event{joinParts(found, s.manualEvents(Received))}
	}
	return found
}

// outcome returns the effective events of the latest among rival steps. A tie goes to the step
// named first, so the one in which money left is named first.
func (s *settlement) outcome(rivals ...Step) []*Event {
	var winner []*Event
	for _, step := range rivals {
		found := s.effective(step)
		if found == nil {
			continue
		}
		// A transfer is debited while it is still pending, and may then be cancelled.
		if winner != nil && !winner[0].Manual && !found[0].Manual && (s.key.Kind != Transfer || !found[0].WasHeld || winner[0].WasHeld) {
			s.raise(RivalOutcomes, &s.events[0], s.Amount)
		}
		if winner == nil || outranks(found[0], winner[0]) {
			winner = found
		}
	}
	if winner != nil {
		s.show(winner[0])
	}
	return winner
}

func outranks(e, rival *Event) bool {
	if e.Manual != rival.Manual {
		return rival.Manual
	}
	// Two lines of one day have one time, and the one that gives the money back came second.
	return e.At > rival.At || e.At == rival.At && e.Part && e.Step == Failed
}

// checkFigures raises what is odd about the figures that an entry was made from.
func (s *settlement) checkFigures(e *Event) {
	f := e.figures()
	if e.Manual {
		if e.Part && f.feeMissing {
			s.raise(AdoptedWithoutFee, e, f.gross)
		}
		if e.unassigned() != 0 {
			s.raise(SplitIncomplete, e, -e.unassigned())
		}
		return
	}
	if f.feeMissing && !e.FeeOnStatement {
		s.raise(NoFee, e, f.gross)
	}
	if f.gap() != 0 {
		s.raise(FiguresDoNotAdd, e, f.gap().Abs())
	} else if excess := e.shared() - f.net; excess > 0 {
		s.raise(NetExceeded, e, excess)
	}
}

// receipt settles a payment or deposit. Money that came in stays in, whatever else is said of the charge.
func (s *settlement) receipt(movement Movement, fees Account) {
	paid := s.effective(Completed)
	for _, e := range paid {
		s.post(receipt(movement, fees, s.wallet(e), e))
		s.checkFigures(e)
		s.Returnable, s.Shares = Given(s.Returnable.Value+e.figures().gross), append(s.Shares, e.Shares...)
	}
	if paid != nil {
		s.show(paid[0])
		return
	}
	if shares := s.manualEvents(Received); shares != nil {
		var sum Money
		for _, e := range shares {
			s.post(shareReceived(s.wallet(e), e))
			sum += e.Amount.Value
		}
		s.raise(SplitIncomplete, shares[0], sum)
	}
	for i := range s.events {
		if e := &s.events[i]; e.Step != Created {
			s.show(e)
		}
	}
}

func (s *settlement) refund() {
	for _, e := range s.outcome(Completed, Failed) {
		if e.Step == Completed {
			s.post(refund(s.wallet(e), e))
			s.checkFigures(e)
			s.Taken = Given(s.Taken.Value + e.Amount.Value)
		}
	}
}

func (s *settlement) reversal() {
	for _, e := range s.outcome(Completed) {
		s.post(reversal(s.wallet(e), e))
		s.checkFigures(e)
		s.Taken, s.assumesWhole = Given(s.Taken.Value+e.figures().gross), e.Assumed&(AssumedWhole|AssumedEffect) == AssumedWhole
	}
}

// transfer settles either leg. Money is in transit only once both legs are known to be ours.
func (s *settlement) transfer(sameID []Operation) {
	via := func(otherLeg Step) Account {
		if hasStep(s.events, otherLeg) || slices.ContainsFunc(sameID, func(other Operation) bool {
			return other.Environment == s.key.Environment && hasStep(other.Events, otherLeg)
		}) {
			return InTransit
		}
		return ExternalTransfers
	}
	for _, e := range s.outcome(Sent, Failed) {
		if e.Step == Sent {
			s.post(transferSent(s.wallet(e), e, via(Received)))
			s.checkFigures(e)
		}
	}
	for _, e := range s.effective(Received) {
		s.post(transferReceived(s.wallet(e), e, via(Sent)))
	}
}

func hasStep(events []Event, step Step) bool {
	return slices.ContainsFunc(events, func(e Event) bool { return e.Step == step })
}

func (s *settlement) note() {
	e := &s.events[0]
	switch e.Step {
	case Unreadable:
		s.raise(BodyUnreadable, e, 0)
	case Unrecognised:
		s.raise(EventUnknown, e, 0)
	case Missing:
		s.raise(RecordsLost, e, 0)
	default:
	}
}

func (s *settlement) checkCrowding() {
	if len(s.events) <= MaxDeliveries {
		return
	}
	counts := map[Step]int{}
	for i := range s.events {
		if e := &s.events[i]; !e.Manual {
			if counts[e.Step]++; counts[e.Step] > MaxDeliveries {
				s.raise(TooManyDeliveries, &s.events[0], s.Amount)
			}
		}
	}
}

// checkSources raises one conflict for each extra source that delivered this same operation.
func (s *settlement) checkSources(sameID []Operation) {
	for _, other := range sameID {
		// The two legs of a transfer between sources are not the same thing twice.
		repeats := func(e Event) bool { return s.key.Kind != Transfer || hasStep(s.events, e.Step) }
		if s.key.IsTwin(other.Key) && other.Source < s.key.Source && s.key.Kind != Note && slices.ContainsFunc(other.Events, repeats) {
			s.raise(TwoSources, &s.events[0], s.Amount)
		}
	}
}
