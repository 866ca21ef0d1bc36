package reconcile

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

// Reconciled is what reconciliation says of one operation.
type Reconciled struct {
	Matches   []Match
	confirmed map[string]bool
}

// Unsettled drops from the operation's exceptions, as a story tells them, those that a statement has settled.
func (r Reconciled) Unsettled(exceptions []audit.Exception) []audit.Exception {
	return slices.DeleteFunc(exceptions, func(e audit.Exception) bool { return r.confirmed[e.ID] })
}

// ReconcileOne runs the same rules as Reconcile for the operation in a row, on just what
// shares a name with it or, where that settles nothing, its amount and days.
func (d *Desk) ReconcileOne(view *books.View, row int64) (Reconciled, error) {
	imports, err := view.Standing(schema.KindImport)
	if err != nil || len(imports) == 0 {
		return Reconciled{Matches: []Match{}}, err
	}
	near := neighbourhood{view: view, operations: map[int64]bool{row: true}, lines: map[int64]books.Line{}}
	if err := near.addDecided(row); err != nil {
		return Reconciled{}, err
	}
	s, err := near.survey(d)
	if err != nil {
		return Reconciled{}, err
	}
	widened, err := near.addByAmount(s, row)
	if err == nil && widened {
		s, err = near.survey(d)
	}
	if err != nil {
		return Reconciled{}, err
	}
	matches, err := s.matchesOf(row)
	return Reconciled{matches, s.confirmed}, cmp.Or(err, s.confirm(row))
}

func (s *surveyor) matchesOf(row int64) ([]Match, error) {
	matches := []Match{}
	for _, c := range s.checks {
		var ties []int
		for _, item := range c.Items {
			if t := int(item.Tie - 1); int64(item.Row) == row && t >= 0 && c.Ties[t].Verdict == match.Matched && !slices.Contains(ties, t) {
				ties = append(ties, t)
			}
		}
		found, err := s.matches(s.view, c, ties)
		if err != nil {
			return nil, err
		}
		matches = append(matches, found...)
	}
	return matches, nil
}

// neighbourhood is the few operations and lines that can bear on one operation's matches.
type neighbourhood struct {
	view       *books.View
	operations map[int64]bool
	lines      map[int64]books.Line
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

// addDecided adds what people have matched with an operation, or adopted into it.
func (n *neighbourhood) addDecided(row int64) error {
	operations, err := n.view.Operations([]int64{row})
	if err != nil || len(operations) == 0 {
		return err
	}
	decisions, err := n.view.Decisions()
	if err != nil {
		return err
	}
	var keys []schema.LineKey
	var ids []string
	for _, decision := range decisions {
		if m := decision.Match; m != nil && slices.Contains(m.Operations, operations[0].Key) {
			keys = append(keys, m.Lines...)
			for _, key := range m.Operations {
				ids = append(ids, key.ID)
			}
		}
		for _, standIn := range decision.StandIns {
			if standIn.Operation == operations[0].Key && decision.Kind == schema.KindAdopt {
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

// addByAmount adds the rivals of each of the operation's items that no name matched.
func (n *neighbourhood) addByAmount(s *surveyor, row int64) (widened bool, err error) {
	// rivalDays is how far around an item's own window its rivals are looked for.
	const rivalDays = 7
	for _, c := range s.checks {
		for _, item := range c.Items {
			if int64(item.Row) != row || item.Tie > 0 && c.Ties[item.Tie-1].Rule != match.ByAmount {
				continue
			}
			days, known := books.Period{From: item.From - rivalDays, To: item.To + rivalDays}, len(n.lines)
			for _, imported := range c.imports {
				if err := n.addLines(n.view.LinesOfAmount(imported.ID, days, item.Amount)); err != nil {
					return false, err
				}
			}
			if len(n.lines) == known && item.Tie <= 0 {
				continue
			}
			rows, err := n.view.Posting(days, item.Amount)
			if err != nil {
				return false, err
			}
			for _, rival := range rows {
				n.operations[rival], widened = true, true
			}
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
	for _, line := range lines {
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
				for _, line := range lines {
					if line.Import == importID && !yield(line, nil) {
						return
					}
				}
			}
		},
	})
}
