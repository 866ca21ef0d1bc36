// Package feed follows Lastro's feed: each change to an operation, once and in order.
// It is for programs outside Lastro, so it needs neither SQLite nor NATS. docs/feed.md builds a projection with it.
package feed

import (
	"encoding/json"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
)

// Cursor is a place in one ledger's feed. Store it as it is. The empty cursor is the start.
type Cursor string

// Void is the state of an operation that no longer counts: its deliveries were voided,
// or what a person entered was undone or replaced by a webhook under another id.
const Void ledger.Step = "void"

// Change is what one record of the log did to one operation.
type Change struct {
	// Cursor resumes just after this change.
	Cursor Cursor `json:"cursor"`
	// Position is the record's, such as 1042:7. Many changes may share one.
	Position string `json:"position"`
	// Known is when the record went into the log.
	Known ledger.Instant `json:"known"`

	// Key is what identifies the operation. Its id alone does not.
	ledger.Key
	Details
	// PreviousState is empty in an operation's first change. It equals State where something else changed.
	PreviousState ledger.Step `json:"previous_state"`
	// Postings are those that this change added to the books. They sum to zero.
	Postings []Posting `json:"postings"`
}

// Details are an operation as a change left it. A void one keeps those that it last had.
type Details struct {
	State  ledger.Step `json:"state"`
	Wallet string      `json:"wallet"`
	// At is when the operation reached its state.
	At ledger.Instant `json:"at"`
	// Amount is the principal, before fees. To add money up, use the postings.
	Amount ledger.Money `json:"amount"`
	// Deadline is when an open dispute must be answered, if known.
	Deadline ledger.Instant `json:"deadline,omitzero"`
	// Manual says that the state comes from a person, and not from a webhook.
	Manual bool `json:"manual"`
	ledger.Names
	// Metadata is the JSON object that the merchant gave the provider, less the fields that identify a person.
	Metadata json.RawMessage `json:"metadata,omitempty"`
	// MetadataTooLarge says that there is metadata, left out for its size.
	MetadataTooLarge bool `json:"metadata_too_large,omitempty"`
}

// Posting is one line of an entry. A debit is positive, so money into a wallet is positive and a receipt is negative.
type Posting struct {
	// Account is spelled as in the trial balance.
	Account  string          `json:"account"`
	Amount   ledger.Money    `json:"amount"`
	Wallet   string          `json:"wallet"`
	Movement ledger.Movement `json:"movement"`
	// At is when the money moved. Booked is that day in Brasília, or the first open one if its month was closed.
	At     ledger.Instant `json:"at"`
	Booked ledger.Day     `json:"booked"`
	// Reversal marks a posting that cancels an earlier one. Its amount already has the opposite sign.
	Reversal bool `json:"reversal,omitempty"`
}

// The bounds of a request.
const (
	DefaultLimit = 100
	MaxLimit     = 1000
	MaxWait      = time.Minute
)

// Request asks for a page.
type Request struct {
	After Cursor
	// Limit is the most changes to return. Zero means DefaultLimit, and more than MaxLimit means MaxLimit.
	Limit int
	// Wait is how long to wait if there is no change yet, up to MaxWait. The default is not to wait.
	Wait time.Duration
}

// Page is a run of changes.
type Page struct {
	Changes []Change `json:"changes"`
	// Cursor resumes after the page, even an empty one.
	Cursor Cursor `json:"cursor"`
	// More says that the page is full, so there may be more changes already.
	More bool `json:"more"`
}

// Error is a refusal. errors.Is compares codes.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Is reports whether the target is an Error with the same code.
func (e *Error) Is(target error) bool {
	other, is := target.(*Error)
	return is && other.Code == e.Code
}

// The reasons why a cursor is refused. Asking again does not help.
var (
	ErrBadCursor = &Error{"bad_cursor", "this is not a cursor that the feed gave; pass one whole, or none to read from the start"}
	ErrOtherLog  = &Error{"other_log", "the cursor is from another ledger, or from records that this one no longer has since a restore; " +
		"if this is the right ledger, discard what you built from the feed, and read it again from the start"}
	ErrPastChanged = &Error{"past_changed", "the changes before the cursor are no longer those that you read, because of new rules or of records lost in a restore; " +
		"discard what you built from the feed, and read it again from the start"}
)
