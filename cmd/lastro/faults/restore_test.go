//go:build linux

package faults

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/eventlog/clustertest"
)

// underLoad sends a ledger's history again, with new timestamps, while work runs. Each request must get its 200 and be in the log.
func (o original) underLoad(serve *process, work func(*trial)) {
	r := &trial{load: startLoad(serve.t, o.history.Deliveries, serve), history: o.history, projectors: []*process{serve}}
	r.unnoticed(func() { work(r) })
	r.finish()
	serve.balances()
	r.judge()
	serve.expect(0, "verify", "--checkpoint", o.checkpoint)
	serve.stop()
}

func TestDeliveriesAreTakenThroughoutARestoreIntoANewFolder(t *testing.T) {
	begin(t)
	o := newOriginal(t)
	cluster := clustertest.Start(t)
	for name, external := range map[string]*eventlog.External{"embedded": nil, "cluster": &cluster.External} {
		t.Run(name, func(t *testing.T) {
			m := o.heir(t, external, "keys")
			o.underLoad(m.serve(), func(r *trial) {
				r.awaitService()
				m.balances() // books of the deliveries that came first
				assert.Positive(t, ask[struct {
					Follow int `json:"deliveries_to_follow"`
				}](m, 0, "restore", o.backup).Follow)
			})
		})
	}
}

func TestDeliveriesAreTakenThroughoutAMoveToAClusterThatAsksForACredsFile(t *testing.T) {
	begin(t)
	o := newOriginal(t)
	cluster := clustertest.StartUnderAnOperator(t)
	for _, reloadFirst := range []bool{false, true} {
		t.Run(fmt.Sprint("reload first: ", reloadFirst), func(t *testing.T) {
			m := o.heir(t, nil, "log", "keys", "books")
			serve := m.serve()
			o.underLoad(serve, func(r *trial) {
				r.awaitService()
				m.external = new(cluster.External)
				m.external.Stream = fmt.Sprint("LEDGER_", reloadFirst)
				if m.configure(); reloadFirst {
					serve.signal(syscall.SIGHUP)
					m.awaitLog(false)
				}
				m.expect(0, "restore")
				r.awaitService()
				serve.signal(syscall.SIGHUP)
				m.awaitLog(true)
			})
		})
	}
}

func TestARecordedLossIsToldAndTheLedgerGoesOn(t *testing.T) {
	begin(t)
	o := newOriginal(t)
	o.expect(0, "close", "2026-09", "--reason", "no statements")
	edit(o.machine, func(block []byte) []byte { clear(block[8192:12288]); return block })
	serve := o.launchReceiver("serve", "--console", "off")
	serve.awaitReadiness(http.StatusServiceUnavailable)
	send(serve, o.history.Deliveries...) // the provider resends everything

	assert.Contains(t, o.expect(1, "restore").stderr, "--accept-loss")
	o.expect(0, "restore", "--accept-loss", "there was no backup", "--author", "operations")
	_, balances := o.balances()
	assert.Equal(t, o.history.Balances, balances)

	found := ask[struct {
		Lost      int `json:"frames_lost"`
		Unchecked int `json:"checkpoints_unchecked"`
		Losses    []struct{ Author, Reason string }
	}](o.machine, 0, "verify")
	assert.Positive(t, found.Lost)
	assert.Equal(t, 1, found.Unchecked)
	assert.Equal(t, []struct{ Author, Reason string }{{"operations", "there was no backup"}}, found.Losses)
	assert.Contains(t, o.expect(3, "verify", "--checkpoint", o.checkpoint).stdout, "recorded as lost")

	lost := ask[struct{ Exceptions []struct{ ID, Since string } }](o.machine, 0, "exceptions", "--kind", "records_lost").Exceptions
	require.NotEmpty(t, lost)
	day, source := lost[0].Since[:len(time.DateOnly)], simulator.Sources()[0]
	assert.Contains(t, o.expect(3, "reconcile", "--from", day, "--to", day, "--source", source.Name, "--wallet", source.Wallets[0]).stdout, "records_lost")
	o.expect(0, "resolve", "accept", lost[0].ID, "--reason", "the provider resent the day")
	assert.Contains(t, o.expect(0, "report", "daily", "--from", day, "--to", day, "--format", "json").stdout, "records_lost_on")

	o.expect(0, "close", "2026-10", "--reason", "no statements")
	assert.Contains(t, o.expect(0, "export", "audit", "2026-10", "--output", o.path("audit")).stdout, "there was no backup")
	serve.awaitReadiness(http.StatusOK)
	serve.stop()
}

// A holder that is suspended stands for a log of any size: either way it is not there for a long time.
func TestServeAnswersBeforeItsLogIsOpen(t *testing.T) {
	begin(t)
	o := newOriginal(t)
	holder := o.launch("project", "--follow")
	await(t, "the log to be held", func() bool {
		text, _ := os.ReadFile(o.path("run/holder"))
		return string(text) == fmt.Sprint(holder.running.Process.Pid)
	})
	holder.signal(syscall.SIGSTOP)
	serve := o.launchReceiver("serve", "--console", "off")
	serve.awaitReadiness(http.StatusOK)
	source := simulator.Sources()[0]
	send(serve, simulator.Delivery{Source: source.Name, Provider: source.Provider, Secret: source.Secrets[0], Body: []byte("taken early")})
	assert.Contains(t, o.expect(1, "balances").stderr, fmt.Sprintf("process %d holds", holder.running.Process.Pid))

	serve.kill()
	holder.kill()
	assert.Contains(t, o.expect(0, "exceptions", "--kind", "unreadable").stdout, "not a JSON object", "a command sees what only the spool had")
}

