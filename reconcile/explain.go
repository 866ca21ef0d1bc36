package reconcile

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/explain"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

// Reconciled is what reconciliation says of some operations.
type Reconciled struct {
	// Matches are by the operation's row.
	Matches   map[int64][]Match
	confirmed map[string]bool
}

// Unsettled drops from an operation's exceptions, as a story tells them, those that a statement has settled.
func (r Reconciled) Unsettled(exceptions []explain.Exception) []explain.Exception {
	return slices.DeleteFunc(exceptions, func(e explain.Exception) bool { return r.confirmed[e.ID] })
}

// ReconcileSome runs the same rules as Reconcile for the operations in some rows, on just what
// shares a name with them or, where that settles nothing, their amounts and days.
func (d *Desk) ReconcileSome(view *books.View, rows ...int64) (Reconciled, error) {
	imports, err := view.Standing(schema.KindImport)
	if err != nil || len(imports) == 0 || len(rows) == 0 {
		return Reconciled{}, err
	}
	asked := map[int64]bool{}
	for _, row := range rows {
		asked[row] = true
	}
	near := neighbourhood{view: view, asked: asked, operations: maps.Clone(asked), lines: map[int64]books.Line{}}
	if err := near.addDecided(rows); err != nil {
		return Reconciled{}, err
	}
	s, err := near.survey(d)
	if err != nil {
		return Reconciled{}, err
	}
	widened, err := near.addByAmount(s)
	if err == nil && widened {
		s, err = near.survey(d)
	}
	if err != nil {
		return Reconciled{}, err
	}
	matches, err := s.matchesOf(asked)
	return Reconciled{matches, s.confirmed}, cmp.Or(err, s.confirm(rows...))
}

func (s *surveyor) matchesOf(rows map[int64]bool) (map[int64][]Match, error) {
	matches := map[int64][]Match{}
	for _, c := range s.checks {
		var ties []int
		owners := map[int][]int64{}
		for _, item := range c.Items {
			if t, row := int(item.Tie-1), int64(item.Row); rows[row] && t >= 0 && c.Ties[t].Verdict == match.Matched {
				if owners[t] == nil {
					ties = append(ties, t)
				}
				owners[t] = append(owners[t], row)
			}
		}
		found, err := s.matches(s.view, c, ties)
		if err != nil {
			return nil, err
		}
		for n, t := range ties {
			for _, row := range distinct(owners[t]) {
				matches[row] = append(matches[row], found[n])
			}
		}
	}
	return matches, nil
}

// neighbourhood is the few operations and lines that can bear on the matches of those asked about.
type neighbourhood struct {
	view              *books.View
	asked, operations map[int64]bool
	lines             map[int64]books.Line
}

func (n *neighbourhood) addLines(lines []books.Line, err error) error {
	for _, line := range lines {
		n.lines[line.Row] = line
	}
	return err
}

func (n *neighbourhood) addOperations(names []string) error {
	found, err := n.view.Find(names...)
	for _, operation := range found {
		n.operations[operation.Row] = true
	}
	return err
}

// addDecided adds what people have matched with some operations, or adopted into them.
func (n *neighbourhood) addDecided(rows []int64) error {
	operations, err := n.view.Operations(rows)
	if err != nil {
		return err
	}
	asked := map[ledger.Key]bool{}
	for i := range operations {
		asked[operations[i].Key] = true
	}
	decisions, err := n.view.Decisions()
	if err != nil {
		return err
	}
	var keys []schema.LineKey
	var ids []string
	for _, decision := range decisions {
		if m := decision.Match; m != nil && slices.ContainsFunc(m.Operations, func(key ledger.Key) bool { return asked[key] }) {
			keys = append(keys, m.Lines...)
			for _, key := range m.Operations {
				ids = append(ids, key.ID)
			}
		}
		for _, standIn := range decision.StandIns {
			if asked[standIn.Operation] && decision.Kind == schema.KindAdopt {
				keys = append(keys, standIn.Lines()...)
			}
		}
	}
	if keys == nil {
		return nil
	}
	if err := n.addLines(n.view.LinesKeyed(keys)); err != nil {
		return err
	}
	return n.addOperations(ids)
}

// addByAmount adds the rivals of each item asked about that no name matched. Items of one amount and days share their searches.
func (n *neighbourhood) addByAmount(s *surveyor) (widened bool, err error) {
	// rivalDays is how far around an item's own window its rivals are looked for.
	const rivalDays = 7
	type search struct {
		days   books.Period
		amount ledger.Money
	}
	rivals := map[search]bool{}
	for _, c := range s.checks {
		searched := map[search]bool{}
		for _, item := range c.Items {
			if !n.asked[int64(item.Row)] || item.Tie > 0 && c.Ties[item.Tie-1].Rule != match.ByAmount {
				continue
			}
			like, known := search{books.Period{From: item.From - rivalDays, To: item.To + rivalDays}, item.Amount}, len(n.lines)
			for i := 0; i < len(c.imports) && !searched[like]; i++ {
				if err := n.addLines(n.view.LinesOfAmount(c.imports[i].ID, like.days, like.amount)); err != nil {
					return false, err
				}
			}
			if searched[like] = true; len(n.lines) > known || item.Tie > 0 {
				rivals[like] = true
			}
		}
	}
	for like := range rivals {
		rows, err := n.view.Posting(like.days, like.amount)
		if err != nil {
			return false, err
		}
		for _, rival := range rows {
			n.operations[rival], widened = true, true
		}
	}
	return widened, nil
}

// survey adds whatever shares a name with the neighbourhood, and matches it all.
func (n *neighbourhood) survey(d *Desk) (*surveyor, error) {
	operations, err := n.view.Operations(slices.Collect(maps.Keys(n.operations)))
	if err != nil {
		return nil, err
	}
	var names []string
	for _, operation := range operations {
		known := operation.Names()
		names = append(names, operation.ID, known.EndToEndID, known.Reference, known.Original)
	}
	if err := n.addLines(n.view.FindLines(names...)); err != nil {
		return nil, err
	}
	lines := slices.SortedFunc(maps.Values(n.lines), func(a, b books.Line) int { return int(a.Row - b.Row) })
	byImport := map[string][]books.Line{}
	for _, line := range lines {
		byImport[line.Import] = append(byImport[line.Import], line)
		names = append(names, append(line.Names(), line.Key.String(), differencePrefix+line.Key.String())...)
	}
	if err := n.addOperations(names); err != nil {
		return nil, err
	}
	s, err := d.newSurveyor(n.view)
	if err != nil {
		return nil, err
	}
	return s, s.match(evidence{
		moves: func(books.Period) iter.Seq2[*books.Move, error] {
			return n.view.MovesOf(slices.Collect(maps.Keys(n.operations)))
		},
		lines: func(importID string) iter.Seq2[books.Line, error] {
			return func(yield func(books.Line, error) bool) {
				for _, line := range byImport[importID] {
					if !yield(line, nil) {
						return
					}
				}
			}
		},
	})
}
