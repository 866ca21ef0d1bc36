package main

import (
	"context"
	"net"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
)

func (a *app) serveCommand() *cobra.Command {
	var webhookAddress string
	var site consoleSite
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
				if err := a.listenForConsole(&site, webhooks); err != nil {
					return err
				}
				return a.serve(ctx, w, webhooks, site)
			})
		},
	}
	listenFlag(command, &webhookAddress)
	site.flags(command)
	return command
}

func (a *app) serve(ctx context.Context, w *workspace, webhooks net.Listener, site consoleSite) error {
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
	group.Go(func() error {
		a.serveConsole(ctx, w, desk, site)
		return nil
	})
	return group.Wait()
}
