package spool

import (
	"context"
	"database/sql"
	"errors"
	"math"

	"github.com/lastro-ledger/lastro/schema"
)

// Keep copies a log's deliveries, from a sequence on, into a data folder's spool, from where they will follow a restored log.
func Keep(ctx context.Context, dataDir string, log schema.Log, from uint64) (deliveries int, err error) {
	end, err := log.End(ctx)
	if err != nil {
		return 0, err
	}
	f := &file{dataDir: dataDir}
	defer func() { err = errors.Join(err, f.close()) }()
	var records []schema.Record
	size := 0
	for record, err := range schema.ReadRecords(ctx, log, schema.PositionAt(from, 0), schema.PositionAt(end, schema.MaxFrameRecords)) {
		if err == nil && (size >= groupBytes || len(records) == schema.MaxFrameRecords) {
			err, records, size = f.insert(records, math.MaxInt64), nil, 0
		}
		if err != nil {
			return 0, err
		}
		if record.Kind == schema.KindDelivery {
			records, size, deliveries = append(records, record.Record), size+record.StoredSize(), deliveries+1
		}
	}
	if records == nil {
		return 0, nil
	}
	return deliveries, f.insert(records, math.MaxInt64)
}

// Copy adds what waits in one data folder's spool to another's.
func Copy(fromDir, toDir string) (deliveries int, err error) {
	if waiting, err := Waiting(fromDir); waiting == 0 {
		return 0, err
	}
	from, to := &file{dataDir: fromDir}, &file{dataDir: toDir}
	defer func() { err = errors.Join(err, from.close(), to.close()) }()
	for after := int64(0); ; {
		var records []schema.Record
		var last, damaged int64
		err := from.use(func(db *sql.DB) (err error) {
			records, last, damaged, err = oldest(db, after, 1)
			return err
		})
		if err == nil && records != nil {
			err = to.insert(records, math.MaxInt64)
		}
		if after, deliveries = max(last, damaged), deliveries+len(records); err != nil || after == 0 {
			return deliveries, err
		}
	}
}
