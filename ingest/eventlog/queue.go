package eventlog

import (
	"context"
	"sync"

	"github.com/lastro-ledger/lastro/schema"
)

const (
	// MaxQueuedRecords is the most records that may wait for a sync.
	MaxQueuedRecords = 16384
	// MaxQueuedBytes bounds their size.
	MaxQueuedBytes = 64 << 20
)

// group is the records that will go out as one frame.
type group struct {
	records []schema.Record
	size    int
	waiting int // callers that still want the outcome

	wanted  context.Context
	abandon context.CancelFunc

	done     chan struct{}
	sequence uint64
	err      error
}

// queue does the group commit: one frame is syncing while the next gathers records.
type queue struct {
	publish func(context.Context, []schema.Record) (uint64, error)
	// busy counts the committer and the appends that go around it.
	busy sync.WaitGroup

	mu            sync.Mutex
	arrived       sync.Cond
	groups        []*group
	records, size int
	lastGroup     int // how many records the last frame held, as a guess at the next
	closed        bool
}

func startQueue(publish func(context.Context, []schema.Record) (uint64, error)) *queue {
	q := &queue{publish: publish}
	q.arrived.L = &q.mu
	q.busy.Go(func() {
		for g := q.next(); g != nil; g = q.next() {
			q.commit(g)
		}
	})
	return q
}

// join adds a record to the next frame with room, and returns its index there.
func (q *queue) join(record schema.Record, size int) (*group, int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return nil, 0, ErrClosed
	case q.records >= MaxQueuedRecords || q.size+size > MaxQueuedBytes:
		return nil, 0, ErrQueueFull
	}
	if len(q.groups) == 0 || !q.groups[len(q.groups)-1].takes(size) {
		g := &group{records: make([]schema.Record, 0, q.lastGroup), done: make(chan struct{})}
		g.wanted, g.abandon = context.WithCancel(context.Background())
		q.groups = append(q.groups, g)
		q.arrived.Signal()
	}
	g := q.groups[len(q.groups)-1]
	g.records = append(g.records, record)
	g.size += size
	g.waiting++
	q.records++
	q.size += size
	return g, len(g.records) - 1, nil
}

func (g *group) takes(size int) bool {
	return g.waiting > 0 && len(g.records) < schema.MaxFrameRecords && g.size+size <= schema.MaxFrameBytes
}

// leave notes that a caller has given up. A frame that nobody waits for is not worth retrying.
func (q *queue) leave(g *group) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if g.waiting--; g.waiting == 0 {
		g.abandon()
	}
}

// next waits for a group, and returns nil once the queue is closed and empty.
func (q *queue) next() *group {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.groups) == 0 {
		if q.closed {
			return nil
		}
		q.arrived.Wait()
	}
	g := q.groups[0]
	q.groups[0], q.groups = nil, q.groups[1:]
	q.lastGroup = len(g.records)
	return g
}

func (q *queue) commit(g *group) {
	if g.err = g.wanted.Err(); g.err == nil {
		g.sequence, g.err = q.publish(g.wanted, g.records)
	}
	g.abandon()
	q.mu.Lock()
	q.records -= len(g.records)
	q.size -= g.size
	q.mu.Unlock()
	close(g.done)
}

// bypass runs an append that makes its own frames, and that close must wait for too.
func (q *queue) bypass(appendFrames func() error) error {
	q.mu.Lock()
	if q.closed {
		q.mu.Unlock()
		return ErrClosed
	}
	q.busy.Add(1)
	q.mu.Unlock()
	defer q.busy.Done()
	return appendFrames()
}

func (q *queue) close() {
	q.mu.Lock()
	q.closed = true
	q.arrived.Signal()
	q.mu.Unlock()
	q.busy.Wait()
}
