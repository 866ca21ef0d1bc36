package schema

import (
	"encoding/hex"
	"fmt"
	"slices"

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
	// Wallet is set for a wallet's statement, Account for a bank's. For orders,
	// Wallet's source and name, where set, say through which they are paid.
	Wallet  ledger.Wallet `json:"wallet,omitzero"`
	Account string        `json:"account,omitempty"`
	File    string        `json:"file,omitempty"`
	// From and To are the days that it covers. They are zero where it is partial, or takes posted orders.
	From     ledger.Day      `json:"from,omitempty"`
	To       ledger.Day      `json:"to,omitempty"`
	Lines    int             `json:"lines"`
	Balances []StatedBalance `json:"balances,omitempty"`
	// Since and Through narrow the days to the instants that a pull covers. Its lines outside them only add to other imports.
	Since    ledger.Instant `json:"since,omitempty"`
	Through  ledger.Instant `json:"through,omitempty"`
	Form     Form           `json:"form,omitzero"`
	PixOnly  bool           `json:"pix_only,omitempty" doc:"Set where it is of a bank account, and has only its Pix lines and no balance"`
	PostedIn ledger.Month   `json:"posted_in,omitempty" doc:"Set where it gathers the orders that its author posts to the API in that month"`
}

// Form says what sort of export a file was, and how it was read. It is zero for an API's answer.
type Form struct {
	Layout  string  `json:"layout,omitempty" doc:"The same for two files of one format and header"`
	Account string  `json:"account,omitempty" doc:"The number that the file gives its account"`
	Choices Choices `json:"choices,omitzero"`
	// Forced is set where the file was imported against its own figures.
	Forced bool `json:"forced,omitempty"`
}

// Field is what a column may hold.
type Field string

// Choices are what a person said of a layout, each as typed. They serve again for its next file.
type Choices struct {
	// Columns gives a field's column: its name, its number from 1, or "none".
	Columns map[Field]string `json:"columns,omitempty"`
	// Ignore are columns, by name or number, that hold nothing to read.
	Ignore []string `json:"ignore,omitempty"`
	// Paid and Unpaid are words that do and do not mean that money moved. Debit are those that mean that it went out.
	Paid   []string `json:"paid,omitempty"`
	Unpaid []string `json:"unpaid,omitempty"`
	Debit  []string `json:"debit,omitempty"`
	// Decimal is "comma" or "point", or the mark itself.
	Decimal string `json:"decimal,omitempty"`
	// DateOrder is "dmy", "mdy" or "ymd".
	DateOrder string `json:"date_order,omitempty"`
	// Separator is one character, or "tab".
	Separator string `json:"separator,omitempty"`
	// Centavos reads a table's amounts as whole centavos.
	Centavos bool `json:"centavos,omitempty"`
	// Tables is "first" or "all": whether a later table with other columns has movements too.
	Tables string `json:"tables,omitempty"`
	// Items is "once" or "sum": what to do with an amount that is on each row of an order.
	Items string `json:"items,omitempty"`
}

// Equal reports whether two imports chose alike.
func (c Choices) Equal(other Choices) bool { return fmt.Sprint(c) == fmt.Sprint(other) }

// KeyedLine is a line as the log keeps it.
type KeyedLine struct {
	Key LineKey `json:"key"`
	Line
}

// LineIndex is the part of a KeyedLine's JSON that the books index. It decodes in half the time.
type LineIndex struct {
	Key         string     `json:"key"`
	Day         ledger.Day `json:"date"`
	ID          string     `json:"id"`
	OperationID string     `json:"operation_id"`
	EndToEndID  string     `json:"end_to_end_id"`
	Reference   string     `json:"reference"`
	// Import is set only in a PostedOrder.
	Import string `json:"import"`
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
	// Subject, and for a wallet's statement Wallet, say where the lines are: a key is unique only there.
	Subject    Subject       `json:"subject,omitempty"`
	Wallet     ledger.Wallet `json:"wallet,omitzero"`
	Lines      []LineKey     `json:"lines,omitempty"`
	Operations []ledger.Key  `json:"operations,omitempty"`
	// Replaces names decisions whose manual events the operations now make redundant; they are reversed.
	Replaces []string `json:"replaces,omitempty"`
	// Total is that of the lines or of the operations, whichever is more, without signs. Version 0.1 did not record it.
	Total ledger.Money `json:"total,omitzero"`
}

// Reverses reports whether the match reverses a manual event of a decision that it replaces.
// One decision may adopt many lines, and only those matched here are redundant.
func (m *Match) Reverses(manual *ManualEvent) bool {
	return manual.Line == LineKey{} || slices.Contains(m.Lines, manual.Line)
}

// Covers returns the time that the import vouches for, if any. A file cannot know what came after it was imported.
func (i *Import) Covers(imported ledger.Instant) (covered ledger.Span, ok bool) {
	if i.Through != 0 {
		return ledger.Between(i.Since, i.Through), true
	}
	if covered = ledger.Days(i.From, i.To); covered.Has(imported) {
		covered.To = imported
	}
	return covered, i.From != 0
}

// IsPartial reports whether the import's lines say only that money moved, and not how much or that nothing else did.
func (i *Import) IsPartial() bool { return i.From == 0 && !i.TakesPostedOrders() }

// Target is whose lines an import has: a wallet's, a bank account's or a shop's. Lines are told apart only within one.
type Target struct {
	Subject Subject
	Wallet  ledger.Wallet
	Account string
}

// Target returns whose lines they are.
func (i *Import) Target() Target { return Target{i.Subject, i.Wallet, i.Account} }

// Target returns whose lines are matched. A match does not say which bank account's.
func (m *Match) Target() Target { return Target{Subject: m.Subject, Wallet: m.Wallet} }
