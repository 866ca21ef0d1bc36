package books

import (
	"database/sql"
	"iter"

	"github.com/lastro-ledger/lastro/ledger"
)

// entryColumns lead every query that reads entries.
const entryColumns = "e.id, e.at, e.booked, e.movement, e.reversal, e.postings"

// rawEntry is an entry whose postings are still by number. It is good only until the next row.
type rawEntry struct {
	BookedEntry
	postings []RawPosting
}

// rawScanner reads entryColumns, and any that follow them into more.
func rawScanner(more ...any) func(*sql.Rows) (*rawEntry, error) {
	var raw rawEntry
	var at, booked int64
	var movement, postings string
	columns := append([]any{&raw.id, &at, &booked, &movement, &raw.Reversal, &postings}, more...)
	return func(rows *sql.Rows) (_ *rawEntry, err error) {
		if err = rows.Scan(columns...); err == nil {
			raw.At, raw.Booked, raw.Movement = ledger.Instant(at), ledger.Day(booked), ledger.Movement(movement)
			raw.postings, err = parsePostings(raw.postings[:0], postings)
		}
		return &raw, err
	}
}

func (v *View) rawEntries(condition string, args ...any) iter.Seq2[*rawEntry, error] {
	return each(v, rawScanner(), "SELECT "+entryColumns+" FROM entries e WHERE "+condition, args...)
}

// bookedScanner is rawScanner with each posting's wallet and account named.
func (v *View) bookedScanner(more ...any) func(*sql.Rows) (BookedEntry, error) {
	scan := rawScanner(more...)
	return func(rows *sql.Rows) (BookedEntry, error) {
		raw, err := scan(rows)
		entry := raw.BookedEntry
		entry.Postings = make([]ledger.Posting, len(raw.postings))
		for i := 0; i < len(raw.postings) && err == nil; i++ {
			entry.Postings[i], err = v.Chart.posting(raw.postings[i])
		}
		return entry, err
	}
}
