package main

import (
	"context"
	"errors"
	"net"
	"os"
	"os/signal"
	"reflect"
	"sync/atomic"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/quarantine"
	"github.com/lastro-ledger/lastro/ingest/spool"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
)

const defaultWebhookAddress = "127.0.0.1:8080"

func listenFlag(command *cobra.Command, address *string) {
	command.Flags().StringVar(address, "listen", defaultWebhookAddress, "the `address` for webhooks")
}

// withWebhooks opens the port before anything slow, so that a delivery which comes meanwhile waits and is not refused.
func (a *app) withWebhooks(address string, use func(*config.Config, net.Listener) error) error {
	webhooks, listenErr := net.Listen("tcp", address) // while still root, for a low port
	if listenErr == nil {
		defer webhooks.Close()
	}
	settings, err := a.openFolder()
	if err = errors.Join(err, listenErr); err != nil {
		return err
	}
	return use(settings, webhooks)
}

// reception is the part that serve and ingest share: the receiver, and the log and the spool behind it.
type reception struct {
	*app
	settings *config.Config
	metrics  *prometheus.Registry
	// reloaded is told of each reload, and whether it moved to another log.
	reloaded func(moved bool)

	// log changes when a reload finds that the ledger has moved.
	log     atomic.Pointer[eventlog.Log]
	options eventlog.Options
	hangups chan os.Signal
}

func (a *app) withReception(ctx context.Context, settings *config.Config, use func(*reception) error) error {
	r := &reception{app: a, settings: settings, metrics: prometheus.NewRegistry(), reloaded: func(bool) {}, hangups: make(chan os.Signal, 1)}
	signal.Notify(r.hangups, syscall.SIGHUP) // for good: its default would cut the shutdown short
	if _, err := r.openLog(ctx, settings); err != nil {
		return err
	}
	return errors.Join(use(r), r.log.Load().Close())
}

// openLog puts the log that the settings name in service, unless it already is.
func (r *reception) openLog(ctx context.Context, settings *config.Config) (moved bool, err error) {
	options, err := r.logOptions(settings)
	options.Resident, options.Receives = true, true
	if err != nil || r.log.Load() != nil && reflect.DeepEqual(options.External, r.options.External) {
		return false, err
	}
	log, err := eventlog.Open(ctx, options)
	if err != nil {
		return false, err
	}
	r.options = options
	if old := r.log.Swap(log); old != nil {
		_ = old.Close() // what it could not finish has gone to the spool
	}
	return true, nil
}

// receive answers webhooks until ctx ends, serves the metrics, and reloads on SIGHUP.
func (r *reception) receive(ctx context.Context, listener net.Listener) (err error) {
	settings, err := r.settings.ReceiverSettings()
	if err != nil {
		return err
	}
	defer collectLazily(384 << 20)() // above what the limits on bodies and connections allow to be live
	spooled := spool.Open(spool.Options{
		DataDir: r.dataDir, MaxBytes: r.settings.Spool.Bytes(), Metrics: r.metrics, Logger: r.logger,
		Ready: func() error { return r.log.Load().Connected() }, // the log looks for room itself, once a frame
		Store: func(ctx context.Context, delivery schema.Record) error {
			_, err := r.log.Load().Append(ctx, delivery)
			return err
		},
		Append: func(ctx context.Context, records []schema.Record) error { return r.log.Load().AppendAll(ctx, records) },
	})
	defer func() { err = errors.Join(err, spooled.Close()) }()
	options := ingest.Options{Settings: settings, Store: spooled.Store, Ready: r.ready, Metrics: r.metrics, Logger: r.logger}

	var intake *quarantine.Intake
	store, err := quarantine.Open(r.dataDir, r.logger)
	if err == nil {
		defer store.Close() // every commit is already synced
		intake, err = store.Intake(r.settings.Quarantine.Bytes(), r.metrics)
	}
	if err != nil {
		r.logger.Error("running without a quarantine until the next start", "cause", err)
	} else {
		defer intake.Close()
		options.Quarantine = intake
	}
	if tally, err := quarantine.OpenTally(r.dataDir, r.logger); err != nil {
		r.logger.Error("refused deliveries are only logged until the next start", "cause", err)
	} else {
		defer tally.Close()
		options.Refused = tally.Count
	}

	receiver, err := ingest.NewReceiver(options)
	if err != nil {
		return err
	}
	reloaded := newReloadGauge(r.metrics)
	newLogGauge(r.metrics, func() error { return r.log.Load().Ready() })
	stopMetrics, err := r.serveMetrics(r.settings.Metrics.Listen, r.metrics)
	if err != nil {
		return err
	}
	defer stopMetrics()

	r.logger.Info("receiving webhooks", "address", listener.Addr().String(), "https", settings.Certificate != nil, "sources", r.settings.SourceNames())
	served := make(chan error)
	go func() { served <- receiver.Serve(ctx, listener) }()
	for {
		select {
		case err := <-served:
			return err
		case <-r.hangups:
			r.reload(ctx, receiver, reloaded)
		}
	}
}

// ready fails while an embedded log needs a person. Deliveries go to the spool meanwhile, if that has room.
func (r *reception) ready() error {
	log := r.log.Load()
	if !log.Embedded() {
		return nil
	}
	if err := log.Ready(); eventlog.Damaged(err) {
		return err
	}
	return disk.CheckRoom(r.dataDir, 0)
}

// reload reads the sources, their secrets, the certificate and the log's place again.
func (r *reception) reload(ctx context.Context, receiver *ingest.Receiver, succeeded prometheus.Gauge) {
	var settings ingest.Settings
	var moved bool
	fresh, err := config.Load(r.dataDir)
	if err == nil {
		settings, err = fresh.ReceiverSettings()
	}
	if err == nil {
		moved, err = r.openLog(ctx, fresh)
	}
	if err == nil {
		err = receiver.Reload(settings)
	}
	if err == nil || moved {
		r.reloaded(moved)
	}
	if err != nil {
		succeeded.Set(0)
		r.logger.Error("reload failed; the old secrets and certificate stay in use", "cause", err)
		return
	}
	succeeded.Set(1)
	r.logger.Info("reloaded; if a secret is new, run `lastro quarantine recheck`", "sources", fresh.SourceNames())
}
