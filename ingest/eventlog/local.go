package eventlog

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/blocks"
	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/embedded"
)

// holderPatience is how long a process waits for one that holds the store but does not answer.
const holderPatience = time.Minute

// local is the store in the data folder.
type local struct {
	store embedded.Store
	guard *blocks.Guard
}

func newLocal(options Options, logger *slog.Logger, marks *markFile, restoring bool) local {
	store := embedded.Store{
		DataDir:  options.DataDir,
		Stream:   defaultStream.stream(),
		Resident: options.Resident,
		Logger:   logger,
		Acknowledged: func() (uint64, error) {
			if restoring {
				return 0, nil
			}
			mark, err := marks.read()
			return mark.sequence, err
		},
	}
	return local{store, &blocks.Guard{Folder: store.Folder()}}
}

func (b local) dial(ctx context.Context, options ...nats.Option) (*session, error) {
	ctx, cancel := context.WithTimeout(ctx, holderPatience)
	defer cancel()
	for {
		attachment, err := b.store.Attach(ctx)
		if err != nil && ctx.Err() != nil {
			return nil, unreachable{err}
		} else if err != nil {
			return nil, err
		}
		conn, err := nats.Connect("", append(options, nats.InProcessServer(attachment), nats.Timeout(5*time.Second))...)
		if err == nil {
			return &session{conn: conn, evicted: attachment.Evicted(), release: func() {
				conn.Close()
				attachment.Release()
			}}, nil
		}
		attachment.Release() // most often, the holder left in mid-greeting
		if ctx.Err() != nil {
			return nil, unreachable{fmt.Errorf("the process that holds %s does not answer; resume or end it: %w", b.store.DataDir, err)}
		}
	}
}

func (local) tune(config *jetstream.StreamConfig) { config.Duplicates = embedded.DuplicateWindow }

func (local) checkServers(context.Context, *session, *jetstream.StreamInfo) error { return nil }

func (b local) checkRoom(size int) error { return b.store.CheckRoom(size) }

func (b local) clear(sequence uint64) (uint64, error) { return b.guard.Clear(sequence) }

// A lost holder closes the connection, so silence means only a slow disk.
func (local) timing() timing { return timing{answer: 20 * time.Second} }
