// Package sheet describes a report once, in typed cells, and writes it as a table, JSON, CSV or XLSX.
// It is where other people's text is made safe for a terminal or a spreadsheet.
package sheet

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
)

// Report is a few facts and some tables.
type Report struct {
	Facts []Fact
	// CSV holds only the first table or, where there is none, the facts as one row.
	Tables []Table
	// Stamped makes CSV end every row with the facts, since it has no other place for them.
	Stamped bool
}

// Fact is a single value, such as the report's log position.
type Fact struct {
	// Key is in snake case; a table shows it with spaces.
	Key   string
	Value Cell
}

// Table is a list that can be longer than memory.
type Table struct {
	Key string
	// Title heads the table in a terminal, and Empty stands in for it there when it has no rows.
	Title, Empty string
	Columns      []Column
	// Rows may reuse its slice.
	Rows iter.Seq2[[]Cell, error]
}

// Column is a table's field.
type Column struct {
	Key string
	// Wide leaves the column out of a terminal.
	Wide bool
}

// Columns returns columns that every format shows.
func Columns(keys ...string) []Column { return columns(keys, false) }

// WideColumns returns columns that a terminal leaves out.
func WideColumns(keys ...string) []Column { return columns(keys, true) }

func columns(keys []string, wide bool) []Column {
	all := make([]Column, len(keys))
	for i, key := range keys {
		all[i] = Column{key, wide}
	}
	return all
}

// RowsOf makes a row of each item.
func RowsOf[T any](items []T, row func(*T) []Cell) iter.Seq2[[]Cell, error] {
	return func(yield func([]Cell, error) bool) {
		for i := range items {
			if !yield(row(&items[i]), nil) {
				return
			}
		}
	}
}

// RowsFrom makes a row of each item as it comes, and ends at the first error.
func RowsFrom[T any](items iter.Seq2[T, error], row func(*T) []Cell) iter.Seq2[[]Cell, error] {
	return func(yield func([]Cell, error) bool) {
		for item, err := range items {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(row(&item), nil) {
				return
			}
		}
	}
}

// Format is a way to write a report. It is a command-line flag's value.
type Format string

// The formats.
const (
	Terminal Format = "table"
	JSON     Format = "json"
	CSV      Format = "csv"
	// BrazilianCSV opens by double-click in Brazilian Excel: a BOM, semicolons, decimal commas, days first.
	BrazilianCSV Format = "csv-br"
)

// Formats lists the formats' names.
func Formats() []string {
	return []string{string(Terminal), string(JSON), string(CSV), string(BrazilianCSV)}
}

// MarshalText returns the format's name.
func (f Format) MarshalText() ([]byte, error) { return []byte(f), nil }

// UnmarshalText accepts a format's name.
func (f *Format) UnmarshalText(name []byte) error {
	if !slices.Contains(Formats(), string(name)) {
		return fmt.Errorf("the formats are %v", Formats())
	}
	*f = Format(name)
	return nil
}

// Options say how to write a report.
type Options struct {
	Format Format
	// ShowCPFs leaves CPFs unmasked.
	ShowCPFs bool
}

// Mask masks the CPFs in a text, unless they were asked for.
func (o Options) Mask(text string) string {
	if o.ShowCPFs {
		return text
	}
	return ledger.MaskCPFs(text)
}

// Write writes a report, streaming its rows.
func Write(to io.Writer, report Report, options Options) (err error) {
	out := bufio.NewWriterSize(to, 64<<10)
	switch options.Format {
	case JSON:
		err = writeJSON(out, report, options)
	case CSV, BrazilianCSV:
		err = writeCSV(out, report.mainTable(), options)
	default:
		err = writeTerminal(out, report, options)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func (r Report) mainTable() Table {
	table := Table{Rows: func(yield func([]Cell, error) bool) { yield(nil, nil) }}
	if len(r.Tables) > 0 {
		if table = r.Tables[0]; !r.Stamped {
			return table
		}
	}
	var facts []Cell
	table.Columns = slices.Clone(table.Columns)
	for _, fact := range r.Facts {
		table.Columns, facts = append(table.Columns, Column{Key: fact.Key}), append(facts, fact.Value)
	}
	var stamped []Cell
	table.Rows = RowsFrom(table.Rows, func(row *[]Cell) []Cell {
		stamped = append(append(stamped[:0], *row...), facts...)
		return stamped
	})
	return table
}
