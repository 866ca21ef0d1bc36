package projector

import (
	"bytes"
	"context"
	"iter"
	"runtime"
	"sync"

	"github.com/goccy/go-json"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// A batch ends at whichever of these it reaches first: about two thousand deliveries.
const (
	batchBytes    = 512 << 10
	batchMessages = 2048
)

// batch is a run of messages, decoded.
type batch struct {
	frames []books.Frame
	items  []item
	err    error
}

// item is one record, ready to apply.
type item struct {
	*schema.StoredRecord
	fact  schema.Fact    // of a delivery
	lines []importedLine // of an import's chunk
	// family is the fact's, once it has been fetched.
	family *family
}

type importedLine struct {
	day   ledger.Day
	names []string
	text  string
}

// decode yields the messages from one sequence to another as batches, in order.
// Decoding is the part of a replay that needs no state, so it runs ahead on every core.
func decode(ctx context.Context, log schema.Log, from, to uint64) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var workers sync.WaitGroup
		defer workers.Wait()
		defer cancel()

		queue := make(chan chan *batch, runtime.GOMAXPROCS(0))
		start := func(messages []schema.Message, readErr error) {
			result := make(chan *batch, 1)
			select {
			case queue <- result:
				workers.Go(func() { result <- decodeBatch(messages, readErr) })
			case <-ctx.Done():
			}
		}
		workers.Go(func() {
			defer close(queue)
			var messages []schema.Message
			size := 0
			for message, err := range log.Read(ctx, from, to) {
				if err != nil || ctx.Err() != nil {
					start(messages, err)
					return
				}
				messages, size = append(messages, message), size+len(message.Data)
				if size >= batchBytes || len(messages) >= batchMessages || message.Sequence == to {
					start(messages, nil)
					messages, size = nil, 0
				}
			}
		})
		for result := range queue {
			if !yield(<-result) {
				return
			}
		}
		if ctx.Err() != nil {
			yield(&batch{err: ctx.Err()})
		}
	}
}

func decodeBatch(messages []schema.Message, readErr error) *batch {
	decoded := &batch{err: readErr}
	frames := make([][]schema.StoredRecord, len(messages))
	count := 0
	for i, message := range messages {
		records, err := message.Records()
		if err != nil {
			return &batch{err: err}
		}
		digest := message.Digest()
		decoded.frames = append(decoded.frames, books.Frame{
			Sequence: message.Sequence, Appended: records[0].Appended, Records: len(records), Digest: digest[:books.FrameDigestBytes],
		})
		frames[i], count = records, count+len(records)
	}

	decoded.items = make([]item, 0, count)
	var reader schema.PayloadReader
	for _, records := range frames {
		for i := range records {
			decoded.items = append(decoded.items, decodeRecord(&reader, &records[i]))
		}
	}
	return decoded
}

func decodeRecord(reader *schema.PayloadReader, record *schema.StoredRecord) item {
	decoded := item{StoredRecord: record}
	switch record.Kind {
	case schema.KindDelivery:
		decoded.fact = providers.Read(reader, &record.Record)
		record.Body, record.Header = nil, nil // lets the frame's memory go
	case schema.KindLines:
		for text := range bytes.Lines(record.Body) {
			var line schema.KeyedLine
			if json.Unmarshal(text, &line) != nil {
				return item{StoredRecord: record}
			}
			decoded.lines = append(decoded.lines, importedLine{line.Day, line.Names(), string(bytes.TrimSpace(text))})
		}
	default:
	}
	return decoded
}
