package embedded

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"
)

const (
	logSocket = "log.sock"
	// Only a holder that is not resident listens here. To connect is to ask for the store.
	handoverSocket = "handover.sock"

	maxSocketPath = 100 // macOS allows 104 bytes, Linux 108
)

// atShortPath calls open with a path to dir/name that fits a socket address.
func atShortPath[T any](dir, name string, open func(network, path string) (T, error)) (none T, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return none, err
	}
	if path := filepath.Join(dir, name); len(path) <= maxSocketPath {
		return open("unix", path)
	}
	scratch, err := os.MkdirTemp("/tmp", "lastro") // $TMPDIR may be too long itself
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(scratch)
	link := filepath.Join(scratch, "run")
	if err := os.Symlink(dir, link); err != nil {
		return none, err
	}
	return open("unix", filepath.Join(link, name))
}

func dial(dir, name string) (net.Conn, error) { return atShortPath(dir, name, net.Dial) }

// removeSockets clears away this holder's sockets, or those that a killed one left.
func (h *holder) removeSockets() error {
	for _, name := range []string{logSocket, handoverSocket} {
		if err := os.Remove(filepath.Join(h.store.runDir(), name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// listen serves a socket until the holder releases the store.
func (h *holder) listen(name string, serve func(net.Conn)) error {
	listener, err := atShortPath(h.store.runDir(), name, net.Listen)
	if err != nil {
		return err
	}
	listener.(*net.UnixListener).SetUnlinkOnClose(false) // a late Close must not remove the next holder's socket
	context.AfterFunc(h.released, func() { listener.Close() })
	h.serving.Go(func() {
		for h.released.Err() == nil {
			conn, err := listener.Accept()
			if err == nil {
				h.serving.Go(func() { serve(conn) })
			} else if !errors.Is(err, net.ErrClosed) {
				time.Sleep(pollInterval) // out of file descriptors, for now
			}
		}
	})
	return os.Chmod(filepath.Join(h.store.runDir(), name), 0o600)
}

// bridge joins another process to the server until either hangs up.
func (h *holder) bridge(client net.Conn) {
	defer client.Close()
	if h.checkFiles() != nil {
		return // the client would take the new files for those that it writes to
	}
	inner, err := h.server.InProcessConn()
	if err != nil {
		return
	}
	hangUp := func() {
		client.Close()
		inner.Close()
	}
	defer context.AfterFunc(h.released, hangUp)()
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // the client sees the hang-up and attaches again
		hangUp()
	}
	h.serving.Go(func() { relay(inner, client) })
	relay(client, inner)
}

func (h *holder) handOver(request net.Conn) {
	request.Close()
	h.evict()
}
