package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/lastro-ledger/lastro/ledger"
)

// Tables are aligned here because go-pretty takes four times as long over a long listing: see docs/performance.md.

// pageRows is how many rows are aligned together. A column can widen from one page to the next.
const pageRows = 2000

func writeTerminal(out *bufio.Writer, report Report, options Options) error {
	for i, table := range report.Tables {
		if i > 0 {
			fmt.Fprintln(out)
		}
		if err := writeTable(out, table, options); err != nil {
			return err
		}
	}
	facts := slices.DeleteFunc(slices.Clone(report.facts()), func(fact Cell) bool { return fact.kind == blankCell })
	if len(facts) > 0 && len(report.Tables) > 0 {
		fmt.Fprintln(out)
	}
	for _, fact := range facts {
		fmt.Fprintf(out, "%s: %s\n", strings.ReplaceAll(fact.Key, "_", " "), terminalText(fact, options))
	}
	return nil
}

func writeTable(out *bufio.Writer, table Table, options Options) error {
	if table.Title != "" {
		fmt.Fprintln(out, ledger.Printable(options.Mask(table.Title)))
	}
	var header []string
	for _, column := range table.columns {
		if !column.wide {
			header = append(header, strings.ToUpper(strings.ReplaceAll(column.Key, "_", " ")))
		}
	}
	page := grid{rows: [][]string{header}, widths: make([]int, len(header)), numeric: make([]bool, len(header))}
	empty := true
	for row, err := range table.Rows {
		if err != nil {
			return err
		}
		line := make([]string, 0, len(header))
		for _, cell := range row {
			if !cell.wide {
				page.numeric[len(line)] = page.numeric[len(line)] || cell.kind == moneyCell || cell.kind == rateCell || cell.kind == countCell
				line = append(line, terminalText(cell, options))
			}
		}
		if page.rows, empty = append(page.rows, line), false; len(page.rows) == pageRows {
			page.write(out)
		}
	}
	if empty {
		fmt.Fprintln(out, options.Mask(cmp.Or(table.Empty, "None.")))
	} else {
		page.write(out)
	}
	return nil
}

// grid is a page of a table, whose columns never narrow.
type grid struct {
	rows    [][]string
	widths  []int
	numeric []bool
}

func (g *grid) write(out *bufio.Writer) {
	for _, row := range g.rows {
		for i, field := range row {
			g.widths[i] = max(g.widths[i], width(field))
		}
	}
	var line []byte
	for _, row := range g.rows {
		line = line[:0]
		for i, field := range row {
			padding := strings.Repeat(" ", g.widths[i]-width(field))
			if g.numeric[i] {
				field, padding = padding, field
			}
			line = append(append(append(line, field...), padding...), "  "...)
		}
		_, _ = out.Write(append(bytes.TrimRight(line, " "), '\n')) // a bufio.Writer keeps its first error for Flush
	}
	g.rows = g.rows[:0]
}

// width is how many columns of a terminal a printable text takes.
func width(field string) int {
	if utf8.RuneCountInString(field) == len(field) {
		return len(field)
	}
	return uniseg.StringWidth(field)
}

func terminalText(cell Cell, options Options) string {
	switch {
	case cell.kind == instantCell:
		return ledger.Instant(cell.number).Time().Format(time.DateTime)
	case cell.kind == flagCell && cell.number == 0:
		return "no"
	case cell.kind == flagCell:
		return "yes"
	default:
		return ledger.Printable(cell.Plain(options))
	}
}
