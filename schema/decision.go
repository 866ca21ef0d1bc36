package schema

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
)

// The kinds of decision. Each fills one part of a Decision; adopt and adjust both fill StandIns.
const (
	KindImport  Kind = "import"
	KindAccept  Kind = "accept"
	KindMatch   Kind = "match"
	KindAdopt   Kind = "adopt"
	KindAdjust  Kind = "adjust"
	KindOpening Kind = "opening"
	KindVoid    Kind = "void"
	KindFees    Kind = "fees"
	KindClose   Kind = "close"
	KindUndo    Kind = "undo"
)

// Decision is the body of a person's record.
type Decision struct {
	Reason string `json:"reason,omitempty"`

	Import   *Import         `json:"import,omitempty"`
	Accepted []Acceptance    `json:"accepted,omitempty"`
	Match    *Match          `json:"match,omitempty"`
	StandIns []StandIn       `json:"stand_ins,omitempty"`
	Opening  *ledger.Opening `json:"opening,omitempty"`
	Void     *Void           `json:"void,omitempty"`
	Fees     *FeeSchedule    `json:"fees,omitempty"`
	Close    *Close          `json:"close,omitempty"`
	// Undoes is the id of an earlier decision. A close and an undo cannot be undone.
	Undoes string `json:"undoes,omitempty"`
}

// Acceptance closes an exception for as long as its amount does not grow.
type Acceptance struct {
	Exception string       `json:"exception"`
	Amount    ledger.Money `json:"amount"`
	// Reopens takes back the earlier acceptances of this one exception instead.
	Reopens bool `json:"reopens,omitempty"`
}

// StandIn is an event that a person supplies: an adopted line, a transfer or a correction.
// It is its operation's weakest event, so the real webhook replaces it.
type StandIn struct {
	Operation ledger.Key     `json:"operation"`
	Step      ledger.Step    `json:"step"`
	Wallet    string         `json:"wallet"`
	At        ledger.Instant `json:"at"`
	// Amount includes Fee where money comes in and excludes it where money goes out.
	// Only a correction's may be negative.
	Amount     ledger.Figure  `json:"amount,omitzero"`
	Fee        ledger.Money   `json:"fee,omitzero"`
	Settled    ledger.Figure  `json:"settled,omitzero"`
	Cause      ledger.Cause   `json:"cause,omitempty"`
	Against    ledger.Account `json:"against,omitempty"`
	Original   string         `json:"original,omitempty"`
	EndToEndID string         `json:"end_to_end_id,omitempty"`
	Reference  string         `json:"reference,omitempty"`
	// Line is the statement line that was adopted, if one was.
	Line LineKey `json:"line,omitzero"`
	// With are the lines adopted together with Line, where a statement spreads one movement over several.
	With []LineKey `json:"with,omitempty"`
}

// Void disowns deliveries: those at the positions, or those that a secret
// verified and that were received within a period, both ends inclusive.
type Void struct {
	// Positions are in ascending order.
	Positions []Position `json:"positions,omitempty"`

	SecretID string `json:"secret,omitempty"`
	// Source, if set, narrows a void by secret to one source.
	Source string         `json:"source,omitempty"`
	From   ledger.Instant `json:"from,omitempty"`
	To     ledger.Instant `json:"to,omitempty"`
}

// Covers reports whether the void disowns a delivery.
func (v *Void) Covers(delivery *StoredRecord) bool {
	_, listed := slices.BinarySearch(v.Positions, delivery.Position)
	return delivery.Kind == KindDelivery && (listed ||
		v.SecretID != "" && v.SecretID == delivery.SecretID && (v.Source == "" || v.Source == delivery.Source) &&
			v.From <= delivery.At && delivery.At <= v.To)
}

// Close fixes a month's figures, and those of any earlier month that was still open.
type Close struct {
	Month ledger.Month `json:"month"`
	// Position is where the log stood when the figures were taken. What came after it is late.
	Position Position      `json:"position"`
	Totals   []ClosedTotal `json:"totals"`
	// Checkpoint is the signed root of the log up to Position.
	Checkpoint string `json:"checkpoint"`
	// What was still open when the month was closed anyway.
	OpenExceptions int `json:"open_exceptions"`
	UncheckedDays  int `json:"unchecked_days"`
	// Aging is production's open items at the month's end. Exceptions are kept nowhere else for the past.
	Aging []AgedItems `json:"aging,omitempty"`
}

// AgedItems are a wallet's open items of one kind and age.
type AgedItems struct {
	ledger.Wallet
	// Timing marks differences that time alone will clear. The rest are exceptions.
	Timing bool   `json:"timing"`
	Kind   string `json:"kind"`
	Age    Age    `json:"age"`
	Count  int64  `json:"count"`
	// Amount sums the items without their signs, so that opposite ones cannot hide each other.
	Amount ledger.Money   `json:"amount"`
	Oldest ledger.Instant `json:"oldest"`
}

