package main

import (
	"context"
	"errors"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ingest/quarantine"
	"github.com/lastro-ledger/lastro/ingest/spool"
	"github.com/lastro-ledger/lastro/schema"
)

const defaultWebhookAddress = "127.0.0.1:8080"

func listenFlag(command *cobra.Command, address *string) {
	command.Flags().StringVar(address, "listen", defaultWebhookAddress, "the `address` for webhooks")
}

// receive is the part that serve and ingest share: it answers webhooks until ctx ends,
// serves the metrics, and reloads on SIGHUP.
func (a *app) receive(ctx context.Context, w *workspace, listener net.Listener, metrics *prometheus.Registry) (err error) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Ignore(syscall.SIGHUP) // its default would cut the shutdown short

	settings, err := w.config.ReceiverSettings()
	if err != nil {
		return err
	}
	options := ingest.Options{
		Settings: settings, Ready: w.log.Ready, Metrics: metrics, Logger: a.logger,
		Store: func(ctx context.Context, delivery schema.Record) error {
			_, err := w.log.Append(ctx, delivery)
			return err
		},
	}

	// A spool from the days of a cluster is still drained into an embedded log.
	if external := w.config.Log != nil; external || spool.Exists(a.dataDir) {
		spooled, openErr := spool.Open(spool.Options{
			DataDir: a.dataDir, Store: options.Store, Append: w.log.AppendAll,
			MaxBytes: w.config.Spool.Bytes(), Metrics: metrics, Logger: a.logger,
		})
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, spooled.Close()) }()
		if external {
			options.Store, options.Ready = spooled.Store, nil
		}
	}

	if intake, closeQuarantine, err := a.startQuarantine(w.config, metrics); err != nil {
		a.logger.Error("running without a quarantine until the next start", "cause", err)
	} else {
		defer closeQuarantine()
		options.Quarantine = intake
	}

	receiver, err := ingest.NewReceiver(options)
	if err != nil {
		return err
	}
	reloaded := newReloadGauge(metrics)
	stopMetrics, err := a.serveMetrics(w.config.Metrics.Listen, metrics)
	if err != nil {
		return err
	}
	defer stopMetrics()

	a.logger.Info("receiving webhooks", "address", listener.Addr().String(), "https", settings.Certificate != nil, "sources", w.config.SourceNames())
	served := make(chan error)
	go func() { served <- receiver.Serve(ctx, listener) }()
	for {
		select {
		case err := <-served:
			return err
		case <-hangups:
			a.reload(receiver, reloaded)
		}
	}
}

func (a *app) startQuarantine(settings *config.Config, metrics prometheus.Registerer) (*quarantine.Intake, func(), error) {
	store, err := quarantine.Open(a.dataDir, a.logger)
	if err != nil {
		return nil, nil, err
	}
	intake, err := store.Intake(settings.Quarantine.Bytes(), metrics)
	if err != nil {
		return nil, nil, errors.Join(err, store.Close())
	}
	return intake, func() {
		intake.Close()
		_ = store.Close() // every commit is already synced
	}, nil
}

// reload reads the sources, their secrets and the certificate again: all of them or none.
func (a *app) reload(receiver *ingest.Receiver, succeeded prometheus.Gauge) {
	var settings ingest.Settings
	fresh, err := config.Load(a.dataDir)
	if err == nil {
		settings, err = fresh.ReceiverSettings()
	}
	if err == nil {
		err = receiver.Reload(settings)
	}
	if err != nil {
		succeeded.Set(0)
		a.logger.Error("reload failed; the old secrets and certificate stay in use", "cause", err)
		return
	}
	succeeded.Set(1)
	a.logger.Info("reloaded; if a secret is new, run `lastro quarantine recheck`", "sources", fresh.SourceNames())
}
