//go:build linux

package faults

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
)

// A killed process loses nothing that it wrote, synced or not. Only its system calls show what a power cut would leave.
func TestSyncComesBeforeThe200(t *testing.T) {
	begin(t)
	if _, err := exec.LookPath("strace"); err != nil {
		require.Empty(t, os.Getenv("CI"), "strace is not installed")
		t.Skip("strace is not installed")
	}
	t.Run("log", func(t *testing.T) { requireSyncs(t, newMachine(t, t.TempDir(), nil), "/msgs/1.blk") })
	t.Run("spool", func(t *testing.T) {
		away := &eventlog.External{URL: "nats://" + freeAddress(t)}
		requireSyncs(t, newMachine(t, t.TempDir(), away), "/spool.db-wal")
	})
}

// requireSyncs sends deliveries one at a time. Each must be written to the file, which must then be synced, before its 200.
func requireSyncs(t *testing.T, m *machine, file string) {
	trace := m.path("trace")
	// The syncs are slowed down, so that an answer which does not wait for one overtakes it.
	m.wrapper = []string{"strace", "--daemonize", "--follow-forks", "--decode-fds=path", "--string-limit=65536", "--output=" + trace,
		"--trace=write,pwrite64,fsync,fdatasync", "--inject=fsync,fdatasync:delay_enter=20ms"}
	ingest := m.receive("ingest")
	m.awaitLog(m.external == nil)

	// Compression leaves alone a text that repeats nothing, but a page of the spool may split it: so either half will do.
	var markers [][]string
	for range 20 {
		halves := []string{rand.Text(), rand.Text()}
		markers = append(markers, halves)
		source := simulator.Sources()[0]
		send(ingest, simulator.Delivery{Source: source.Name, Provider: source.Provider, Secret: source.Secrets[0], Body: []byte(halves[0] + halves[1])})
	}
	ingest.stop()
	var text []byte
	await(t, "the end of the trace", func() bool {
		text, _ = os.ReadFile(trace)
		return regexp.MustCompile(fmt.Sprintf(`(?m)^%d +\+\+\+ exited`, ingest.running.Process.Pid)).Match(text)
	})

	calls := parseTrace(string(text))
	answers := slices.DeleteFunc(slices.Clone(calls), func(c call) bool {
		return !strings.Contains(c.text, `"HTTP/1.1 200 `) || strings.Contains(c.text, `\r\n\r\nready`) || strings.Contains(c.text, "Content-Encoding") // the metrics
	})
	require.Len(t, answers, len(markers))
	for i, answer := range answers {
		written := slices.IndexFunc(calls, func(c call) bool {
			return c.succeededOn(file, "write", "pwrite64") && (strings.Contains(c.text, markers[i][0]) || strings.Contains(c.text, markers[i][1]))
		})
		require.NotEqual(t, -1, written, "delivery %d was never written to %s", i+1, file)
		require.True(t, slices.ContainsFunc(calls, func(c call) bool {
			return c.succeededOn(file, "fsync", "fdatasync") && calls[written].ended < c.began && c.ended < answer.began
		}), "delivery %d was answered 200 with no sync of %s since it was written", i+1, file)
	}
}

// call is a system call, with the lines of the trace on which it began and ended.
type call struct {
	name, path, text string
	began, ended     int
	failed           bool
}

func (c call) succeededOn(file string, names ...string) bool {
	return !c.failed && strings.HasSuffix(c.path, file) && slices.Contains(names, c.name)
}

var (
	callBegins    = regexp.MustCompile(`^(\w+)\(\d+<([^>]*)>`)
	callSucceeded = regexp.MustCompile(`\) += \d+( \(DELAYED\))?$`)
)

// parseTrace joins the two halves of a call that another thread's interrupted.
func parseTrace(trace string) (calls []call) {
	latest := map[string]int{}
	for number, line := range strings.Split(trace, "\n") {
		thread, text, _ := strings.Cut(line, " ")
		text = strings.TrimSpace(text)
		if found := callBegins.FindStringSubmatch(text); found != nil {
			latest[thread] = len(calls)
			calls = append(calls, call{name: found[1], path: found[2], text: text, began: number})
		} else if !strings.HasPrefix(text, "<... ") {
			continue
		}
		c := &calls[latest[thread]]
		c.ended, c.failed = number, !callSucceeded.MatchString(text)
	}
	return calls
}
