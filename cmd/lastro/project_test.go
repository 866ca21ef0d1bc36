package main

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFollowerStartsWhileTheClusterIsAway(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "[log]\nurl = \"nats://"+freeAddress(t)+"\"\n")
	assert.Contains(t, f.expect(exitFailed, "project").stderr, "the log is unavailable")

	follower, output := f.command("project", "--follow"), new(lockedBuffer)
	follower.Stderr = output
	require.NoError(t, follower.Start())
	assert.Eventually(t, func() bool { return strings.Contains(output.String(), "still trying") }, patience, 5*time.Millisecond)
	require.NoError(t, follower.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, follower.Wait(), output.String())
}
