package reconcile

import "github.com/lastro-ledger/lastro/reconcile/text"

// Ground is the broad reason for a refusal. It decides the exit code and the HTTP status.
type Ground string

// The grounds.
const (
	// Invalid requests are wrong in themselves.
	Invalid Ground = "invalid"
	// NotFound requests name something that the books do not have.
	NotFound Ground = "not_found"
	// Conflict requests do not fit the books as they stand.
	Conflict Ground = "conflict"
)

// Refusal is a mistake of the person who asked. No decision was recorded.
type Refusal struct {
	Ground Ground
	text.Message
}

// Refuse returns a Refusal on this ground.
func (g Ground) Refuse(why text.Message) error { return &Refusal{g, why} }
