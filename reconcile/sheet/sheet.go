// Package sheet describes a report once, in typed cells, and writes it as a table, JSON, CSV or XLSX.
// It is where other people's text is made safe for a terminal or a spreadsheet.
package sheet

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
)

// Report is a few facts and some tables.
type Report struct {
	Facts *Row
	// CSV holds only the first table or, where there is none, the facts as one row.
	Tables []Table
	// Stamped makes CSV end every row with the facts, since it has no other place for them.
	Stamped bool
}

// Report returns a report with these facts.
func (r *Row) Report(tables ...Table) Report { return Report{Facts: r, Tables: tables} }

func (r Report) facts() []Cell { return cmp.Or(r.Facts, Facts()).cells }

// Table is a list that can be longer than memory.
type Table struct {
	Key string
	// Title heads the table in a terminal, and Empty stands in for it there when it has no rows.
	Title, Empty string
	// Rows may reuse its slice.
	Rows    iter.Seq2[[]Cell, error]
	columns []Cell
}

// Titled returns the table with a Title.
func (t Table) Titled(title string) Table {
	t.Title = title
	return t
}

// IfEmpty returns the table with an Empty.
func (t Table) IfEmpty(text string) Table {
	t.Empty = text
	return t
}

// Report returns a report of this table alone.
func (t Table) Report() Report { return Facts().Report(t) }

// Stream makes a row of each item as it comes, and ends at the first error.
// fill is first given a zero item, whose pointers are nil, to learn the columns. It must give every item the same ones.
func Stream[T any](key string, items iter.Seq2[T, error], fill func(*Row, *T)) Table {
	var header Row
	fill(&header, new(T))
	return Table{Key: key, columns: header.cells, Rows: func(yield func([]Cell, error) bool) {
		var row Row
		var item T
		var err error
		for item, err = range items {
			if row = (Row{cells: row.cells[:0]}); err == nil {
				fill(&row, &item)
			}
			if !yield(row.cells, err) || err != nil {
				return
			}
		}
	}}
}

// List is Stream for items that are at hand.
func List[T any](key string, items []T, fill func(*Row, *T)) Table {
	return Stream(key, Each(items), fill)
}

// Nested is List with a row for each part of each item.
func Nested[T, P any](key string, items []T, partsOf func(*T) []P, fill func(*Row, *T, *P)) Table {
	item := new(T)
	parts := func(yield func(P, error) bool) {
		for i := range items {
			item = &items[i]
			for _, part := range partsOf(item) {
				if !yield(part, nil) {
					return
				}
			}
		}
	}
	return Stream(key, parts, func(row *Row, part *P) { fill(row, item, part) })
}

// Each yields items that are at hand, for a table that can also stream.
func Each[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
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

// IsCSV reports whether the format holds only one table.
func (f Format) IsCSV() bool { return f == CSV || f == BrazilianCSV }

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
	if len(r.Tables) == 0 {
		return Table{columns: r.facts(), Rows: Each([][]Cell{r.facts()})}
	}
	table := r.Tables[0]
	if !r.Stamped {
		return table
	}
	stamped := Stream(table.Key, table.Rows, func(row *Row, cells *[]Cell) { row.cells = append(append(row.cells, *cells...), r.facts()...) })
	stamped.columns = slices.Concat(table.columns, r.facts())
	return stamped
}
