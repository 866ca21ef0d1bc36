package books

import (
	"database/sql"
	"iter"
	"slices"

	"github.com/goccy/go-json"

	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Line is an imported line as the books keep it.
type Line struct {
	// Import is the id of the decision that brought it in.
	Import string `json:"import"`
	schema.KeyedLine
	// Row finds the line in this view. It means nothing in other books.
	Row int64 `json:"-"`
}

// Lines yields one import's lines for a period, by day and then in the file's order.
// Overlapping imports repeat lines: their keys tell.
func (v *View) Lines(importID string, days Period) iter.Seq2[Line, error] {
	return v.lines("import = ? AND day BETWEEN ? AND ? ORDER BY day, id", importID, days.From, days.last())
}

// LineKeys yields the keys of one import's lines for a period. It is far quicker than Lines.
func (v *View) LineKeys(importID string, days Period) iter.Seq2[schema.LineKey, error] {
	var text sql.RawBytes
	return each(v, func(rows *sql.Rows) (key schema.LineKey, err error) {
		if err = rows.Scan(&text); err == nil {
			err = key.UnmarshalText(text)
		}
		return key, err
	}, "SELECT "+lineKey+" FROM lines WHERE import = ? AND day BETWEEN ? AND ?", importID, days.From, days.last())
}

// lineKey reads a key without parsing the line, whose first field it is.
const lineKey = `substr(line, length('{"key":"') + 1, 32)`

// FindLines returns the lines that have one of the names, from any import, even one withdrawn or never committed.
func (v *View) FindLines(names ...string) ([]Line, error) {
	rows, err := v.HashedLines(hashesOf(names))
	if err != nil {
		return nil, err
	}
	wanted := setOf(names)
	found, err := v.LinesAt(rows)
	return slices.DeleteFunc(found, func(line Line) bool {
		return !slices.ContainsFunc(line.Names(), func(name string) bool { return wanted[name] })
	}), err
}

// LinesAt returns the lines in those rows.
func (v *View) LinesAt(rows []int64) ([]Line, error) {
	return Collect(v.lines("id IN (SELECT value FROM json_each(?))", sqlite.List(rows)))
}

// LinesKeyed returns the lines with those keys, from any import.
func (v *View) LinesKeyed(keys []schema.LineKey) ([]Line, error) {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = key.String()
	}
	rows, err := v.HashedLines(hashesOf(texts))
	if err != nil {
		return nil, err
	}
	return Collect(v.lines("id IN (SELECT value FROM json_each(?)) AND "+lineKey+" IN (SELECT value FROM json_each(?))", sqlite.List(rows), sqlite.List(texts)))
}

func (v *View) lines(condition string, args ...any) iter.Seq2[Line, error] {
	return each(v, func(rows *sql.Rows) (line Line, err error) {
		var text sql.RawBytes
		if err = rows.Scan(&line.Row, &line.Import, &text); err == nil {
			err = json.Unmarshal(text, &line.KeyedLine)
		}
		return line, err
	}, "SELECT id, import, line FROM lines WHERE "+condition, args...)
}
