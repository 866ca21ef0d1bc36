package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
)

func (a *app) closeCommand() *cobra.Command {
	var window uint8
	command := a.deciding(&cobra.Command{
		Use:   "close MONTH",
		Short: "Fix a month's figures for good",
		Long: `Record a month's figures, the log's position and a signed checkpoint. This cannot be undone.

Months close in order, once they have ended. Without --reason, a month with an open exception or an
unchecked day is refused. What comes later is booked in the oldest open month, as late, with its real date.`,
		Example: "  lastro close 2026-09\n  lastro close 2026-09 --reason \"the provider has not answered ticket 812\"",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, w *workspace, by reconcile.By, args []string) (books.Decision, error) {
		month, err := ledger.ParseMonth(args[0])
		if err != nil {
			return books.Decision{}, usageError{err}
		}
		return a.windowed(w, window).Close(ctx, by, month)
	})
	windowFlag(command, &window)
	return command
}
