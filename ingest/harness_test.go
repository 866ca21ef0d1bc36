package ingest_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/brazilpix"
	"github.com/lastro-ledger/lastro/schema/payzu"
)

const (
	patience = time.Minute
	testKey  = "whsec_only_for_tests"
)

func sourceOf(name string, provider schema.Provider, keys ...string) ingest.Source {
	source := ingest.Source{Name: name, Provider: provider, Environment: ledger.Sandbox, HeaderPrefix: provider.(schema.Signer).HeaderPrefix()}
	for _, key := range keys {
		source.Secrets = append(source.Secrets, schema.NewSecret(key))
	}
	return source
}

// rig is a receiver on a loopback port, with a BrazilPix source "loja" and a PayZu source "conta".
// It notes what the receiver stores, offers to the quarantine and logs.
type rig struct {
	*ingest.Receiver
	t        testing.TB
	address  string
	scheme   string
	client   *http.Client
	registry *prometheus.Registry
	shutdown func() error

	mutex            sync.Mutex
	records          []schema.Record
	offered, trusted []netip.Addr
	output           bytes.Buffer
}

func start(t testing.TB, options ingest.Options) *rig {
	t.Helper()
	r := &rig{t: t, scheme: "http", client: &http.Client{Transport: &http.Transport{}}, registry: prometheus.NewRegistry()}
	options.Sources = []ingest.Source{sourceOf("loja", brazilpix.Provider{}, "older", testKey), sourceOf("conta", payzu.Provider{}, testKey)}
	options.Quarantine, options.Metrics, options.Logger = r, r.registry, slog.New(slog.NewTextHandler(r, nil))
	if options.Store == nil {
		options.Store = func(delivery schema.Record) error {
			r.locked(func() { r.records = append(r.records, delivery) })
			return nil
		}
	}
	var err error
	r.Receiver, err = ingest.NewReceiver(options)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r.address = listener.Addr().String()

	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- r.Serve(ctx, listener) }()
	r.shutdown = sync.OnceValue(func() error { cancel(); return <-served })
	t.Cleanup(func() {
		r.client.CloseIdleConnections()
		assert.NoError(t, r.shutdown())
	})
	return r
}

func (r *rig) locked(do func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	do()
}

func (r *rig) Offer(_ schema.Record, sender netip.Addr) {
	r.locked(func() { r.offered = append(r.offered, sender) })
}

func (r *rig) Trust(sender netip.Addr) { r.locked(func() { r.trusted = append(r.trusted, sender) }) }

func (r *rig) Write(line []byte) (n int, err error) {
	r.locked(func() { n, err = r.output.Write(line) })
	return n, err
}

func (r *rig) logged() (text string) {
	r.locked(func() { text = r.output.String() })
	return text
}

func (r *rig) stored() (records []schema.Record) {
	r.locked(func() { records = slices.Clone(r.records) })
	return records
}

func signed(key string, body []byte) schema.Headers {
	return brazilpix.Provider{}.Sign(schema.NewSecret(key), "X-BrazilPix-", body, time.Now())
}

// send returns the answer's status, or 0 if there was none.
func (r *rig) send(method, path string, headers schema.Headers, body io.Reader) int {
	request, err := http.NewRequest(method, r.scheme+"://"+r.address+path, body)
	if !assert.NoError(r.t, err) {
		return 0
	}
	for name, value := range headers.All() {
		request.Header.Add(name, value)
	}
	response, err := r.client.Do(request)
	if err != nil {
		r.t.Log(err)
		return 0
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode
}

func (r *rig) deliver(key string, body []byte) int {
	return r.send(http.MethodPost, "/webhooks/loja", signed(key, body), bytes.NewReader(body))
}

// wire is a connection on which a test writes HTTP by hand.
type wire struct {
	net.Conn
	t       testing.TB
	answers *bufio.Reader
}

func (r *rig) dial() wire {
	connection, err := net.Dial("tcp", r.address)
	require.NoError(r.t, err)
	require.NoError(r.t, connection.SetDeadline(time.Now().Add(patience)))
	r.t.Cleanup(func() { _ = connection.Close() })
	return wire{connection, r.t, bufio.NewReader(connection)}
}

// head is a request up to its body, with the signature of body.
func head(body []byte, framing string) string {
	return fmt.Sprintf("POST /webhooks/loja HTTP/1.1\r\nHost: lastro\r\nX-BrazilPix-Signature: %s\r\n%s\r\n\r\n",
		signed(testKey, body).Get("Signature"), framing)
}

func whole(body []byte) string {
	return head(body, fmt.Sprint("Content-Length: ", len(body))) + string(body)
}

func (w wire) write(text string) wire {
	w.t.Helper()
	_, err := io.WriteString(w, text)
	require.NoError(w.t, err)
	return w
}

func (w wire) status() int {
	w.t.Helper()
	response, err := http.ReadResponse(w.answers, nil)
	require.NoError(w.t, err)
	require.NoError(w.t, response.Body.Close())
	return response.StatusCode
}
