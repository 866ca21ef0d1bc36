package schema

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
)

// Decision is the body of a person's record.
type Decision struct {
	Reason     string     `json:"reason,omitempty"`
	Evidence   []Evidence `json:"evidence,omitempty"`
	SystemUser string     `json:"system_user,omitempty" doc:"The operating system's user who ran the command, whatever name was typed, or who made the token"`
	Approval   *Approval  `json:"approval,omitempty"`
	// Retry is set where whoever asked gave a key, so as to be able to ask again.
	Retry  RetryKey `json:"retry,omitzero"`
	Lapsed []string `json:"lapsed,omitempty" doc:"Accepted exceptions whose cause had gone, or went with this decision. If one returns, it is open"`

	Import       *Import         `json:"import,omitempty"`
	Accepted     []Acceptance    `json:"accepted,omitempty"`
	Match        *Match          `json:"match,omitempty"`
	ManualEvents []ManualEvent   `json:"stand_ins,omitempty"`
	Opening      *ledger.Opening `json:"opening,omitempty"`
	Void         *Void           `json:"void,omitempty"`
	Redate       *Redate         `json:"redate,omitempty"`
	Fees         *FeeSchedule    `json:"fees,omitempty"`
	Close        *Close          `json:"close,omitempty"`
	Settings     *Settings       `json:"settings,omitempty"`

	Openings []ledger.Opening `json:"openings,omitempty" doc:"Several wallets' opening balances, with no holds"`

	WalletSetting *WalletSetting   `json:"wallet_setting,omitempty"`
	Transfers     *TransferAccount `json:"transfers,omitempty"`

	Rule *Rule `json:"rule,omitempty"`
	// ByRule is set on an adoption that is the use of a standing rule.
	ByRule    string `json:"by_rule,omitempty" doc:"The id of the standing rule that made this adoption"`
	Automatic bool   `json:"automatic,omitempty" doc:"Set on an adoption that an import or a pull made by itself, of lines for which the provider has no webhook"`

	Approvals       *ApprovalSetting `json:"approvals,omitempty"`
	Request         *ApprovalRequest `json:"request,omitempty"`
	Rejection       *Rejection       `json:"rejection,omitempty"`
	ReplacesRequest string           `json:"replaces_request,omitempty" doc:"The id of a waiting request for the same thing, which this ends"`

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
	Since     ledger.Day           `json:"since,omitempty"`
	Wallet    ledger.Wallet        `json:"wallet,omitzero" doc:"The exception's. Version 0.1 did not record it"`
	Kind      ledger.ExceptionKind `json:"kind,omitempty" doc:"The exception's, with its reference. Earlier versions, and acceptances of over 5,000 at once, record neither"`
	Reference string               `json:"reference,omitempty"`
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

// Events returns the events that the decision with that id adds to operations.
func (d *Decision) Events(id string) []KeyedEvent {
	var events []KeyedEvent
	for i := range d.ManualEvents {
		events = append(events, KeyedEvent{Key: d.ManualEvents[i].Operation, Event: d.ManualEvents[i].Event()})
	}
	if d.Opening != nil {
		for _, hold := range d.Opening.Holds {
			events = append(events, KeyedEvent{Key: hold.Operation, Event: d.Opening.Event(hold)})
		}
	}
	for i := range events {
		events[i].Event.Digest = Digest(fmt.Appendf(nil, "%s/%d", id, i))
	}
	return events
}

// IsRoutine reports whether an import or a pull made the decision, by a standing rule or by itself.
func (d *Decision) IsRoutine() bool { return d.ByRule != "" || d.Automatic }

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
	case d.WalletSetting != nil && d.WalletSetting.Name != "":
		return []ledger.Wallet{d.WalletSetting.Wallet}
	}
	for _, opening := range d.AllOpenings() {
		wallets = append(wallets, opening.Wallet)
	}
	for i := range d.ManualEvents {
		manual := &d.ManualEvents[i]
		wallets = append(wallets, manual.InWallet())
		for _, share := range manual.Shares {
			wallets = append(wallets, manual.Operation.Wallet(share.Wallet))
		}
	}
	return wallets
}
