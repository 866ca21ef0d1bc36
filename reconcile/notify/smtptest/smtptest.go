// Package smtptest runs aiosmtpd, a real SMTP server, for tests.
package smtptest

import (
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/certificates"
)

//go:embed server.py
var script string

// Options say how the server behaves. With none, it takes everything in plain text.
type Options struct {
	// TLS is "starttls", which it then demands, or "implicit".
	TLS string
	// Password is demanded if it is set. Without lists the ways of giving it that are not offered.
	Password string
	Without  []string
	// Unknown recipients get a 550, and a subject with Spam in it a 554.
	Unknown []string
	Spam    string

	// Start fills these in. The certificate is its own authority.
	Port              int
	CertFile, KeyFile string
}

// Letter is a message as the server decoded it.
type Letter struct {
	To, Subject, Body string
	Headers           map[string]string
	Encrypted         bool
}

// Server is one on loopback.
type Server struct {
	Options
	// Stop ends it, once all that it took is among its letters.
	Stop func()

	t       *testing.T
	mutex   sync.Mutex
	letters []Letter
}

// Start runs a server until the test ends. Without aiosmtpd the test is skipped, or fails if CI is set.
func Start(t *testing.T, options Options) *Server {
	t.Helper()
	s := &Server{Options: options, t: t}
	s.CertFile, s.KeyFile = certificates.Authority(t, "mail").Files()
	s.Resume()
	return s
}

// Resume starts a stopped server again on its port, with its options as they now are.
func (s *Server) Resume() {
	s.t.Helper()
	launcher, err := exec.LookPath("aiosmtpd")
	if err != nil && os.Getenv("CI") == "" {
		s.t.Skip("aiosmtpd is not installed")
	}
	require.NoError(s.t, err)
	// Its launcher names the Python that has it, which need not be the first on the path.
	source, err := os.ReadFile(launcher)
	require.NoError(s.t, err)
	shebang, _, _ := strings.Cut(strings.TrimPrefix(string(source), "#!"), "\n")
	options, err := json.Marshal(s.Options)
	require.NoError(s.t, err)
	words := append(strings.Fields(shebang), "-c", script, string(options))
	command := exec.Command(words[0], words[1:]...)
	input, err := command.StdinPipe()
	require.NoError(s.t, err)
	output, err := command.StdoutPipe()
	require.NoError(s.t, err)
	var complaints strings.Builder
	command.Stderr = &complaints
	require.NoError(s.t, command.Start())

	var reading sync.WaitGroup
	s.Stop = sync.OnceFunc(func() {
		input.Close()
		reading.Wait()
		assert.NoError(s.t, command.Wait(), &complaints)
	})
	s.t.Cleanup(s.Stop)
	lines := json.NewDecoder(output)
	require.NoError(s.t, lines.Decode(&s.Port))
	reading.Go(func() {
		for letter := (Letter{}); lines.Decode(&letter) == nil; letter = (Letter{}) {
			s.mutex.Lock()
			s.letters = append(s.letters, letter)
			s.mutex.Unlock()
		}
	})
}

// Letters returns all that the server has taken, oldest first.
func (s *Server) Letters() []Letter {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.letters)
}

// Await waits until it has taken at least so many.
func (s *Server) Await(count int) []Letter {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		assert.GreaterOrEqual(t, len(s.Letters()), count, s.Letters())
	}, time.Minute, 5*time.Millisecond)
	return s.Letters()
}
