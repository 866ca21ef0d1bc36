package reconcile

import "fmt"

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
	Ground Ground `json:"cause"`
	// Code names the exact refusal, and keys its translations.
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a Refusal on this ground.
func (g Ground) Refuse(code, format string, args ...any) error {
	return &Refusal{g, code, fmt.Sprintf(format, args...)}
}
