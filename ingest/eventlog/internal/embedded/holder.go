package embedded

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/renameio/v2"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/blocks"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
)

const healthInterval = 200 * time.Millisecond

// errMoved means that the store was taken from under a holder as it started. The next try finds what is there now.
var errMoved = errors.New("the store was moved")

// holder is the process that has the store's lock and runs its server.
type holder struct {
	store   *Store
	lock    *storeLock
	newest  *blocks.Newest
	server  *server.Server
	serving sync.WaitGroup

	evicted, released context.Context
	evict, hangUp     context.CancelFunc
}

// hold starts the server on a locked store, unless the store is damaged.
func hold(ctx context.Context, store *Store, lock *storeLock) (*holder, error) {
	h := &holder{store: store, lock: lock, newest: new(blocks.Newest)}
	h.released, h.hangUp = context.WithCancel(context.Background())
	h.evicted, h.evict = context.WithCancel(h.released)
	if err := h.start(ctx); err != nil {
		h.stop()
		h.newest.Close()
		lock.release()
		return nil, err
	}
	return h, nil
}

func (h *holder) start(ctx context.Context) error {
	if err := h.removeSockets(); err != nil {
		return err
	}
	report, err := h.inspect(ctx)
	if err != nil {
		return err
	}
	if h.lock.lost() { // the check may have been long, and the server makes whatever folder it lacks
		return errMoved
	}
	h.server, err = server.NewServer(&server.Options{
		ServerName:         "lastro",
		DontListen:         true,
		NoSigs:             true,
		MaxPayload:         schema.MaxMessageBytes,
		JetStream:          true,
		StoreDir:           h.store.logDir(),
		SyncAlways:         !h.store.Restoring, // EndRestore syncs it all, before anything is acknowledged
		JetStreamMaxStore:  1 << 60,            // the default is a share of what was free at start-up
		JetStreamMaxMemory: 1,
	})
	if err != nil {
		return err
	}
	h.server.SetLogger(serverLogger{h.store.Logger}, false, false)
	h.server.Start()
	if !h.server.JetStreamEnabled() || report.End > 0 && h.server.GlobalAccount().JetStreamUsage().Streams == 0 {
		return fmt.Errorf("JetStream could not open %s; see that its disk has room and can be written to", h.store.logDir())
	}
	h.newest = h.store.Folder().Newest()

	// A resident that reaches the log's socket must already find the other.
	if !h.store.Resident {
		if err := h.listen(handoverSocket, h.handOver); err != nil {
			return err
		}
	}
	if err := h.listen(logSocket, h.bridge); err != nil {
		return err
	}
	socket, err := os.Stat(h.socketPath())
	if err == nil {
		h.serving.Go(func() { h.watchHealth(socket) })
	}
	return err
}

// inspect checks the blocks that the server is about to load: all of them, unless the store
// is just as a clean stop left it.
func (h *holder) inspect(ctx context.Context) (blocks.Report, error) {
	acknowledged, err := h.store.Acknowledged()
	if err != nil {
		return blocks.Report{}, err
	}
	fingerprint, err := h.store.Folder().Fingerprint()
	if err != nil {
		return blocks.Report{}, err
	}
	refused, state := &h.store.refused, fmt.Sprint(fingerprint, acknowledged)
	if refused.state == state {
		return blocks.Report{}, refused.damage
	}
	var since time.Time
	if atStop, err := os.ReadFile(h.fingerprintPath()); err == nil && string(atStop) == fingerprint {
		since = time.Now().Add(-2 * DuplicateWindow)
	} else if err := h.store.Folder().SyncLast(); err != nil {
		return blocks.Report{}, err
	}
	report, err := h.store.Folder().Inspect(ctx, acknowledged, since)
	if _, damaged := errors.AsType[*schema.DamageError](err); damaged {
		refused.state, refused.damage = state, err
	}
	if err != nil || report.Torn == nil {
		return report, err
	}
	kept := filepath.Join(h.store.logDir(), fmt.Sprintf("torn-%d-%.4x", report.End+1, sha256.Sum256(report.Torn)))
	h.store.Logger.Warn("the log ends in an unfinished write that was never acknowledged; setting it aside", "file", kept)
	return report, renameio.WriteFile(kept, report.Torn, 0o600)
}

