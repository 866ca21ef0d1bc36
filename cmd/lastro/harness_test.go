package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// patience is how long a test waits for what should take a moment, even on a busy machine.
const patience = 2 * time.Minute

// binary is the real program, built once for all tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "lastro-bin")
	if err != nil {
		panic(err)
	}
	binary = filepath.Join(dir, "lastro")
	status := 1
	if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "build the binary: %v\n%s", err, output)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// twoSources has a source for each provider, named after it.
const (
	testSecret = "a secret for tests"
	twoSources = `
[sources.brazilpix]
provider = "brazilpix"
secrets = ["` + testSecret + `"]

[sources.payzu]
provider = "payzu"
secrets = ["` + testSecret + `"]
`
)

// folder is a data folder on which a test runs the binary.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T, config string) folder {
	t.Helper()
	f := folder{t, t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(f.dir, "lastro.toml"), []byte(config), 0o600))
	return f
}

type outcome struct {
	stdout, stderr string
	status         int
}

func (f folder) command(args ...string) *exec.Cmd {
	command := exec.Command(binary, args...)
	command.Env = append(os.Environ(), "LASTRO_DATA="+f.dir)
	return command
}

// try runs a command to its end, whatever its exit status.
func (f folder) try(args ...string) outcome {
	f.t.Helper()
	var stdout, stderr strings.Builder
	command := f.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(f.t, err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// expect runs a command that must end with that status.
func (f folder) expect(status int, args ...string) outcome {
	f.t.Helper()
	result := f.try(args...)
	require.Equal(f.t, status, result.status, "lastro %v\n%s%s", args, result.stdout, result.stderr)
	return result
}

// run runs a command that must succeed, and returns its output.
func (f folder) run(args ...string) string {
	f.t.Helper()
	return f.expect(exitFine, args...).stdout
}

// runJSON runs a command that must end with that status, and decodes its result.
func runJSON[T any](f folder, status int, args ...string) (result T) {
	f.t.Helper()
	output := f.expect(status, append(args, "--format", "json")...).stdout
	require.NoError(f.t, json.Unmarshal([]byte(output), &result), output)
	return result
}

// balances returns "AVAILABLE HELD" for each wallet, by "SOURCE ENVIRONMENT WALLET".
func (f folder) balances(args ...string) map[string]string {
	f.t.Helper()
	type wallet struct{ Source, Environment, Wallet, Available, Held string }
	balances := map[string]string{}
	for _, w := range runJSON[struct{ Wallets []wallet }](f, exitFine, append([]string{"balances"}, args...)...).Wallets {
		balances[w.Source+" "+w.Environment+" "+w.Wallet] = w.Available + " " + w.Held
	}
	return balances
}

// server is a running serve or ingest.
type server struct {
	t       *testing.T
	URL     string
	process *exec.Cmd
	output  *lockedBuffer
	exited  chan struct{}
}

type lockedBuffer struct {
	lock   sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.lock.Lock()
	defer b.lock.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.lock.Lock()
	defer b.lock.Unlock()
	return b.buffer.String()
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// serve starts `lastro serve` on free ports.
func (f folder) serve() *server {
	return f.start(freeAddress(f.t), "serve", "--console", "127.0.0.1:0")
}

// start runs a command that takes --listen, and waits until it is ready. It is killed when the test ends.
func (f folder) start(address string, args ...string) *server {
	f.t.Helper()
	s := &server{f.t, "http://" + address, f.command(append(args, "--listen", address)...), new(lockedBuffer), make(chan struct{})}
	s.process.Stdout, s.process.Stderr = s.output, s.output
	require.NoError(f.t, s.process.Start())
	go func() {
		_ = s.process.Wait()
		close(s.exited)
	}()
	f.t.Cleanup(s.kill)

	for deadline := time.After(patience); ; {
		if response, err := http.Get(s.URL + "/readyz"); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return s
		}
		select {
		case <-time.After(5 * time.Millisecond):
		case <-s.exited:
			require.FailNow(f.t, "the server ended", s.output.String())
		case <-deadline:
			require.FailNow(f.t, "the server never became ready", s.output.String())
		}
	}
}

func (s *server) kill() {
	_ = s.process.Process.Kill()
	<-s.exited
}

// stop ends the server as an operator would, and demands a clean exit.
func (s *server) stop() {
	s.t.Helper()
	require.NoError(s.t, s.process.Process.Signal(syscall.SIGTERM))
	<-s.exited
	require.Zero(s.t, s.process.ProcessState.ExitCode(), s.output.String())
}

// deliver signs a body and posts it to a source named PROVIDER or PROVIDER-N, which must store it.
func (s *server) deliver(source string, body []byte) {
	s.t.Helper()
	name, _, _ := strings.Cut(source, "-")
	provider, err := providers.Named(name)
	require.NoError(s.t, err)
	request, err := http.NewRequest(http.MethodPost, s.URL+"/webhooks/"+source, bytes.NewReader(body))
	require.NoError(s.t, err)
	for name, value := range provider.(schema.Signer).Sign(schema.NewSecret(testSecret), provider.(schema.Signer).HeaderPrefix(), body, time.Now()).All() {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	require.Equal(s.t, http.StatusOK, response.StatusCode, string(answer))
}

var (
	shellBlock   = regexp.MustCompile("(?s)```sh\n(.*?)```")
	expectedExit = regexp.MustCompile(`(?m) +# exits (\d).*$`)
)

// runPage runs the sh blocks of a page in docs/ as one script, in an empty folder, and returns all that it printed.
// Every command must succeed, unless its line ends in a comment such as "# exits 3".
func runPage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", name))
	require.NoError(t, err)
	blocks := shellBlock.FindAllSubmatch(page, -1)
	require.NotEmpty(t, blocks)
	script := "set -euo pipefail\n"
	for _, block := range blocks {
		script += expectedExit.ReplaceAllString(string(block[1]), " && exit 99 || test $$? = $1")
	}
	shell := exec.Command("bash", "-xc", script)
	shell.Dir = t.TempDir()
	shell.Env = append(os.Environ(), "PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"), "LASTRO_DATA=")
	output, err := shell.CombinedOutput()
	require.NoError(t, err, string(output))
	return string(output)
}
