package eventlog

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/blocks"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// bulkFrameBytes keeps AppendAll's frames small, since a delivery may have to wait for one to sync.
const bulkFrameBytes = 512 << 10

// Append returns the record's position once it is synced to disk. Records that arrive while
// one frame is syncing go out together as the next. After an error, the record may or may not be in the log,
// and its body may still be read.
func (l *Log) Append(ctx context.Context, record schema.Record) (schema.Position, error) {
	if err := checkSize(&record); err != nil {
		return 0, err
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	group, index, err := l.queue.join(record, record.StoredSize())
	if err != nil {
		return 0, err
	}
	select {
	case <-group.done:
		if group.err != nil {
			return 0, group.err
		}
		return schema.PositionAt(group.sequence, index), nil
	case <-ctx.Done():
		l.queue.leave(group)
		return 0, ctx.Err()
	}
}

// AppendAll appends records in order and returns once all are synced. Other records may
// come between them. After an error, any number of the first ones may be in the log.
func (l *Log) AppendAll(ctx context.Context, records []schema.Record) error {
	for i := range records {
		if err := checkSize(&records[i]); err != nil {
			return err
		}
	}
	return l.queue.bypass(func() error {
		for len(records) > 0 {
			count, size := 1, records[0].StoredSize()
			for ; count < min(len(records), schema.MaxFrameRecords); count++ {
				if size += records[count].StoredSize(); size > bulkFrameBytes {
					break
				}
			}
			if _, err := l.publishFrame(ctx, records[:count]); err != nil {
				return err
			}
			records = records[count:]
		}
		return nil
	})
}

func checkSize(record *schema.Record) error {
	if size := record.StoredSize(); size > schema.MaxFrameBytes {
		return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, size, schema.MaxFrameBytes)
	}
	return nil
}

func encodeFrame(records ...schema.Record) []byte {
	return schema.EncodeFrame(ledger.InstantOf(time.Now()), records)
}

func (l *Log) publishFrame(ctx context.Context, records []schema.Record) (uint64, error) {
	// The id lets the server drop a retry of a frame whose acknowledgement was lost.
	return l.publish(ctx, schema.Message{Data: encodeFrame(records...)}, jetstream.WithMsgID(rand.Text()))
}

// publish stores one message, moves the high-water mark to it and returns its sequence.
func (l *Log) publish(ctx context.Context, message schema.Message, condition jetstream.PublishOpt) (uint64, error) {
	if err := l.backend.checkRoom(len(message.Data)); err != nil {
		return 0, err
	}
	seen, _ := l.tip.get() // before the first try, since a retry is answered with the first one's sequence
	err := l.do(ctx, policy{patience: appendPatience, failFast: true}, func(ctx context.Context, s *session) error {
		return s.keepsFiles(func() error {
			ack, err := s.js.Publish(ctx, l.names.subjectOf(message, l.store.Restoring), message.Data, condition, jetstream.WithRetryAttempts(0))
			if err == nil {
				message.Sequence = ack.Sequence
			}
			return err
		})
	})
	if err != nil {
		return 0, fmt.Errorf("append to the log: %w", err)
	}
	if message.Sequence <= seen {
		return 0, blocks.Shorter(message.Sequence-1, seen)
	}
	acknowledged := markOf(message)
	l.mark.advance(acknowledged)
	l.tip.publish(acknowledged)
	return message.Sequence, nil
}
