package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) importCommand() *cobra.Command {
	return parent("import", "Bring in a wallet's statement, a bank's, or the shop's orders",
		a.importFileCommand(schema.WalletStatement, "Import a provider's statement of a wallet, or of each that it names",
			"  lastro import statement extrato.csv --source loja --wallet principal\n"+
				"  lastro import statement extrato.xlsx --source loja --wallet principal --column amount=Líquido --dry-run\n"+
				"  lastro import statement subcontas.csv --source loja"),
		a.importFileCommand(schema.BankStatement, "Import a statement of the company's bank account",
			"  lastro import bank extrato.ofx --account itau\n  lastro import bank agosto.csv setembro.csv --account itau --dry-run"),
		a.importFileCommand(schema.Orders, "Import the orders that the shop believes were paid",
			"  lastro import orders pedidos.csv --from 2026-09-01 --to 2026-09-30\n  lastro import orders pedidos-filial.csv --source filial"),
	)
}

func (a *app) importFileCommand(subject schema.Subject, short, example string) *cobra.Command {
	files := importing.Files{Subject: subject, Options: statement.Options{Purpose: statement.Purpose(subject)}}
	var by decide.By
	var columns []string
	command := &cobra.Command{
		Use:   string(subject) + " FILE...",
		Short: short,
		Long: fmt.Sprintf(`%s, from CSV, XLSX, HTML, OFX, CNAB 240 or a provider's JSON.

A file is read exactly and held to its own balances and totals, or it is refused whole; of several, none is
imported unless all can be. One that repeats or overlaps another adds nothing twice, and lastro undo withdraws
a wrong one. It covers the period that it states, or --from and --to, or else its first line to its last.
What you choose for a header is remembered for its next file. The limits are %d lines and %d MiB.`, short, statement.MaxLines, statement.MaxBytes>>20),
		Example: example,
		RunE: func(command *cobra.Command, paths []string) (err error) {
			if files.Options.Columns, err = statement.ParseColumns(columns); err == nil {
				err = files.Options.Check()
			}
			if err != nil {
				return usageError{err}
			}
			// They are opened as whoever runs the command, before root becomes the ledger's owner.
			for _, path := range paths {
				file, err := os.Open(path)
				if err != nil {
					return err
				}
				defer file.Close()
				files.Files = append(files.Files, fileToImport(file))
			}
			return a.withView(command.Context(), viewScope{}, func(w *workspace, view *books.View) error {
				if subject == schema.WalletStatement {
					files.Wallet = w.inSource(files.Wallet)
				}
				return asUsage(a.importFiles(command.Context(), importing.New(a.decisions(w, 0)), view, by, files))
			})
		},
	}

	flags := command.Flags()
	switch subject {
	case schema.WalletStatement:
		walletFlags(command, (*books.Selection)(&files.Wallet))
		required(command, "source")
		flags.Lookup("wallet").Usage += ". Without it, each that the file's wallet column names"
		newWalletFlag(command, &by.NewWallet)
	case schema.BankStatement:
		flags.StringVar(&files.Account, "account", "", "your `name` for the bank account, the same at every import")
		required(command, "account")
	case schema.Orders:
		flags.StringVar(&files.Wallet.Source, "source", "", "the `source` that these orders are paid through, where shops share order numbers")
		flags.StringVar(&files.Wallet.Name, "wallet", "", "that source's `wallet`, where shops share a source too")
	}
	flags.BoolVar(&by.DryRun, "dry-run", false, "show what was read and what standing rules would take, and record nothing")
	byFlags(command, &by)
	flags.StringVar(&by.Reason, "reason", "", "a `note` to record with the import")
	readingFlags(command, &files, &columns)
	return command
}

