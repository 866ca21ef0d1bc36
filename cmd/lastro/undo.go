package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
)

func (a *app) undoCommand() *cobra.Command {
	return a.deciding(&cobra.Command{
		Use:   "undo DECISION",
		Short: "Withdraw an import, or take back any other decision but a close",
		Long: `Withdraw an import, or take back an acceptance, match, adoption, adjustment, void or fee schedule.

Nothing is erased: the undo is a new record, and money that it moves is reversed by new entries.`,
		Example: `  lastro undo 7c0e5b1d9a3f2468 --reason "it was the other wallet's file"`,
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, w *workspace, by reconcile.By, args []string) (books.Decision, error) {
		return a.desk(w).Undo(ctx, by, args[0])
	})
}
