package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) resolveCommand() *cobra.Command {
	return parent("resolve", "Look into an exception, then accept, match, adopt or reopen it", append([]*cobra.Command{a.showCommand()}, a.actionCommands("resolve")...)...)
}

func (a *app) showCommand() *cobra.Command {
	var window uint8
	command := &cobra.Command{
		Use:     "show EXCEPTION",
		Short:   "Show an exception's lines and movements, and what it might be matched with",
		Example: "  lastro resolve show 3f9a1c0be27d4a58",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.withView(command.Context(), books.Selection{}, "", func(w *workspace, view *books.View) error {
				found, candidates, err := w.reconciler(window).Find(view, args[0])
				if err != nil {
					return err
				}
				return a.print(sheet.Report{Tables: append(a.exceptionTables([]ledger.Exception{found.Exception}),
					linesTable("lines", "Its lines", found.Lines), movementsTable("items", "Its movements in the books", found.Items),
					linesTable("candidate_lines", "Unmatched lines near it", candidates.Lines),
					movementsTable("candidate_items", "Unmatched movements near it", candidates.Items),
				)})
			})
		},
	}
	windowFlag(command, &window)
	return command
}

func linesTable(key, title string, lines []books.Line) sheet.Table {
	return sheet.Table{
		Key: key, Title: title, Columns: sheet.Columns("key", "date", "amount", "description", "reference", "import", "line"),
		Rows: sheet.RowsOf(lines, func(l *books.Line) []sheet.Cell {
			return []sheet.Cell{
				sheet.Text(l.Key.String()), sheet.Day(l.Day), sheet.Money(l.Amount), sheet.Text(l.Description),
				sheet.Text(l.Reference), sheet.Text(l.Import), sheet.Count(l.Number),
			}
		}),
	}
}

func movementsTable(key, title string, items []reconcile.Item) sheet.Table {
	return sheet.Table{
		Key: key, Title: title,
		Columns: slices.Concat(sheet.Columns("operation", "kind", "movement", "at", "amount", "reference", "stand_in"), sheet.WalletColumns()),
		Rows: sheet.RowsOf(items, func(i *reconcile.Item) []sheet.Cell {
			return append([]sheet.Cell{
				sheet.Text(i.Operation.ID), sheet.Text(i.Operation.Kind), sheet.Text(i.Movement), sheet.Instant(i.At),
				sheet.Money(i.Amount), sheet.Text(i.Reference), sheet.Flag(i.Manual),
			}, sheet.Wallet(i.Wallet)...)
		}),
	}
}
