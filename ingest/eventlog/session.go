package eventlog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/blocks"
	"github.com/lastro-ledger/lastro/schema"
)

// backend is what differs between the embedded server and a cluster.
type backend interface {
	// dial connects, with the given options among its own.
	dial(ctx context.Context, options ...nats.Option) (*session, error)
	// tune adapts the settings of a new stream.
	tune(config *jetstream.StreamConfig)
	// checkServers refuses servers that could lose what they acknowledge.
	checkServers(ctx context.Context, s *session, info *jetstream.StreamInfo) error
	// checkRoom refuses a message that the disk cannot take.
	checkRoom(size int) error
	// clear returns how far a read that starts at a sequence may go without harming the store.
	clear(sequence uint64) (through uint64, err error)
	timing() timing
}

type timing struct {
	// answer is how long a request waits before it is sent again.
	answer time.Duration
	// doubt is how long the log must look damaged to be called so.
	doubt time.Duration
	// recheck is how often the safety checks are repeated; zero is never.
	recheck time.Duration
}

// session is one connection that has passed the checks. A lost one is replaced, never resumed,
// so no server is used unchecked.
type session struct {
	conn    *nats.Conn
	js      jetstream.JetStream
	names   names
	closed  <-chan struct{}
	evicted <-chan struct{}
	release func()
	// checkFiles fails if the server writes to files that are no longer the data folder's.
	checkFiles func() error
	// files reads an embedded server's. It is nil on a cluster.
	files    *blocks.Reader
	watching atomic.Bool
}

func (l *Log) connect(ctx context.Context) (*session, error) {
	closed := make(chan struct{})
	s, err := l.backend.dial(ctx, nats.Name("lastro"), nats.NoReconnect(),
		nats.ClosedHandler(func(*nats.Conn) { close(closed) }),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})) // the default prints; requests report their own errors
	if err != nil {
		return nil, err
	}
	s.names, s.closed = l.names, closed
	if s.js, err = jetstream.New(s.conn); err == nil {
		err = l.check(ctx, s)
	}
	if err != nil {
		err = s.explain(err)
		s.release()
		return nil, err
	}
	return s, nil
}

// keepsFiles runs a write, and ends the session unless the files that it went to were the data folder's throughout.
func (s *session) keepsFiles(write func() error) error {
	replaced := s.checkFiles()
	if replaced == nil {
		if err := write(); err != nil {
			return err
		}
		replaced = s.checkFiles()
	}
	if replaced != nil {
		s.conn.Close()
	}
	return replaced
}

// explain marks an error as passing if the connection was lost, whatever form that took.
func (s *session) explain(err error) error {
	if err != nil && s.conn.IsClosed() && !passing(err) {
		return fmt.Errorf("%w: %v", nats.ErrConnectionClosed, err) //nolint:errorlint // the cause must not decide what happens next
	}
	return err
}

// check makes sure that the stream exists, is safe, and holds what was acknowledged.
func (l *Log) check(ctx context.Context, s *session) error {
	ctx, cancel := context.WithTimeout(ctx, 2*l.backend.timing().answer)
	defer cancel()
	mark, err := l.acknowledged() // before the stream's state, which can then only be ahead of it
	if err = cmp.Or(l.store.CheckNoRestore(), err); err != nil {
		return err
	}
	before, _ := l.tip.get()
	info, err := s.info(ctx)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if mark.sequence > 0 {
			return blocks.Shorter(0, mark.sequence)
		}
		info, err = l.createStream(ctx, s, inService)
	}
	if err != nil {
		return err
	}
	if stageOf(info.Config) != inService && !l.store.Restoring {
		return ErrRestoreUnfinished
	}
	if err := l.names.checkConfig(info.Config); err != nil {
		return err
	}
	if err := l.backend.checkServers(ctx, s, info); err != nil {
		return err
	}
	// An old copy may have been put over both the log and its mark. Only a process that was running knows, so it says so in the mark.
	l.tip.turnTo(info.Created)
	if published := l.tip.lastPublished(); published.sequence > mark.sequence && published.sequence <= before {
		mark = published
		l.mark.advance(mark)
	}
	if err := l.checkMark(ctx, s, info.State.LastSeq, mark); err != nil {
		return err
	}
	l.tip.advance(info.State.LastSeq)
	return nil
}

func (l *Log) checkMark(ctx context.Context, s *session, end uint64, mark mark) error {
	if mark.sequence == 0 {
		return nil
	}
	if end < mark.sequence {
		return blocks.Shorter(end, mark.sequence)
	}
	messages, err := l.fetch(ctx, s, mark.sequence, mark.sequence)
	if err != nil {
		return err
	}
	return mark.check(messages[0])
}

// info asks the stream's leader for its settings and state.
func (s *session) info(ctx context.Context) (*jetstream.StreamInfo, error) {
	stream, err := s.js.Stream(ctx, s.names.stream())
	if err != nil {
		return nil, err
	}
	info := stream.CachedInfo()
	if info.Config.Replicas > 1 && (info.Cluster == nil || info.Cluster.Leader == "") {
		return nil, errNoLeader // a follower answered, and may be behind
	}
	return info, nil
}

// getRequest asks for the message at a sequence or, with a subject, the first from there on.
type getRequest struct {
	Sequence uint64 `json:"seq"`
	Subject  string `json:"next_by_subj,omitempty"`
	Batch    uint64 `json:"batch,omitempty"`
	MaxBytes int    `json:"max_bytes,omitempty"`
}

func (r getRequest) encode() []byte {
	data, _ := json.Marshal(r) // numbers and a string always encode
	return data
}

// askLeader gets one message from the stream's leader, which unlike a follower is never behind.
// The client library's GetMsg would ask any replica.
func (s *session) askLeader(ctx context.Context, request getRequest) (message schema.Message, found bool, err error) {
	reply, err := s.conn.RequestWithContext(ctx, "$JS.API.STREAM.MSG.GET."+s.names.stream(), request.encode())
	if err != nil {
		return message, false, err
	}
	var response struct {
		Error   *jetstream.APIError `json:"error"`
		Message struct {
			Subject  string `json:"subject"`
			Sequence uint64 `json:"seq"`
			Data     []byte `json:"data"`
		} `json:"message"`
	}
	switch err := json.Unmarshal(reply.Data, &response); {
	case err != nil:
		return message, false, err
	case response.Error == nil:
		return s.names.message(response.Message.Sequence, response.Message.Subject, response.Message.Data), true, nil
	case response.Error.ErrorCode == jetstream.JSErrCodeMessageNotFound:
		return message, false, nil
	default:
		return message, false, response.Error
	}
}
