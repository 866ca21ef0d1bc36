package main

import (
	"context"
	"net"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
)

const defaultConsoleAddress = "127.0.0.1:8081"

func (a *app) serveCommand() *cobra.Command {
	var webhookAddress, consoleAddress string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Receive webhooks, keep the books and serve the console",
		Long: `Receive webhooks, keep the books up to date, and serve the console on an address of its own.

A delivery is answered 200 only once it is synced to disk. SIGHUP reloads secrets and
certificates; SIGTERM finishes what has been accepted, then stops.`,
		Example: "  lastro serve --listen :8080",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			return a.withWorkspace(ctx, resident, func(w *workspace) error {
				webhooks, err := net.Listen("tcp", webhookAddress)
				if err != nil {
					return err
				}
				defer webhooks.Close()
				return a.serve(ctx, w, webhooks)
			})
		},
	}
	listenFlag(command, &webhookAddress)
	command.Flags().StringVar(&consoleAddress, "console", "", "the console's `address`, or off (default "+defaultConsoleAddress+")")
	return command
}

func (a *app) serve(ctx context.Context, w *workspace, webhooks net.Listener) error {
	metrics := prometheus.NewRegistry()
	group, ctx := errgroup.WithContext(ctx)
	desk := a.desk(w).Cached(ctx)
	metrics.MustRegister(booksMetrics{w, desk})
	group.Go(func() error { return a.receive(ctx, w, webhooks, metrics) })
	group.Go(func() error {
		// Providers do not resend, so nothing that stops the books may stop the receiver.
		if err := w.projector.Follow(ctx, w.log); err != nil {
			a.logger.Error("the books have stopped; deliveries are still being stored", "error", err)
		}
		return nil
	})
	group.Go(func() error {
		a.pullOnSchedule(ctx, w, desk)
		return nil
	})
	return group.Wait()
}
