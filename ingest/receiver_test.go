package ingest_test

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/brazilpix"
	"github.com/lastro-ledger/lastro/schema/payzu"
)

func TestADeliveryIsStoredAsItCame(t *testing.T) {
	r, body := start(t, ingest.Options{}), []byte("\xff not JSON \r\n")
	signature := signed(testKey, body).Get("Signature")
	headers := schema.Headers("").With("x-brazilpix-webhook-id", "42").With("X-BrazilPix-Signature", signature).
		With("Authorization", "Bearer of-a-proxy").With("Content-Type", "multipart/form-data; boundary=x").With("Content-Encoding", "gzip")
	before := ledger.InstantOf(time.Now())
	require.Equal(t, http.StatusOK, r.send(http.MethodPost, "/webhooks/loja/?tag=1", headers, bytes.NewReader(body)))
	require.Equal(t, http.StatusOK, r.deliver("older", nil), "an empty body, and a second request on the same buffers")

	record := r.stored()[0]
	assert.True(t, before <= record.At && record.At <= ledger.InstantOf(time.Now()))
	assert.Equal(t, schema.Record{
		Kind: schema.KindDelivery, At: record.At, Source: "loja", Provider: "brazilpix", Environment: ledger.Sandbox,
		SecretID: schema.NewSecret(testKey).ID(), Body: body,
		Headers: schema.Headers("X-BrazilPix-Webhook-ID: 42\nX-BrazilPix-Signature: " + signature + "\n"),
	}, record)
}

func TestRefusalsStoreNothingAndLogOnlyTheirCause(t *testing.T) {
	r, body := start(t, ingest.Options{}), []byte(`{"payer":"PRIVATE"}`)
	stale := payzu.Provider{}.Sign(schema.NewSecret(testKey), "X-Payzu-", body, time.Now().Add(-time.Hour))
	for _, c := range []struct {
		method, path string
		headers      schema.Headers
		status       int
		cause        string
	}{
		{"POST", "/webhooks/loja", signed("another key", body), 401, schema.ErrBadSignature.Error()},
		{"POST", "/webhooks/loja", "X-BrazilPix-Signature: PRIVATE\n", 401, schema.ErrNoSignature.Error()},
		{"POST", "/webhooks/conta", signed(testKey, body), 401, schema.ErrNoTimestamp.Error()},
		{"POST", "/webhooks/conta", stale, 401, schema.ErrStaleTimestamp.Error()},
		{"POST", "/webhooks/PRIVATE", signed(testKey, body), 404, "no source"},
		{"GET", "/metrics", "", 404, "no source"},
		{"PUT", "/webhooks/loja", signed(testKey, body), 405, "POST"},
		{"POST", "/webhooks/loja", signed(testKey, body).With("X-Pad", strings.Repeat("PRIVATE", 2000)), 431, "8 KiB"},
	} {
		assert.Equal(t, c.status, r.send(c.method, c.path, c.headers, bytes.NewReader(body)), c.cause)
		assert.Contains(t, r.logged(), c.cause)
	}
	assert.Equal(t, http.StatusBadRequest, r.dial().write("PRIVATE\x00 \r\n\r\n").status())
	assert.Equal(t, http.StatusBadRequest, r.dial().write(head(body, "Transfer-Encoding: chunked")+"PRIVATE\r\n").status())

	assert.Empty(t, r.stored())
	assert.NotContains(t, r.logged(), "PRIVATE")
	assert.NotContains(t, r.logged(), testKey)
	r.locked(func() { assert.Len(t, r.offered, 1, "only a well-formed signature could verify later") })
}

func TestAFloodOfRefusalsNeitherFillsTheLogNorHidesOthers(t *testing.T) {
	r, began := start(t, ingest.Options{}), time.Now()
	for range 500 {
		require.Equal(t, http.StatusUnauthorized, r.deliver("wrong", nil))
	}
	assert.LessOrEqual(t, strings.Count(r.logged(), "\n"), 21+int(time.Since(began).Seconds()))
	r.send(http.MethodPost, "/webhooks/other", "", nil)
	assert.Contains(t, r.logged(), "status=404")
}

