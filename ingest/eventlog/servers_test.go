package eventlog

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
)

func TestOldServersAreRefused(t *testing.T) {
	for _, version := range []string{"2.9.25", "2.12.1", "2.15.0-RC.1", ""} {
		assert.ErrorIs(t, checkVersion("nats-1", version), ErrUnsafe, version)
	}
	for _, version := range []string{MinServerVersion, server.VERSION, "2.100.0"} {
		assert.NoError(t, checkVersion("nats-1", version), version)
	}
}
