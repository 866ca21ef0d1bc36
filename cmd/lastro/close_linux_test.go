package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// terminalWith returns a real terminal on which the keys have been typed.
func terminalWith(t *testing.T, keys string) *os.File {
	t.Helper()
	open := func(path string) *os.File {
		file, err := os.OpenFile(path, os.O_RDWR|unix.O_NOCTTY, 0)
		require.NoError(t, err)
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	keyboard := open("/dev/ptmx")
	require.NoError(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal := open(fmt.Sprint("/dev/pts/", number))
	_, err = keyboard.WriteString(keys)
	require.NoError(t, err)
	return terminal
}

func TestOnATerminalACloseAsksBeforeItOverrides(t *testing.T) {
	t.Parallel()
	f, exception := unadopted(t)
	answer := func(keys string) (string, error) {
		command := f.command("close", "2026-09", "--reason", "ticket 812")
		command.Stdin = terminalWith(t, keys)
		output, err := command.CombinedOutput()
		return string(output), err
	}
	output, err := answer("\n")
	require.Error(t, err)
	assert.Regexp(t, `(?s)`+exception+`.*Close 2026-09 with these open\?.*was not closed`, output)
	assert.NotContains(t, f.run("decisions"), "ticket 812")

	output, err = answer("y\n")
	require.NoError(t, err, output)
	assert.Contains(t, f.run("decisions"), "ticket 812")
}
