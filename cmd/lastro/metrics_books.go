package main

import (
	"context"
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

// booksFigures are what one scrape reads. A part that could not be read is nil.
type booksFigures struct {
	Lag        *booksLag
	Exceptions map[ledger.ExceptionKind]int
	Sources    []books.Source
}

type booksLag struct {
	Messages uint64
	Waited   time.Duration
}

// booksMetrics gets the figures at each scrape.
type booksMetrics func(context.Context) booksFigures

func (booksMetrics) Describe(descriptions chan<- *prometheus.Desc) {
	for _, description := range []*prometheus.Desc{lagMessages, lagSeconds, openExceptions, lastBooked} {
		descriptions <- description
	}
}

func (read booksMetrics) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTime)
	defer cancel()
	gauge := func(description *prometheus.Desc, value float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, labels...)
	}
	figures := read(ctx)
	if lag := figures.Lag; lag != nil {
		gauge(lagMessages, float64(lag.Messages))
		gauge(lagSeconds, lag.Waited.Seconds())
	}
	for _, source := range figures.Sources {
		gauge(lastBooked, float64(source.LastReceived.Time().Unix()), source.Name)
	}
	for kind, count := range figures.Exceptions {
		gauge(openExceptions, float64(count), string(kind))
	}
}

// figures reads the books as they stand: catching them up would hide their lag. What fails is left out; the follower logs why.
func (w *workspace) figures(ctx context.Context, reconciler *reconcile.Reconciler) (figures booksFigures) {
	view, err := w.projector.Stored(ctx)
	if err != nil {
		return booksFigures{Lag: w.lag(ctx, 0)} // books that are missing or still being built are behind by the whole log
	}
	defer view.Close()
	figures.Lag = w.lag(ctx, view.Position)
	figures.Sources, _ = view.Sources()
	exceptions, err := reconciler.Exceptions(view)
	if err != nil {
		return figures
	}
	figures.Exceptions = map[ledger.ExceptionKind]int{}
	for _, problem := range ledger.Problems() {
		figures.Exceptions[problem.Kind] = 0
	}
	for _, exception := range exceptions {
		if exception.Environment != ledger.Sandbox {
			figures.Exceptions[exception.Kind]++
		}
	}
	return figures
}

func (w *workspace) lag(ctx context.Context, position schema.Position) *booksLag {
	end, err := w.log.End(ctx)
	if err != nil {
		return nil
	} else if end <= position.Sequence() {
		return new(booksLag)
	}
	next, err := schema.ReadRecord(ctx, w.log, schema.PositionAt(position.Sequence()+1, 0))
	if err != nil {
		return nil
	}
	return &booksLag{end - position.Sequence(), time.Since(next.Appended.Time())}
}
