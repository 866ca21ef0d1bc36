package clustertest

import (
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Link is a way to an address that a test can cut. Like a dead cable, a cut one closes nothing and
// refuses nothing: it only holds the bytes back, and those that waited arrive once it is mended.
type Link struct {
	Address string
	// cut is locked for as long as the link is.
	cut sync.RWMutex
}

func newLink(t testing.TB, target string) *Link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	l := &Link{Address: listener.Addr().String()}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go l.join(near, target)
		}
	}()
	return l
}

func (l *Link) join(near net.Conn, target string) {
	defer near.Close()
	l.awaitWhole()
	if far, err := net.Dial("tcp", target); err == nil {
		go l.relay(near, far)
		l.relay(far, near)
	}
}

func (l *Link) relay(to, from net.Conn) {
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, readErr := from.Read(buffer)
		l.awaitWhole()
		if _, err := to.Write(buffer[:n]); err != nil || readErr != nil {
			return
		}
	}
}

func (l *Link) awaitWhole() {
	l.cut.RLock()
	defer l.cut.RUnlock()
}

// Cut cuts some links, until mend is called.
func Cut(links ...*Link) (mend func()) {
	for _, l := range links {
		l.cut.Lock()
	}
	return func() {
		for _, l := range links {
			l.cut.Unlock()
		}
	}
}
