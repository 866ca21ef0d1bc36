package eventlog_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/schema"
)

// appendAtOnce has several writers append through each log, and returns the bodies by acknowledged position.
func appendAtOnce(t *testing.T, writers, each int, logs ...*eventlog.Log) map[schema.Position]string {
	var mu sync.Mutex
	var group sync.WaitGroup
	acknowledged := map[schema.Position]string{}
	ctx := bounded(t)
	for writer := range writers {
		group.Go(func() {
			for i := range each {
				body := fmt.Sprint(writer, "/", i)
				position, err := logs[writer%len(logs)].Append(ctx, delivery(body))
				assert.NoError(t, err)
				mu.Lock()
				acknowledged[position] = body
				mu.Unlock()
			}
		})
	}
	group.Wait()
	return acknowledged
}

func TestEveryRecordIsAtItsPositionAfterReopening(t *testing.T) {
	options := eventlog.Options{DataDir: t.TempDir()}
	log := open(t, options)
	assert.Empty(t, bodies(t, log))
	acknowledged := appendAtOnce(t, 32, 50, log)
	require.Len(t, acknowledged, 32*50)
	require.NoError(t, log.Ready())
	require.NoError(t, log.Close())

	_, err := log.Append(t.Context(), delivery("late"))
	require.ErrorIs(t, err, eventlog.ErrClosed)
	_, err = log.End(t.Context())
	require.ErrorIs(t, err, eventlog.ErrClosed)
	require.ErrorIs(t, log.Ready(), eventlog.ErrClosed)
	assert.Equal(t, acknowledged, bodies(t, open(t, options)))
}

func TestAppendAllKeepsOrderAcrossFrames(t *testing.T) {
	log := open(t, eventlog.Options{DataDir: t.TempDir()})
	var records []schema.Record
	for i := range 10_000 {
		records = append(records, delivery(fmt.Sprint(i)))
	}
	records = append(records, bulky(1, schema.MaxFrameBytes-100), bulky(2, schema.MaxDeliveryBytes), delivery("last"))
	require.NoError(t, log.AppendAll(t.Context(), records))

	found := bodies(t, log)
	require.Len(t, found, len(records))
	for i, position := range slices.Sorted(maps.Keys(found)) {
		require.True(t, string(records[i].Body) == found[position], "record %d", i)
	}
}

func TestOversizedRecordIsRefusedWhole(t *testing.T) {
	log := open(t, eventlog.Options{DataDir: t.TempDir()})
	huge := bulky(1, schema.MaxFrameBytes)
	_, err := log.Append(t.Context(), huge)
	require.ErrorIs(t, err, eventlog.ErrTooLarge)
	require.ErrorIs(t, log.AppendAll(t.Context(), []schema.Record{delivery("fine"), huge}), eventlog.ErrTooLarge)
	assert.Empty(t, bodies(t, log))
}

func TestReadRanges(t *testing.T) {
	log := open(t, eventlog.Options{DataDir: t.TempDir()})
	fill(t, log, 5)
	read := func(from, to uint64) (sequences []uint64, err error) {
		for message, err := range log.Read(bounded(t), from, to) {
			if err != nil {
				return sequences, err
			}
			sequences = append(sequences, message.Sequence)
		}
		return sequences, nil
	}
	for _, c := range []struct {
		from, to uint64
		want     []uint64
	}{{2, 4, []uint64{2, 3, 4}}, {5, 5, []uint64{5}}, {0, 1, []uint64{1}}, {6, 5, nil}} {
		got, err := read(c.from, c.to)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}

	got, err := read(4, 9)
	assert.Equal(t, []uint64{4, 5}, got)
	requireDamage(t, err, 6)
}

func TestDecisions(t *testing.T) { testDecisions(t, open(t, eventlog.Options{DataDir: t.TempDir()})) }

// testDecisions needs a log with no decisions yet.
func testDecisions(t *testing.T, logs ...*eventlog.Log) {
	ctx, log := bounded(t), logs[0]
	first, err := log.AppendDecision(ctx, decision("first"), 0)
	require.NoError(t, err)
	fill(t, log, 3)
	_, err = log.AppendDecision(ctx, decision("rival"), 0)
	require.ErrorIs(t, err, schema.ErrStale)
	second, err := log.AppendDecision(ctx, decision("second"), first.Sequence())
	require.NoError(t, err, "deliveries do not make a decision stale")

	for _, last := range []uint64{0, first.Sequence()} {
		again, err := log.AppendDecision(ctx, decision("first"), last)
		require.NoError(t, err)
		assert.Equal(t, first, again)
	}
	again, err := log.AppendDecision(ctx, decision("second"), second.Sequence())
	require.NoError(t, err)
	assert.Equal(t, second, again)

	outcomes := make(chan error)
	for i := range 8 {
		go func() {
			_, err := logs[i%len(logs)].AppendDecision(ctx, decision(fmt.Sprint("racer ", i)), second.Sequence())
			outcomes <- err
		}()
	}
	winners := 0
	for range 8 {
		if err := <-outcomes; err == nil {
			winners++
		} else {
			assert.ErrorIs(t, err, schema.ErrStale)
		}
	}
	assert.Equal(t, 1, winners)

	messages, err := readMessages(ctx, log)
	require.NoError(t, err)
	assert.Len(t, slices.DeleteFunc(messages, func(m schema.Message) bool { return !m.Decision }), 3)
}

func TestWaitSeesAnotherOpenersAppends(t *testing.T) {
	options := eventlog.Options{DataDir: t.TempDir()}
	writer, reader := open(t, options), open(t, options)
	ctx := bounded(t)
	for after := range uint64(20) {
		ends := make(chan uint64)
		go func() {
			end, err := reader.Wait(ctx, after)
			assert.NoError(t, err)
			ends <- end
		}()
		fill(t, writer, 1)
		assert.Equal(t, after+1, <-ends)
	}

	brief, cancel := context.WithTimeout(ctx, tick)
	defer cancel()
	_, err := reader.Wait(brief, 20)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	go reader.Close()
	_, err = reader.Wait(ctx, 20)
	require.ErrorIs(t, err, eventlog.ErrClosed)
}

func TestFilesArePrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	fill(t, open(t, eventlog.Options{DataDir: dir}), 1)
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			assert.Zero(t, info.Mode().Perm()&0o077, path)
		}
		return err
	}))
}
