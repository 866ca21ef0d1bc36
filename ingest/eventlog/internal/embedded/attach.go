// Package embedded runs the JetStream server inside whichever process holds a data folder's
// store, and connects every other process to it through a private socket.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/blocks"
)

// DuplicateWindow is how long the server recognises a retried publish. It is short because
// every start reads that much of the log again.
const DuplicateWindow = 3 * time.Second

const pollInterval = 3 * time.Millisecond

// Store is the log of one data folder.
type Store struct {
	DataDir string
	Stream  string
	// Resident makes a holder that is not resident hand the store over.
	Resident bool
	// Acknowledged returns the sequence that the store must reach.
	Acknowledged func() (uint64, error)
	Logger       *slog.Logger
}

func (s Store) logDir() string { return filepath.Join(s.DataDir, "log") }

func (s Store) runDir() string { return filepath.Join(s.DataDir, "run") }

// Folder returns where the server keeps the stream.
func (s Store) Folder() blocks.Folder {
	return blocks.Folder(filepath.Join(s.logDir(), server.JetStreamStoreDir, server.DEFAULT_GLOBAL_ACCOUNT, "streams", s.Stream))
}

// Attachment is a connection to the store's server, in this process or another.
type Attachment struct {
	conn   net.Conn
	holder *holder // nil when another process holds the store
}

// InProcessConn gives the connection to the NATS client.
func (a *Attachment) InProcessConn() (net.Conn, error) { return a.conn, nil }

// Evicted is closed when this process should release the store: a resident wants it, or
// the server has to start again. It is nil in a client.
func (a *Attachment) Evicted() <-chan struct{} {
	if a.holder == nil {
		return nil
	}
	return a.holder.evicted.Done()
}

// Release disconnects and, in the holder, stops the server and frees the store.
func (a *Attachment) Release() {
	a.conn.Close()
	if a.holder != nil {
		a.holder.release()
	}
}

// Attach takes the store if it is free, and otherwise connects to its holder.
func (s Store) Attach(ctx context.Context) (*Attachment, error) {
	for _, dir := range []string{s.logDir(), s.runDir()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		if err := os.Chmod(dir, 0o700); err != nil { // a copied folder may have been opened up
			return nil, err
		}
	}
	// Residents share this lock while they attach, and the rest keep off the store meanwhile.
	claim := flock.New(filepath.Join(s.runDir(), "claim"))
	defer claim.Close()
	if s.Resident {
		if _, err := claim.TryRLockContext(ctx, pollInterval); err != nil {
			return nil, err
		}
	}
	for {
		attachment, err := s.take(claim)
		if attachment == nil && err == nil {
			attachment, err = s.join()
		}
		if attachment != nil || err != nil {
			return attachment, err
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return nil, fmt.Errorf("another process holds %s and does not answer: %w", s.logDir(), ctx.Err())
		}
	}
}

// take starts the server, or returns nil if the store is held or claimed.
func (s Store) take(claim *flock.Flock) (*Attachment, error) {
	if !s.Resident {
		if unclaimed, err := claim.TryLock(); !unclaimed {
			return nil, err
		}
		if err := claim.Unlock(); err != nil {
			return nil, err
		}
	}
	lock := flock.New(filepath.Join(s.logDir(), "lock"))
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	holder, err := hold(s, lock)
	if err != nil {
		return nil, err
	}
	conn, err := holder.server.InProcessConn()
	if err != nil {
		holder.release()
		return nil, err
	}
	return &Attachment{conn: conn, holder: holder}, nil
}

// join connects to the holder, or returns nil if that is starting, stopping or has been asked to hand over.
func (s Store) join() (*Attachment, error) {
	conn, err := dial(s.runDir(), logSocket)
	if err != nil {
		for _, passing := range []error{syscall.ENOENT, syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.EAGAIN} {
			if errors.Is(err, passing) {
				return nil, nil
			}
		}
		return nil, err
	}
	if s.Resident {
		if request, err := dial(s.runDir(), handoverSocket); err == nil {
			return nil, errors.Join(request.Close(), conn.Close())
		}
	}
	return &Attachment{conn: conn}, nil
}

// CheckRoom fails when a message would leave the disk all but full. Refusing first spares
// the server a failed write, after which it has to start again.
func (s Store) CheckRoom(size int) error {
	const reserve = 1 << 20 // for the server's index and the mark
	var disk syscall.Statfs_t
	if err := syscall.Statfs(s.logDir(), &disk); err != nil {
		return err
	}
	if disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < uint64(size+reserve) {
		return fmt.Errorf("%s: %w; free some, and appends resume by themselves", s.logDir(), syscall.ENOSPC)
	}
	return nil
}
