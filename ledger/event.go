package ledger

import (
	"cmp"
	"strings"
	"time"
)

// Kind says what sort of operation an event belongs to.
type Kind string

// The kinds of operation.
const (
	Payment    Kind = "payment"
	Deposit    Kind = "deposit" // money sent to the wallet with no charge
	Refund     Kind = "refund"
	Withdrawal Kind = "withdrawal"
	Reversal   Kind = "reversal" // a withdrawal that came back, whole or in part
	Dispute    Kind = "dispute"
	Transfer   Kind = "transfer"
	Correction Kind = "correction"
	// Block is one end of a hold, where nothing ties a release to what it releases.
	Block Kind = "block"
	// Restriction is a provider blocking or unblocking a whole account.
	Restriction Kind = "restriction"
	// Note is a record that belongs to no provider's operation: a delivery that
	// cannot be booked, an opening balance, a restated month.
	Note Kind = "note"
)

// Step says what happened to an operation. The step that stands is the operation's state.
type Step string

// The steps. An operation's kind decides which of them move money.
const (
	Created   Step = "created"
	Expired   Step = "expired"
	Opened    Step = "open" // a withdrawal or dispute began, and its money is held
	Reminded  Step = "awaiting_response"
	Completed Step = "completed"
	Failed    Step = "failed"
	Lost      Step = "lost"
	Won       Step = "won"
	Cancelled Step = "cancelled"
	Closed    Step = "closed" // a dispute ended, and the result cannot be read
	Sent      Step = "sent"
	Received  Step = "received" // a transfer's second leg, or a wallet's share of a payment
	Blocked   Step = "blocked"
	Unblocked Step = "unblocked"

	Noted        Step = "noted"
	Unreadable   Step = "unreadable"
	Unrecognised Step = "unrecognised"
	Missing      Step = "missing" // records were lost from the log
)

// Key identifies an operation.
type Key struct {
	Source      string      `json:"source"`
	Environment Environment `json:"environment"`
	Kind        Kind        `json:"kind"`
	// ID is the provider's id.
	ID string `json:"id"`
	// Scope is the wallet, where a provider's ids are unique only within one.
	Scope string `json:"scope,omitempty"`
}

// Wallet returns the wallet of that name in the operation's source and environment.
func (k Key) Wallet(name string) Wallet {
	return Wallet{Source: k.Source, Environment: k.Environment, Name: name}
}

// IsTwin reports whether two keys differ in nothing but, perhaps, their source.
func (k Key) IsTwin(other Key) bool {
	other.Source = k.Source
	return other == k
}

// String joins the key's parts; it is distinct for distinct keys and feeds derived ids.
func (k Key) String() string {
	return strings.Join([]string{k.Source, string(k.Environment), string(k.Kind), k.Scope, k.ID}, "\x00")
}

// Event is one thing that happened to an operation, in no provider's terms.
type Event struct {
	Step   Step
	Wallet string
	At     Instant

	// Amount is the principal; on a dispute, what is held.
	Amount, Fee, Net Figure
	// FeeInside says that Amount already includes Fee. Otherwise the fee goes on top.
	FeeInside bool
	// FeeOnStatement says that the fee is absent as a matter of course, and is the statement's to give.
	FeeOnStatement bool
	// Settled is what a lost dispute paid out, where that may differ from the hold.
	Settled Figure
	Shares  []Share

	// WasHeld marks an outcome that ends a hold. If the opening event never comes, the hold
	// is dated HeldAt, or else at the outcome's own time.
	WasHeld  bool
	HeldAt   Instant
	Cause    Cause
	Deadline Instant

	// Original is the id of the operation that a refund, reversal or dispute takes from.
	// A dispute without one names it by EndToEndID.
	Original   string
	EndToEndID string
	// Reference is the merchant's own name for the operation.
	Reference string
	// Against is the other side of a correction.
	Against Account
	// Detail is a short remark: why a withdrawal failed, why a body is unreadable.
	Detail string

	// Manual marks an event that a person supplied. Any delivered event of the same step replaces it.
	Manual bool
	// Part marks a manual event made from one wallet's statement. One that a person typed replaces it.
	Part    bool
	Assumed Assumption
	// Digest is the first bytes of the body's SHA-256. It tells copies apart and breaks ties.
	Digest uint64
}

