package providers

import (
	"slices"

	"github.com/lastro-ledger/lastro/schema"
)

// Signature is what checking a delivery's signature again shows.
type Signature string

// The outcomes of a check.
const (
	SignatureValid   Signature = "valid"
	SignatureInvalid Signature = "invalid"
	// SignatureUnchecked means that the secret which verified the delivery is no longer at hand.
	SignatureUnchecked Signature = "unchecked"
	// Unsigned means that its provider signs nothing, so only its record says how it was authenticated.
	Unsigned Signature = "unsigned"
)

// Recheck checks a delivery as ingest did, at the time it was received, with the secret that its record names.
func Recheck(secrets []schema.Secret, delivery *schema.Record) Signature {
	named := slices.IndexFunc(secrets, func(secret schema.Secret) bool { return secret.ID() == delivery.SecretID })
	provider, unknown := Named(delivery.Provider)
	signer, signs := provider.(schema.Signer)
	switch {
	case !signs && (unknown == nil || delivery.Authentication() != schema.BySignature):
		return Unsigned
	case !signs || named < 0:
		return SignatureUnchecked
	}
	if _, err := signer.Verify(secrets[named:], delivery.Headers, delivery.Body, delivery.At.Time()); err != nil {
		return SignatureInvalid
	}
	return SignatureValid
}
