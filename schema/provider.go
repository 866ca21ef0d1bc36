package schema

import (
	"time"

	"github.com/lastro-ledger/lastro/ledger"
)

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

	// Read fills an empty event from a payload, leaving out what the record knows: the source and the default
	// environment. For an unknown event it returns ErrUnknownEvent, with the name as the event's detail.
	Read(payload Object, keyed *KeyedEvent) error
	// Counterpart returns who paid or was paid. It is read on demand, so the books hold no personal data.
	Counterpart(payload Object) Counterpart
	// Metadata returns what the merchant attached to the operation, or an empty object. It too is read on demand.
	Metadata(payload Object) Object
	// Scope returns the ledger.Key scope of the provider's operations in a wallet.
	Scope(wallet string) string
	// DefaultWallet names the wallet that every account has, or is empty where only the provider knows the name.
	DefaultWallet() string
	// Lags says how far an operation's event can be from its line on the statement.
	Lags(kind ledger.Kind) Lags
	// IsFree reports whether the provider charges nothing for an operation, whatever the contract says of its kind.
	IsFree(operation ledger.Operation) bool
}

// Lags are how much later than its statement line an event can be timed.
type Lags struct {
	// Debit is how long before the operation ends its money may leave the available balance.
	Debit time.Duration
	// Pending replaces Debit while the line's status says that the operation has not ended. It is zero if no line says so.
	Pending time.Duration
	// Queue is how long a webhook may wait its turn, where it is timed when it is sent.
	Queue time.Duration
}

// Counterpart is the person or company on the other side of a Pix.
type Counterpart struct {
	Name string `json:"name"`
	// Document is a CPF or a CNPJ.
	Document string `json:"document"`
}
