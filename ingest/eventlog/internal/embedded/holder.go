package embedded

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/blocks"
	"github.com/lastro-ledger/lastro/schema"
)

const healthInterval = 200 * time.Millisecond

// holder is the process that has the store's lock and runs its server.
type holder struct {
	store   Store
	lock    *flock.Flock
	server  *server.Server
	serving sync.WaitGroup

	evicted, released context.Context
	evict, hangUp     context.CancelFunc
}

// hold starts the server on a locked store, unless the store is damaged.
func hold(store Store, lock *flock.Flock) (*holder, error) {
	h := &holder{store: store, lock: lock}
	h.released, h.hangUp = context.WithCancel(context.Background())
	h.evicted, h.evict = context.WithCancel(h.released)
	if err := h.start(); err != nil {
		h.stop()
		return nil, errors.Join(err, lock.Close())
	}
	return h, nil
}

func (h *holder) start() error {
	if err := h.removeSockets(); err != nil {
		return err
	}
	report, err := h.inspect()
	if err != nil {
		return err
	}
	h.server, err = server.NewServer(&server.Options{
		ServerName:         "lastro",
		DontListen:         true,
		NoSigs:             true,
		MaxPayload:         schema.MaxMessageBytes,
		JetStream:          true,
		StoreDir:           h.store.logDir(),
		SyncAlways:         true,
		JetStreamMaxStore:  1 << 60, // the default is a share of what was free at start-up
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
	h.serving.Go(h.watchHealth)

	// A resident that reaches the log's socket must already find the other.
	if !h.store.Resident {
		if err := h.listen(handoverSocket, h.handOver); err != nil {
			return err
		}
	}
	return h.listen(logSocket, h.bridge)
}

// inspect checks the blocks that the server is about to load: all of them, unless the store
// is just as a clean stop left it.
func (h *holder) inspect() (blocks.Report, error) {
	acknowledged, err := h.store.Acknowledged()
	if err != nil {
		return blocks.Report{}, err
	}
	fingerprint, err := h.store.Folder().Fingerprint()
	if err != nil {
		return blocks.Report{}, err
	}
	var since time.Time
	if atStop, err := os.ReadFile(h.fingerprintPath()); err == nil && string(atStop) == fingerprint {
		since = time.Now().Add(-2 * DuplicateWindow)
	} else if err := h.store.Folder().SyncLast(); err != nil {
		return blocks.Report{}, err
	}
	report, err := h.store.Folder().Inspect(acknowledged, since)
	if err != nil || report.Torn == nil {
		return report, err
	}
	kept := filepath.Join(h.store.logDir(), fmt.Sprintf("torn-%d-%.4x", report.End+1, sha256.Sum256(report.Torn)))
	h.store.Logger.Warn("the log ends in an unfinished write that was never acknowledged; setting it aside", "file", kept)
	return report, renameio.WriteFile(kept, report.Torn, 0o600)
}

func (h *holder) fingerprintPath() string { return filepath.Join(h.store.runDir(), "stopped") }

// watchHealth has the server started again after a failed write, from which it never recovers by itself.
func (h *holder) watchHealth() {
	for {
		select {
		case <-h.released.Done():
			return
		case <-time.After(healthInterval):
			if problem := h.problem(); problem != "" {
				h.store.Logger.Warn("restarting the log's server", "cause", problem)
				h.evict()
				return
			}
		}
	}
}

func (h *holder) problem() string {
	if !h.server.JetStreamEnabled() {
		return "JetStream has stopped"
	}
	return h.server.Healthz(nil).Error
}

// stop hangs up on clients first, since a server that is shutting down calls its messages missing.
func (h *holder) stop() {
	h.hangUp()
	h.serving.Wait()
	_ = h.removeSockets() // the next holder tries again
	if h.server != nil {
		h.server.Shutdown()
		h.server.WaitForShutdown()
	}
}

func (h *holder) release() {
	defer h.lock.Close()
	h.stop()
	if fingerprint, err := h.store.Folder().Fingerprint(); err == nil {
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
