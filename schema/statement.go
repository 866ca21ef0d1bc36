package schema

import "github.com/lastro-ledger/lastro/ledger"

// Statement is what one outside file or API answer says: a wallet's or a bank
// account's movements, or a shop's orders.
type Statement struct {
	// From and To are the period that it states, or zero where it states none.
	From ledger.Day `json:"from,omitempty"`
	To   ledger.Day `json:"to,omitempty"`
	// Lines are oldest first.
	Lines    []Line          `json:"lines,omitempty"`
	Balances []StatedBalance `json:"balances,omitempty"`
}

// Line is one movement on a statement, or one order.
type Line struct {
	// Number is the line or row in its file, from 1.
	Number int        `json:"line,omitempty"`
	Day    ledger.Day `json:"date"`
	// At is zero when the file gives only a date.
	At ledger.Instant `json:"at,omitempty"`
	// Amount is the signed change in the balance, fee included. For an order it is what the payer owed.
	Amount ledger.Money `json:"amount"`
	// Gross and Fee are unsigned.
	Gross        ledger.Figure `json:"gross,omitzero"`
	Fee          ledger.Figure `json:"fee,omitzero"`
	BalanceAfter ledger.Figure `json:"balance_after,omitzero"`
	Description  string        `json:"description"`

	// ID is the file's own id for the line. It may be an operation's id, and need not be unique.
	ID string `json:"id,omitempty"`
	// IDIsIdentity is set where the ID alone says whether two lines are the same one.
	IDIsIdentity bool `json:"id_is_identity,omitempty"`
	// OperationID is set only where the file says that it is the provider's id for the operation.
	OperationID string `json:"operation_id,omitempty"`
	EndToEndID  string `json:"end_to_end_id,omitempty"`
	// Reference is the merchant's own: an order number, say.
	Reference string `json:"reference,omitempty"`
	// Type and Status are the file's own words, where it has such columns.
	Type   string `json:"type,omitempty"`
	Status string `json:"status,omitempty"`
}

// StatedBalance is what the outside says a balance was at an instant, inclusive.
type StatedBalance struct {
	At        ledger.Instant `json:"at"`
	Available ledger.Money   `json:"available"`
	Held      ledger.Figure  `json:"held,omitzero"`
}
