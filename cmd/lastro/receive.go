package main

import (
	"context"
	"net"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/schema"
)

func listenFlag(command *cobra.Command, address *string) {
	command.Flags().StringVar(address, "listen", "127.0.0.1:8080", "the `address` for webhooks")
}

// receive is the part that serve and ingest share: it answers webhooks until ctx ends.
func (a *app) receive(ctx context.Context, w *workspace, listener net.Listener, metrics *prometheus.Registry) error {
	settings, err := w.config.ReceiverSettings()
	if err != nil {
		return err
	}
	receiver, err := ingest.NewReceiver(ingest.Options{
		Settings: settings, Metrics: metrics, Logger: a.logger,
		Store: func(ctx context.Context, delivery schema.Record) error {
			_, err := w.log.Append(ctx, delivery)
			return err
		},
	})
	if err != nil {
		return err
	}
	a.logger.Info("receiving webhooks", "address", listener.Addr().String())
	return receiver.Serve(ctx, listener)
}
