package explain

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// readDeliveries returns each operation's deliveries by its row, in the order of the log. It reads each frame once.
func readDeliveries(ctx context.Context, log schema.Log, view *books.View, operations []books.Operation) (map[int64][]schema.StoredRecord, error) {
	byPosition := map[schema.Position][]*books.Operation{}
	for i := range operations {
		positions, err := view.Deliveries(operations[i])
		if err != nil {
			return nil, err
		}
		for _, position := range slices.Compact(slices.Sorted(slices.Values(positions))) {
			byPosition[position] = append(byPosition[position], &operations[i])
		}
	}
	deliveries := map[int64][]schema.StoredRecord{}
	return deliveries, eachDelivery(ctx, log, byPosition, func(operations []*books.Operation, record schema.StoredRecord) {
		record.Body, record.Header = slices.Clone(record.Body), nil
		for _, operation := range operations {
			deliveries[operation.Row] = append(deliveries[operation.Row], record)
		}
	})
}

// nearbyFrames is how far apart two frames may be for one request, with those between, to be quicker than two.
const nearbyFrames = 8

// eachDelivery visits the deliveries at some positions in the order of the log, each with the operations that its position maps to.
// It reads each frame once, and a record's bytes are good only during its visit.
func eachDelivery(ctx context.Context, log schema.Log, byPosition map[schema.Position][]*books.Operation, visit func([]*books.Operation, schema.StoredRecord)) error {
	sequences := make([]uint64, 0, len(byPosition))
	for position := range byPosition {
		sequences = append(sequences, position.Sequence())
	}
	slices.Sort(sequences)
	var decoder schema.FrameDecoder
	for rest := slices.Compact(sequences); len(rest) > 0; {
		run := 1
		for run < len(rest) && rest[run] <= rest[run-1]+nearbyFrames {
			run++
		}
		for message, err := range log.Read(ctx, rest[0], rest[run-1]) {
			var records []schema.StoredRecord
			if err == nil {
				records, err = decoder.Records(message)
			}
			if err != nil {
				return err
			}
			for _, record := range records {
				if operations := byPosition[record.Position]; operations != nil && record.Kind == schema.KindDelivery {
					visit(operations, record)
				}
			}
		}
		rest = rest[run:]
	}
	return nil
}

// readDelivery is what a delivery says, read once however many of its operations a story has.
type readDelivery struct {
	Delivery
	events       map[ledger.Key][]schema.KeyedEvent
	counterparts map[ledger.Key]schema.Counterpart
}

func (e Explainer) read(record *schema.StoredRecord) *readDelivery {
	sum := sha256.Sum256(record.Body)
	d := &readDelivery{Delivery{
		Position: record.Position, Received: record.At, Provider: record.Provider,
		SecretID: record.SecretID, Signature: providers.Recheck(e.Secrets, &record.Record), Authentication: record.Authentication(),
		Digest: fmt.Sprintf("%x", sum[:]), Headers: record.Headers, Body: record.Body,
	}, map[ledger.Key][]schema.KeyedEvent{}, map[ledger.Key]schema.Counterpart{}}
	var reader schema.PayloadReader
	for _, keyed := range providers.Read(&reader, &record.Record) {
		d.events[keyed.Key] = append(d.events[keyed.Key], keyed)
	}
	particulars := providers.ParticularsOf(&reader, &record.Record)
	for key := range d.events {
		d.counterparts[key] = e.masked(particulars.Counterpart(key))
	}
	d.OtherOperations = len(d.events) - 1
	return d
}

func (e Explainer) tellDeliveries(key ledger.Key, records []schema.StoredRecord, decided decided) []Delivery {
	deliveries := []Delivery{}
	first := map[string]schema.Position{}
	for i := range records {
		record := &records[i]
		if decided.deliveries[record.Position] == nil {
			decided.deliveries[record.Position] = e.read(record)
		}
		read := decided.deliveries[record.Position]
		for _, keyed := range read.events[key] {
			d := read.Delivery
			d.Step, d.At, d.Amount, d.Counterpart = keyed.Event.Step, keyed.Event.At, keyed.Event.Amount, read.counterparts[key]
			d.DuplicateOf, d.VoidedBy = first[d.Digest], decided.voidedBy(record, &keyed)
			deliveries = append(deliveries, d)
		}
		first[read.Digest] = cmp.Or(first[read.Digest], record.Position)
	}
	return deliveries
}
