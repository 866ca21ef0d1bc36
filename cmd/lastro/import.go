package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) importCommand() *cobra.Command {
	return parent("import", "Bring in a wallet's statement, a bank's, or the shop's orders",
		a.importFileCommand(schema.WalletStatement, "Import a provider's statement of one wallet",
			"  lastro import statement extrato.csv --source loja --wallet principal\n"+
				"  lastro import statement extrato.xlsx --source loja --wallet principal --column amount=Líquido --dry-run"),
		a.importFileCommand(schema.BankStatement, "Import a statement of the company's bank account",
			"  lastro import bank extrato.ofx --account itau"),
		a.importFileCommand(schema.Orders, "Import the orders that the shop believes were paid",
			"  lastro import orders pedidos.csv --from 2026-09-01 --to 2026-09-30\n  lastro import orders pedidos-filial.csv --source filial"),
	)
}

func (a *app) importFileCommand(subject schema.Subject, short, example string) *cobra.Command {
	file, options := reconcile.Import{Subject: subject}, statement.Options{Purpose: statement.Purpose(subject)}
	var by reconcile.By
	var columns []string
	command := &cobra.Command{
		Use:   string(subject) + " FILE",
		Short: short,
		Long: fmt.Sprintf(`%s, from CSV, XLSX, OFX or PayZu's JSON.

A file is read exactly or refused whole. One that repeats or overlaps another adds nothing twice,
and lastro undo withdraws a wrong one. It covers the period that it states, or --from and --to,
or else its first line to its last. The limits are %d lines and %d MiB.`, short, statement.MaxLines, statement.MaxBytes>>20),
		Example: example,
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if options.Columns, err = statement.ParseColumns(columns); err == nil {
				err = options.Check()
			}
			if err != nil {
				return usageError{err}
			}
			// It is opened as whoever runs the command, before root becomes the ledger's owner.
			source, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer source.Close()
			return a.withView(command.Context(), books.Selection{}, "", func(w *workspace, view *books.View) error {
				desk := a.desk(w)
				if subject == schema.WalletStatement {
					file.Wallet = w.inSource(file.Wallet)
					options.Wallet, options.Environment = file.Wallet.Name, file.Wallet.Environment
					if options.Provider, err = desk.Provider(view, file.Wallet.Source); err != nil {
						return err
					}
				}
				// A file's lines are nearly all of the heap, and the default lets garbage grow as large again.
				defer debug.SetGCPercent(debug.SetGCPercent(40))
				read, err := readStatement(source, options)
				if err != nil {
					return err
				}
				whole := file
				whole.File, whole.Statement = filepath.Base(args[0]), read.Statement
				if !by.DryRun {
					read.Statement = schema.Statement{}
				}
				view.Close() // an open snapshot would keep the books' journal growing
				imported, err := desk.Import(command.Context(), by, whole)
				if err != nil {
					return asUsage(err)
				}
				return a.print(importReport(imported, &read, by.DryRun))
			})
		},
	}

	flags := command.Flags()
	switch subject {
	case schema.WalletStatement:
		oneWalletFlags(command, &file.Wallet)
		newWalletFlag(command, &by.NewWallet)
	case schema.BankStatement:
		flags.StringVar(&file.Account, "account", "", "your `name` for the bank account, the same at every import")
		required(command, "account")
	case schema.Orders:
		flags.StringVar(&file.Wallet.Source, "source", "", "the `source` that these orders are paid through, where shops share order numbers")
		flags.StringVar(&file.Wallet.Name, "wallet", "", "that source's `wallet`, where shops share a source too")
	}
	flags.BoolVar(&by.DryRun, "dry-run", false, "show what was read, and record nothing. An import changes no balance")
	authorFlag(command, &by.Author)
	flags.StringVar(&by.Reason, "reason", "", "a `note` to record with the import")
	textFlag(command, &options.From, "from", "the first `day` that the file covers")
	textFlag(command, &options.To, "to", "the last `day` that the file covers")
	flags.StringArrayVar(&columns, "column", nil, fmt.Sprintf("`FIELD=NAME`: the column for one of %v; NAME may be a number, or none", statement.Fields()))
	flags.StringVar(&options.Decimal, "decimal", "", "the decimal `mark`: comma or point")
	flags.StringVar(&options.DateOrder, "date-order", "", "the `order` in dates: dmy, mdy or ymd")
	flags.StringVar(&options.Separator, "separator", "", "the `character` between columns, or tab")
	flags.StringVar(&options.Sheet, "sheet", "", "the workbook's sheet, by `name` or number")
	flags.StringVar(&options.Encoding, "encoding", "", "the text's `encoding`, such as windows-1252")
	flags.StringVar(&options.Only, "only", "", "the file's own `name` for the wallet or account to read")
	flags.BoolVar(&options.Centavos, "centavos", false, "amounts are whole centavos")
	flags.StringArrayVar(&options.Paid, "paid", nil, "a `status` that means that money moved")
	flags.StringArrayVar(&options.Unpaid, "unpaid", nil, "a `status` that means that none did")
	return command
}

