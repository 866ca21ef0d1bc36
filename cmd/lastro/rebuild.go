package main

import (
	"context"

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
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace, _ []string) error {
			if dryRun {
				return audit.DryRun(ctx, w.log, a.booksDir(), a.progressBar("replaying"), a.printPreview)
			}
			w.projector.Progress = a.progressBar("rebuilding")
			rebuilt, err := w.projector.Rebuild(ctx)
			accounts := sheet.List("accounts", rebuilt.Changes, addChange).IfEmpty("No balance changed.")
			return a.show(sheet.Facts().Position(rebuilt.Position).Text("books", books.Version()).Report(accounts), err)
		}),
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "only show the money that would change")
	return command
}

func (a *app) printPreview(preview audit.Preview) error {
	accounts := sheet.List("accounts", preview.Accounts, addChange).IfEmpty("No balance would change.")
	if preview.Version == "" {
		accounts.Empty = "There are no books yet, so nothing was compared."
	}
	differs := len(preview.Accounts) > 0
	operations := sheet.Stream("operations", preview.Operations, func(row *sheet.Row, c *audit.OperationChange) {
		differs = differs || *c != audit.OperationChange{} // the zero change only names the columns
		addChange(row.Instant("at", c.At).Text("kind", string(c.Kind)).Text("id", c.ID), &c.Change)
	}).IfEmpty("No operation would change.")
	tables := []sheet.Table{accounts, operations}
	if a.output.Format.IsCSV() {
		tables = tables[1:] // CSV has room for one table, and the accounts are this one's sums
	}
	facts := sheet.Facts().Position(preview.Position).Text("books_before", preview.Version).Text("books_after", books.Version()).Zone()
	err := a.print(facts.Report(tables...))
	if err == nil && differs {
		return errDifferences
	}
	return err
}

func addChange(row *sheet.Row, c *projector.Change) {
	row.Wallet(c.Wallet).Text("account", string(c.Account)).Money("before", c.Before).Money("after", c.After).Money("change", c.After-c.Before)
}
