package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) balancesCommand() *cobra.Command {
	var scope viewScope
	var at ledger.Instant
	command := &cobra.Command{
		Use:   "balances",
		Short: "Show what each wallet has available and held",
		Long: `Show what each wallet has available and held.

--at asks about the money: what had moved by then. --known-at asks about the log:
what Lastro had been told by then. They combine.`,
		Example: "  lastro balances\n  lastro balances --at 2026-09-30 --known-at 2026-10-01T09:00:00-03:00 --format json",
		RunE: a.showBooks(&scope, func(w *workspace, view *books.View) (sheet.Report, error) {
			balances, err := view.Balances(scope.wallets, at)
			owners, ownersErr := view.Owners()
			var asked report.Scope
			if at != 0 {
				asked.Period.To = at.Day()
			}
			table := report.WithOwners(balancesTable(balances), owners, asked)
			facts := sheet.Facts().Instant("at", at).Position(view.Position).Zone()
			return report.NotePixOnly(facts, w.reconciler(0).PixOnlySources(view, scope.wallets)).Report(table), cmp.Or(err, ownersErr)
		}),
	}
	walletFlags(command, &scope.wallets)
	textFlag(command, &at, "at", "the `time`, inclusive: RFC 3339, or a date for its end")
	knownAtFlag(command, &scope.known)
	return command
}

func balancesTable(balances []books.Balance) sheet.Table {
	return sheet.List("wallets", balances, func(row *sheet.Row, b *books.Balance) {
		row.Wallet(b.Wallet).Money("available", b.Available).Money("held", b.Held)
	}).IfEmpty("No wallets yet. A wallet appears with its first delivery.")
}
