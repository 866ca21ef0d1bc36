package eventlog

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// pollInterval bounds the delay when an announcement is lost.
const pollInterval = time.Second

// tip is the highest sequence that this process knows to be stored.
type tip struct {
	mu       sync.Mutex
	sequence uint64
	moved    chan struct{}
	// created tells the stream from one that a restore has put in its place.
	created time.Time
	// published is the last message that this process was acknowledged for.
	published mark
}

// turnTo forgets what this process knew, if that was of another stream.
func (t *tip) turnTo(created time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.created.Equal(created) {
		t.created, t.sequence, t.published = created, 0, mark{}
	}
}

func (t *tip) lastPublished() mark {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.published
}

func (t *tip) publish(m mark) {
	t.mu.Lock()
	if m.sequence > t.published.sequence {
		t.published = m
	}
	t.mu.Unlock()
	t.advance(m.sequence)
}

// get returns the tip and a channel that is closed when it moves.
func (t *tip) get() (uint64, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.moved == nil {
		t.moved = make(chan struct{})
	}
	return t.sequence, t.moved
}

func (t *tip) advance(sequence uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if sequence <= t.sequence {
		return
	}
	t.sequence = sequence
	if t.moved != nil {
		close(t.moved)
		t.moved = nil
	}
}

// Wait blocks until the log's end is past a sequence, whichever process appends, and returns
// the end as far as it knows. It waits through outages.
func (l *Log) Wait(ctx context.Context, after uint64) (end uint64, err error) {
	for poll := false; ; {
		var lost <-chan struct{}
		err := l.do(ctx, policy{patience: forever}, func(ctx context.Context, s *session) error {
			lost = s.closed
			return l.follow(ctx, s, poll)
		})
		if err != nil {
			return 0, err
		}
		end, moved := l.tip.get()
		if end > after {
			return end, nil
		}
		select {
		case <-moved:
			poll = false
		case <-lost:
			poll = true
		case <-time.After(pollInterval):
			poll = true
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

// follow has the server's announcements move the tip. It asks for the end when it begins to, or if told to poll.
func (l *Log) follow(ctx context.Context, s *session, poll bool) error {
	if !s.watching.Swap(true) {
		poll = true
		_, err := s.conn.Subscribe(l.names.appended(), func(announcement *nats.Msg) {
			if sequence, err := strconv.ParseUint(announcement.Header.Get(jetstream.SequenceHeader), 10, 64); err == nil {
				l.tip.advance(sequence)
			}
		})
		if err != nil {
			return err
		}
	}
	if !poll {
		return nil
	}
	_, err := l.end(ctx, s)
	return err
}