func readingFlags(command *cobra.Command, files *importing.Files, columns *[]string) {
	flags, options := command.Flags(), &files.Options
	textFlag(command, &options.From, "from", "the first `day` that the file covers")
	textFlag(command, &options.To, "to", "the last `day` that the file covers")
	flags.StringArrayVar(columns, "column", nil, fmt.Sprintf("`FIELD=NAME`: the column for one of %v; NAME may be a number, or none", statement.Fields()))
	flags.StringArrayVar(&options.Ignore, "ignore", nil, "a `column`, by name or number, that has nothing to read")
	flags.StringVar(&options.Decimal, "decimal", "", "the decimal `mark`: comma or point")
	flags.StringVar(&options.DateOrder, "date-order", "", "the `order` in dates: dmy, mdy or ymd")
	flags.StringVar(&options.Separator, "separator", "", "the `character` between columns, or tab")
	flags.StringVar(&options.Sheet, "sheet", "", "the workbook's sheet, by `name` or number")
	flags.StringVar(&options.Encoding, "encoding", "", "the text's `encoding`, such as windows-1252")
	flags.StringVar(&options.Only, "only", "", "the file's own `name` for the wallet or account to read")
	flags.BoolVar(&options.Centavos, "centavos", false, "amounts are whole centavos")
	flags.StringArrayVar(&options.Paid, "paid", nil, "a `status`, way of paying or description that means that money moved")
	flags.StringArrayVar(&options.Unpaid, "unpaid", nil, "a `status`, way of paying or description that means that none did")
	flags.StringVar(&options.Tables, "tables", "", "`which` tables have movements, where a file has several: first or all")
	if files.Subject == schema.Orders {
		flags.StringVar(&options.Items, "items", "", "`how` to count an amount on each of an order's rows: once or sum")
	} else {
		flags.StringArrayVar(&options.Debit, "debit", nil, "a `word` in the direction or type column that means money going out")
	}
	flags.StringVar((*string)(&files.Overlap), "overlap", "", "`what` lines that may already be in are: same or separate")
	flags.BoolVar(&options.Force, "force", false, "import a file that disagrees with its own balances or totals")
	flags.BoolVar(&files.Forget, "forget", false, "do not use what was chosen for this header before")
}

func fileToImport(file *os.File) importing.File {
	return importing.File{Name: file.Name(), Data: func() ([]byte, error) {
		_, _ = file.Seek(0, io.SeekStart) // for a second run; a pipe has only one
		var data bytes.Buffer
		if info, err := file.Stat(); err == nil {
			data.Grow(int(min(info.Size(), statement.MaxBytes)) + bytes.MinRead)
		}
		// One byte past the limit is enough for the reader to refuse it.
		_, err := data.ReadFrom(io.LimitReader(file, statement.MaxBytes+1))
		return data.Bytes(), err
	}}
}

func (a *app) importFiles(ctx context.Context, importer *importing.Importer, view *books.View, by decide.By, files importing.Files) error {
	// A file's lines are nearly all of the heap, and the default lets garbage grow as large again.
	defer debug.SetGCPercent(debug.SetGCPercent(40))
	imports, err := importer.Read(view, by, files)
	if err != nil {
		return err
	}
	view.Close() // an open snapshot would keep the books' journal growing
	results, err := importer.ImportAll(ctx, by, imports)
	if err != nil && len(results) > 0 {
		return fmt.Errorf("%d of the %d imports were recorded; run it again for the rest: %w", len(results), len(imports), err)
	} else if err != nil {
		return err
	}
	if err := a.print(importReport(imports, results, by.DryRun, a.output.Format)); err != nil {
		return err
	}
	total := importing.Total(results)
	for _, warning := range total.Warnings {
		fmt.Fprintf(a.stderr, "Warning: %s: %s\n", ledger.Printable(warning.File), ledger.Printable(warning.Message))
	}
	return rulesFailure(total.Rules)
}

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
	if total.NotPix > 0 {
		facts.Count("lines_not_pix", total.NotPix)
	}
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
	// CSV holds one table, and of an import that was recorded a script needs the facts.
	if addRuleCounts(facts, total.Rules); !format.IsCSV() {
		tables = append(tables, ruleTables(total.Rules, dryRun)...)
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
