package books

import (
	"iter"
	"math"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Move is an entry that no reversal has cancelled, with its operation.
type Move struct {
	ledger.Entry
	// Booked is its own day, or the first open one if its month was closed by then.
	Booked ledger.Day
	// Row is its operation's, and EntryRow its own.
	Row, EntryRow int64
	// Operation has only the events that stand.
	Operation ledger.Operation
}

// Manual reports whether the move comes from an event that a person supplied.
func (m *Move) Manual() bool {
	supplied := false
	for i := range m.Operation.Events {
		if e := &m.Operation.Events[i]; e.At == m.At {
			if !e.Manual {
				return false
			}
			supplied = true
		}
	}
	return supplied
}

// Moves yields the moves of a period, the latest booked first. It is the quick way to read very many entries.
func (v *View) Moves(days Period) iter.Seq2[*Move, error] {
	from, to := days.instants()
	// Reading the table in its own order beats the index as soon as much of it is wanted.
	return v.moves(`e.id BETWEEN (SELECT min(block) * ?3 FROM totals WHERE day BETWEEN ?4 AND ?5)
		AND (SELECT (max(block) + 1) * ?3 FROM totals WHERE day BETWEEN ?4 AND ?5) AND +e.at BETWEEN ?1 AND ?2`,
		from, to, blockEntries, days.From, days.last())
}

// MovesOf is Moves for the operations in those rows.
func (v *View) MovesOf(rows []int64) iter.Seq2[*Move, error] {
	return v.moves("e.operation IN (SELECT value FROM json_each(?))", sqlite.List(rows))
}

func (p Period) instants() (from, to ledger.Instant) {
	if p.To == 0 {
		return p.From.Start(), math.MaxInt64
	}
	return p.From.Start(), p.To.End()
}

func (v *View) moves(condition string, args ...any) iter.Seq2[*Move, error] {
	return func(yield func(*Move, error) bool) {
		var stored storedOperation
		// Going backwards, a reversal comes before the entry that it cancels.
		cancelled := map[int64][]ledger.Entry{}
		for entry, err := range each(v, v.bookedScanner(stored.columns()...), "SELECT "+entryColumns+", "+operationColumns+
			" FROM entries e CROSS JOIN operations o ON o.id = e.operation WHERE "+condition+" ORDER BY e.id DESC", args...) {
			var operation Operation
			if err == nil {
				operation, err = v.operation(&stored)
			}
			if err != nil {
				yield(nil, v.Note(err))
				return
			}
			move := Move{entry.Entry, entry.Booked, operation.Row, entry.id, operation.Active()}
			switch match := slices.IndexFunc(cancelled[move.Row], move.Equal); {
			case entry.id > v.lastEntry:
			case match >= 0 && !entry.Reversal:
				cancelled[move.Row] = slices.Delete(cancelled[move.Row], match, match+1)
			case entry.Reversal && move.Movement != ledger.OpeningAsserted: // an opening is taken back in one sum
				cancelled[move.Row] = append(cancelled[move.Row], move.Reversed())
			case !yield(&move, nil):
				return
			}
		}
	}
}
