package sheet

import (
	"bufio"
	"encoding/csv"
	"regexp"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
)

func writeCSV(out *bufio.Writer, table Table, options Options) error {
	w := csv.NewWriter(out)
	if options.Format == BrazilianCSV {
		w.Comma, w.UseCRLF = ';', true
		_, _ = out.WriteString("\uFEFF") // a bufio.Writer keeps its first error for Flush
	}
	fields := make([]string, len(table.columns))
	for i, column := range table.columns {
		fields[i] = column.Key
	}
	if err := w.Write(fields); err != nil {
		return err
	}
	for row, err := range table.Rows {
		if err != nil {
			return err
		}
		for i, cell := range row {
			fields[i] = csvField(cell, options)
		}
		if err := w.Write(fields); err != nil {
			return err
		}
	}
	w.Flush()
	return w.Error()
}

func csvField(cell Cell, options Options) string {
	switch brazilian := options.Format == BrazilianCSV; {
	case cell.kind == textCell:
		return defuse(ledger.Printable(cell.Plain(options)))
	case brazilian && (cell.kind == moneyCell || cell.kind == rateCell):
		return strings.Replace(cell.Plain(options), ".", ",", 1)
	case brazilian && cell.kind == dayCell:
		return ledger.Day(cell.number).UTC().Format("02/01/2006")
	case brazilian && cell.kind == instantCell:
		return ledger.Instant(cell.number).Time().Format("02/01/2006 15:04:05")
	default:
		return cell.Plain(options)
	}
}

// formulaStart finds where a spreadsheet could see a formula begin: at the start of a field, or
// after a separator, since one that splits on the other separator ignores our quotes.
var formulaStart = regexp.MustCompile(`(^|[,;])([ "]*[=+\-@])`)

// defuse keeps text from becoming a formula, with the apostrophe that spreadsheets read as "this is text".
func defuse(text string) string {
	if !strings.ContainsAny(text, ",;") && strings.IndexAny(text, ` "=+-@`) != 0 {
		return text
	}
	return formulaStart.ReplaceAllString(text, "$1'$2")
}
