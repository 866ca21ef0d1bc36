package eventlog

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/blocks"
	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/embedded"
)

// local is the store in the data folder.
type local struct {
	store *embedded.Store
	guard *blocks.Guard
}

func storeIn(options Options) *embedded.Store {
	return &embedded.Store{DataDir: options.DataDir, Stream: defaultStream.stream(), Resident: options.Receives, Logger: options.logger()}
}

func (b local) dial(ctx context.Context, options ...nats.Option) (*session, error) {
	for wait := b.store.NewWait(); ; {
		s, err := b.attach(ctx, wait, options)
		if s == nil && err == nil {
			err = wait.More(ctx)
		}
		if errors.Is(err, embedded.ErrSilent) {
			err = unreachable{err}
		}
		if s != nil || err != nil {
			return s, err
		}
	}
}

// attach returns no session if the holder does not greet it: most often, because it is leaving.
func (b local) attach(ctx context.Context, wait *embedded.Wait, options []nats.Option) (*session, error) {
	newest := b.store.Folder().Newest() // first, so that files replaced from here on do not pass for the server's
	attachment, err := b.store.Attach(ctx, wait)
	if err != nil {
		newest.Close()
		return nil, err
	}
	conn, err := nats.Connect("", append(options, nats.InProcessServer(attachment), nats.Timeout(attachment.Greeting))...)
	release := func() {
		conn.Close()
		attachment.Release()
		newest.Close()
	}
	if err != nil {
		release()
		return nil, nil //nolint:nilerr // the caller tries again
	}
	files := &blocks.Reader{Folder: b.store.Folder(), Decisions: defaultStream.decisions()}
	return &session{conn: conn, evicted: attachment.Evicted, release: release, checkFiles: newest.Check, files: files}, nil
}

func (local) tune(config *jetstream.StreamConfig) { config.Duplicates = embedded.DuplicateWindow }

func (local) checkServers(context.Context, *session, *jetstream.StreamInfo) error { return nil }

func (b local) checkRoom(size int) error { return b.store.CheckRoom(size) }

func (b local) clear(sequence uint64) (uint64, error) { return b.guard.Clear(sequence) }

// A lost holder closes the connection, so silence means only a slow disk.
func (local) timing() timing { return timing{answer: 20 * time.Second} }
