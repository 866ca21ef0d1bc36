package books

import (
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// ChangedAfter returns the rows of the operations that records after a position have changed, with repeats.
func (v *View) ChangedAfter(position schema.Position) ([]int64, error) {
	earlier, err := v.KnownAt(position)
	if err != nil {
		return nil, err
	}
	return column[int64](v, `SELECT operation FROM entries WHERE id > ? AND id <= ?
		UNION ALL SELECT operation FROM unbooked_changes WHERE position > ? AND position <= ?`, earlier.lastEntry, v.lastEntry, position, v.Position)
}

// MovedDuring returns the rows of the operations with an entry in a span, with repeats. It may give other wallets' too.
func (v *View) MovedDuring(wallets Selection, during ledger.Span) ([]int64, error) {
	return column[int64](v, "SELECT operation FROM entries WHERE at BETWEEN ? AND ?"+v.postsTo(wallets), during.From, during.To)
}

// Sample returns the rows of about so many operations, spread evenly over the entries.
func (v *View) Sample(count int64) ([]int64, error) {
	var entries []int64
	for id := v.lastEntry; id > 0; id -= v.lastEntry/count + 1 {
		entries = append(entries, id)
	}
	return column[int64](v, "SELECT operation FROM entries WHERE id IN (SELECT value FROM json_each(?))", sqlite.List(entries))
}

// EachPostingAfter visits the postings of the entries that records after a position have made, reversals included.
func (v *View) EachPostingAfter(position schema.Position, visit func(at ledger.Instant, posting ledger.Posting)) error {
	earlier, err := v.KnownAt(position)
	if err != nil {
		return err
	}
	return v.eachPosting(visit, "id > ? AND id <= ?", earlier.lastEntry, v.lastEntry)
}

// EachPostingOn is EachPostingAfter for the entries dated on a day.
func (v *View) EachPostingOn(day ledger.Day, visit func(at ledger.Instant, posting ledger.Posting)) error {
	return v.eachPosting(visit, "at BETWEEN ? AND ? AND +id <= ?", day.Start(), day.End(), v.lastEntry)
}

func (v *View) eachPosting(visit func(ledger.Instant, ledger.Posting), condition string, args ...any) error {
	for entry, err := range each(v, v.bookedScanner(), "SELECT "+entryColumns+" FROM entries e WHERE "+condition, args...) {
		if err != nil {
			return err
		}
		for _, posting := range entry.Postings {
			visit(entry.At, posting)
		}
	}
	return nil
}
