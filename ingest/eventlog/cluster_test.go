package eventlog_test

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/eventlog/backup"
	"github.com/lastro-ledger/lastro/ingest/eventlog/clustertest"
	"github.com/lastro-ledger/lastro/schema"
)

func on(t *testing.T, external eventlog.External) eventlog.Options {
	return eventlog.Options{DataDir: t.TempDir(), External: &external}
}

// appendEventually keeps trying through an outage, as ingest's spool does.
func appendEventually(t *testing.T, log *eventlog.Log, body string) schema.Position {
	t.Helper()
	for ctx := bounded(t); ; {
		position, err := log.Append(ctx, delivery(body))
		if !errors.Is(err, eventlog.ErrUnavailable) {
			require.NoError(t, err)
			return position
		}
		_, _ = log.End(ctx) // waits for the cluster
	}
}

func TestClusterIsSharedAndTakesARestore(t *testing.T) {
	t.Parallel()
	cluster := clustertest.Start(t)
	first, second := open(t, on(t, cluster.External)), open(t, on(t, cluster.External))
	for range 50 {
		position := appendEventually(t, first, "fresh")
		_, err := schema.ReadRecord(bounded(t), second, position)
		require.NoError(t, err, "no read is stale")
	}
	appendEventually(t, first, string(bulky(1, schema.MaxFrameBytes-100).Body))
	testDecisions(t, first, second)

	file, err := backup.WriteFile(bounded(t), t.TempDir()+"/log.backup", second, backup.Point{})
	require.NoError(t, err)
	another := cluster.External
	another.Stream = "RESTORED"
	_, err = backup.Restore(bounded(t), backup.Request{Options: on(t, another), Chain: backup.Chain{file}})
	require.NoError(t, err)
	original, err := readMessages(bounded(t), first)
	require.NoError(t, err)
	restored, err := readMessages(bounded(t), open(t, on(t, another)))
	require.NoError(t, err)
	assert.Equal(t, original, restored)

	wrong := cluster.External
	wrong.Password = "not-the-password"
	_, err = eventlog.Open(bounded(t), on(t, wrong))
	require.ErrorContains(t, err, "check the credentials")
}

func TestClusterOutlivesItsLeader(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*clustertest.Node){"killed": (*clustertest.Node).Kill, "paused": (*clustertest.Node).Pause} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := clustertest.Start(t)
			writer, reader := open(t, on(t, cluster.External)), open(t, on(t, cluster.External))
			acknowledged := map[schema.Position]string{appendEventually(t, writer, "before"): "before"}
			fault(cluster.Leader("LASTRO"))
			after := appendEventually(t, writer, "after")
			acknowledged[after] = "after"

			end, err := reader.Wait(bounded(t), after.Sequence()-1)
			require.NoError(t, err)
			assert.GreaterOrEqual(t, end, after.Sequence())
			assert.Subset(t, bodies(t, reader), acknowledged)
		})
	}
}

func TestResidentStartsWithoutTheClusterAndChecksItOnReturn(t *testing.T) {
	t.Parallel()
	cluster := clustertest.Start(t)
	options := on(t, cluster.External)
	before := appendEventually(t, open(t, options), "before")
	for _, node := range cluster.Nodes {
		node.Kill()
	}
	_, err := eventlog.Open(bounded(t), options)
	require.ErrorIs(t, err, eventlog.ErrUnavailable)
	options.Resident = true
	log := open(t, options)
	_, err = log.Append(bounded(t), delivery("during"))
	require.ErrorIs(t, err, eventlog.ErrUnavailable)
	require.ErrorIs(t, log.Ready(), eventlog.ErrUnavailable)

	lax := cluster.Nodes[0]
	config, err := os.ReadFile(lax.Config)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(lax.Config, bytes.Replace(config, []byte("sync_interval: always"), nil, 1), 0o600))
	for _, node := range cluster.Nodes {
		node.Start()
	}
	require.Eventually(t, func() bool { return errors.Is(log.Ready(), eventlog.ErrUnsafe) }, deadline, tick)
	assert.ErrorContains(t, log.Ready(), lax.Name+" acknowledges before it syncs")

	lax.Kill()
	require.Eventually(t, func() bool { return log.Ready() == nil }, deadline, tick)
	after := appendEventually(t, log, "after")
	assert.Subset(t, bodies(t, log), map[schema.Position]string{before: "before", after: "after"})
}

// By default a server keeps a quarter of its disk back, and refuses appends while there is still room.
func TestTheShippedConfigurationLetsTheDiskBeTheLimit(t *testing.T) {
	text, err := os.ReadFile("../../docs/deploy/nats/nats.conf")
	require.NoError(t, err)
	var options server.Options
	require.NoError(t, options.ProcessConfigString("jetstream {"+regexp.MustCompile(`max_file_store.*`).FindString(string(text))+"}"))
	assert.Greater(t, options.JetStreamMaxStore, int64(1)<<48)
}
