package payzu_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/payzu"
)

func TestTimestampAndBodyAreSigned(t *testing.T) {
	// From openssl dgst -sha256 -hmac whsec_test, over the timestamp, a dot and the body.
	const timestamp, signature = "1791210790441", "sha256=a8e38829078cc905a293ec28f6b1cea15990e803bdc78158f714559d80b62c36"
	provider, body, sent := payzu.Provider{}, []byte(`{"event":"PAYMENT_PAID"}`), time.UnixMilli(1791210790441)
	secrets := []schema.Secret{schema.NewSecret("cbsec_test"), schema.NewSecret("whsec_test")}
	headers := func(timestamp, signature string) schema.Headers {
		return schema.Headers("").With("X-Payzu-Timestamp", timestamp).With("X-Payzu-Signature", signature)
	}
	assert.Equal(t, headers(timestamp, signature), provider.Sign(secrets[1], provider.HeaderPrefix(), body, sent))

	for name, c := range map[string]struct {
		timestamp, signature string
		after                time.Duration
		want                 error
	}{
		"at once":                {timestamp, signature, 0, nil},
		"the callback secret":    {timestamp, secrets[0].Sign(timestamp+".", body), 0, nil},
		"five minutes late":      {timestamp, signature, 5 * time.Minute, nil},
		"five minutes early":     {timestamp, signature, -5 * time.Minute, nil},
		"later still":            {timestamp, signature, 5*time.Minute + time.Millisecond, schema.ErrStaleTimestamp},
		"earlier still":          {timestamp, signature, -5*time.Minute - time.Millisecond, schema.ErrStaleTimestamp},
		"in seconds":             {"1791210790", signature, 0, schema.ErrStaleTimestamp},
		"the largest timestamp":  {"9223372036854775807", signature, 0, schema.ErrStaleTimestamp},
		"a refreshed timestamp":  {"1791210790442", signature, 0, schema.ErrBadSignature},
		"only the body signed":   {timestamp, secrets[1].Sign("", body), 0, schema.ErrBadSignature},
		"no timestamp":           {"", signature, 0, schema.ErrNoTimestamp},
		"a timestamp with sign":  {"+" + timestamp, signature, 0, schema.ErrNoTimestamp},
		"an overflowing integer": {"99999999999999999999", signature, 0, schema.ErrNoTimestamp},
		"no signature":           {timestamp, "", 0, schema.ErrNoSignature},
	} {
		_, err := provider.Verify(secrets, headers(c.timestamp, c.signature), body, sent.Add(c.after))
		assert.Equal(t, c.want, err, name)
	}
}
