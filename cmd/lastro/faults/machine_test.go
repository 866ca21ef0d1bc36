//go:build linux

package faults

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ledger"
)

// patience is how long a test waits for what should take seconds, even on a busy machine.
const patience = 2 * time.Minute

// await polls in the test's own goroutine, so that the condition may fail the test.
func await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for start := time.Now(); !condition(); time.Sleep(10 * time.Millisecond) {
		require.Less(t, time.Since(start), patience, "gave up waiting for "+what)
	}
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// machine is a data folder that receives from the simulator.
type machine struct {
	t       *testing.T
	dir     string
	metrics string
	// external is nil for the embedded log.
	external *eventlog.External
	// wrapper, if set, is a command that runs the binary.
	wrapper []string
	// user, if set, is who runs it.
	user uint32
}

func newMachine(t *testing.T, dir string, external *eventlog.External) *machine {
	m := &machine{t: t, dir: dir, metrics: freeAddress(t), external: external}
	m.configure()
	return m
}

func (m *machine) configure() {
	config := simulator.Config() + fmt.Sprintf("\n[metrics]\nlisten = %q\n", m.metrics)
	if e := m.external; e != nil {
		config += fmt.Sprintf("[log]\nurl = %q\nuser = %q\npassword = %q\ncredentials_file = %q\nca_file = %q\nstream = %q\n",
			e.URL, e.User, e.Password, e.CredentialsFile, e.CAFile, e.Stream)
	}
	require.NoError(m.t, os.WriteFile(m.path("lastro.toml"), []byte(config), 0o600))
}

func (m *machine) giveToServiceUser() {
	m.user = serviceUser
	require.NoError(m.t, os.Chmod(filepath.Dir(m.dir), 0o755))
	m.handOver(m.dir)
}

// handOver gives a folder, and all in it, to the machine's user.
func (m *machine) handOver(dir string) {
	if m.user != 0 {
		require.NoError(m.t, exec.Command("chown", "-R", fmt.Sprintf("%d:%[1]d", m.user), dir).Run())
	}
}

func (m *machine) path(name string) string { return filepath.Join(m.dir, name) }

func (m *machine) command(ctx context.Context, args ...string) *exec.Cmd {
	line := slices.Concat(m.wrapper, []string{os.Getenv(binaryVariable)}, args)
	command := exec.CommandContext(ctx, line[0], line[1:]...)
	command.Env = append(os.Environ(), "LASTRO_DATA="+m.dir)
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if m.user != 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: m.user, Gid: m.user}
		command.Env = append(command.Env, "TMPDIR=/tmp", "LASTRO_AUTHOR=service")
	}
	return command
}

type outcome struct {
	stdout, stderr string
	status         int
}

