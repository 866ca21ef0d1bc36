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
	owners := map[schema.Position]int64{}
	var sequences []uint64
	for i := range operations {
		positions, err := view.Deliveries(operations[i])
		if err != nil {
			return nil, err
		}
		for _, position := range positions {
			owners[position], sequences = operations[i].Row, append(sequences, position.Sequence())
		}
	}
	slices.Sort(sequences)
	deliveries := map[int64][]schema.StoredRecord{}
	for _, sequence := range slices.Compact(sequences) {
		for record, err := range schema.ReadRecords(ctx, log, schema.PositionAt(sequence, 0), schema.PositionAt(sequence, schema.MaxFrameRecords)) {
			if err != nil {
				return nil, err
			}
			if row := owners[record.Position]; row != 0 && record.Kind == schema.KindDelivery {
				record.Body, record.Header = slices.Clone(record.Body), nil // lets the frame's memory go
				deliveries[row] = append(deliveries[row], record)
			}
		}
	}
	return deliveries, nil
}

func (e Explainer) tellDeliveries(records []schema.StoredRecord, decided decided) []Delivery {
	deliveries := []Delivery{}
	first := map[string]schema.Position{}
	var reader schema.PayloadReader
	for i := range records {
		record := &records[i]
		keyed := providers.Read(&reader, &record.Record)
		event, counterpart, sum := keyed.Event, providers.Counterpart(&record.Record), sha256.Sum256(record.Body)
		digest := fmt.Sprintf("%x", sum[:])
		if !e.ShowCPFs {
			counterpart.Document = ledger.MaskDocument(counterpart.Document)
		}
		delivery := Delivery{
			Position: record.Position, Received: record.At, Provider: record.Provider,
			Step: event.Step, At: event.At, Amount: event.Amount, DuplicateOf: first[digest],
			SecretID: record.SecretID, Signature: providers.Recheck(e.Secrets, &record.Record),
			Counterpart: counterpart, VoidedBy: decided.voidedBy(record, &keyed),
			Digest: digest, Headers: record.Headers, Body: record.Body,
		}
		first[digest] = cmp.Or(first[digest], record.Position)
		deliveries = append(deliveries, delivery)
	}
	return deliveries
}
