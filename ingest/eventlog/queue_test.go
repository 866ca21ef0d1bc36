package eventlog

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/schema"
)

// stalledQueue has its first frame, of one record, syncing until release is called.
// Release closes the queue, and returns how many records each published frame held.
func stalledQueue(t *testing.T) (q *queue, release func() []int) {
	var frames []int
	syncing, synced := make(chan struct{}), make(chan struct{})
	q = startQueue(func(_ context.Context, records []schema.Record) (uint64, error) {
		if frames = append(frames, len(records)); len(frames) == 1 {
			close(syncing)
			<-synced
		}
		return uint64(len(frames)), nil
	})
	mustJoin(t, q, 1)
	<-syncing
	return q, func() []int {
		close(synced)
		q.close()
		return frames
	}
}

func mustJoin(t *testing.T, q *queue, size int) *group {
	g, _, err := q.join(schema.Record{}, size)
	require.NoError(t, err)
	return g
}

func TestRecordsThatArriveDuringASyncShareTheNextFrame(t *testing.T) {
	q, release := stalledQueue(t)
	for want := range 5 {
		_, index, err := q.join(schema.Record{}, 1)
		require.NoError(t, err)
		assert.Equal(t, want, index)
	}
	assert.Equal(t, []int{1, 5}, release(), "and closing finishes them")
}

func TestQueueIsBoundedByCount(t *testing.T) {
	q, release := stalledQueue(t)
	for range MaxQueuedRecords - 1 {
		mustJoin(t, q, 1)
	}
	_, _, err := q.join(schema.Record{}, 1)
	require.ErrorIs(t, err, ErrQueueFull)
	const full = schema.MaxFrameRecords
	assert.Equal(t, []int{1, full, full, full, full - 1}, release())
}

func TestQueueIsBoundedByBytes(t *testing.T) {
	q, release := stalledQueue(t)
	for range MaxQueuedBytes/schema.MaxFrameBytes - 1 {
		mustJoin(t, q, schema.MaxFrameBytes)
	}
	_, _, err := q.join(schema.Record{}, schema.MaxFrameBytes)
	require.ErrorIs(t, err, ErrQueueFull)
	assert.Len(t, release(), MaxQueuedBytes/schema.MaxFrameBytes)
}

func TestOnlyAFrameThatEveryoneLeftIsDropped(t *testing.T) {
	q, release := stalledQueue(t)
	q.leave(mustJoin(t, q, 1))
	kept := mustJoin(t, q, 1)
	q.leave(mustJoin(t, q, 1))
	assert.Equal(t, []int{1, 2}, release())
	assert.NoError(t, kept.err)
}
