package main

import (
	"context"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) projectCommand() *cobra.Command {
	var follow bool
	var metricsAddress string
	command := &cobra.Command{
		Use:   "project",
		Short: "Bring the books up to the log's end",
		Long: `Bring the books up to the log's end, and with --follow keep them there.

serve does this by itself, and so does every command that reads. Run it beside ingest,
or on a machine that only keeps books from a shared log.`,
		Example: "  lastro project\n  lastro project --follow --metrics 127.0.0.1:9465",
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			if follow {
				return a.withWorkspace(ctx, following, func(w *workspace) error { return a.follow(ctx, w, metricsAddress) })
			}
			return a.withView(ctx, viewScope{}, func(_ *workspace, view *books.View) error {
				return a.print(sheet.Facts().Position(view.Position).Report())
			})
		},
	}
	command.Flags().BoolVar(&follow, "follow", false, "keep projecting until stopped")
	// Not metrics.listen: an ingest on the same data folder would find its address taken, and refuse to start.
	command.Flags().StringVar(&metricsAddress, "metrics", "off", "with --follow, the `address` for the books' metrics")
	return command
}

func (a *app) follow(ctx context.Context, w *workspace, metricsAddress string) error {
	metrics := prometheus.NewRegistry()
	reconciler := w.reconciler(0)
	metrics.MustRegister(booksMetrics(func(ctx context.Context) booksFigures { return w.figures(ctx, reconciler) }))
	stopMetrics, err := a.serveMetrics(metricsAddress, metrics)
	if err != nil {
		return err
	}
	defer stopMetrics()
	ctx, stop := context.WithCancel(ctx)
	var matching sync.WaitGroup
	defer matching.Wait()
	defer stop()
	matching.Go(func() { reconciler.KeepMatched(ctx, w.log) })
	return w.projector.Follow(ctx, w.log)
}
