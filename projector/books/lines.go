package books

import (
	"database/sql"
	"iter"
	"slices"

	"github.com/goccy/go-json"

	"github.com/lastro-ledger/lastro/schema"
)

// Line is an imported line as the books keep it.
type Line struct {
	// Import is the id of the decision that brought it in.
	Import string `json:"import"`
	schema.KeyedLine
}

// Lines yields one import's lines for a period, by day and then in the file's order.
// Overlapping imports repeat lines: their keys tell.
func (v *View) Lines(importID string, days Period) iter.Seq2[Line, error] {
	return v.lines("import = ? AND day BETWEEN ? AND ? ORDER BY day, id", importID, days.From, days.last())
}

// FindLines returns the lines that have one of the names, from any import, even one withdrawn or never committed.
func (v *View) FindLines(names ...string) ([]Line, error) {
	rows, err := v.NamedRows(names, LineBit)
	if err != nil {
		return nil, err
	}
	wanted := setOf(names)
	found, err := Collect(v.lines("id IN (SELECT value FROM json_each(?))", jsonList(rows)))
	return slices.DeleteFunc(found, func(line Line) bool {
		return !slices.ContainsFunc(line.Names(), func(name string) bool { return wanted[name] })
	}), err
}

func (v *View) lines(condition string, args ...any) iter.Seq2[Line, error] {
	return each(v, func(rows *sql.Rows) (line Line, err error) {
		var text sql.RawBytes
		if err = rows.Scan(&line.Import, &text); err == nil {
			err = json.Unmarshal(text, &line.KeyedLine)
		}
		return line, err
	}, "SELECT import, line FROM lines WHERE "+condition, args...)
}
