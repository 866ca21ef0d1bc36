package schema

import "time"

// Provider is everything Lastro must know of one payment provider's webhooks.
type Provider interface {
	// Name is the provider's name in the configuration and in records.
	Name() string
	// Registration tells a new user what to set up on the provider's side.
	Registration() string

	// HeaderPrefix is the usual start of the provider's header names, such as "X-Payzu-".
	HeaderPrefix() string
	// HeaderNames are the headers worth keeping, without the prefix.
	HeaderNames() []string
	// Sign returns the headers that the provider would send with body at that time.
	Sign(secret Secret, prefix string, body []byte, now time.Time) Headers
	// Verify returns which of the secrets signed a delivery that came at the time received.
	Verify(secrets []Secret, headers Headers, body []byte, received time.Time) (Secret, error)
}
