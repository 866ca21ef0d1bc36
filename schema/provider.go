package schema

import (
	"time"

	"github.com/lastro-ledger/lastro/ledger"
)

// Provider is everything Lastro must know of one payment provider. It may also be a Signer, a PixKeyReader or a Puller.
// Embed Plain, and give only what differs from it.
type Provider interface {
	// Name is the provider's name in the configuration and in records.
	Name() string
	Profile() Profile

	// Read adds each operation that a payload speaks of.
	Read(payload Object, operations *Operations)
	// Counterpart returns who paid or was paid, from the object that Read gave for an operation.
	// It is read on demand, so the books hold no personal data.
	Counterpart(operation Object) Counterpart
	// Metadata returns what the merchant attached to the operation, or an empty object. It too is read on demand.
	Metadata(operation Object) Object

	// Scope returns the ledger.Key scope of the provider's operations in a wallet.
	Scope(wallet string) string
	// DefaultWallet names the wallet that every account has, or is empty where only the provider knows the name.
	DefaultWallet() string
	// Lags says how far an operation's event can be from its line on the statement.
	Lags(kind ledger.Kind) Lags
	// IsFree reports whether the provider charges nothing for an operation, whatever the contract says of its kind.
	IsFree(operation ledger.Operation) bool
}

// Profile is what never varies about a provider.
type Profile struct {
	// Title is its name as people write it.
	Title ledger.Words
	// Registration tells a new user what to set up on the provider's side, a sentence at a time.
	Registration []string

	// TokenHeader or TokenQuery names where a provider that signs nothing puts the source's secret.
	TokenHeader, TokenQuery string
	// Suffix is what it may add to the end of the URL that was registered.
	Suffix string
	// Probes is set if it tries a URL with a GET, or with no body, before it accepts it.
	Probes bool
	// Batches is set if one delivery may hold several operations.
	Batches bool

	// FeesOnStatement is set if its webhooks may leave fees to the statement.
	FeesOnStatement bool
	// BankAccount is set if the account holds more than Pix, so that its wallet is not its balance.
	BankAccount bool
}

// Query returns what the URL to register has after the source's name, with SECRET in the secret's place.
// Its last field takes the suffix, where that is added to the whole URL.
func (p Profile) Query() string {
	if p.TokenQuery == "" {
		return ""
	}
	return "?" + p.TokenQuery + "=SECRET&ignorar="
}

// HasWebhooks reports whether a provider delivers anything. The books of one that does not come from its statements.
func HasWebhooks(provider Provider) bool {
	_, signs := provider.(Signer)
	profile := provider.Profile()
	return signs || profile.TokenHeader != "" || profile.TokenQuery != ""
}

// MainWallet is the wallet of an account that has only one, or the first of several.
const MainWallet = "principal"

// Plain is a provider with no habits of its own: one wallet, ids that are unique, and events that are timed as their lines are.
type Plain struct{}

// Read implements Provider.
func (Plain) Read(Object, *Operations) {}

// Counterpart implements Provider.
func (Plain) Counterpart(Object) Counterpart { return Counterpart{} }

// Metadata implements Provider.
func (Plain) Metadata(Object) Object { return Object{} }

// Scope implements Provider.
func (Plain) Scope(string) string { return "" }

// DefaultWallet implements Provider.
func (Plain) DefaultWallet() string { return MainWallet }

// Lags implements Provider.
func (Plain) Lags(ledger.Kind) Lags { return Lags{} }

// IsFree implements Provider.
func (Plain) IsFree(ledger.Operation) bool { return false }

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
