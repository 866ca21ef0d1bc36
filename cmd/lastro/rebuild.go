package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) rebuildCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:   "rebuild",
		Short: "Build new books from the log, and switch to them",
		Long: `Build new books beside those in service, catch them up, and switch to them at once.
Deliveries and readers carry on meanwhile, and an interruption leaves the old books in service.

--dry-run changes nothing. It shows the money that would change, by account and by
operation, and exits 3 if there is any. That is how to check a corrected rule.`,
		Example: "  lastro rebuild --dry-run\n  lastro rebuild",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			return a.withWorkspace(ctx, visiting, func(w *workspace) error {
				if dryRun {
					return audit.DryRun(ctx, w.log, a.booksDir(), a.progressBar("replaying"), a.printPreview)
				}
				w.projector.Progress = a.progressBar("rebuilding")
				rebuilt, err := w.projector.Rebuild(ctx)
				if err != nil {
					return err
				}
				return a.print(sheet.Report{
					Facts:  []sheet.Fact{{Key: "position", Value: sheet.Text(rebuilt.Position.String())}, {Key: "books", Value: sheet.Text(books.Version())}},
					Tables: []sheet.Table{accountChangesTable(rebuilt.Changes, "No balance changed.")},
				})
			})
		},
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "only show the money that would change")
	return command
}

func (a *app) printPreview(preview audit.Preview) error {
	differs := len(preview.Accounts) > 0
	accounts := accountChangesTable(preview.Accounts, "No balance would change.")
	if preview.Version == "" {
		accounts.Empty = "There are no books yet, so nothing was compared."
	}
	operations := sheet.Table{
		Key:     "operations",
		Empty:   "No operation would change.",
		Columns: slices.Concat(sheet.Columns("at", "kind", "id"), changeColumns()),
		Rows: func(yield func([]sheet.Cell, error) bool) {
			for change, err := range preview.Operations {
				differs = true
				if !yield(append([]sheet.Cell{sheet.Instant(change.At), sheet.Text(change.Kind), sheet.Text(change.ID)}, changeCells(&change.Change)...), err) {
					return
				}
			}
		},
	}
	tables := []sheet.Table{accounts, operations}
	if a.output.Format != sheet.Terminal && a.output.Format != sheet.JSON {
		tables = tables[1:] // CSV has room for one table, and the accounts are this one's sums
	}
	err := a.print(sheet.Report{Tables: tables, Facts: []sheet.Fact{
		{Key: "position", Value: sheet.Text(preview.Position.String())},
		{Key: "books_before", Value: sheet.Text(preview.Version)},
		{Key: "books_after", Value: sheet.Text(books.Version())},
		zoneFact(),
	}})
	if err == nil && differs {
		return errDifferences
	}
	return err
}

func accountChangesTable(changes []projector.Change, empty string) sheet.Table {
	return sheet.Table{Key: "accounts", Empty: empty, Columns: changeColumns(), Rows: sheet.RowsOf(changes, changeCells)}
}

func changeColumns() []sheet.Column {
	return append(sheet.WalletColumns(), sheet.Columns("account", "before", "after", "change")...)
}

func changeCells(c *projector.Change) []sheet.Cell {
	return append(sheet.Wallet(c.Wallet), sheet.Text(c.Account), sheet.Money(c.Before), sheet.Money(c.After), sheet.Money(c.After-c.Before))
}
