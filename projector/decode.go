package projector

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"iter"
	"runtime"
	"strings"
	"sync"

	"github.com/goccy/go-json"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/tree"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// A batch ends at whichever of these it reaches first: under a thousand deliveries, which stay in the processor's cache.
const (
	batchBytes    = 192 << 10
	batchMessages = 2048
)

// batch is a run of messages, decoded.
type batch struct {
	frames []books.Frame
	leaves []leaf
	items  []item
	err    error

	frameDecoder  schema.FrameDecoder
	payloadReader schema.PayloadReader
}

// leaf is a record's in the log's tree.
type leaf struct {
	position schema.Position
	hash     tlog.Hash
}

// item is one record, or one event of a delivery that has several, ready to apply.
type item struct {
	schema.StoredRecord
	keyed schema.KeyedEvent // of a delivery
	hash  uint32            // of the event's id
	lines []importedLine    // of an import's chunk, or of posted orders
	// further is set on a delivery's events after the first. Newest is set on the latest of those that give a time, to that time.
	further bool
	newest  ledger.Instant
	// bucket is the event's, once it has been fetched.
	bucket *bucket
}

type importedLine struct {
	day ledger.Day
	// names are the hashes of its ids and its key plus one, or zero.
	names [5]uint32
	text  string
	// postedTo is the import of a posted order.
	postedTo string
}

// decode yields the messages from one sequence to another as batches, in order.
// A batch is good until the next. Decoding is the part of a replay that needs no state, so it runs ahead on every core.
func decode(ctx context.Context, log schema.Log, from, to uint64) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var workers sync.WaitGroup
		defer workers.Wait()
		defer cancel()

		queue := make(chan chan *batch, runtime.GOMAXPROCS(0))
		spent := sync.Pool{New: func() any { return new(batch) }}
		start := func(messages []schema.Message, readErr error) {
			result := make(chan *batch, 1)
			select {
			case queue <- result:
				workers.Go(func() {
					decoded := spent.Get().(*batch)
					decoded.err = cmp.Or(decoded.fill(messages), readErr)
					result <- decoded
				})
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
			decoded := <-result
			if !yield(decoded) {
				return
			}
			spent.Put(decoded)
		}
		if ctx.Err() != nil {
			yield(&batch{err: ctx.Err()})
		}
	}
}

func (b *batch) fill(messages []schema.Message) error {
	b.frames, b.leaves, b.items = b.frames[:0], b.leaves[:0], b.items[:0]
	for _, message := range messages {
		records, err := b.frameDecoder.Records(message)
		if err != nil {
			return err
		}
		digest := message.Digest()
		b.frames = append(b.frames, books.Frame{
			Sequence: message.Sequence, Appended: records[0].Appended, Records: len(records), Digest: digest[:books.FrameDigestBytes],
		})
		for i := range records {
			record := &records[i]
			b.items = appendItems(b.items, &b.payloadReader, record)
			body := b.payloadReader.BodyDigest()
			if record.Kind != schema.KindDelivery {
				body = sha256.Sum256(record.Body)
			}
			b.leaves = append(b.leaves, leaf{record.Position, tree.Leaf(record, body)})
		}
	}
	return nil
}

// appendItems reads a record into items that hold none of the frame's memory.
func appendItems(items []item, reader *schema.PayloadReader, record *schema.StoredRecord) []item {
	if record.Kind != schema.KindDelivery {
		decoded := item{StoredRecord: *record}
		if decoded.Header, decoded.Body = nil, bytes.Clone(record.Body); record.Kind == schema.KindLines || record.Kind == schema.KindOrders {
			decoded.lines = decodeLines(decoded.Body)
		}
		return append(items, decoded)
	}
	events, newest := providers.Read(reader, &record.Record), -1
	for i := range events {
		items = append(items, item{StoredRecord: *record, keyed: events[i], hash: books.NameHash(events[i].Key.ID), further: i > 0})
		added := &items[len(items)-1]
		added.Header, added.Body = nil, nil
		if !events[i].Undated && events[i].Key.Kind != ledger.Note && (newest < 0 || events[i].Event.At > items[newest].keyed.Event.At) {
			newest = len(items) - 1
		}
	}
	if newest >= 0 {
		items[newest].newest = items[newest].keyed.Event.At
	}
	return items
}

// decodeLines returns nil for a chunk that cannot be read.
func decodeLines(chunk []byte) (lines []importedLine) {
	var line schema.LineIndex
	for text := range bytes.Lines(chunk) {
		line = schema.LineIndex{}
		if json.Unmarshal(text, &line) != nil {
			return nil
		}
		imported := importedLine{day: line.Day, postedTo: strings.Clone(line.Import), text: string(bytes.TrimSpace(text))}
		for i, name := range [...]string{line.ID, line.OperationID, line.EndToEndID, line.Reference, line.Key} {
			if name != "" {
				imported.names[i] = books.NameHash(name) + 1
			}
		}
		lines = append(lines, imported)
	}
	return lines
}
