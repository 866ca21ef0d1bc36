package schema

import (
	"cmp"
	"errors"
	"time"
)

// Signer is a Provider that signs each delivery's body.
type Signer interface {
	// HeaderPrefix is the usual start of the provider's header names, with its last hyphen.
	HeaderPrefix() string
	// HeaderNames are the headers worth keeping, without the prefix.
	HeaderNames() []string
	// Sign returns the headers that the provider would send with body at that time.
	Sign(secret Secret, prefix string, body []byte, now time.Time) Headers
	// Verify returns which of the secrets signed a delivery that came at the time received.
	Verify(secrets []Secret, headers Headers, body []byte, received time.Time) (Secret, error)
}

// PixKeyReader is a Provider that calls with a client certificate. That shows
// which bank is calling and not for whose account, which the Pix keys in the body do.
type PixKeyReader interface {
	// PixKeys returns the key of each operation, and an empty one for whatever names none. A probe has no operations.
	PixKeys(payload Object) []string
}

// Authentication is how a delivery was shown to be the provider's. Its values are stored.
type Authentication string

// The ways. Only a signature says anything of the body, or can be checked again later.
const (
	BySignature           Authentication = "signature"
	ByToken               Authentication = "token"
	ByCertificateAndToken Authentication = "certificate_and_token"
	ByCertificateAndKey   Authentication = "certificate_and_pix_key"
)

// What ingest notes among an unsigned delivery's headers. No HTTP header can have such a name.
const (
	AuthenticationNote = "(authentication)"
	// CertificateNote gives the SHA-256 and the subject of the client's certificate.
	CertificateNote = "(certificate)"
)

// Authentication returns how a delivery was authenticated.
func (r *Record) Authentication() Authentication {
	return cmp.Or(Authentication(r.Headers.Get(AuthenticationNote)), BySignature)
}

// The reasons a delivery is refused. None carries anything from the request.
var (
	ErrNoSignature    = errors.New("the signature header is missing or is not sha256= and 64 hex digits")
	ErrBadSignature   = errors.New("the signature matches none of the source's secrets")
	ErrNoTimestamp    = errors.New("the timestamp header is missing or is not a number")
	ErrStaleTimestamp = errors.New("the timestamp is too far from this machine's clock")
	ErrNoToken        = errors.New("the request has no token")
	ErrBadToken       = errors.New("the token is none of the source's secrets")
	ErrNoCertificate  = errors.New("no client certificate came, directly or from a proxy that the configuration names")
	ErrBadCertificate = errors.New("the client certificate has expired, or does not fit the source's client_ca and client_names")
	ErrOtherPixKey    = errors.New("an operation names none of the source's pix_keys, and the request has none of its secrets")
)

// IsMismatch reports whether a refused delivery had credentials, so that other settings might accept it.
func IsMismatch(err error) bool {
	return errors.Is(err, ErrBadSignature) || errors.Is(err, ErrBadToken) || errors.Is(err, ErrBadCertificate) || errors.Is(err, ErrOtherPixKey)
}
