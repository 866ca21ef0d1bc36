package brazilpix_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/brazilpix"
)

func TestOnlyTheBodyIsSigned(t *testing.T) {
	// From openssl dgst -sha256 -hmac whsec_test.
	const signature = "sha256=27bfbf8153eb7e10030b7cbf95080ee9cb71e9591616f871fc11e561cb152af8"
	provider, body := brazilpix.Provider{}, []byte(`{"event":"payment_completed"}`)
	secrets := []schema.Secret{schema.NewSecret("another"), schema.NewSecret("whsec_test")}

	headers := provider.Sign(secrets[1], provider.HeaderPrefix(), body, time.UnixMilli(1791210790441))
	assert.Equal(t, schema.Headers("X-BrazilPix-Timestamp: 1791210790441\nX-BrazilPix-Signature: "+signature+"\n"), headers)

	for _, headers := range []schema.Headers{headers, schema.Headers("").With("X-Pague-Signature", signature)} {
		signer, err := provider.Verify(secrets, headers, body, time.UnixMilli(0))
		require.NoError(t, err, "the timestamp is neither needed nor checked")
		assert.Equal(t, secrets[1].ID(), signer.ID())
	}

	_, err := provider.Verify(secrets, headers, append(body, '\n'), time.Now())
	assert.ErrorIs(t, err, schema.ErrBadSignature)
	_, err = provider.Verify(secrets[:1], headers, body, time.Now())
	assert.ErrorIs(t, err, schema.ErrBadSignature)
	_, err = provider.Verify(secrets, "", body, time.Now())
	assert.ErrorIs(t, err, schema.ErrNoSignature)
}
