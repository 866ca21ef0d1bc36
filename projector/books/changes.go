package books

import (
	"cmp"
	"database/sql"
	"slices"
	"sort"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// ChangeMark is a place in the order of changes. Within one record, the operations for which it booked something
// come first, by their first entry, and then the rest by row. So a record of any size can be read in pages.
// A mark holds in any books of the same log and version.
type ChangeMark struct {
	Position schema.Position
	// Entry is the last entry passed. Row is the last operation passed at Position that booked nothing, or 0.
	Entry, Row int64
}

// Change is a record's settling an operation again. One without entries may have changed nothing.
type Change struct {
	ChangeMark
	// Operation is as it is now, with every event that has ever counted; see Operation.At.
	Operation *Operation
	Entries   []BookedEntry
}

// settling names a change.
type settling struct {
	position  schema.Position
	operation int64
}

// changeRow is a row of entries or, with no entry, of unbooked_changes.
type changeRow struct {
	settling
	entry int64
}

// Changes reads that many rows past a mark. It returns the changes that begin in them, which may be none,
// and the mark reached, which is the one given at the end. The view must not be rewound.
func (v FollowerView) Changes(after ChangeMark, count int) (changes []Change, reached ChangeMark, err error) {
	rows, err := v.changeRows(after, count)
	if err != nil || len(rows) == 0 {
		return nil, after, err
	}
	ids := make([]int64, len(rows))
	for i, row := range rows {
		ids[i] = row.operation
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	entries, entriesErr := v.entriesBetween(ids, rows[0].position, rows[len(rows)-1].position)
	operations, err := v.wholeOperations(ids)
	if err = cmp.Or(entriesErr, err); err != nil {
		return nil, after, err
	}

	reached = after
	for _, row := range rows {
		if row.entry != 0 {
			reached = ChangeMark{row.position, row.entry, 0}
		} else {
			reached = ChangeMark{row.position, reached.Entry, row.operation}
		}
		switch booked := entries[row.settling]; {
		case operations[row.operation] == nil:
			return nil, after, v.Note(ErrAltered)
		case booked == nil || booked[0].id == row.entry:
			changes = append(changes, Change{reached, operations[row.operation], booked})
		}
	}
	return changes, reached, nil
}

func (v *View) changeRows(after ChangeMark, count int) ([]changeRow, error) {
	scan := func(rows *sql.Rows) (changeRow, error) {
		var position, operation, entry int64
		err := rows.Scan(&position, &operation, &entry)
		return changeRow{settling{schema.Position(position), operation}, entry}, err
	}
	booked, bookedErr := collect(v, scan, "SELECT position, operation, id FROM entries WHERE id > ? ORDER BY id LIMIT ?", after.Entry, count)
	last := v.Position
	if len(booked) == count {
		last = booked[count-1].position
	}
	unbooked, err := collect(v, scan, `SELECT position, operation, 0 FROM unbooked_changes
		WHERE (position, operation) > (?, ?) AND position <= ? ORDER BY position, operation LIMIT ?`, after.Position, after.Row, last, count)
	rows := slices.Concat(booked, unbooked)
	slices.SortStableFunc(rows, func(a, b changeRow) int { return cmp.Compare(a.position, b.position) })
	return rows[:min(len(rows), count)], cmp.Or(bookedErr, err)
}

// entriesBetween returns what the records from one position to another booked for some operations, in the order made.
func (v *View) entriesBetween(operations []int64, from, to schema.Position) (map[settling][]BookedEntry, error) {
	entries := make(map[settling][]BookedEntry, len(operations))
	var operation, position int64
	for entry, err := range each(v, v.bookedScanner(&operation, &position), "SELECT "+entryColumns+`, operation, position FROM entries e
		WHERE operation IN (SELECT value FROM json_each(?)) AND position BETWEEN ? AND ? ORDER BY operation, id`, sqlite.List(operations), from, to) {
		if err != nil {
			return nil, err
		}
		key := settling{schema.Position(position), operation}
		entries[key] = append(entries[key], entry)
	}
	return entries, nil
}

// wholeOperations returns operations by row, each with the events that counted once and are now in its surplus.
func (v *View) wholeOperations(rows []int64) (map[int64]*Operation, error) {
	operations, err := v.Operations(rows)
	byRow := make(map[int64]*Operation, len(operations))
	for i := 0; i < len(operations) && err == nil; i++ {
		o := &operations[i]
		if byRow[o.Row] = o; len(o.Events) > ledger.MaxDeliveries {
			err = v.addDisplaced(o)
		}
	}
	return byRow, err
}

func (v *View) addDisplaced(o *Operation) error {
	for packed, err := range each(v, sqlite.Value[[]byte], "SELECT event FROM surplus WHERE operation = ?", o.Row) {
		if err != nil {
			return err
		}
		events, arrivals, err := schema.UnpackEvents(packed)
		if err != nil || len(events) != 1 {
			return v.Note(ErrAltered)
		}
		if arrival := arrivals[0]; arrival.Turns != nil {
			arrival.Copies = 0 // whatever copies it has, it does not count now
			o.Events, o.Arrivals = append(o.Events, events[0]), append(o.Arrivals, arrival)
		}
	}
	return nil
}

// At returns the operation with only the events that counted at a position.
func (o *Operation) At(position schema.Position) Operation {
	then := Operation{Row: o.Row, Operation: ledger.Operation{Key: o.Key}}
	for i, arrival := range o.Arrivals {
		event := o.Events[i]
		if arrival.Rewind(&event, position); arrival.Position > position || arrival.Copies <= 0 {
			continue
		}
		if then.Events == nil {
			then.Events, then.Arrivals = make([]ledger.Event, 0, len(o.Events)-i), make([]schema.Arrival, 0, len(o.Events)-i)
		}
		then.Events, then.Arrivals = append(then.Events, event), append(then.Arrivals, arrival)
	}
	return then
}

// LastCounted returns the operation as it was when any of its events last counted, up to a position.
// It has no events if none ever had.
func (o *Operation) LastCounted(position schema.Position) Operation {
	for {
		then := o.At(position)
		var turned schema.Position
		for _, arrival := range o.Arrivals {
			if n := sort.Search(len(arrival.Turns), func(i int) bool { return arrival.Turns[i] > position }); n > 0 {
				turned = max(turned, arrival.Turns[n-1])
			}
		}
		if len(then.Events) > 0 || turned == 0 {
			return then
		}
		position = turned - 1
	}
}

// Losses returns the notes of records lost from the log, oldest first.
func (v FollowerView) Losses() ([]Operation, error) {
	// They are under no source. Few ledgers have anything there, and the rest are spared reading their exceptions.
	if v.Chart.ID(ledger.Wallet{Environment: ledger.Production}) == 0 {
		return nil, nil
	}
	return Collect(v.operations("o.id IN (SELECT operation FROM exceptions WHERE problem = ?) ORDER BY o.id", ledger.RecordsLost.Code))
}
