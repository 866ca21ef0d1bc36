package schema

import (
	"encoding/hex"
	"fmt"

	"github.com/lastro-ledger/lastro/ledger"
)

// KindLines is a chunk of an import: a KeyedLine in JSON on each line of the body. The record's ID
// is that of the import decision that follows the chunks; until that comes they count for nothing.
const KindLines Kind = "lines"

// Subject says what an import is about.
type Subject string

// The subjects.
const (
	WalletStatement Subject = "statement"
	BankStatement   Subject = "bank"
	Orders          Subject = "orders"
)

// Import commits the chunks of lines that share its record's ID.
type Import struct {
	Subject Subject `json:"subject"`
	// Wallet is set for a wallet's statement, Account for a bank's.
	Wallet  ledger.Wallet `json:"wallet,omitzero"`
	Account string        `json:"account,omitempty"`
	File    string        `json:"file,omitempty"`
	// From and To are the days that it covers.
	From     ledger.Day      `json:"from,omitempty"`
	To       ledger.Day      `json:"to,omitempty"`
	Lines    int             `json:"lines"`
	Balances []StatedBalance `json:"balances,omitempty"`
}

// KeyedLine is a line as the log keeps it.
type KeyedLine struct {
	Key LineKey `json:"key"`
	Line
}

// Names returns what a search may find the line by.
func (l *Line) Names() []string { return []string{l.ID, l.OperationID, l.EndToEndID, l.Reference} }

// String writes the key in hex.
func (k LineKey) String() string { return hex.EncodeToString(k[:]) }

// MarshalText writes what String does.
func (k LineKey) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, k[:]), nil }

// UnmarshalText reads what String wrote.
func (k *LineKey) UnmarshalText(text []byte) error {
	if decoded, err := hex.AppendDecode(k[:0], text); err != nil || len(decoded) != len(k) {
		return fmt.Errorf("%q is not a line's key: 32 hex digits", text)
	}
	return nil
}

// Match is a person's word that lines and operations are the same money.
type Match struct {
	Lines      []LineKey    `json:"lines,omitempty"`
	Operations []ledger.Key `json:"operations,omitempty"`
	// Replaces names decisions whose stand-ins the operations now make redundant; they are reversed.
	Replaces []string `json:"replaces,omitempty"`
}

// FeeSchedule is what the contract says one kind of operation costs at a source, from a day on.
type FeeSchedule struct {
	Source      string        `json:"source"`
	Kind        ledger.Kind   `json:"operation"`
	From        ledger.Day    `json:"from"`
	Fixed       ledger.Money  `json:"fixed"`
	BasisPoints int64         `json:"basis_points"`
	Floor       ledger.Figure `json:"floor,omitzero"`
	Cap         ledger.Figure `json:"cap,omitzero"`
}
