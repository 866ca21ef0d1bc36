package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/schema"
)

func importReport(imports []importing.Import, results []importing.Imported, dryRun bool, format sheet.Format) sheet.Report {
	total, files := importing.Total(results), importing.FirstOfEachFile(imports)
	facts := sheet.Facts().Count("added", total.Added).Count("skipped", total.Skipped).Day("from", total.From).Day("to", total.To)
	facts.Count("stated_balances", total.Balances).Text("decision", total.Decision)
	if total.Cancelled > 0 {
		facts.Count("orders_no_longer_paid", total.Cancelled)
	}
	var tables []sheet.Table
	if dryRun {
		tables = previewTables(imports, files)
	} else if len(files) == 1 {
		for _, rows := range files[0].Reading.LeftOut {
			facts.Count("rows_left_out_"+string(rows.Reason), rows.Count)
		}
	}
	facts.Money("money_in", total.In).Money("money_out", total.Out)
	if total.Corrected > 0 {
		facts.Count("corrected", total.Corrected)
	}
	if read := files[0].Reading; len(files) == 1 && read.Layout != "" {
		facts.Text("layout", read.Layout)
	}
	if slices.ContainsFunc(files, func(file importing.Import) bool { return file.Reading.Remembered }) {
		facts.Flag("choices_remembered", true)
	}
	if len(results) > 1 {
		tables = append(tables, sheet.List("imports", results, func(row *sheet.Row, r *importing.Imported) {
			row.Text("file", r.File).Text("wallet", r.Wallet.Name).Count("added", r.Added).Count("skipped", r.Skipped)
			row.Money("money_in", r.In).Money("money_out", r.Out).Day("from", r.From).Day("to", r.To).Text("decision", r.Decision)
		}).Titled("Each import"))
	}
	// A person gets them on standard error.
	if format == sheet.JSON {
		tables = append(tables, sheet.List("warnings", total.Warnings, func(row *sheet.Row, w *importing.Warning) {
			row.Text("code", w.Code).Text("message", w.Message).Text("file", w.File)
		}))
	}
	return facts.Report(tables...)
}

func previewTables(imports, files []importing.Import) []sheet.Table {
	// Where there are several imports, each row ends with whose it is.
	several := len(imports) > 1
	addFile := func(row *sheet.Row, i *importing.Import) {
		if several {
			row.Text("file", i.File)
		}
	}
	lines := func(i *importing.Import) []schema.Line { return i.Statement.Lines }
	used := func(i *importing.Import) []statement.Column { return i.Reading.Columns }
	unread := func(i *importing.Import) []statement.Column { return i.Reading.Unread }
	leftOut := func(i *importing.Import) []statement.LeftOut { return i.Reading.LeftOut }
	return []sheet.Table{
		sheet.Nested("lines", imports, lines, func(row *sheet.Row, i *importing.Import, l *schema.Line) {
			row.Count("line", l.Number).Day("date", l.Day).Money("amount", l.Amount).Text("description", l.Description)
			row.Text("id", l.ID).Text("operation_id", l.OperationID).Text("end_to_end_id", l.EndToEndID).Text("reference", l.Reference)
			row.Wide().Instant("at", l.At).Figure("gross", l.Gross).Figure("fee", l.Fee).Figure("balance_after", l.BalanceAfter)
			row.Text("type", l.Type).Text("status", l.Status)
			if several {
				row.Narrow().Text("file", i.File).Text("wallet", i.Wallet.Name)
			}
		}).Titled("Lines read. Nothing was recorded.").IfEmpty("The file has no lines."),
		sheet.Nested("columns", files, used, func(row *sheet.Row, i *importing.Import, c *statement.Column) {
			addFile(row.Text("field", string(c.Field)).Count("column", c.Number).Text("name", c.Name), i)
		}).Titled("Columns used"),
		sheet.Nested("unread_columns", files, unread, func(row *sheet.Row, i *importing.Import, c *statement.Column) {
			addFile(row.Count("column", c.Number).Text("name", c.Name), i)
		}).Titled("Columns not read"),
		sheet.Nested("left_out", files, leftOut, func(row *sheet.Row, i *importing.Import, l *statement.LeftOut) {
			addFile(row.Text("reason", string(l.Reason)).Count("count", l.Count).Text("first_rows", strings.Trim(fmt.Sprint(l.Rows), "[]")), i)
		}).Titled("Rows that are not lines"),
	}
}
