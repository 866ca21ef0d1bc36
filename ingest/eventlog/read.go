package eventlog

import (
	"context"
	"iter"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/blocks"
	"github.com/lastro-ledger/lastro/schema"
)

// A reader holds one batch at a time. The message that passes the byte limit is the batch's last.
const (
	batchMessages = 2048
	batchBytes    = 1 << 20
)

// End returns the sequence of the last message, or 0 when there is none.
func (l *Log) End(ctx context.Context) (end uint64, err error) {
	err = l.do(ctx, policy{patience: readPatience}, func(ctx context.Context, s *session) (err error) {
		end, err = l.end(ctx, s)
		return err
	})
	return end, err
}

func (l *Log) end(ctx context.Context, s *session) (uint64, error) {
	seen, _ := l.tip.get()
	info, err := s.info(ctx)
	if err != nil {
		return 0, err
	}
	end := info.State.LastSeq
	if end < seen {
		return 0, blocks.Shorter(end, seen)
	}
	l.tip.advance(end)
	return end, nil
}

// Read yields the messages from one sequence to another, both inclusive, with no gap.
// It carries on across a change of server; in a resident process, however long that takes.
func (l *Log) Read(ctx context.Context, from, to uint64) iter.Seq2[schema.Message, error] {
	retry := policy{patience: readPatience}
	if l.resident {
		retry.patience = forever
	}
	return func(yield func(schema.Message, error) bool) {
		for next := max(from, 1); next <= to; {
			var batch []schema.Message
			err := l.do(ctx, retry, func(ctx context.Context, s *session) (err error) {
				batch, err = l.fetch(ctx, s, next, to)
				return err
			})
			if err != nil {
				yield(schema.Message{}, err)
				return
			}
			for _, message := range batch {
				if !yield(message, nil) {
					return
				}
			}
			next += uint64(len(batch))
		}
	}
}

// fetch returns at least one message: the one at from, and those that follow it without a gap.
func (l *Log) fetch(ctx context.Context, s *session, from, to uint64) ([]schema.Message, error) {
	// Past the tip, the files may hold a message that is not synced yet.
	if stored, _ := l.tip.get(); s.files != nil && from <= stored {
		if batch := s.files.Read(from, min(to, stored)); batch != nil && s.checkFiles() == nil {
			return batch, nil
		}
	}
	through, err := l.backend.clear(from)
	if err != nil {
		return nil, err
	}
	quick, cancel := context.WithTimeout(ctx, l.backend.timing().answer/2)
	defer cancel()
	if batch := s.askReplica(quick, from, min(min(to, through)-from, batchMessages-1)+1); len(batch) > 0 {
		return batch, nil
	}

	// That replica may be behind or away. Only the leader can say that a message is missing.
	end, err := l.end(ctx, s)
	if err != nil {
		return nil, err
	}
	if end < from {
		return nil, blocks.Shorter(end, to)
	}
	message, found, err := s.askLeader(ctx, getRequest{Sequence: from})
	if err == nil && !found {
		err = &schema.DamageError{Sequence: from, Detail: "the message is missing or unreadable"}
	}
	return []schema.Message{message}, err
}

// askReplica gets up to count consecutive messages by a direct get, which needs no consumer
// and leaves no state on the server. Whatever goes wrong only makes the result shorter.
func (s *session) askReplica(ctx context.Context, from, count uint64) (batch []schema.Message) {
	inbox := s.conn.NewInbox()
	replies, err := s.conn.SubscribeSync(inbox)
	if err != nil {
		return nil
	}
	defer replies.Unsubscribe() //nolint:errcheck // fails only on a closed connection
	request := getRequest{Sequence: from}
	if count > 1 {
		request.Batch, request.MaxBytes = count, batchBytes
	}
	if s.conn.PublishRequest("$JS.API.DIRECT.GET."+s.names.stream(), inbox, request.encode()) != nil {
		return nil
	}
	for next := from; next-from < count; next++ {
		reply, err := replies.NextMsgWithContext(ctx)
		if err != nil || reply.Header.Get(jetstream.SequenceHeader) != strconv.FormatUint(next, 10) {
			break // a gap, or the status that ends a batch
		}
		batch = append(batch, s.names.message(next, reply.Header.Get(jetstream.SubjectHeader), reply.Data))
	}
	return batch
}
