package eventlog_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/schema"
)

const innerVariable = "LASTRO_TEST_INNER"

// inOwnProcess runs the test again in a new process, where it returns a folder. Here it returns "".
func inOwnProcess(t *testing.T, attributes *syscall.SysProcAttr) string {
	if dir := os.Getenv(innerVariable); dir != "" {
		return dir
	}
	inner := exec.CommandContext(bounded(t), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	inner.Env, inner.SysProcAttr = append(os.Environ(), innerVariable+"="+t.TempDir()), attributes
	output, err := inner.CombinedOutput()
	if inner.Process == nil || bytes.Contains(output, []byte("--- SKIP")) {
		t.Skipf("not allowed on this machine: %v\n%s", err, output)
	}
	require.NoError(t, err, "%s", output)
	return ""
}

// requireRecovery appends until that works again, and checks that no sequence was skipped.
func requireRecovery(t *testing.T, log *eventlog.Log, stored int) {
	var position schema.Position
	require.Eventually(t, func() bool {
		var err error
		position, err = log.Append(bounded(t), delivery("room again"))
		return err == nil
	}, deadline, tick)
	assert.Equal(t, uint64(stored+1), position.Sequence())
	assert.Len(t, bodies(t, log), stored+1)
}

func TestFullDiskRefusesAppendsUntilThereIsRoom(t *testing.T) {
	disk := inOwnProcess(t, &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	})
	if disk == "" {
		return
	}
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=4m"); err != nil {
		t.Skip("cannot mount a small disk: ", err)
	}
	options := eventlog.Options{DataDir: filepath.Join(disk, "data"), Resident: true, Receives: true}
	log := open(t, options)
	fill(t, log, 3)
	ballast := filepath.Join(disk, "ballast")
	require.ErrorIs(t, os.WriteFile(ballast, make([]byte, 4<<20), 0o600), syscall.ENOSPC)

	_, err := log.Append(bounded(t), delivery("no room"))
	require.ErrorIs(t, err, syscall.ENOSPC)
	require.ErrorIs(t, log.Ready(), syscall.ENOSPC)
	assert.Len(t, bodies(t, log), 3, "reads go on")

	require.NoError(t, log.Close())
	log = open(t, options)
	assert.Len(t, bodies(t, log), 3, "and it starts on a full disk")

	require.NoError(t, os.Remove(ballast))
	requireRecovery(t, log, 3)
}

// A quota fails a write with no warning. The server then answers nothing until it is started again.
func TestFailedWriteRestartsTheServer(t *testing.T) {
	dir := inOwnProcess(t, nil)
	if dir == "" {
		return
	}
	untilRestart, restarting := context.WithCancel(bounded(t))
	defer restarting()
	logger := slog.New(slog.NewTextHandler(io.Discard, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Value.String() == "restarting the log's server" {
			restarting()
		}
		return a
	}}))
	open(t, eventlog.Options{DataDir: dir, Resident: true, Receives: true, Logger: logger})
	client := open(t, eventlog.Options{DataDir: dir})
	fill(t, client, 3)

	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: 1 << 20}))
	_, err := client.Append(untilRestart, bulky(1, 2<<20))
	require.ErrorIs(t, err, context.Canceled)
	requireRecovery(t, client, 3)
}
