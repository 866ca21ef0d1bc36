package main

import (
	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) projectCommand() *cobra.Command {
	var follow bool
	command := &cobra.Command{
		Use:   "project",
		Short: "Bring the books up to the log's end",
		Long: `Bring the books up to the log's end, and with --follow keep them there.

serve does this by itself, and so does every command that reads. Run it beside ingest,
or on a machine that only keeps books from a shared log.`,
		Example: "  lastro project\n  lastro project --follow",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			if follow {
				return a.withWorkspace(ctx, visiting, func(w *workspace) error { return w.projector.Follow(ctx, w.log) })
			}
			return a.withView(ctx, books.Selection{}, "", func(_ *workspace, view *books.View) error {
				return a.print(sheet.Report{Facts: []sheet.Fact{positionFact(view)}})
			})
		},
	}
	command.Flags().BoolVar(&follow, "follow", false, "keep projecting until stopped")
	return command
}
