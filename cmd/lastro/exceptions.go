package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) exceptionsCommand() *cobra.Command {
	var wallets books.Selection
	var kind string
	command := &cobra.Command{
		Use:   "exceptions",
		Short: "List what needs a person's attention",
		Long: `List the open exceptions, oldest first, with what each means and what to do. Closing a month hides none.

An exception clears by itself when its cause goes. To close one whose cause stays, use resolve.`,
		Example: "  lastro exceptions\n  lastro exceptions --kind orphan --format json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withView(command.Context(), wallets, "", func(w *workspace, view *books.View) error {
				exceptions, err := w.reconciler(0).Exceptions(view)
				if err != nil {
					return err
				}
				exceptions = slices.DeleteFunc(exceptions, func(e ledger.Exception) bool {
					return !wallets.Has(e.Wallet) || kind != "" && string(e.Kind) != kind
				})
				return a.print(sheet.Report{Facts: []sheet.Fact{positionFact(view), zoneFact()}, Tables: a.exceptionTables(exceptions)})
			})
		},
	}
	walletFlags(command, &wallets)
	command.Flags().StringVar(&kind, "kind", "", "only exceptions of this `kind`")
	return command
}

// exceptionTables lists exceptions. A terminal gets each problem's explanation once, below them.
func (a *app) exceptionTables(exceptions []ledger.Exception) []sheet.Table {
	tables := []sheet.Table{{
		Key:   "exceptions",
		Empty: "No open exceptions.",
		Columns: slices.Concat(sheet.Columns("id", "kind"), sheet.WalletColumns(),
			sheet.Columns("amount", "since", "reference", "detail"), sheet.WideColumns("problem", "what", "advice")),
		Rows: sheet.RowsOf(exceptions, func(e *ledger.Exception) []sheet.Cell {
			return slices.Concat([]sheet.Cell{sheet.Text(e.ID), sheet.Text(e.Kind)}, sheet.Wallet(e.Wallet), []sheet.Cell{
				sheet.Money(e.Amount), sheet.Instant(e.Since), sheet.Text(e.Reference), sheet.Text(e.Detail),
				sheet.Text(e.Code), sheet.Text(e.What), sheet.Text(e.Advice),
			})
		}),
	}}
	if a.output.Format != sheet.Terminal || len(exceptions) == 0 {
		return tables
	}
	var legend [][]sheet.Cell
	explained := map[ledger.Problem]bool{}
	for _, e := range exceptions {
		if !explained[e.Problem] {
			explained[e.Problem] = true
			legend = append(legend, []sheet.Cell{sheet.Text(e.Kind), sheet.Text(e.What)}, []sheet.Cell{{}, sheet.Text(e.Advice)})
		}
	}
	return append(tables, sheet.Table{
		Columns: sheet.Columns("kind", "what_happened_and_what_to_do"),
		Rows:    sheet.RowsOf(legend, func(row *[]sheet.Cell) []sheet.Cell { return *row }),
	})
}
