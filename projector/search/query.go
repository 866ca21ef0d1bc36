package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
)

// Query is the ways in which a text can be read. An operation is found if it fits every term of one of them.
type Query struct {
	Readings [][]Term
	// Named are the rows of operations that are found whatever they fit, in order.
	Named []int64
	// Loose also takes the days and times nearby, the nearest first.
	Loose bool
	// AnyName is content with one of the terms that may be names. A reading must have another term too.
	AnyName bool
}

// Term is one thing that was typed, with each meaning that it may have. An operation fits it in any of them.
type Term struct {
	Amount ledger.Money
	Days   []books.Period
	Clock  Clock
	// Text is an id, a reference or a case number, or a part of one, as Compact gives it.
	Text string
	// Name is one of NameWords.
	Name string
	// Document is a CPF or a CNPJ, or a masked CPF.
	Document string
}

// Clock is a span of the day in Brasília, which ends just before To.
type Clock struct{ From, To time.Duration }

// IsPersonal reports whether the term may be a name or a document.
func (t *Term) IsPersonal() bool { return t.Name != "" || t.Document != "" }

// Hit is an operation that was found.
type Hit struct {
	// Row is the operation's in the view that was searched.
	Row int64
	// Unnamed is set where it fits all but a name or a document, and its provider gives none.
	Unnamed bool

	score uint16
	at    uint32
}

func likeliestFirst(a, b Hit) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.at, a.at), cmp.Compare(b.Row, a.Row))
}

// Hits are the likeliest operations, and how many there are in all.
type Hits struct {
	Best  []Hit
	Total int

	most int
	// worst is the last of Best, once some have been let go.
	worst *Hit
}

func (h *Hits) add(hit Hit) {
	if h.Total++; h.worst != nil && likeliestFirst(hit, *h.worst) > 0 {
		return
	}
	if h.Best = append(h.Best, hit); len(h.Best) > 2*h.most+segmentRows {
		h.trim()
		h.worst = new(h.Best[len(h.Best)-1])
	}
}

func (h *Hits) trim() {
	slices.SortFunc(h.Best, likeliestFirst)
	h.Best = h.Best[:min(len(h.Best), h.most)]
}

// Search returns the likeliest so many operations that fit a query. Of equals, the latest comes first.
func (x Index) Search(ctx context.Context, view *books.View, query Query, most int) (hits Hits, err error) {
	err = x.open(ctx, view, fileSuffix, func(s *session) error {
		hits = Hits{most: max(most, 1)}
		if err := s.catchUp(); err != nil {
			return err
		}
		if err := s.store.exec("BEGIN"); err != nil {
			return err
		}
		stored, segments, changed, err := s.stored()
		matcher := newMatcher(query, s.key, s.lastRow)
		// The newest first, so that most of what follows is let go at once.
		for number := s.lastRow / segmentRows; number >= 0 && err == nil; number-- {
			changed.addRange(max(stored.lastRow+1, number*segmentRows), min(s.lastRow, (number+1)*segmentRows-1))
			g := cmp.Or(segments[number], &segment{number: number})
			if err = s.refresh(g, changed[number]); err == nil {
				matcher.match(g, &hits)
			}
			err = cmp.Or(err, g.err, ctx.Err())
			delete(segments, number)
			delete(changed, number)
		}
		hits.trim()
		return err
	})
	return hits, err
}
