package main

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/schema"
)

func importReport(imports []importing.Import, results []importing.Imported, dryRun bool, format sheet.Format) sheet.Report {
	total, files := importing.Total(results), importing.FirstOfEachFile(imports)
	report := sheet.Report{Facts: []sheet.Fact{
		{Key: "added", Value: sheet.Count(total.Added)},
		{Key: "skipped", Value: sheet.Count(total.Skipped)},
		{Key: "from", Value: sheet.Day(total.From)},
		{Key: "to", Value: sheet.Day(total.To)},
		{Key: "stated_balances", Value: sheet.Count(total.Balances)},
		{Key: "decision", Value: sheet.Text(total.Decision)},
	}}
	add := func(key string, value sheet.Cell) {
		report.Facts = append(report.Facts, sheet.Fact{Key: key, Value: value})
	}
	if total.Cancelled > 0 {
		add("orders_no_longer_paid", sheet.Count(total.Cancelled))
	}
	if dryRun {
		report.Tables = previewTables(imports, files)
	} else if len(files) == 1 {
		for _, rows := range files[0].Reading.LeftOut {
			add("rows_left_out_"+string(rows.Reason), sheet.Count(rows.Count))
		}
	}
	add("money_in", sheet.Money(total.In))
	add("money_out", sheet.Money(total.Out))
	if total.Corrected > 0 {
		add("corrected", sheet.Count(total.Corrected))
	}
	if read := files[0].Reading; len(files) == 1 && read.Layout != "" {
		add("layout", sheet.Text(read.Layout))
	}
	if slices.ContainsFunc(files, func(file importing.Import) bool { return file.Reading.Remembered }) {
		add("choices_remembered", sheet.Flag(true))
	}
	if len(results) > 1 {
		report.Tables = append(report.Tables, importsTable(results))
	}
	// A person gets them on standard error.
	if format == sheet.JSON {
		report.Tables = append(report.Tables, sheet.Table{
			Key: "warnings", Columns: sheet.Columns("code", "message", "file"),
			Rows: sheet.RowsOf(total.Warnings, func(w *importing.Warning) []sheet.Cell {
				return []sheet.Cell{sheet.Text(w.Code), sheet.Text(w.Message), sheet.Text(w.File)}
			}),
		})
	}
	return report
}

func importsTable(results []importing.Imported) sheet.Table {
	return sheet.Table{
		Key: "imports", Title: "Each import", Columns: sheet.Columns("file", "wallet", "added", "skipped", "money_in", "money_out", "from", "to", "decision"),
		Rows: sheet.RowsOf(results, func(r *importing.Imported) []sheet.Cell {
			return []sheet.Cell{
				sheet.Text(r.File), sheet.Text(r.Wallet.Name), sheet.Count(r.Added), sheet.Count(r.Skipped),
				sheet.Money(r.In), sheet.Money(r.Out), sheet.Day(r.From), sheet.Day(r.To), sheet.Text(r.Decision),
			}
		}),
	}
}

func previewTables(imports, files []importing.Import) []sheet.Table {
	lineColumns := slices.Concat(sheet.Columns("line", "date", "amount", "description", "id", "operation_id", "end_to_end_id", "reference"),
		sheet.WideColumns("at", "gross", "fee", "balance_after", "type", "status"))
	// Where there are several imports, each row ends with whose it is.
	var lineOwner, fileOwner []sheet.Column
	if len(imports) > 1 {
		lineOwner, fileOwner = sheet.Columns("file", "wallet"), sheet.Columns("file")
	}
	return []sheet.Table{{
		Key: "lines", Title: "Lines read. Nothing was recorded.", Empty: "The file has no lines.", Columns: append(lineColumns, lineOwner...),
		Rows: rowsOfImports(imports, len(lineOwner), func(i *importing.Import) []schema.Line { return i.Statement.Lines }, func(l *schema.Line) []sheet.Cell {
			return []sheet.Cell{
				sheet.Count(l.Number), sheet.Day(l.Day), sheet.Money(l.Amount), sheet.Text(l.Description),
				sheet.Text(l.ID), sheet.Text(l.OperationID), sheet.Text(l.EndToEndID), sheet.Text(l.Reference),
				sheet.Instant(l.At), sheet.Figure(l.Gross), sheet.Figure(l.Fee), sheet.Figure(l.BalanceAfter), sheet.Text(l.Type), sheet.Text(l.Status),
			}
		}),
	}, {
		Key: "columns", Title: "Columns used", Columns: append(sheet.Columns("field", "column", "name"), fileOwner...),
		Rows: rowsOfImports(files, len(fileOwner), func(i *importing.Import) []statement.Column { return i.Reading.Columns }, func(c *statement.Column) []sheet.Cell {
			return []sheet.Cell{sheet.Text(c.Field), sheet.Count(c.Number), sheet.Text(c.Name)}
		}),
	}, {
		Key: "unread_columns", Title: "Columns not read", Columns: append(sheet.Columns("column", "name"), fileOwner...),
		Rows: rowsOfImports(files, len(fileOwner), func(i *importing.Import) []statement.Column { return i.Reading.Unread }, func(c *statement.Column) []sheet.Cell {
			return []sheet.Cell{sheet.Count(c.Number), sheet.Text(c.Name)}
		}),
	}, {
		Key: "left_out", Title: "Rows that are not lines", Columns: append(sheet.Columns("reason", "count", "first_rows"), fileOwner...),
		Rows: rowsOfImports(files, len(fileOwner), func(i *importing.Import) []statement.LeftOut { return i.Reading.LeftOut }, func(l *statement.LeftOut) []sheet.Cell {
			return []sheet.Cell{sheet.Text(l.Reason), sheet.Count(l.Count), sheet.Text(strings.Trim(fmt.Sprint(l.Rows), "[]"))}
		}),
	}}
}

// rowsOfImports makes a row of each import's items, and ends it with so many of the import's file and wallet.
func rowsOfImports[T any](imports []importing.Import, owner int, items func(*importing.Import) []T, row func(*T) []sheet.Cell) iter.Seq2[[]sheet.Cell, error] {
	return func(yield func([]sheet.Cell, error) bool) {
		for i := range imports {
			whose := []sheet.Cell{sheet.Text(imports[i].File), sheet.Text(imports[i].Wallet.Name)}[:owner]
			for cells, err := range sheet.RowsOf(items(&imports[i]), row) {
				if !yield(append(cells, whose...), err) {
					return
				}
			}
		}
	}
}
