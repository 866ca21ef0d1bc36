package clustertest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
)

// configVariable makes the test binary run as a node, with the configuration file that it names.
const configVariable = "LASTRO_CLUSTERTEST_CONFIG"

// Main must come first in TestMain. In a node's process it runs the server and never returns.
func Main() {
	path := os.Getenv(configVariable)
	if path == "" {
		return
	}
	options, err := server.ProcessConfigFile(path)
	var node *server.Server
	if err == nil {
		options.Cluster.Advertise = "127.0.0.1:1" // or the nodes would tell each other of ways around their links
		node, err = server.NewServer(options)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	node.ConfigureLogger()
	node.Start()
	_, _ = io.Copy(io.Discard, os.Stdin) // ends when the test's process does, however that happens
	os.Exit(0)
}

// Node is one nats-server process. Its methods are for one goroutine at a time.
type Node struct {
	Name string
	URL  string
	// Config is this node's own copy of the shipped configuration, read at each Start.
	Config string
	// Routes are the links between this node and the others.
	Routes []*Link
	// LogFile holds what the server has printed.
	LogFile string

	t           testing.TB
	environment []string
	process     *exec.Cmd
}

// Start runs the node, with whatever it had stored. It does nothing to one that is running.
func (n *Node) Start() {
	n.t.Helper()
	if n.process != nil {
		return
	}
	executable, err := os.Executable()
	require.NoError(n.t, err)
	output, err := os.OpenFile(n.LogFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(n.t, err)
	defer output.Close()

	process := exec.Command(executable, "-test.run=^$") // so that a binary without Main runs no tests
	process.Env = append(os.Environ(), n.environment...)
	process.Stdout, process.Stderr = output, output
	_, err = process.StdinPipe()
	require.NoError(n.t, err)
	require.NoError(n.t, process.Start())
	n.process = process
}

// Kill ends the node with SIGKILL. It does nothing to one that is down.
func (n *Node) Kill() {
	if n.process != nil {
		_ = n.process.Process.Kill() // it may have exited already
		_ = n.process.Wait()
		n.process = nil
	}
}

// Pause freezes a running node with its connections open.
func (n *Node) Pause() { require.NoError(n.t, n.process.Process.Signal(syscall.SIGSTOP)) }

// Resume lets a paused node go on.
func (n *Node) Resume() { require.NoError(n.t, n.process.Process.Signal(syscall.SIGCONT)) }