// try runs a command to its end. The status is -1 if it did not start, or had to be killed.
func (m *machine) try(args ...string) outcome {
	ctx, cancel := context.WithTimeout(m.t.Context(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	command := m.command(ctx, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		stderr.WriteString(err.Error())
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func (m *machine) expect(status int, args ...string) outcome {
	m.t.Helper()
	result := m.try(args...)
	require.Equal(m.t, status, result.status, "lastro %v\n%s%s", args, result.stdout, result.stderr)
	return result
}

func ask[T any](m *machine, status int, args ...string) (result T) {
	m.t.Helper()
	require.NoError(m.t, json.Unmarshal([]byte(m.expect(status, append(args, "--format", "json")...).stdout), &result))
	return result
}

// balances returns the books' position, and their balances in the simulator's terms.
func (m *machine) balances(args ...string) (position string, balances map[simulator.Wallet]simulator.Balance) {
	m.t.Helper()
	report := ask[struct {
		Position string
		Wallets  []struct{ Source, Environment, Wallet, Available, Held string }
	}](m, 0, append([]string{"balances"}, args...)...)
	balances = map[simulator.Wallet]simulator.Balance{}
	for _, w := range report.Wallets {
		available, availableErr := ledger.ParseReais(w.Available)
		held, heldErr := ledger.ParseReais(w.Held)
		require.NoError(m.t, errors.Join(availableErr, heldErr))
		balances[simulator.Wallet{Source: w.Source, Environment: w.Environment, Name: w.Wallet}] =
			simulator.Balance{Available: int64(available), Held: int64(held)}
	}
	return report.Position, balances
}

func (m *machine) spoolIsEmpty() bool {
	_, metrics := get("http://" + m.metrics + "/metrics")
	return strings.Contains(metrics, "\nlastro_spool_depth 0\n")
}

// awaitLog waits until the receiver's log is up, or is not.
func (m *machine) awaitLog(up bool) {
	m.t.Helper()
	await(m.t, fmt.Sprint("the log to be up: ", up), func() bool {
		_, metrics := get("http://" + m.metrics + "/metrics")
		return strings.Contains(metrics, map[bool]string{false: "\nlastro_log_up 0\n", true: "\nlastro_log_up 1\n"}[up])
	})
}

// get returns status 0 where there is no answer.
func get(url string) (status int, body string) {
	response, err := (&http.Client{Timeout: patience}).Get(url)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

// process is a command that should run until it is stopped, and can be started again.
type process struct {
	*machine
	args []string
	// url is where it receives webhooks, if it does.
	url     string
	output  *os.File
	running *exec.Cmd
	exited  chan struct{}
}

// launch starts a process, which is killed when the test ends.
func (m *machine) launch(args ...string) *process {
	output, err := os.Create(filepath.Join(m.t.TempDir(), "output"))
	require.NoError(m.t, err)
	p := &process{machine: m, args: args, output: output}
	p.start()
	m.t.Cleanup(func() {
		<-p.exited // the test's context has ended it
		if printed := p.printed(); m.t.Failed() && printed != "" {
			m.t.Logf("lastro %v in %s last printed:\n%s", args, m.dir, printed[max(0, len(printed)-4000):])
		}
		output.Close()
	})
	return p
}

// launchReceiver launches serve or ingest.
func (m *machine) launchReceiver(args ...string) *process {
	address := freeAddress(m.t)
	p := m.launch(append(args, "--listen", address)...)
	p.url = "http://" + address
	return p
}

// receive is launchReceiver that waits until it is ready.
func (m *machine) receive(args ...string) *process {
	p := m.launchReceiver(args...)
	p.awaitReadiness(http.StatusOK)
	return p
}

func (m *machine) serve() *process { return m.receive("serve", "--console", "off") }

func (p *process) start() {
	command, exited := p.command(p.t.Context(), p.args...), make(chan struct{})
	command.Stdout, command.Stderr = p.output, p.output
	require.NoError(p.t, command.Start())
	go func() {
		_ = command.Wait() // its state says how it ended
		close(exited)
	}()
	p.running, p.exited = command, exited
}

func (p *process) printed() string {
	text, _ := os.ReadFile(p.output.Name())
	return string(text)
}

func (p *process) requireAlive() {
	p.t.Helper()
	select {
	case <-p.exited:
		require.FailNow(p.t, "a process ended by itself", "lastro %v in %s: %v", p.args, p.dir, p.running.ProcessState)
	default:
	}
}

func (p *process) awaitReadiness(want int) {
	p.t.Helper()
	await(p.t, fmt.Sprint("/readyz to answer ", want), func() bool {
		p.requireAlive()
		status, _ := get(p.url + "/readyz")
		return status == want
	})
}

func (p *process) signal(signal syscall.Signal) {
	p.t.Helper()
	p.requireAlive()
	require.NoError(p.t, p.running.Process.Signal(signal))
}

func (p *process) kill() {
	p.t.Helper()
	p.signal(syscall.SIGKILL)
	<-p.exited
}

// stop ends the process as an operator would, and demands a clean exit.
func (p *process) stop() {
	p.t.Helper()
	p.signal(syscall.SIGTERM)
	<-p.exited
	require.Zero(p.t, p.running.ProcessState.ExitCode())
}
