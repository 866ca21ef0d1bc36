package eventlog_test

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/certificates"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
)

// loneServer runs a server that tells clients nothing of its settings.
func loneServer(t *testing.T, change func(*server.Options)) eventlog.External {
	options := &server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true,
		JetStream: true, StoreDir: t.TempDir(), MaxPayload: 8 << 20}
	change(options)
	lone, err := server.NewServer(options)
	require.NoError(t, err)
	lone.Start()
	t.Cleanup(lone.Shutdown)
	require.True(t, lone.ReadyForConnections(deadline))
	return eventlog.External{URL: lone.ClientURL(), Replicas: 1, AllowUnsynced: true}
}

func asItComes(*server.Options) {}

func administer(t *testing.T, external eventlog.External) jetstream.JetStream {
	conn, err := nats.Connect(external.URL)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	return js
}

func requireUnsafe(t *testing.T, external eventlog.External, cause string) {
	t.Helper()
	options := on(t, external)
	_, err := eventlog.Open(bounded(t), options)
	require.ErrorIs(t, err, eventlog.ErrUnsafe)
	assert.ErrorContains(t, err, cause)
}

func TestUnconfirmedSyncNeedsTheWeakerModeNamed(t *testing.T) {
	external := loneServer(t, asItComes)
	fill(t, open(t, on(t, external)), 1)
	external.AllowUnsynced = false
	requireUnsafe(t, external, "cannot confirm")
}

func TestSmallPayloadsAndTooFewReplicasAreRefused(t *testing.T) {
	requireUnsafe(t, loneServer(t, func(o *server.Options) { o.MaxPayload = 1 << 20 }), "max_payload")

	external := loneServer(t, asItComes)
	open(t, on(t, external))
	external.Replicas = 0
	requireUnsafe(t, external, "1 replicas, not 3")
}

func TestStreamsThatCouldDropRecordsAreRefused(t *testing.T) {
	external := loneServer(t, asItComes)
	js := administer(t, external)
	require.NoError(t, open(t, on(t, external)).Close())
	stream, err := js.Stream(t.Context(), "LASTRO")
	require.NoError(t, err)

	for need, loosen := range map[string]func(*jetstream.StreamConfig){
		"file storage":         func(c *jetstream.StreamConfig) { c.Storage = jetstream.MemoryStorage },
		"limits retention":     func(c *jetstream.StreamConfig) { c.Retention = jetstream.InterestPolicy },
		"max_age":              func(c *jetstream.StreamConfig) { c.MaxAge = time.Hour },
		"max_msgs":             func(c *jetstream.StreamConfig) { c.MaxMsgs = 10 },
		"max_msgs_per_subject": func(c *jetstream.StreamConfig) { c.MaxMsgsPerSubject = 10 },
		"max_bytes":            func(c *jetstream.StreamConfig) { c.MaxBytes, c.Discard = 1<<20, jetstream.DiscardOld },
		"deny_delete":          func(c *jetstream.StreamConfig) { c.DenyDelete = false },
		"deny_purge":           func(c *jetstream.StreamConfig) { c.DenyPurge = false },
		"allow_rollup_hdrs":    func(c *jetstream.StreamConfig) { c.AllowRollup, c.DenyPurge = true, false },
		"allow_msg_ttl":        func(c *jetstream.StreamConfig) { c.AllowMsgTTL = true },
		"persist_mode":         func(c *jetstream.StreamConfig) { c.PersistMode = jetstream.AsyncPersistMode },
		"exactly the subjects": func(c *jetstream.StreamConfig) { c.Subjects = []string{"LASTRO.log.*"} },
	} {
		config := stream.CachedInfo().Config
		loosen(&config)
		require.NoError(t, js.DeleteStream(t.Context(), config.Name))
		_, err := js.CreateStream(t.Context(), config)
		require.NoError(t, err, need)
		requireUnsafe(t, external, need)
	}
}

func TestAnEmptyClusterIsNotThisFoldersLog(t *testing.T) {
	t.Parallel()
	options := on(t, loneServer(t, asItComes))
	options.DataDir = smallStore(t, 3).dir
	_, err := eventlog.Open(bounded(t), options)
	requireDamage(t, err, 1)
}

func TestAStreamReplacedUnderAWriterGetsNoAcknowledgement(t *testing.T) {
	external := loneServer(t, asItComes)
	log := open(t, on(t, external))
	fill(t, log, 3)
	require.NoError(t, administer(t, external).DeleteStream(t.Context(), "LASTRO"))
	open(t, on(t, external))
	_, err := log.Append(bounded(t), delivery("at a sequence already used"))
	requireDamage(t, err, 1)
}

func TestTokenAndClientCertificate(t *testing.T) {
	certFile, keyFile := certificates.Authority(t, "cluster").Files()
	external := loneServer(t, func(o *server.Options) {
		config, err := server.GenTLSConfig(&server.TLSConfigOpts{CertFile: certFile, KeyFile: keyFile, CaFile: certFile, Verify: true})
		require.NoError(t, err)
		o.TLSConfig, o.TLSVerify, o.TLSTimeout, o.Authorization = config, true, 30, "the-token"
	})
	external.Token, external.CertFile, external.KeyFile = "the-token", certFile, keyFile
	_, err := eventlog.Open(bounded(t), on(t, external))
	require.ErrorContains(t, err, "check the credentials and TLS files")

	external.CAFile = certFile
	fill(t, open(t, on(t, external)), 1)
}

func TestMalformedURLDoesNotShowItsPassword(t *testing.T) {
	_, err := eventlog.Open(bounded(t), on(t, eventlog.External{URL: "nats://lastro:hunter2@127.0.0.1:port"}))
	require.ErrorContains(t, err, "malformed")
	assert.NotContains(t, err.Error(), "hunter2")
}
