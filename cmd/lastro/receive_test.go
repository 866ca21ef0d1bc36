package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/fixtures"
)

const anyMetricsPort = "\n[metrics]\nlisten = \"127.0.0.1:0\"\n"

// put writes a file in the data folder and returns its path.
func (f folder) put(name, text string) string {
	f.t.Helper()
	path := filepath.Join(f.dir, name)
	require.NoError(f.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// awaitOutput waits for the server to print something, and returns the pattern's last group.
func (s *server) awaitOutput(pattern string) (found string) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		match := regexp.MustCompile(pattern).FindStringSubmatch(s.output.String())
		require.NotNil(t, match, s.output.String())
		found = match[len(match)-1]
	}, patience, 5*time.Millisecond)
	return found
}

// awaitMetric waits for a line of the server's metrics.
func (s *server) awaitMetric(line string) {
	s.t.Helper()
	url := s.awaitOutput(`serving metrics" url=(\S+)`)
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		response, err := http.Get(url)
		require.NoError(t, err)
		defer response.Body.Close()
		page, _ := io.ReadAll(response.Body)
		assert.Contains(t, string(page), "\n"+line+"\n")
	}, patience, 10*time.Millisecond)
}

func (s *server) hangUp() { require.NoError(s.t, s.process.Process.Signal(syscall.SIGHUP)) }

// paidAtPayZu is a payment that leaves R$ 1.00.
func paidAtPayZu(id int) string {
	return fmt.Sprintf(`{"event":"PAYMENT_PAID","id":"d%d","sentAt":"2026-10-05T14:33:10Z","accountId":"acct",`+
		`"data":{"paymentId":"p%[1]d","amount":110,"serviceFee":10,"netAmount":100}}`, id)
}

func TestASecretRotatedEarlyLosesNothing(t *testing.T) {
	t.Parallel()
	const source = "[sources.conta]\nprovider = \"payzu\"\nsecrets = [\"file:secret\"]\n"
	f, provider := newFolder(t, source+anyMetricsPort), newFolder(t, source)
	f.put("secret", "the old secret\n")
	provider.put("secret", "the new secret\n")
	s := f.start(freeAddress(t), "ingest")
	send := func(from folder, id int) outcome {
		return from.try("send", "--url", s.URL, from.put("payload.json", paidAtPayZu(id)))
	}

	assert.Contains(t, send(provider, 1).stderr, "answered 401")
	s.awaitMetric("lastro_quarantine_depth 1")
	type listed struct{ Source, Network string }
	assert.Equal(t, []listed{{"conta", "127.0.0.0/24"}}, runJSON[struct{ Deliveries []listed }](f, exitFine, "quarantine", "list").Deliveries)
	type rechecked struct{ Recovered, Remaining int }
	assert.Equal(t, rechecked{0, 1}, runJSON[rechecked](f, exitFine, "quarantine", "recheck"))
	assert.Empty(t, f.balances())

	f.put("secret", "")
	s.hangUp()
	s.awaitMetric("lastro_config_last_reload_successful 0")
	s.awaitOutput("reload failed.*is empty")
	assert.Contains(t, f.expect(exitFailed, "quarantine", "recheck").stderr, "is empty")
	f.put("secret", "the old secret\n")
	assert.Equal(t, exitFine, send(f, 2).status, "the old secret stayed in use")

	f.put("secret", "the new secret\n")
	s.hangUp()
	s.awaitMetric("lastro_config_last_reload_successful 1")
	assert.Equal(t, exitFine, send(provider, 3).status)
	assert.Equal(t, rechecked{1, 0}, runJSON[rechecked](f, exitFine, "quarantine", "recheck"))
	assert.Equal(t, map[string]string{"conta production acct": "3.00 0.00"}, f.balances())

	provider.put("secret", "a forger's secret")
	assert.Equal(t, exitFailed, send(provider, 4).status)
	s.stop()
	assert.NotRegexp(t, "(old|new|forger's) secret\\b|PAYMENT_PAID", s.output.String())
	f.expect(exitUsage, "quarantine", "discard")
	assert.Equal(t, 1, runJSON[struct{ Discarded int }](f, exitFine, "quarantine", "discard", "--through", "2200-01-01").Discarded)
}

