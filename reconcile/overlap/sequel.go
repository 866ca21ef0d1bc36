package overlap

import "github.com/lastro-ledger/lastro/schema"

// continueDay handles a file whose running balance takes up its first day where an earlier file of its layout left off.
// That day's lines are all new, so their keys count the twins before them. It returns how many they are.
func continueDay(file File, earlier []Earlier) (int, error) {
	if earlier == nil || !file.Lines[0].BalanceAfter.Given || file.Lines[0].IDIsIdentity {
		return 0, nil
	}
	first := &file.Lines[0]
	var day []schema.Line
	seen := map[schema.LineKey]bool{}
	for _, e := range earlier {
		if e.Form.Layout != file.Form.Layout || e.To != first.Day {
			continue
		}
		for line, err := range e.Lines(first.Day, first.Day) {
			if err != nil {
				return 0, err
			}
			if line.Key == file.Keys[0] && line.BalanceAfter == first.BalanceAfter {
				return 0, nil
			}
			if !seen[line.Key] {
				day, seen[line.Key] = append(day, line.Line), true
			}
		}
	}
	before := len(day)
	if before == 0 {
		return 0, nil
	}
	// A day that ends as it began could as well be starting again.
	opening, closing := day[0].BalanceAfter.Value-day[0].Amount, day[before-1].BalanceAfter
	if !closing.Given || closing.Value == opening || closing.Value != first.BalanceAfter.Value-first.Amount {
		return 0, nil
	}
	for i := 0; i < len(file.Lines) && file.Lines[i].Day == first.Day; i++ {
		day = append(day, file.Lines[i])
	}
	return copy(file.Keys, schema.Statement{Lines: day}.Keys()[before:]), nil
}
