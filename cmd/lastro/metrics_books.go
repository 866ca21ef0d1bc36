package main

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/schema"
)

// scrapeTime is under Prometheus's default timeout, so a log that is away costs only these metrics.
const scrapeTime = 8 * time.Second

var (
	lagMessages    = prometheus.NewDesc("lastro_projector_lag_messages", "Messages in the log that the books do not have yet.", nil, nil)
	lagSeconds     = prometheus.NewDesc("lastro_projector_lag_seconds", "How long the oldest of those has waited.", nil, nil)
	openExceptions = prometheus.NewDesc("lastro_open_exceptions", "Open exceptions in production.", []string{"kind"}, nil)
	lastBooked     = prometheus.NewDesc("lastro_source_last_booked_delivery_timestamp_seconds",
		"When the last delivery in the books was received.", []string{"source"}, nil)
)

// booksMetrics reads the books at each scrape, as they stand: catching them up would hide their lag.
type booksMetrics struct {
	workspace *workspace
	desk      *reconcile.Desk
}

func (booksMetrics) Describe(descriptions chan<- *prometheus.Desc) {
	for _, description := range []*prometheus.Desc{lagMessages, lagSeconds, openExceptions, lastBooked} {
		descriptions <- description
	}
}

func (m booksMetrics) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTime)
	defer cancel()
	gauge := func(description *prometheus.Desc, value float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, labels...)
	}
	// Books that are missing or still being built are behind by the whole log.
	var position schema.Position
	view, err := m.workspace.projector.Stored(ctx)
	if err == nil {
		defer view.Close()
		position = view.Position
		err = m.collectBooks(view, gauge)
	}
	if err = errors.Join(err, m.collectLag(ctx, position, gauge)); err != nil {
		metrics <- prometheus.NewInvalidMetric(lagMessages, err)
	}
}

type gaugeFunc func(description *prometheus.Desc, value float64, labels ...string)

func (m booksMetrics) collectLag(ctx context.Context, position schema.Position, gauge gaugeFunc) error {
	end, err := m.workspace.log.End(ctx)
	if err != nil {
		return err
	}
	var waited time.Duration
	if end > position.Sequence() {
		next, err := schema.ReadRecord(ctx, m.workspace.log, schema.PositionAt(position.Sequence()+1, 0))
		if err != nil {
			return err
		}
		waited = time.Since(next.Appended.Time())
	}
	gauge(lagMessages, float64(end-min(end, position.Sequence())))
	gauge(lagSeconds, waited.Seconds())
	return nil
}

func (m booksMetrics) collectBooks(view *books.View, gauge gaugeFunc) error {
	sources, err := view.Sources()
	if err != nil {
		return err
	}
	for _, source := range sources {
		gauge(lastBooked, float64(source.LastReceived.Time().Unix()), source.Name)
	}
	exceptions, err := m.desk.Exceptions(view)
	if err != nil {
		return err
	}
	counts := map[ledger.ExceptionKind]int{}
	for _, problem := range append(ledger.Problems(), reconcile.Problems()...) {
		counts[problem.Kind] = 0
	}
	for _, exception := range exceptions {
		if exception.Environment != ledger.Sandbox {
			counts[exception.Kind]++
		}
	}
	for kind, count := range counts {
		gauge(openExceptions, float64(count), string(kind))
	}
	return nil
}
