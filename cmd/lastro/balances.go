package main

import (
	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) balancesCommand() *cobra.Command {
	var wallets books.Selection
	var at ledger.Instant
	var known knownAt
	command := &cobra.Command{
		Use:   "balances",
		Short: "Show what each wallet has available and held",
		Long: `Show what each wallet has available and held.

--at asks about the money: what had moved by then. --known-at asks about the log:
what Lastro had been told by then. They combine.`,
		Example: "  lastro balances\n  lastro balances --at 2026-09-30 --known-at 2026-10-01T09:00:00-03:00 --format json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withView(command.Context(), wallets, known, func(_ *workspace, view *books.View) error {
				balances, err := view.Balances(wallets, at)
				if err != nil {
					return err
				}
				return a.print(sheet.Report{
					Facts:  []sheet.Fact{{Key: "at", Value: sheet.Instant(at)}, positionFact(view), zoneFact()},
					Tables: []sheet.Table{balancesTable(balances)},
				})
			})
		},
	}
	walletFlags(command, &wallets)
	textFlag(command, &at, "at", "the `time`, inclusive: RFC 3339, or a date for its end")
	knownAtFlag(command, &known)
	return command
}

func balancesTable(balances []books.Balance) sheet.Table {
	return sheet.Table{
		Key:     "wallets",
		Empty:   "No wallets yet. A wallet appears with its first delivery.",
		Columns: append(sheet.WalletColumns(), sheet.Columns("available", "held")...),
		Rows: sheet.RowsOf(balances, func(b *books.Balance) []sheet.Cell {
			return append(sheet.Wallet(b.Wallet), sheet.Money(b.Available), sheet.Money(b.Held))
		}),
	}
}
