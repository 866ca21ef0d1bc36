package explain

import (
	"cmp"
	"context"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Counterparts returns the payer or payee of the operations in some rows, by row: the first that a delivery
// which still stands names. The books hold none, so it reads their frames from the log, each once.
func (e Explainer) Counterparts(ctx context.Context, rows []int64) (map[int64]schema.Counterpart, error) {
	operations, err := e.View.Operations(rows)
	if err != nil {
		return nil, err
	}
	return e.CounterpartsOf(ctx, operations)
}

// CounterpartsOf is Counterparts for operations that have been read.
func (e Explainer) CounterpartsOf(ctx context.Context, operations []books.Operation) (map[int64]schema.Counterpart, error) {
	standing := make(map[schema.Position][]*books.Operation, len(operations))
	for n := range operations {
		operation := &operations[n]
		for i, arrival := range operation.Arrivals {
			if arrival.Copies > 0 && !operation.Events[i].Manual {
				standing[arrival.Position] = append(standing[arrival.Position], operation)
			}
		}
	}
	counterparts := make(map[int64]schema.Counterpart, len(operations))
	var reader schema.PayloadReader
	return counterparts, eachDelivery(ctx, e.Log, standing, func(operations []*books.Operation, record schema.StoredRecord) {
		particulars := providers.ParticularsOf(&reader, &record.Record)
		for _, o := range operations {
			counterparts[o.Row] = cmp.Or(counterparts[o.Row], e.masked(particulars.Counterpart(o.Key)))
		}
	})
}

func (e Explainer) masked(counterpart schema.Counterpart) schema.Counterpart {
	if !e.ShowCPFs {
		counterpart.Document = ledger.MaskDocument(counterpart.Document)
	}
	return counterpart
}
