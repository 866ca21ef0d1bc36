package ingest_test

import (
	"crypto/tls"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/certificates"
	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/schema/brazilpix"
)

// newCertificate returns a certificate for loopback and a client that trusts it alone.
func newCertificate(t *testing.T) (*tls.Certificate, *http.Client) {
	own := certificates.Authority(t, "receiver")
	return &own.Certificate, &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: own.Pool()}}}
}

func TestHTTPSAndANewCertificate(t *testing.T) {
	first, firstClient := newCertificate(t)
	second, secondClient := newCertificate(t)
	r := start(t, ingest.Options{Settings: ingest.Settings{Certificate: first}})
	assert.NotEqual(t, http.StatusOK, r.deliver(testKey, nil), "plain HTTP")
	require.Eventually(t, func() bool { return strings.Contains(r.logged(), "TLS handshake failed") }, patience, time.Millisecond)

	r.scheme, r.client = "https", firstClient
	assert.Equal(t, http.StatusRequestEntityTooLarge, r.deliver(testKey, bodyOf(4<<20)))
	assert.Equal(t, http.StatusOK, r.deliver(testKey, nil))

	sources := []ingest.Source{sourceOf("loja", brazilpix.Provider{}, testKey)}
	require.ErrorContains(t, r.Reload(ingest.Settings{Sources: sources}), "restart")
	require.NoError(t, r.Reload(ingest.Settings{Sources: sources, Certificate: second}))
	assert.Equal(t, http.StatusOK, r.deliver(testKey, nil), "the open connection goes on")
	r.client = secondClient
	assert.Equal(t, http.StatusOK, r.deliver(testKey, nil))
}
