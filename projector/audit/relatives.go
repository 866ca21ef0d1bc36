package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// withRelatives adds the originals of the named claims, then every claim on an original.
func withRelatives(view *books.View, named []books.Operation) (all []books.Operation, relations map[int64]Relation, err error) {
	relations = map[int64]Relation{}
	include := func(operation books.Operation, relation Relation) {
		if relations[operation.Row] == "" {
			all, relations[operation.Row] = append(all, operation), relation
		}
	}
	// A disowned operation keeps its relatives, so all of its events count here.
	settled := func(o *books.Operation) *ledger.Settled {
		return &ledger.Settled{Key: o.Key, Result: ledger.Result{Names: o.Names()}}
	}
	for _, operation := range named {
		include(operation, Named)
	}
	for _, claim := range named {
		if target := settled(&claim).Target(); claim.Kind.IsClaim() && target != "" {
			candidates, err := view.Find(target)
			if err != nil {
				return nil, nil, err
			}
			for _, candidate := range candidates {
				if settled(&claim).Claims(settled(&candidate)) {
					include(candidate, Original)
				}
			}
		}
	}
	for _, original := range all {
		if original.Kind.IsOriginal() {
			candidates, err := view.Claims(original.ID, cmp.Or(original.Names().EndToEndID, original.ID))
			if err != nil {
				return nil, nil, err
			}
			for _, candidate := range candidates {
				if settled(&candidate).Claims(settled(&original)) {
					include(candidate, Claim)
				}
			}
		}
	}
	return all, relations, nil
}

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
