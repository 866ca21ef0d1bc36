// Package brazilpix reads BrazilPix's webhooks.
package brazilpix

import (
	"strconv"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// Provider is BrazilPix.
type Provider struct{ schema.Plain }

// Name implements schema.Provider.
func (Provider) Name() string { return "brazilpix" }

// Profile implements schema.Provider.
func (Provider) Profile() schema.Profile {
	return schema.Profile{
		Title: ledger.Words{English: "BrazilPix", Portuguese: "BrazilPix"},
		Registration: []string{
			"Register the URL as a webhook endpoint for all ten events.",
			"BrazilPix shows the endpoint's secret only once.",
			"If a sub-account has its own endpoint, point it at the same URL and add its secret too.",
		},
	}
}

// HeaderPrefix implements schema.Signer.
func (Provider) HeaderPrefix() string { return "X-BrazilPix-" }

// HeaderNames implements schema.Signer.
func (Provider) HeaderNames() []string {
	return []string{"Event", "Webhook-ID", "Timestamp", "Signature"}
}

// Sign implements schema.Signer.
func (Provider) Sign(secret schema.Secret, prefix string, body []byte, now time.Time) schema.Headers {
	return schema.Headers("").
		With(prefix+"Timestamp", strconv.FormatInt(now.UnixMilli(), 10)).
		With(prefix+"Signature", secret.Sign("", body))
}

// Verify implements schema.Signer. Only the body is signed, so checking the timestamp would stop nothing.
func (Provider) Verify(secrets []schema.Secret, headers schema.Headers, body []byte, _ time.Time) (schema.Secret, error) {
	return schema.FindSigner(secrets, headers.Get("Signature"), "", body)
}
