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

// The kinds of decision. Each fills one part of a Decision; adopt and adjust both fill ManualEvents.
const (
	KindImport   Kind = "import"
	KindAccept   Kind = "accept"
	KindMatch    Kind = "match"
	KindAdopt    Kind = "adopt"
	KindAdjust   Kind = "adjust"
	KindOpening  Kind = "opening"
	KindVoid     Kind = "void"
	KindFees     Kind = "fees"
	KindClose    Kind = "close"
	KindUndo     Kind = "undo"
	KindSettings Kind = "settings"
)

// DecisionKinds lists the kinds of decision.
func DecisionKinds() []Kind {
	return []Kind{KindImport, KindAccept, KindMatch, KindAdopt, KindAdjust, KindOpening, KindVoid, KindFees, KindSettings, KindClose, KindUndo}
}

// IsDecision reports whether this version knows the kind as a decision's.
func (k Kind) IsDecision() bool { return slices.Contains(DecisionKinds(), k) }

// Decision is the body of a person's record.
type Decision struct {
	Reason string `json:"reason,omitempty"`
	// Retry is set where whoever asked gave a key, so as to be able to ask again.
	Retry  RetryKey `json:"retry,omitzero"`
	Lapsed []string `json:"lapsed,omitempty" doc:"Accepted exceptions whose cause had gone, or went with this decision. If one returns, it is open"`

	Import       *Import         `json:"import,omitempty"`
	Accepted     []Acceptance    `json:"accepted,omitempty"`
	Match        *Match          `json:"match,omitempty"`
	ManualEvents []ManualEvent   `json:"stand_ins,omitempty"`
	Opening      *ledger.Opening `json:"opening,omitempty"`
	Void         *Void           `json:"void,omitempty"`
	Fees         *FeeSchedule    `json:"fees,omitempty"`
	Close        *Close          `json:"close,omitempty"`
	Settings     *Settings       `json:"settings,omitempty"`
	// Undoes is the id of an earlier decision. An undo cannot be undone, nor any close but the latest.
	Undoes string `json:"undoes,omitempty"`
	// UndoesAlso are the decisions that rested on that one, and go with it.
	UndoesAlso []string `json:"undoes_also,omitempty"`
}

// RetryKey tells a retry from another request under the same key. Both parts are digests.
type RetryKey struct {
	Key    string `json:"key"`
	Fields string `json:"fields"`
}

// Settings are what reconciliation goes by, until later ones.
type Settings struct {
	Window int `json:"window" doc:"How many business days after its movement a line may be dated"`
}

// Check says what is wrong with the settings, if anything.
func (s Settings) Check() error {
	const maxWindow = 20
	if s.Window < 1 || s.Window > maxWindow {
		return fmt.Errorf("the window is from 1 to %d business days", maxWindow)
	}
	return nil
}

// Acceptance closes an exception for as long as its cause lasts and its amount does not grow.
type Acceptance struct {
	Exception string       `json:"exception"`
	Amount    ledger.Money `json:"amount"`
	// Since is the day on which the exception arose. One that arises later is another.
	Since ledger.Day `json:"since,omitempty"`
	// Reopens takes back the earlier acceptances of this one exception instead.
	Reopens bool `json:"reopens,omitempty"`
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
		KindImport: d.Import != nil, KindAccept: d.Accepted != nil, KindMatch: d.Match != nil, KindAdjust: d.ManualEvents != nil,
		KindOpening: d.Opening != nil, KindVoid: d.Void != nil, KindFees: d.Fees != nil, KindClose: d.Close != nil, KindUndo: d.Undoes != "",
		KindSettings: d.Settings != nil,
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
	if d.Settings != nil {
		return d.Settings.Check()
	}
	var amounts []ledger.Money
	for _, manual := range d.ManualEvents {
		if manual.At == 0 || manual.Wallet == "" || manual.Operation.ID == "" {
			return errors.New("an adjustment needs a wallet, a time and an operation")
		}
		if manual.Operation.Kind == ledger.Correction && !slices.Contains(ledger.CounterAccounts(), manual.Against) {
			return fmt.Errorf("%q is not an account that a correction can post against", manual.Against)
		}
		if len(manual.Shares) > MaxShares {
			return fmt.Errorf("a payment may have %d shares", MaxShares)
		}
		if a := manual.Awaits; a != nil && (a.From <= 0 || a.To.Day()-a.From.Day() > maxAwaitedDays) {
			return fmt.Errorf("an adopted line may await a webhook of %d days at most", maxAwaitedDays)
		}
		amounts = append(amounts, manual.Amount.Value, manual.Fee, manual.Net.Value, manual.Settled.Value)
		for _, share := range manual.Shares {
			amounts = append(amounts, share.Amount)
		}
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

// Events returns the events that the decision with that id adds to operations.
func (d *Decision) Events(id string) []KeyedEvent {
	var events []KeyedEvent
	for i := range d.ManualEvents {
		events = append(events, KeyedEvent{d.ManualEvents[i].Operation, d.ManualEvents[i].Event()})
	}
	if d.Opening != nil {
		for _, hold := range d.Opening.Holds {
			events = append(events, KeyedEvent{hold.Operation, d.Opening.Event(hold)})
		}
	}
	for i := range events {
		events[i].Event.Digest = Digest(fmt.Appendf(nil, "%s/%d", id, i))
	}
	return events
}

// Undone returns the ids of the decisions that this one takes back, in the order in which it does.
func (d *Decision) Undone() []string {
	if d.Undoes == "" {
		return nil
	}
	return append(slices.Clone(d.UndoesAlso), d.Undoes)
}

// Wallets returns the wallets that the decision names, with repeats.
func (d *Decision) Wallets() (wallets []ledger.Wallet) {
	switch {
	case d.Import != nil && d.Import.Subject == WalletStatement:
		return []ledger.Wallet{d.Import.Wallet}
	case d.Opening != nil:
		return []ledger.Wallet{d.Opening.Wallet}
	}
	for i := range d.ManualEvents {
		manual := &d.ManualEvents[i]
		wallets = append(wallets, manual.Operation.Wallet(manual.Wallet))
		for _, share := range manual.Shares {
			wallets = append(wallets, manual.Operation.Wallet(share.Wallet))
		}
	}
	return wallets
}
