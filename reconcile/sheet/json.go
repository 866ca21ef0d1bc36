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
	member := func(separator, key string, cell Cell) {
		write(separator, `"`, key, `": `)
		switch text := cell.Plain(options); {
		case cell.Type == BlankType:
			write("null")
		case cell.Type == CountType, cell.Type == FlagType:
			write(text)
		case cell.IsText():
			quoted, _ := json.Marshal(text) // a string always encodes
			_, _ = out.Write(quoted)
		default:
			write(`"`, text, `"`)
		}
	}

	write("{")
	separator := "\n  "
	for _, fact := range report.Facts {
		member(separator, fact.Key, fact.Value)
		separator = ",\n  "
	}
	for _, table := range report.Tables {
		write(separator, `"`, table.Key, `": [`)
		start, end := "\n    {", "]"
		for row, err := range table.Rows {
			if err != nil {
				return err
			}
			for i, cell := range row {
				member(start, table.Columns[i].Key, cell)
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
