package main

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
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
				return a.withWorkspace(ctx, resident, func(w *workspace) error { return a.follow(ctx, w) })
			}
			return a.withView(ctx, books.Selection{}, "", func(_ *workspace, view *books.View) error {
				return a.print(sheet.Report{Facts: []sheet.Fact{positionFact(view)}})
			})
		},
	}
	command.Flags().BoolVar(&follow, "follow", false, "keep projecting until stopped")
	return command
}

func (a *app) follow(ctx context.Context, w *workspace) error {
	metrics := prometheus.NewRegistry()
	metrics.MustRegister(booksMetrics{w, a.desk(w).Cached(ctx)})
	stopMetrics, err := a.serveMetrics(w.config.Metrics.Listen, metrics)
	if err != nil {
		// An ingest on the same data folder has the same address.
		a.logger.Warn("running without metrics", "cause", err)
	}
	defer stopMetrics()
	return w.projector.Follow(ctx, w.log)
}
