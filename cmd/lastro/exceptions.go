package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) exceptionsCommand() *cobra.Command {
	var scope viewScope
	var kind string
	command := &cobra.Command{
		Use:   "exceptions",
		Short: "List what needs a person's attention",
		Long: `List the open exceptions, oldest first, with what each means and what to do. Closing a month hides none.

An exception clears by itself when its cause goes. To close one whose cause stays, use resolve.`,
		Example: "  lastro exceptions\n  lastro exceptions --kind orphan --format json",
		RunE: a.showBooks(&scope, func(w *workspace, view *books.View) (sheet.Report, error) {
			exceptions, err := w.reconciler(0).Exceptions(view)
			exceptions = slices.DeleteFunc(exceptions, func(e ledger.Exception) bool {
				return !scope.wallets.Has(e.Wallet) || kind != "" && string(e.Kind) != kind
			})
			return viewFacts(view).Report(a.exceptionTables(exceptions)...), err
		}),
	}
	walletFlags(command, &scope.wallets)
	command.Flags().StringVar(&kind, "kind", "", "only exceptions of this `kind`")
	return command
}

// exceptionTables lists exceptions. A terminal gets each problem's explanation once, below them.
func (a *app) exceptionTables(exceptions []ledger.Exception) []sheet.Table {
	list := sheet.List("exceptions", exceptions, func(row *sheet.Row, e *ledger.Exception) {
		row.Text("id", e.ID).Text("kind", string(e.Kind)).Wallet(e.Wallet).Money("amount", e.Amount).Instant("since", e.Since)
		row.Text("reference", e.Reference).Text("detail", e.Detail)
		row.Wide().Text("problem", e.Code).Text("what", e.What).Text("advice", e.Advice)
	}).IfEmpty("No open exceptions.")
	if a.output.Format != sheet.Terminal || len(exceptions) == 0 {
		return []sheet.Table{list}
	}
	type line struct{ kind, text string }
	var legend []line
	explained := map[ledger.Problem]bool{}
	for _, e := range exceptions {
		if !explained[e.Problem] {
			explained[e.Problem] = true
			legend = append(legend, line{string(e.Kind), e.What}, line{"", e.Advice})
		}
	}
	return []sheet.Table{list, sheet.List("legend", legend, func(row *sheet.Row, l *line) {
		row.Text("kind", l.kind).Text("what_happened_and_what_to_do", l.text)
	})}
}