func TestNoInterruptionLeavesPersonalDataBehind(t *testing.T) {
	begin(t)
	o := newOriginal(t)
	o.expect(0, "close", "2026-09", "--reason", "no statements")
	scratch := t.TempDir()
	o.wrapper = []string{"env", "TMPDIR=" + scratch}
	left := func() []os.DirEntry {
		entries, err := os.ReadDir(scratch)
		require.NoError(t, err)
		return entries
	}
	for _, args := range [][]string{
		{"replay", "--log-only"}, {"verify"}, {"rebuild", "--dry-run"}, {"backup", filepath.Join(scratch, "backup")},
		{"export", "audit", "2026-09", "--output", filepath.Join(scratch, "audit")},
	} {
		// It is killed once it has written to a file there.
		for caught := false; !caught; {
			p := o.launch(args...)
			if caught = p.suspendWhen(func() bool { return p.hasWrittenIn(scratch) }); caught {
				p.kill()
				assert.Empty(t, left(), args)
			}
			for _, entry := range left() {
				require.NoError(t, os.RemoveAll(filepath.Join(scratch, entry.Name())))
			}
		}
	}

	o.wrapper = []string{"env", "TMPDIR=" + scratch, "bash", "-o", "pipefail", "-c", `"$@" | head -c 1`, "-"}
	assert.Empty(t, o.expect(141, "replay", "--log-only", "--format", "json").stderr)
	assert.Empty(t, left())
}

func (p *process) hasWrittenIn(dir string) bool {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.running.Process.Pid))
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		if info, err := os.Stat(descriptor); err == nil && filepath.Dir(target) == dir && info.Mode().IsRegular() && (info.Size() > 0 || strings.HasSuffix(target, "(deleted)")) {
			return true
		}
	}
	return false
}

func TestVerifyRunsOnAReadOnlyCopy(t *testing.T) {
	begin(t)
	if !isolated() {
		t.Skip(noNamespaces)
	}
	o := newOriginal(t)
	crashed := o.serve()
	send(crashed, o.history.Deliveries[0])
	o.balances()
	verify := func() {
		m := newMachine(t, t.TempDir(), nil)
		require.NoError(t, syscall.Mount(o.dir, m.dir, "", syscall.MS_BIND, ""))
		defer syscall.Unmount(m.dir, syscall.MNT_DETACH) //nolint:errcheck // the namespace ends with the tests
		require.NoError(t, syscall.Mount("", m.dir, "", syscall.MS_BIND|syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
		assert.Contains(t, m.expect(0, "verify", "--checkpoint", o.checkpoint, "--format", "json").stdout, `"books_compared": true`)
	}
	crashed.kill()
	verify()
	o.serve().stop()
	verify()
}

func TestRootLeavesTheFolderToItsOwner(t *testing.T) {
	begin(t)
	if !hasUsers() {
		t.Skip(noUsers)
	}
	m := newMachine(t, t.TempDir(), nil)
	m.giveToServiceUser()
	root := *m
	root.user = 0
	root.expect(0, "status")
	history, serve := simulator.Simulate(simulator.Options{Seed: *seed, Operations: 100}), m.serve()
	send(serve, history.Deliveries...)
	serve.kill()

	private := filepath.Join(t.TempDir(), "statement.csv")
	require.NoError(t, os.WriteFile(private, []byte("date,id,amount\n2026-09-10,a,1.00\n"), 0o600))
	source := simulator.Sources()[0]
	for _, args := range [][]string{
		{"rebuild"}, {"import", "statement", private, "--source", source.Name, "--wallet", source.Wallets[0]},
		{"close", "2026-09", "--reason", "no statements"}, {"token", "create", "script"}, {"quarantine", "list"}, {"verify"},
	} {
		root.expect(0, args...)
		m.requireOwned()
	}
	assert.Contains(t, root.expect(1, "backup", "/proc/backup").stderr, "/proc/backup")

	stranger := *m
	stranger.user++
	require.NoError(t, os.Chmod(m.dir, 0o777))
	require.NoError(t, os.Chmod(m.path("lastro.toml"), 0o644))
	assert.Contains(t, stranger.expect(1, "status").stderr, "sudo -u")
	m.serve().stop()
}

func TestACommandThatMeetsADamagedPageRebuildsTheBooksAndFinishes(t *testing.T) {
	begin(t)
	o := newOriginal(t)
	o.expect(0, "rebuild")
	want := o.expect(0, "journal", "--format", "csv").stdout
	databases, _ := filepath.Glob(o.path("books/*.db"))
	sound, err := os.ReadFile(databases[0])
	require.NoError(t, err)
	rebuilds := 0
	for page := range len(sound) / pageBytes {
		m := o.heir(t, nil, "log", "books")
		damaged := bytes.Clone(sound)
		clear(damaged[page*pageBytes:][:pageBytes])
		require.NoError(t, os.WriteFile(m.path("books/"+filepath.Base(databases[0])), damaged, 0o600))
		result := m.expect(0, "journal", "--format", "csv")
		require.Equal(t, want, result.stdout, "page %d", page)
		rebuilds += strings.Count(result.stderr, "rebuilding the books")
	}
	assert.Greater(t, rebuilds, 8)
}