func TestTheSpoolOutlastsAnOutageAndAKill(t *testing.T) {
	t.Parallel()
	address, store := freeAddress(t), t.TempDir()
	startLog := func() (stop func()) {
		tcp, err := net.ResolveTCPAddr("tcp", address)
		require.NoError(t, err)
		log, err := natsserver.NewServer(&natsserver.Options{
			Host: "127.0.0.1", Port: tcp.Port, JetStream: true, StoreDir: store, MaxPayload: 8 << 20, NoSigs: true, NoLog: true,
		})
		require.NoError(t, err)
		log.Start()
		t.Cleanup(log.Shutdown)
		require.True(t, log.ReadyForConnections(patience))
		return func() { log.Shutdown(); log.WaitForShutdown() }
	}
	stopLog := startLog()
	f := newFolder(t, twoSources+anyMetricsPort+"[log]\nurl = \"nats://"+address+"\"\nreplicas = 1\nallow_unsynced = true\n")
	payloads := fixtures.Documented()
	deliver := func(s *server, some []fixtures.Payload) {
		for _, payload := range some {
			s.deliver(payload.Provider, payload.Body)
		}
	}

	s := f.start(freeAddress(t), "ingest")
	deliver(s, payloads[:3])
	s.awaitMetric("lastro_spool_depth 0")
	stopLog()
	deliver(s, payloads[3:8])
	s.kill()

	s = f.start(freeAddress(t), "ingest")
	deliver(s, payloads[8:])
	s.awaitMetric(fmt.Sprint("lastro_spool_depth ", len(payloads)-3))
	startLog()
	s.awaitMetric("lastro_spool_depth 0")
	assert.Equal(t, documentedBalances, f.balances())
	s.stop()
}

func TestOnlyAMetricsAddressThatWasAskedForMustBeFree(t *testing.T) {
	t.Parallel()
	if taken, err := net.Listen("tcp", config.DefaultMetricsAddress); err == nil { // else it is taken already
		defer taken.Close()
	}
	s := newFolder(t, twoSources).start(freeAddress(t), "ingest")
	s.deliver("payzu", []byte(paidAtPayZu(1)))

	f := newFolder(t, fmt.Sprintf("[metrics]\nlisten = %q", strings.TrimPrefix(s.URL, "http://")))
	assert.Contains(t, f.expect(exitFailed, "ingest", "--listen", "127.0.0.1:0").stderr, "serve the metrics")
}

func TestHTTPSFromCertificateFiles(t *testing.T) {
	t.Parallel()
	f := newFolder(t, twoSources+"[tls]\ncertificate = \"chain.pem\"\nkey = \"key.pem\"\n")
	renew := func() {
		public, private, err := ed25519.GenerateKey(rand.Reader)
		require.NoError(t, err)
		template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
		certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
		require.NoError(t, err)
		key, err := x509.MarshalPKCS8PrivateKey(private)
		require.NoError(t, err)
		f.put("chain.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
		f.put("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	}
	assert.Contains(t, f.expect(exitFailed, "ingest", "--listen", "127.0.0.1:0").stderr, "chain.pem: no such file")

	renew()
	s := &server{t: t, process: f.command("ingest", "--listen", "127.0.0.1:0"), output: new(lockedBuffer)}
	s.process.Stderr = s.output
	require.NoError(t, s.process.Start())
	t.Cleanup(func() { _, _ = s.process.Process.Kill(), s.process.Wait() })
	send := []string{"send", "--source", "payzu", "--url", s.awaitOutput(`webhooks" address=(\S+) `), f.put("p.json", paidAtPayZu(1))}
	assert.Contains(t, f.run(send...), "https://")

	renew()
	assert.Contains(t, f.expect(exitFailed, send...).stderr, "certificate")
	s.hangUp()
	s.awaitOutput("reloaded")
	f.run(send...)
}

func TestASourceAddedByAReloadIsKnownToTheConsoleBeforeItDelivers(t *testing.T) {
	t.Parallel()
	f, address := newFolder(t, anyMetricsPort), freeAddress(t)
	f.put("lastro.toml", "[sources.first]\nprovider = \"payzu\"\nsecrets = [\"s\"]\n"+anyMetricsPort)
	token := strings.TrimSpace(f.run("token", "create", "script", "--role", "finance"))
	s := f.start(freeAddress(t), "serve", "--console", address)
	s.awaitOutput("serving the console")
	f.put("lastro.toml", twoSources+anyMetricsPort)
	s.hangUp()

	request, err := http.NewRequest(http.MethodPost, "http://"+address+"/api/v1/fees",
		strings.NewReader(`{"source":"payzu","kind":"payment","from":"2026-09-01","fixed":"0.10"}`))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	assert.Equal(t, http.StatusOK, response.StatusCode, string(answer))
}
