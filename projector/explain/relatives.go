package explain

import (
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
	// Each side is one query, by the links that the other gives.
	linked := func(from []books.Operation, linksOf func(*ledger.Settled) []ledger.Link, find func(...string) ([]books.Operation, error),
		theirLinks func(*ledger.Settled) []ledger.Link, relation Relation) error {
		var names []string
		wanted := map[ledger.Link]bool{}
		for i := range from {
			for _, link := range linksOf(settled(&from[i])) {
				if !wanted[link] {
					wanted[link], names = true, append(names, link.Name)
				}
			}
		}
		candidates, err := find(names...)
		for _, candidate := range candidates {
			if slices.ContainsFunc(theirLinks(settled(&candidate)), func(link ledger.Link) bool { return wanted[link] }) {
				include(candidate, relation)
			}
		}
		return err
	}
	if err = linked(named, claimLinks, view.Find, (*ledger.Settled).Links, Original); err == nil {
		err = linked(all, (*ledger.Settled).Links, view.Claims, claimLinks, Claim)
	}
	return all, relations, err
}

func claimLinks(s *ledger.Settled) []ledger.Link {
	if !s.Kind.IsClaim() || s.Target() == "" {
		return nil
	}
	return []ledger.Link{s.Link()}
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
