package main

import (
	"os"
	"path/filepath"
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

func TestAFollowerLeavesTheMetricsAddressToIngest(t *testing.T) {
	t.Parallel()
	f := newFolder(t, twoSources+"[metrics]\nlisten = \""+freeAddress(t)+"\"\n")
	follower, output := f.command("project", "--follow"), new(lockedBuffer)
	follower.Stderr = output
	require.NoError(t, follower.Start())
	t.Cleanup(func() {
		assert.NoError(t, follower.Process.Signal(syscall.SIGTERM))
		assert.NoError(t, follower.Wait(), output.String())
	})
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(f.dir, "books", "current"))
		return err == nil
	}, patience, 5*time.Millisecond)

	f.start(freeAddress(t), "ingest").stop()
}
