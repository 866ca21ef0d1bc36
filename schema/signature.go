package schema

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"iter"
	"strings"
	"sync"
)

// Headers are the provider's own HTTP headers of one delivery, a "Name: value" line each.
type Headers string

// With returns the headers with one more.
func (h Headers) With(name, value string) Headers { return h + Headers(name+": "+value+"\n") }

// All yields each name and value.
func (h Headers) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(string(h)) {
			name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
			if !yield(name, value) {
				return
			}
		}
	}
}

// Get returns the header whose name ends in suffix, such as "Signature". The prefix is a source's setting.
func (h Headers) Get(suffix string) string {
	for name, value := range h.All() {
		if strings.HasSuffix(name, suffix) {
			return value
		}
	}
	return ""
}

// Secret is a webhook's signing key or token. However it is printed, only its ID shows.
type Secret struct {
	id string
	// key is a function so that no printing of a value that holds the secret can reach it.
	key  func() string
	macs *sync.Pool // keyed once, which halves the cost of a check
}

// NewSecret wraps a key.
func NewSecret(key string) Secret {
	secret := Secret{key: func() string { return key }, macs: &sync.Pool{New: func() any { return hmac.New(sha256.New, []byte(key)) }}}
	secret.id = hex.EncodeToString(secret.mac("lastro secret id", nil)[:4])
	return secret
}

// ID names the secret in records and output without revealing it.
func (s Secret) ID() string { return s.id }

// Token returns the secret itself, to send as a provider that signs nothing would.
func (s Secret) Token() string { return s.key() }

// Is reports whether a token is the secret, in a time that depends on neither.
func (s Secret) Is(token string) bool {
	given, own := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(s.key()))
	return hmac.Equal(given[:], own[:])
}

// Format prints the ID under every verb.
func (s Secret) Format(state fmt.State, _ rune) { _, _ = io.WriteString(state, "secret "+s.id) }

const signatureAlgorithm = "sha256"

// Sign returns "sha256=" and the hex HMAC-SHA256 of preamble followed by body.
func (s Secret) Sign(preamble string, body []byte) string {
	return signatureAlgorithm + "=" + hex.EncodeToString(s.mac(preamble, body))
}

func (s Secret) mac(preamble string, body []byte) []byte {
	mac := s.macs.Get().(hash.Hash)
	defer s.macs.Put(mac)
	mac.Reset()
	mac.Write([]byte(preamble))
	mac.Write(body)
	return mac.Sum(nil)
}

// FindSigner returns the secret that made a signature, comparing in constant time.
func FindSigner(secrets []Secret, signature, preamble string, body []byte) (Secret, error) {
	algorithm, digits, _ := strings.Cut(signature, "=")
	given, err := hex.DecodeString(digits)
	if !strings.EqualFold(algorithm, signatureAlgorithm) || err != nil || len(given) != sha256.Size {
		return Secret{}, ErrNoSignature
	}
	for _, secret := range secrets {
		if hmac.Equal(given, secret.mac(preamble, body)) {
			return secret, nil
		}
	}
	return Secret{}, ErrBadSignature
}
