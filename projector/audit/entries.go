package audit

import (
	"bytes"
	"crypto/sha256"
	"iter"
	"slices"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Entry is one of the audited days' entries, as recomputed from the file.
type Entry struct {
	books.Entry
	Maker books.Maker
	// Evidence is the position of the record behind it, whose body is in the file.
	Evidence schema.Position
	// Draw is its number in a sample.
	Draw []byte
}

// Items yields the entries that moved money in the audited days, and that were not reversed in them.
func (a *Audit) Items() iter.Seq2[Entry, error] {
	return a.entries(books.EntryFilter{Active: true}, func(*Entry) bool { return true })
}

// ManualEntries yields every entry of the audited days that a person made, even one that was reversed or that reverses another.
func (a *Audit) ManualEntries() iter.Seq2[Entry, error] {
	return a.entries(books.EntryFilter{}, func(e *Entry) bool { return e.Maker.IsPerson() })
}

func (a *Audit) entries(filter books.EntryFilter, wanted func(*Entry) bool) iter.Seq2[Entry, error] {
	filter.Booked = a.Days
	return func(yield func(Entry, error) bool) {
		makers, err := a.then.Makers()
		if err != nil {
			yield(Entry{}, err)
			return
		}
		for booked, err := range a.then.Entries(filter) {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			entry := Entry{Entry: booked, Maker: makers.Of(&booked), Evidence: makers.Evidence(&booked)}
			if wanted(&entry) && !yield(entry, nil) {
				return
			}
		}
	}
}

// Sample is some entries drawn from more.
type Sample struct {
	// Entries are in the order of their draws.
	Entries    []Entry
	Population int
}

// Draw takes the entries with the lowest SHA-256 of the seed, a colon and the entry's id. That never changes: auditors redo it with other tools.
func Draw(entries iter.Seq2[Entry, error], size int, seed string) (sample Sample, err error) {
	keepLowest := func() {
		slices.SortFunc(sample.Entries, func(a, b Entry) int { return bytes.Compare(a.Draw, b.Draw) })
		sample.Entries = sample.Entries[:min(size, len(sample.Entries))]
	}
	for entry, err := range entries {
		if err != nil {
			return Sample{}, err
		}
		draw := sha256.Sum256([]byte(seed + ":" + entry.ID()))
		entry.Draw = draw[:]
		sample.Entries, sample.Population = append(sample.Entries, entry), sample.Population+1
		if len(sample.Entries)/2 > size {
			keepLowest()
		}
	}
	keepLowest()
	return sample, nil
}
