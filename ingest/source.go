// Package ingest verifies a delivery, stores it, and answers the provider.
// It never reads what a payload means.
package ingest

import (
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// WebhookPath, followed by a source's name, is where its deliveries are posted.
const WebhookPath = "/webhooks/"

// Source is one account at a provider, with its secrets in hand.
type Source struct {
	Name         string
	Provider     schema.Provider
	Environment  ledger.Environment
	HeaderPrefix string
	// Secrets are the keys of which any one may sign, or be the token.
	Secrets []schema.Secret
	// Clients, if set, are who may call. A delivery must then also have a secret, or only Pix of PixKeys.
	Clients *Clients
	PixKeys []string
}

// Check refuses a source that could verify nothing.
func (s *Source) Check() error {
	if len(s.Secrets) == 0 && (s.Clients == nil || len(s.PixKeys) == 0) {
		return fmt.Errorf("source %s has no secret, so nothing could be verified", s.Name)
	}
	return nil
}

// Fingerprint changes whenever what the source accepts does.
func (s *Source) Fingerprint() string {
	if s.Provider == nil {
		return ""
	}
	parts := append([]string{s.Provider.Name(), s.Clients.fingerprint()}, s.PixKeys...)
	for _, secret := range s.Secrets {
		parts = append(parts, secret.ID())
	}
	return ledger.DeriveID(parts...)
}

// What the quarantine keeps of an unsigned delivery's credentials. Neither reaches the log.
const (
	// tokenCheckNote is the body's HMAC under a token, which the right secret gives again and which does not reveal the token.
	tokenCheckNote = "(token check)"
	chainNote      = "(certificate chain)"
)

// credentials are what an unsigned request showed.
type credentials struct {
	// tokens are the readings of its token. One that was quarantined has their checks instead.
	tokens, tokenChecks []string
	chain               []*x509.Certificate
}

// Verify checks a delivery from the quarantine as of the time it was received, and notes in it how it was authenticated.
func (s *Source) Verify(delivery *schema.Record) error {
	var shown credentials
	for name, value := range delivery.Headers.All() {
		switch name {
		case tokenCheckNote:
			shown.tokenChecks = append(shown.tokenChecks, value)
		case chainNote:
			shown.chain = parseChain(value)
		}
	}
	return s.authenticate(delivery, shown)
}

// keep notes in a refused delivery what Verify will need.
func (c credentials) keep(delivery *schema.Record) {
	for _, token := range c.tokens {
		delivery.Headers = delivery.Headers.With(tokenCheckNote, schema.NewSecret(token).Sign("", delivery.Body))
	}
	var chain []byte
	for _, certificate := range c.chain {
		chain = append(chain, certificate.Raw...)
	}
	if chain != nil {
		delivery.Headers = delivery.Headers.With(chainNote, base64.StdEncoding.EncodeToString(chain))
	}
}

func (s *Source) authenticate(delivery *schema.Record, shown credentials) error {
	if signer, signs := s.Provider.(schema.Signer); signs {
		secret, err := signer.Verify(s.Secrets, delivery.Headers, delivery.Body, delivery.At.Time())
		delivery.SecretID = secret.ID()
		return err
	}
	secret, err := s.secretOf(shown, delivery.Body)
	way, id, notes := schema.ByToken, secret.ID(), schema.Headers("")
	if s.Clients != nil {
		client, refused := s.Clients.verify(shown.chain, delivery.At.Time())
		if refused != nil {
			return refused
		}
		way, notes = schema.ByCertificateAndToken, notes.With(schema.CertificateNote, client.String())
		if err != nil && len(s.PixKeys) > 0 {
			way, id, err = schema.ByCertificateAndKey, client.id(), s.checkPixKeys(delivery.Body)
		}
	}
	if err == nil {
		delivery.SecretID, delivery.Headers = id, notes.With(schema.AuthenticationNote, string(way))
	}
	return err
}

func (s *Source) secretOf(shown credentials, body []byte) (schema.Secret, error) {
	for _, secret := range s.Secrets {
		if slices.ContainsFunc(shown.tokens, secret.Is) {
			return secret, nil
		}
	}
	for _, check := range shown.tokenChecks {
		if secret, err := schema.FindSigner(s.Secrets, check, "", body); err == nil {
			return secret, nil
		}
	}
	if shown.tokens == nil && shown.tokenChecks == nil {
		return schema.Secret{}, schema.ErrNoToken
	}
	return schema.Secret{}, schema.ErrBadToken
}

// checkPixKeys keeps out another customer of the same bank, who could register our address as their webhook.
func (s *Source) checkPixKeys(body []byte) error {
	reader, reads := s.Provider.(schema.PixKeyReader)
	payload, err := new(schema.PayloadReader).Payload(s.Provider, body)
	if !reads || err != nil {
		return schema.ErrOtherPixKey
	}
	for _, key := range reader.PixKeys(payload) {
		if key = plainKey(key); key == "" || !slices.ContainsFunc(s.PixKeys, func(ours string) bool { return plainKey(ours) == key }) {
			return schema.ErrOtherPixKey
		}
	}
	return nil
}

// plainKey drops the case of a key, and the punctuation of any but an e-mail address. A telephone's plus tells it from a CPF.
func plainKey(key string) string {
	if key = strings.ToLower(strings.TrimSpace(key)); strings.Contains(key, "@") {
		return key
	}
	return keyPunctuation.Replace(key)
}

var keyPunctuation = strings.NewReplacer(".", "", "-", "", "/", "", " ", "", "(", "", ")", "")

// resultOfVerifying names a failure to verify a delivery.
func resultOfVerifying(err error) result {
	switch {
	case errors.Is(err, schema.ErrStaleTimestamp):
		return staleTimestamp
	case errors.Is(err, schema.ErrNoCertificate), errors.Is(err, schema.ErrBadCertificate):
		return badCertificate
	case errors.Is(err, schema.ErrNoToken), errors.Is(err, schema.ErrBadToken), errors.Is(err, schema.ErrOtherPixKey):
		return badToken
	default:
		return badSignature
	}
}