// Shift moves the event, with the start of its hold, in time.
func (e *Event) Shift(by time.Duration) {
	if e.At = e.At.Add(by); e.HeldAt != 0 {
		e.HeldAt = e.HeldAt.Add(by)
	}
}

// Share is the part of a payment that a split sends to another wallet.
type Share struct {
	// Wallet is empty where a statement shows the share leaving, and not where it went.
	Wallet string `json:"wallet"`
	Amount Money  `json:"amount"`
}

// Cause says why money is held.
type Cause string

// The causes of a hold.
const (
	ForWithdrawal     Cause = "withdrawal"
	ForMED            Cause = "med" // Pix's fraud-dispute mechanism
	ForJudicial       Cause = "judicial"
	ForAdministrative Cause = "administrative"
	ForOther          Cause = "other"
)

// Operation is a payment, refund, withdrawal, dispute or transfer: a key and a set of events.
type Operation struct {
	Key
	Events []Event
}

// MaxDeliveries is how many different deliveries of one step an operation may have before that is raised.
// Only one more than that count: those of highest precedence.
const MaxDeliveries = 1000

// Deliveries counts the operation's delivered events of one step.
func (o Operation) Deliveries(step Step) (count int) {
	for i := range o.Events {
		if o.Events[i].Step == step && !o.Events[i].Manual {
			count++
		}
	}
	return count
}

// Precedes reports whether the event stands before another.
func (e *Event) Precedes(other *Event) bool { return precedence(e, other) < 0 }

// precedence orders events so that the one that stands is least: by rank, then the earliest, then the lowest body hash.
func precedence(a, b *Event) int {
	return cmp.Or(cmp.Compare(a.Rank(), b.Rank()), cmp.Compare(a.At, b.At), cmp.Compare(a.Digest, b.Digest))
}

// Rank puts deliveries first, those with a readable time and then with their fee before the rest, then what people typed, then adopted lines.
func (e *Event) Rank() int {
	switch {
	case e.Part:
		return 4
	case e.Manual:
		return 3
	case e.Assumed&AssumedTime != 0:
		return 2
	case e.FeeOnStatement:
		return 1
	default:
		return 0
	}
}

// Direction returns +1 for an event that by itself brings money into a wallet, -1 for one that takes
// it out, and 0 for the rest. Disputes count as 0, because they carry their payment's ids.
func Direction(kind Kind, step Step) int {
	switch {
	case step == Received, step == Completed && (kind == Payment || kind == Deposit || kind == Reversal):
		return +1
	case step == Sent, step == Completed && kind == Refund, kind == Withdrawal && (step == Opened || step == Completed):
		return -1
	default:
		return 0
	}
}

// IsEndToEndID reports whether a text has the form of a Pix's id or a return's: a letter, an institution, a minute and eleven characters.
// The standard's own examples are longer.
func IsEndToEndID(text string) bool {
	const digitsEnd, length = 21, 32
	return len(text) >= length && (text[0] == 'E' || text[0] == 'D') && strings.Trim(text[9:digitsEnd], "0123456789") == ""
}

// IsReturnID reports whether an end-to-end id is that of money sent back. A payment's starts with E.
func IsReturnID(endToEndID string) bool { return strings.HasPrefix(endToEndID, "D") }

// Qualified is how a person names the operation where others share its id: KIND:ID, after its scope if it has one.
func (k Key) Qualified() string {
	return strings.TrimPrefix(k.Scope+":"+string(k.Kind)+":"+k.ID, ":")
}