func readStatement(file *os.File, options statement.Options) (statement.Result, error) {
	_, _ = file.Seek(0, io.SeekStart) // for a second run; a pipe has only one
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil {
		data.Grow(int(min(info.Size(), statement.MaxBytes)) + bytes.MinRead)
	}
	// One byte past the limit is enough for the reader to refuse it.
	if _, err := data.ReadFrom(io.LimitReader(file, statement.MaxBytes+1)); err != nil {
		return statement.Result{}, err
	}
	read, err := statement.Read(data.Bytes(), options)
	if err != nil {
		err = fmt.Errorf("%s: %w", file.Name(), err)
	}
	return read, err
}

func importReport(imported reconcile.Imported, read *statement.Result, dryRun bool) sheet.Report {
	report := sheet.Report{Facts: []sheet.Fact{
		{Key: "added", Value: sheet.Count(imported.Added)},
		{Key: "skipped", Value: sheet.Count(imported.Skipped)},
		{Key: "from", Value: sheet.Day(imported.From)},
		{Key: "to", Value: sheet.Day(imported.To)},
		{Key: "stated_balances", Value: sheet.Count(imported.Balances)},
		{Key: "decision", Value: sheet.Text(imported.Decision)},
	}}
	if imported.Cancelled > 0 {
		report.Facts = append(report.Facts, sheet.Fact{Key: "orders_no_longer_paid", Value: sheet.Count(imported.Cancelled)})
	}
	if dryRun {
		report.Tables = []sheet.Table{{
			Key: "lines", Title: "Lines read. Nothing was recorded.", Empty: "The file has no lines.",
			Columns: slices.Concat(sheet.Columns("line", "date", "amount", "description", "id", "operation_id", "end_to_end_id", "reference"),
				sheet.WideColumns("at", "gross", "fee", "balance_after", "type", "status")),
			Rows: sheet.RowsOf(read.Statement.Lines, func(l *schema.Line) []sheet.Cell {
				return []sheet.Cell{
					sheet.Count(l.Number), sheet.Day(l.Day), sheet.Money(l.Amount), sheet.Text(l.Description),
					sheet.Text(l.ID), sheet.Text(l.OperationID), sheet.Text(l.EndToEndID), sheet.Text(l.Reference),
					sheet.Instant(l.At), sheet.Figure(l.Gross), sheet.Figure(l.Fee), sheet.Figure(l.BalanceAfter), sheet.Text(l.Type), sheet.Text(l.Status),
				}
			}),
		}, {
			Key: "columns", Title: "Columns used", Columns: sheet.Columns("field", "column", "name"),
			Rows: sheet.RowsOf(read.Columns, func(c *statement.Column) []sheet.Cell {
				return []sheet.Cell{sheet.Text(c.Field), sheet.Count(c.Number), sheet.Text(c.Name)}
			}),
		}, {
			Key: "left_out", Title: "Rows that are not lines", Columns: sheet.Columns("reason", "count", "first_rows"),
			Rows: sheet.RowsOf(read.LeftOut, func(l *statement.LeftOut) []sheet.Cell {
				return []sheet.Cell{sheet.Text(l.Reason), sheet.Count(l.Count), sheet.Text(strings.Trim(fmt.Sprint(l.Rows), "[]"))}
			}),
		}}
		return report
	}
	for _, rows := range read.LeftOut {
		report.Facts = append(report.Facts, sheet.Fact{Key: "rows_left_out_" + string(rows.Reason), Value: sheet.Count(rows.Count)})
	}
	return report
}
