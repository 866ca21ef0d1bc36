package schema_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/schema"
)

func TestSignMatchesRFC4231(t *testing.T) {
	const want = "sha256=5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
	secret := schema.NewSecret("Jefe")
	assert.Equal(t, want, secret.Sign("", []byte("what do ya want for nothing?")))
	assert.Equal(t, want, secret.Sign("what do ya ", []byte("want for nothing?")), "a reused MAC starts afresh")
}

func TestFindSignerNamesTheSecretThatSigned(t *testing.T) {
	secrets, body := []schema.Secret{schema.NewSecret("old"), schema.NewSecret("new")}, []byte("{}")
	require.NotEqual(t, secrets[0].ID(), secrets[1].ID())
	for _, secret := range secrets {
		for _, signature := range []string{secret.Sign("1.", body), strings.ToUpper(secret.Sign("1.", body))} {
			signer, err := schema.FindSigner(secrets, signature, "1.", body)
			require.NoError(t, err)
			assert.Equal(t, secret.ID(), signer.ID())
		}
	}
	_, err := schema.FindSigner(nil, schema.NewSecret("").Sign("", body), "", body)
	assert.ErrorIs(t, err, schema.ErrBadSignature, "no secret is not an empty secret")
}

func TestEveryFlippedBitFailsTheSignature(t *testing.T) {
	secrets, body := []schema.Secret{schema.NewSecret("key")}, []byte(`{"amount":100.21}`)
	signature := secrets[0].Sign("", body)
	for bit := range len(body) * 8 {
		body[bit/8] ^= 1 << (bit % 8)
		_, err := schema.FindSigner(secrets, signature, "", body)
		require.ErrorIs(t, err, schema.ErrBadSignature, "bit %d", bit)
		body[bit/8] ^= 1 << (bit % 8)
	}
	for at := len("sha256="); at < len(signature); at++ {
		digit := "0"
		if signature[at] == '0' {
			digit = "1"
		}
		_, err := schema.FindSigner(secrets, signature[:at]+digit+signature[at+1:], "", body)
		require.ErrorIs(t, err, schema.ErrBadSignature, "digit %d", at)
	}
}

func TestMalformedSignaturesAreToldApart(t *testing.T) {
	secrets := []schema.Secret{schema.NewSecret("key")}
	good := secrets[0].Sign("", nil)
	digits := strings.TrimPrefix(good, "sha256=")
	for _, signature := range []string{"", "sha256=", digits, "sha1=" + digits, good[:len(good)-2], good + "00", good[:len(good)-1] + "g"} {
		_, err := schema.FindSigner(secrets, signature, "", nil)
		assert.ErrorIs(t, err, schema.ErrNoSignature, signature)
	}
}

func TestSecretsPrintOnlyTheirID(t *testing.T) {
	secret := schema.NewSecret("whsec_private")
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x"} {
		assert.Equal(t, "secret "+secret.ID(), fmt.Sprintf(verb, secret))
	}
}

func TestHeadersAreFoundUnderAnyPrefix(t *testing.T) {
	headers := schema.Headers("").With("X-Pague-Event", "a: b").With("X-Pague-Signature", "sha256=00")
	assert.Equal(t, "sha256=00", headers.Get("Signature"))
	assert.Empty(t, headers.Get("Timestamp"))
	assert.Equal(t, map[string]string{"X-Pague-Event": "a: b", "X-Pague-Signature": "sha256=00"}, maps.Collect(headers.All()))
}
