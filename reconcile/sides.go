package reconcile

import (
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
)

// tiesPerRead bounds how many ties' rows are read at once.
const tiesPerRead = 2000

// sides reads the lines and operations of some ties, up to a limit for each side.
func (s *survey) sides(view *books.View, c *check, ties []int, limit int) ([]Sides, error) {
	groups := make([][2][]int32, len(ties))
	for n, t := range ties {
		lines, items := c.Members(&c.Ties[t])
		groups[n] = [2][]int32{lines[:min(len(lines), limit)], items[:min(len(items), limit)]}
	}
	return s.read(view, c, groups)
}

// read returns groups of lines and items in full.
func (s *survey) read(view *books.View, c *check, groups [][2][]int32) ([]Sides, error) {
	var lineRows, operationRows []int64
	for _, group := range groups {
		for _, l := range group[0] {
			lineRows = append(lineRows, int64(c.Lines[l].Row))
		}
		for _, i := range group[1] {
			operationRows = append(operationRows, int64(c.Items[i].Row))
		}
	}
	lines, err := view.LinesAt(lineRows)
	if err != nil {
		return nil, err
	}
	operations, err := view.Operations(operationRows)
	lineAt, operationAt := map[int32]books.Line{}, map[int32]ledger.Operation{}
	for _, line := range lines {
		lineAt[int32(line.Row)] = line
	}
	for _, operation := range operations {
		operationAt[int32(operation.Row)] = operation.Standing()
	}

	sides, movements := make([]Sides, len(groups)), ledger.Movements()
	for n, group := range groups {
		sides[n] = Sides{c.subject, make([]books.Line, len(group[0])), make([]Item, len(group[1]))}
		for k, l := range group[0] {
			sides[n].Lines[k] = lineAt[c.Lines[l].Row]
		}
		for k, i := range group[1] {
			item, facts := &c.Items[i], c.facts[i]
			operation := operationAt[item.Row]
			sides[n].Items[k] = Item{operation.Key, operation.Names(), s.wallets[facts.wallet], movements[facts.movement], item.At, item.Amount, facts.standIn}
		}
	}
	return sides, err
}
