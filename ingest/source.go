// Package ingest verifies a delivery, stores it, and answers the provider.
// It never reads what a payload means.
package ingest

import (
	"time"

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
	// Secrets are the keys of which any one may sign.
	Secrets []schema.Secret
}

// Verify checks a delivery as of the time it was received, and notes in it which secret signed it.
func (s *Source) Verify(delivery *schema.Record) error {
	secret, err := s.Provider.Verify(s.Secrets, delivery.Headers, delivery.Body, time.UnixMicro(int64(delivery.At)))
	if err == nil {
		delivery.SecretID = secret.ID()
	}
	return err
}
