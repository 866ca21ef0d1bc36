package overlap

import (
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/schema"
)

// correct finds the file among the imports of version 0.1, row for row, and gives each line the key that it got then.
// The newest import of a key is the one matched, so that mends a sign, a fee or a day that 0.1 misread.
func correct(file File, earlier []Earlier, known map[schema.LineKey]bool) (Outcome, error) {
	if file.Form.Layout == "" || file.LeftOut == nil || file.Lines == nil {
		return Outcome{}, nil
	}
	for _, e := range slices.Backward(earlier) {
		if e.Form.Layout != "" || e.Through != 0 || e.Import.Lines < len(file.Lines) || e.From > file.First || e.To < file.Last-1 {
			continue
		}
		if e.Import.Lines == len(file.Lines) && !slices.ContainsFunc(file.Keys, func(key schema.LineKey) bool { _, found := known[key]; return !found }) {
			continue // it has nothing to correct
		}
		// An OFX file may have all its lines on one row.
		rows := make(map[int][]int, len(file.Lines))
		for i := range file.Lines {
			rows[file.Lines[i].Number] = append(rows[file.Lines[i].Number], i)
		}
		outcome, keys, others, surplus := Outcome{}, make([]schema.LineKey, len(file.Lines)), 0, false
		longer := false // than this file, as a later download of the same days is
		for old, err := range e.Lines(0, 0) {
			if err != nil {
				return Outcome{}, err
			}
			next := rows[old.Number]
			if len(next) == 0 || old.Key != file.Keys[next[0]] && !sameRow(&file.Lines[next[0]], &old.Line) {
				if others++; others > e.Import.Lines-len(file.Lines) {
					break
				} else if old.Amount != 0 { // one of no amount took an order back
					surplus, longer = true, longer || !file.LeftOut(&old.Line)
				}
				continue
			}
			i, line := next[0], &file.Lines[next[0]]
			rows[old.Number] = next[1:]
			keys[i] = old.Key
			if outcome.Known++; !known[old.Key] && (line.Day != old.Day || line.Amount != old.Amount || line.Reference != old.Reference) {
				outcome.Corrected++
			}
		}
		if outcome.Known != len(file.Lines) {
			continue
		}
		if (outcome.Corrected > 0 || surplus) && !longer {
			outcome.Misread = e.ID
		}
		copy(file.Keys, keys)
		return outcome, nil
	}
	return Outcome{}, nil
}

// sameRow reports whether an old line may be another reading of a line's row.
func sameRow(line, old *schema.Line) bool {
	utcMidnight := old.At != 0 && old.At.Time().Unix()%int64(24*time.Hour/time.Second) == 0
	sameDay := old.Day == line.Day && old.At == line.At || utcMidnight && line.At == 0 && old.Day+1 == line.Day
	sameAmount := old.Amount == line.Amount || old.Amount == -line.Amount && old.Amount > 0 || line.Gross.Given && old.Amount.Abs() == line.Gross.Value
	// Of an order's ids 0.1 could take the wrong one, and then only its time shows which order it is.
	otherReference := conflict(line, old, reference) && line.At == 0
	return sameDay && sameAmount && !otherReference && !conflict(line, old, ownID) && !conflict(line, old, operationID) && !conflict(line, old, endToEndID) &&
		!wordsDiffer(line.Description, old.Description, true)
}

// takeMisread finds a line of a later download among those that version 0.1 may have misread.
func (c *comparison) takeMisread(line *schema.Line) *earlierLine {
	if c.Form.Layout == "" {
		return nil
	}
	for _, g := range [...]group{{day: line.Day, amount: -line.Amount}, {day: line.Day, amount: line.Gross.Value}, {day: line.Day - 1, amount: line.Amount}} {
		if old := c.take(g, func(old *earlierLine) bool {
			w := &old.wordings[0]
			return len(old.wordings) == 1 && w.in.Form.Layout == "" && !w.IDIsIdentity && w.in.Through == 0 && !conflict(line, &w.Line, reference) && sameRow(line, &w.Line)
		}); old != nil {
			return old
		}
	}
	return nil
}
