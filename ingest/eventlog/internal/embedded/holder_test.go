package embedded

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A listener that never comes up gives the same report as one that a busy machine kept from answering in time.
func TestAServerThatIsSlowToSayItIsReadyIsNotRestarted(t *testing.T) {
	s, err := server.NewServer(&server.Options{NoSigs: true, NoLog: true})
	require.NoError(t, err)
	require.ErrorContains(t, checkServer(s), "JetStream has stopped")
	require.NoError(t, s.EnableJetStream(&server.JetStreamConfig{StoreDir: t.TempDir()}))
	defer s.Shutdown()
	require.Contains(t, s.Healthz(nil).Error, "failed to be ready for connections")
	assert.NoError(t, checkServer(s))
}