func TestTheSenderIsWhatOurOwnProxySaw(t *testing.T) {
	r := start(t, ingest.Options{})
	for _, forwarded := range []string{"198.51.100.1, 203.0.113.7", "not an address", "2001:db8::1%free text"} {
		r.send(http.MethodPost, "/webhooks/loja", signed(testKey, nil).With("X-Forwarded-For", forwarded), nil)
	}
	r.locked(func() {
		assert.Equal(t, []netip.Addr{
			netip.MustParseAddr("203.0.113.7"), netip.MustParseAddr("127.0.0.1"), netip.MustParseAddr("2001:db8::1"),
		}, r.trusted)
	})
}

func TestAFailingStoreAnswers503AndRecovers(t *testing.T) {
	var full atomic.Bool
	r := start(t, ingest.Options{Store: func(schema.Record) error {
		if full.Load() {
			return errors.New("no space left on device")
		}
		return nil
	}})
	ready := func() int { return r.send(http.MethodGet, "/readyz", "", nil) }
	assert.Equal(t, http.StatusOK, ready())

	full.Store(true)
	require.Eventually(t, func() bool {
		return r.deliver(testKey, nil) == http.StatusServiceUnavailable && ready() == http.StatusServiceUnavailable
	}, patience, time.Millisecond)
	assert.Contains(t, r.logged(), "no space left on device")

	full.Store(false)
	assert.Equal(t, http.StatusOK, r.deliver(testKey, nil))
	assert.Equal(t, http.StatusOK, ready())
}

func TestShutdownFinishesWhatItAccepted(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	r := start(t, ingest.Options{Store: func(schema.Record) error {
		close(entered)
		<-release
		return nil
	}})
	status, stopped := make(chan int, 1), make(chan error, 1)
	go func() { status <- r.deliver(testKey, nil) }()
	<-entered
	go func() { stopped <- r.shutdown() }()
	require.Eventually(t, func() bool {
		connection, err := net.Dial("tcp", r.address)
		return err != nil || connection.Close() != nil
	}, patience, time.Millisecond, "new connections are refused")
	assert.Empty(t, status, "no answer before the store's")
	assert.Empty(t, stopped)

	close(release)
	assert.Equal(t, http.StatusOK, <-status)
	assert.NoError(t, <-stopped)
}

func TestReloadDropsNoRequest(t *testing.T) {
	r := start(t, ingest.Options{})
	only := func(keys ...string) ingest.Settings {
		return ingest.Settings{Sources: []ingest.Source{sourceOf("loja", brazilpix.Provider{}, keys...)}}
	}
	var senders sync.WaitGroup
	for range 4 {
		senders.Go(func() {
			for i := range 100 {
				assert.Equal(t, http.StatusOK, r.deliver(testKey, nil))
				assert.NoError(t, r.Reload(only(fmt.Sprint("key ", i), testKey)))
			}
		})
	}
	senders.Wait()

	require.NoError(t, r.Reload(only("rotated")))
	require.ErrorContains(t, r.Reload(only()), "no secret")
	assert.Equal(t, http.StatusOK, r.deliver("rotated", nil))
	assert.Equal(t, http.StatusUnauthorized, r.deliver(testKey, nil))
}

func TestMetricsCountByConfiguredSource(t *testing.T) {
	r := start(t, ingest.Options{})
	r.deliver(testKey, nil)
	r.deliver(testKey, nil)
	r.deliver("wrong", nil)
	r.send(http.MethodPost, "/webhooks/invented", "", nil)

	families, err := r.registry.Gather()
	require.NoError(t, err)
	nonzero := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			name := family.GetName()
			for _, label := range metric.GetLabel() {
				name += " " + label.GetValue()
			}
			value := metric.GetCounter().GetValue() + float64(metric.GetHistogram().GetSampleCount()) + min(metric.GetGauge().GetValue(), 1)
			if value > 0 {
				nonzero[name] = value
			}
		}
	}
	assert.Equal(t, map[string]float64{
		"lastro_deliveries_total stored loja":                2,
		"lastro_deliveries_total bad_signature loja":         1,
		"lastro_deliveries_total unknown_source ":            1,
		"lastro_acknowledgement_seconds":                     2,
		"lastro_source_last_delivery_timestamp_seconds loja": 1,
	}, nonzero)
}
