package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/reconcile/decide"
)

func (a *app) undoCommand() *cobra.Command {
	var withDependents bool
	command := a.deciding(&cobra.Command{
		Use:   "undo DECISION",
		Short: "Withdraw an import, or take back another decision",
		Long: `Withdraw an import, or take back an acceptance, match, adoption, adjustment, void, fee schedule or setting.
The latest close can be undone too, until something is booked late because of it.

Nothing is erased: the undo is a new record, and money that it moves is reversed by new entries.`,
		Example: `  lastro undo 7c0e5b1d9a3f2468 --reason "it was the other wallet's file"`,
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, w *workspace, by decide.By, args []string) (decide.Decided, error) {
		if withDependents {
			return a.decisions(w, 0).UndoWithDependents(ctx, by, args[0])
		}
		return a.decisions(w, 0).Undo(ctx, by, args[0])
	})
	command.Flags().BoolVar(&withDependents, "with-dependents", false, "with an import, also take back the adoptions and matches of its lines")
	return command
}
