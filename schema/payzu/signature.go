// Package payzu reads the webhooks of PayZu Conta Digital.
package payzu

import (
	"strconv"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// tolerance is how far a signed timestamp may be from our clock, either way.
const tolerance = 5 * time.Minute

// Provider is PayZu.
type Provider struct{ schema.Plain }

// Name implements schema.Provider.
func (Provider) Name() string { return "payzu" }

// Profile implements schema.Provider.
func (Provider) Profile() schema.Profile {
	return schema.Profile{
		Title: ledger.Words{English: "PayZu", Portuguese: "PayZu"},
		Registration: []string{
			"Register the URL as a webhook endpoint for all 18 events.",
			"PayZu shows the endpoint's secret only once.",
			"If your operations set a callbackUrl, use the same URL and add the account's callback secret too.",
		},
	}
}

// HeaderPrefix implements schema.Signer.
func (Provider) HeaderPrefix() string { return "X-Payzu-" }

// HeaderNames implements schema.Signer.
func (Provider) HeaderNames() []string {
	return []string{"Event", "Delivery", "Timestamp", "Signature"}
}

// Sign implements schema.Signer.
func (Provider) Sign(secret schema.Secret, prefix string, body []byte, now time.Time) schema.Headers {
	timestamp := strconv.FormatInt(now.UnixMilli(), 10)
	return schema.Headers("").
		With(prefix+"Timestamp", timestamp).
		With(prefix+"Signature", secret.Sign(timestamp+".", body))
}

// Verify implements schema.Signer.
func (Provider) Verify(secrets []schema.Secret, headers schema.Headers, body []byte, received time.Time) (schema.Secret, error) {
	timestamp := headers.Get("Timestamp")
	milliseconds, err := strconv.ParseUint(timestamp, 10, 63)
	if err != nil {
		return schema.Secret{}, schema.ErrNoTimestamp
	}
	if drift := int64(milliseconds) - received.UnixMilli(); max(drift, -drift) > tolerance.Milliseconds() {
		return schema.Secret{}, schema.ErrStaleTimestamp
	}
	return schema.FindSigner(secrets, headers.Get("Signature"), timestamp+".", body)
}
