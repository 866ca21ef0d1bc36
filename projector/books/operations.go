package books

import (
	"database/sql"
	"iter"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Operation is an operation as the books keep it. Its Events include voided and undone ones; see Active.
type Operation struct {
	// Row finds the operation in this view. It means nothing in other books.
	Row int64
	ledger.Operation
	// Arrivals has one item for each event, in the order of the log.
	Arrivals []schema.Arrival
}

// Active returns the operation without the events that were voided, undone or replaced.
func (o *Operation) Active() ledger.Operation {
	if !slices.ContainsFunc(o.Arrivals, func(a schema.Arrival) bool { return a.Copies <= 0 }) {
		return o.Operation
	}
	active := ledger.Operation{Key: o.Key, Events: make([]ledger.Event, 0, len(o.Events))}
	for i, event := range o.Events {
		if o.Arrivals[i].Copies > 0 {
			active.Events = append(active.Events, event)
		}
	}
	return active
}

// Settled returns the operation's state and figures. For what was booked, read its entries.
func (o *Operation) Settled() *ledger.Settled {
	return &ledger.Settled{Key: o.Key, Result: ledger.Settle(o.Active(), nil)}
}

const operationColumns = "o.id, o.scope, o.kind, o.provider_id, o.events"

type storedOperation struct {
	row, scope int64
	kind, id   string
	events     sql.RawBytes
}

func (s *storedOperation) columns() []any { return []any{&s.row, &s.scope, &s.kind, &s.id, &s.events} }

func (v *View) operation(stored *storedOperation) (Operation, error) {
	scope, err := v.Chart.wallet(stored.scope)
	events, arrivals, unpackErr := schema.UnpackEvents(stored.events)
	if err != nil || unpackErr != nil {
		return Operation{}, ErrAltered
	}
	known := len(events)
	for v.Rewound && known > 0 && arrivals[known-1].Position > v.Position {
		known--
	}
	for i := 0; v.Rewound && i < known; i++ {
		arrivals[i].Rewind(&events[i], v.Position)
	}
	key := ledger.Key{Source: scope.Source, Environment: scope.Environment, Kind: ledger.Kind(stored.kind), ID: stored.id, Scope: scope.Name}
	return Operation{stored.row, ledger.Operation{Key: key, Events: events[:known]}, arrivals[:known]}, nil
}

func (v *View) operations(condition string, args ...any) iter.Seq2[Operation, error] {
	var stored storedOperation
	columns := stored.columns()
	all := each(v, func(rows *sql.Rows) (Operation, error) {
		if err := rows.Scan(columns...); err != nil {
			return Operation{}, err
		}
		return v.operation(&stored)
	}, "SELECT "+operationColumns+" FROM operations o WHERE "+condition, args...)
	return only(all, func(o Operation) bool { return len(o.Events) > 0 })
}

// Operations returns the operations in those rows, oldest first.
func (v *View) Operations(rows []int64) ([]Operation, error) {
	return Collect(v.operations("o.id IN (SELECT value FROM json_each(?))", sqlite.List(rows)))
}

// Find returns the operations that have one of the names as their id, end-to-end id or reference.
func (v *View) Find(names ...string) ([]Operation, error) {
	rows, err := FollowerView{v}.HashedRows(hashesOf(names))
	if err != nil {
		return nil, err
	}
	wanted := setOf(names)
	found, err := v.Operations(rows)
	return slices.DeleteFunc(found, func(o Operation) bool {
		return !wanted[o.ID] && !slices.ContainsFunc(o.Events, func(e ledger.Event) bool { return wanted[e.EndToEndID] || wanted[e.Reference] })
	}), err
}

// Holding yields the withdrawals and disputes that now await an outcome, oldest first.
func (v *View) Holding() iter.Seq2[Operation, error] { return v.operations("holding = 1 ORDER BY id") }

// Disputes yields the disputes before a row, newest first. Pass math.MaxInt64 for all.
func (v *View) Disputes(before int64) iter.Seq2[Operation, error] {
	return v.operations("kind = 'dispute' AND id < ? ORDER BY id DESC", before)
}

// Blocked returns the wallets whose provider has blocked operations, with the time of the latest block.
func (v *View) Blocked() (map[ledger.Wallet]ledger.Instant, error) {
	latest := map[ledger.Wallet]*ledger.Settled{}
	for operation, err := range v.operations("kind = 'restriction'") {
		if err != nil {
			return nil, err
		}
		change := operation.Settled()
		if known := latest[change.Result.Wallet]; change.State != "" && (known == nil || known.At < change.At) {
			latest[change.Result.Wallet] = change
		}
	}
	blocked := map[ledger.Wallet]ledger.Instant{}
	for wallet, change := range latest {
		if change.State == ledger.Blocked {
			blocked[wallet] = change.At
		}
	}
	return blocked, nil
}

// Deliveries returns the positions of all the operations' deliveries, duplicates included, in no order. One with several events may be there twice.
func (v *View) Deliveries(operations ...Operation) ([]schema.Position, error) {
	rows := make([]int64, len(operations))
	var firsts []schema.Position
	for i, operation := range operations {
		rows[i] = operation.Row
		for n, arrival := range operation.Arrivals {
			if !operation.Events[n].Manual {
				firsts = append(firsts, arrival.Position)
			}
		}
	}
	copies, err := column[schema.Position](v,
		`SELECT position FROM json_each(?1) CROSS JOIN duplicates ON operation = value WHERE position <= ?2
		UNION ALL SELECT position FROM json_each(?1) CROSS JOIN surplus ON operation = value WHERE position <= ?2`, sqlite.List(rows), v.Position)
	return append(copies, firsts...), err
}
