package sheet

import (
	"bufio"
	"encoding/json"
)

// writeJSON writes one object: a member for each fact, and a list for each table with a row to a line.
func writeJSON(out *bufio.Writer, report Report, options Options) error {
	// A bufio.Writer keeps its first error for Flush.
	write := func(texts ...string) {
		for _, text := range texts {
			_, _ = out.WriteString(text)
		}
	}
	member := func(separator string, cell Cell) {
		write(separator, `"`, cell.Key, `": `)
		switch text := cell.Plain(options); cell.kind {
		case blankCell:
			write("null")
		case countCell, flagCell:
			write(text)
		case textCell:
			quoted, _ := json.Marshal(text) // a string always encodes
			_, _ = out.Write(quoted)
		default:
			write(`"`, text, `"`)
		}
	}

	write("{")
	separator := "\n  "
	for _, fact := range report.facts() {
		member(separator, fact)
		separator = ",\n  "
	}
	for _, table := range report.Tables {
		write(separator, `"`, table.Key, `": [`)
		start, end := "\n    {", "]"
		for row, err := range table.Rows {
			if err != nil {
				return err
			}
			for _, cell := range row {
				member(start, cell)
				start = ", "
			}
			write("}")
			start, end = ",\n    {", "\n  ]"
		}
		write(end)
		separator = ",\n  "
	}
	write("\n}\n")
	return nil
}
