// Package clustertest runs the shipped three-node NATS configuration as real processes on
// loopback, for tests to kill, pause, cut off and restart. The nodes are the test binary itself:
//
//	func TestMain(m *testing.M) {
//		clustertest.Main()
//		m.Run()
//	}
package clustertest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/certificates"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
)

const (
	size     = 3
	deadline = 2 * time.Minute
)

// Cluster is three nodes, which end with the test.
type Cluster struct {
	Nodes []*Node
	// External reaches the cluster: its URLs, user, password and certificate authority.
	External eventlog.External

	t testing.TB
}

// Start runs a new cluster and returns once it has elected a leader.
func Start(t testing.TB) *Cluster { return start(t, false) }

// StartUnderAnOperator is Start for a cluster whose users log in with creds files.
func StartUnderAnOperator(t testing.TB) *Cluster { return start(t, true) }

func start(t testing.TB, operated bool) *Cluster {
	t.Helper()
	module, err := exec.Command("go", "env", "GOMOD").Output()
	require.NoError(t, err)
	config, err := os.ReadFile(filepath.Join(filepath.Dir(string(module)), "docs", "deploy", "nats", "nats.conf"))
	require.NoError(t, err)
	certFile, keyFile := certificates.Authority(t, "cluster").Files()
	c := &Cluster{t: t, External: eventlog.External{User: "lastro", Password: rand.Text(), CAFile: certFile}}
	if operated {
		c.External = eventlog.External{CAFile: certFile}
		config, c.External.CredentialsFile = underAnOperator(t, config)
	}

	addresses, free := holdAddresses(t, 2*size)
	var urls []string
	var routes [size][]string
	var links [size][]*Link
	for from := range size {
		urls = append(urls, "tls://"+addresses[from])
		for to := range size {
			address := addresses[size+to]
			if to != from {
				link := newLink(t, address)
				address, links[from], links[to] = link.Address, append(links[from], link), append(links[to], link)
			}
			routes[from] = append(routes[from], strconv.Quote("nats://"+address))
		}
	}
	free()
	c.External.URL = strings.Join(urls, ",")
	for i := range size {
		dir := t.TempDir()
		node := &Node{t: t, Name: fmt.Sprint("nats-", i+1), URL: urls[i], Routes: links[i],
			Config: filepath.Join(dir, "nats.conf"), LogFile: filepath.Join(dir, "nats.log")}
		node.environment = []string{
			configVariable + "=" + node.Config,
			"NATS_NAME=" + node.Name,
			"NATS_LISTEN=" + addresses[i],
			"NATS_CLUSTER_LISTEN=" + addresses[size+i],
			"NATS_ROUTES=[" + strings.Join(routes[i], ", ") + "]",
			"NATS_STORE=" + dir,
			"NATS_CERT=" + certFile,
			"NATS_KEY=" + keyFile,
			"NATS_CA=" + certFile,
			"NATS_LASTRO_PASSWORD=" + strconv.Quote(c.External.Password),
		}
		require.NoError(t, os.WriteFile(node.Config, config, 0o600))
		t.Cleanup(node.Kill)
		node.Start()
		c.Nodes = append(c.Nodes, node)
	}
	c.await("a cluster leader", func(ctx context.Context, js jetstream.JetStream) error {
		_, err := js.AccountInfo(ctx)
		return err
	})
	return c
}

// holdAddresses chooses free addresses, and keeps others from taking them until free is called.
func holdAddresses(t testing.TB, count int) (addresses []string, free func()) {
	var listeners []net.Listener
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		addresses, listeners = append(addresses, listener.Addr().String()), append(listeners, listener)
	}
	return addresses, func() {
		for _, listener := range listeners {
			listener.Close()
		}
	}
}

// Client returns the settings of a client that has a link of its own to each node.
func (c *Cluster) Client() (*eventlog.External, map[*Node]*Link) {
	external, links := c.External, map[*Node]*Link{}
	var urls []string
	for _, node := range c.Nodes {
		links[node] = newLink(c.t, strings.TrimPrefix(node.URL, "tls://"))
		urls = append(urls, "tls://"+links[node].Address)
	}
	external.URL = strings.Join(urls, ",")
	return &external, links
}

// Leader waits until a stream has a leader, and returns it.
func (c *Cluster) Leader(stream string) (leader *Node) {
	c.t.Helper()
	c.await("a leader of "+stream, func(ctx context.Context, js jetstream.JetStream) error {
		found, err := js.Stream(ctx, stream)
		if err != nil {
			return err
		}
		for _, node := range c.Nodes {
			if node.Name == found.CachedInfo().Cluster.Leader {
				leader = node
				return nil
			}
		}
		return errors.New("an election is under way")
	})
	return leader
}

func (c *Cluster) await(what string, check func(context.Context, jetstream.JetStream) error) {
	c.t.Helper()
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		err := c.try(check)
		if err == nil {
			return
		}
		if time.Since(start) > deadline {
			output, _ := os.ReadFile(c.Nodes[0].LogFile)
			c.t.Fatalf("gave up waiting for %s: %v\n%s", what, err, output)
		}
	}
}

func (c *Cluster) try(check func(context.Context, jetstream.JetStream) error) error {
	login := nats.UserInfo(c.External.User, c.External.Password)
	if c.External.CredentialsFile != "" {
		login = nats.UserCredentials(c.External.CredentialsFile)
	}
	conn, err := nats.Connect(c.External.URL, login, nats.RootCAs(c.External.CAFile), nats.Timeout(time.Second), nats.NoReconnect())
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return check(ctx, js)
}