// Age is a band of how long an item has been open.
type Age string

// The ages.
const (
	UnderADay   Age = "under_a_day"
	ToThreeDays Age = "to_three_days"
	ToAWeek     Age = "to_a_week"
	ToAMonth    Age = "to_a_month"
	Older       Age = "older"
)

// ClosedTotal is what one movement posted to one account on one booking day.
type ClosedTotal struct {
	ledger.Wallet
	Day      ledger.Day      `json:"day"`
	Movement ledger.Movement `json:"movement"`
	Account  ledger.Account  `json:"account"`
	Amount   ledger.Money    `json:"amount"`
}

// NewID returns a fresh id for a person's record.
func NewID() string {
	var id [8]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}

// Record wraps a valid decision for the log.
func (d *Decision) Record(kind Kind, id, author string, at ledger.Instant) (Record, error) {
	if err := d.validate(kind); err != nil {
		return Record{}, err
	}
	body, err := json.Marshal(d)
	return Record{Kind: kind, ID: id, Author: author, At: at, Body: body}, err
}

// ParseDecision reads a decision's body, and refuses one that could not be booked safely.
func ParseDecision(kind Kind, body []byte) (Decision, error) {
	var decision Decision
	if err := json.Unmarshal(body, &decision); err != nil {
		return Decision{}, fmt.Errorf("the decision cannot be read: %w", err)
	}
	return decision, decision.validate(kind)
}

// parts lists the kinds whose part the decision has. A valid one has only its own.
func (d *Decision) parts() (kinds []Kind) {
	for kind, present := range map[Kind]bool{
		KindImport: d.Import != nil, KindAccept: d.Accepted != nil, KindMatch: d.Match != nil, KindAdjust: d.StandIns != nil,
		KindOpening: d.Opening != nil, KindVoid: d.Void != nil, KindFees: d.Fees != nil, KindClose: d.Close != nil, KindUndo: d.Undoes != "",
	} {
		if present {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func (d *Decision) validate(kind Kind) error {
	part := kind
	if kind == KindAdopt {
		part = KindAdjust
	}
	if !slices.Equal(d.parts(), []Kind{part}) {
		return fmt.Errorf("the body is not that of a decision of kind %q", kind)
	}
	if d.Void != nil && (!slices.IsSorted(d.Void.Positions) || len(slices.Compact(slices.Clone(d.Void.Positions))) < len(d.Void.Positions)) {
		return errors.New("a void must list each position once, in order")
	}
	var amounts []ledger.Money
	for _, standIn := range d.StandIns {
		if standIn.At == 0 || standIn.Wallet == "" || standIn.Operation.ID == "" {
			return errors.New("an adjustment needs a wallet, a time and an operation")
		}
		if standIn.Operation.Kind == ledger.Correction && !slices.Contains(ledger.CounterAccounts(), standIn.Against) {
			return fmt.Errorf("%q is not an account that a correction can post against", standIn.Against)
		}
		amounts = append(amounts, standIn.Amount.Value, standIn.Fee, standIn.Settled.Value)
	}
	if d.Opening != nil {
		if d.Opening.At == 0 || d.Opening.Wallet.Name == "" {
			return errors.New("an opening balance needs a wallet and a time")
		}
		amounts = append(amounts, d.Opening.Available)
		for _, hold := range d.Opening.Holds {
			amounts = append(amounts, hold.Amount)
		}
	}
	if slices.ContainsFunc(amounts, func(amount ledger.Money) bool { return amount > ledger.MaxAmount || amount < -ledger.MaxAmount }) {
		return fmt.Errorf("an amount is %w", ledger.ErrTooLarge)
	}
	return nil
}

// Facts returns the events that the decision with that id adds to operations.
func (d *Decision) Facts(id string) []Fact {
	var facts []Fact
	for _, s := range d.StandIns {
		facts = append(facts, Fact{s.Operation, ledger.Event{
			Step: s.Step, Wallet: s.Wallet, At: s.At,
			Amount: s.Amount, Fee: ledger.Given(s.Fee), FeeInside: ledger.Direction(s.Operation.Kind, s.Step) > 0, Settled: s.Settled,
			Cause: s.Cause, Against: s.Against, Original: s.Original, EndToEndID: s.EndToEndID, Reference: s.Reference, StandIn: true,
		}})
	}
	if d.Opening != nil {
		for _, hold := range d.Opening.Holds {
			facts = append(facts, Fact{hold.Operation, d.Opening.Event(hold)})
		}
	}
	for i := range facts {
		facts[i].Event.Digest = Digest(fmt.Appendf(nil, "%s/%d", id, i))
	}
	return facts
}