func (h *holder) fingerprintPath() string { return filepath.Join(h.store.runDir(), "stopped") }

// watchHealth has the store let go of when a restore wants it, when its files are replaced,
// and after a failed write, from which the server never recovers by itself.
func (h *holder) watchHealth(socket os.FileInfo) {
	defer h.evict()
	for h.store.CheckNoRestore() == nil && disk.Pause(h.released, healthInterval) == nil {
		_, _ = h.store.Acknowledged() // which puts back a mark that was removed, for the next holder to find
		unwell := checkServer(h.server)
		if unwell != nil && disk.Pause(h.released, healthInterval) == nil {
			unwell = checkServer(h.server) // a stream that is still being made looks like one that was lost
		}
		if problem := cmp.Or(h.checkFiles(), h.checkSocket(socket), unwell); problem != nil {
			h.store.Logger.Warn("restarting the log's server", "cause", problem)
			return
		}
	}
}

// checkFiles fails if what the server has open is no longer what the data folder holds.
func (h *holder) checkFiles() error {
	if h.lock.lost() {
		return fmt.Errorf("%s or %s was removed or replaced while in use", h.store.logDir(), h.store.runDir())
	}
	return h.newest.Check()
}

func (h *holder) socketPath() string { return filepath.Join(h.store.runDir(), logSocket) }

func (h *holder) checkSocket(listening os.FileInfo) error {
	if now, err := os.Stat(h.socketPath()); err != nil || !os.SameFile(listening, now) {
		return fmt.Errorf("%s was removed or replaced while in use", h.socketPath())
	}
	return nil
}

func checkServer(s *server.Server) error {
	if !s.JetStreamEnabled() {
		return errors.New("JetStream has stopped")
	}
	for _, problem := range s.Healthz(&server.HealthzOptions{Details: true}).Errors {
		// The server gives its listeners a millisecond to answer, which on a busy machine says nothing. It has none.
		if problem.Type != server.HealthzErrorConn {
			return errors.New(problem.Error)
		}
	}
	return nil
}

// stop hangs up on clients first, since a server that is shutting down calls its messages missing.
func (h *holder) stop() {
	h.hangUp()
	h.serving.Wait()
	if !disk.Lost(h.lock.folder) { // or the sockets are another holder's
		_ = h.removeSockets() // the next holder tries again
	}
	if h.server != nil {
		h.server.Shutdown()
		h.server.WaitForShutdown()
	}
}

func (h *holder) release() {
	defer h.lock.release()
	defer h.newest.Close()
	h.stop()
	if h.newest.Check() != nil {
		_ = os.Remove(h.store.Folder().IndexPath()) // the server has just left there an index of other files
	} else if fingerprint, err := h.store.Folder().Fingerprint(); err == nil {
		_ = os.WriteFile(h.fingerprintPath(), []byte(fingerprint), 0o600) // without it, the next start checks every block
	}
}

// serverLogger passes on what the server says went wrong.
type serverLogger struct{ logger *slog.Logger }

func (l serverLogger) Noticef(string, ...any) {}
func (l serverLogger) Debugf(string, ...any)  {}
func (l serverLogger) Tracef(string, ...any)  {}
func (l serverLogger) Warnf(format string, v ...any) {
	l.logger.Debug("nats: " + fmt.Sprintf(format, v...))
}
func (l serverLogger) Errorf(format string, v ...any) {
	l.logger.Error("nats: " + fmt.Sprintf(format, v...))
}
func (l serverLogger) Fatalf(format string, v ...any) { l.Errorf(format, v...) }
