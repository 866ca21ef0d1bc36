package audit

import (
	"slices"

	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Signature is what checking a delivery's signature again shows.
type Signature string

// The outcomes of a check.
const (
	SignatureValid   Signature = "valid"
	SignatureInvalid Signature = "invalid"
	// SignatureUnchecked means that the secret which verified the delivery is no longer at hand.
	SignatureUnchecked Signature = "unchecked"
)

// Secrets are every source's current and retired secrets.
type Secrets []schema.Secret

// recheck checks a delivery as ingest did, at the time it was received, with the secret that its record names.
func (s Secrets) recheck(delivery *schema.Record) Signature {
	named := slices.IndexFunc(s, func(secret schema.Secret) bool { return secret.ID() == delivery.SecretID })
	provider, unknown := providers.Named(delivery.Provider)
	if named < 0 || unknown != nil {
		return SignatureUnchecked
	}
	if _, err := provider.Verify(s[named:], delivery.Headers, delivery.Body, delivery.At.Time()); err != nil {
		return SignatureInvalid
	}
	return SignatureValid
}
