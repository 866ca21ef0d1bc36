package ingest

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	deliveries      *prometheus.CounterVec
	acknowledgement prometheus.Histogram
	lastDelivery    *prometheus.GaugeVec
	// noSource counts requests that named no source. Their paths never become labels.
	noSource *sourceMetrics
}

func newMetrics(registry prometheus.Registerer) *metrics {
	factory := promauto.With(registry)
	m := &metrics{
		deliveries: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "lastro_deliveries_total",
			Help: "Requests to the webhook port, by source and result.",
		}, []string{"source", "result"}),
		acknowledgement: factory.NewHistogram(prometheus.HistogramOpts{
			Name:    "lastro_acknowledgement_seconds",
			Help:    "Time from receiving a delivery to having it synced.",
			Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10},
		}),
		lastDelivery: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "lastro_source_last_delivery_timestamp_seconds",
			Help: "When this process last stored a delivery of the source; 0 before the first.",
		}, []string{"source"}),
	}
	m.noSource = m.counters("")
	return m
}

// sourceMetrics are one source's series, looked up once rather than on each request.
// They all exist from the start, so that an alert sees the first increase.
type sourceMetrics struct {
	results         [resultCount]prometheus.Counter
	acknowledgement prometheus.Histogram
	lastDelivery    prometheus.Gauge
}

func (m *metrics) counters(source string) *sourceMetrics {
	var series sourceMetrics
	for i, answer := range answers {
		series.results[i] = m.deliveries.WithLabelValues(source, answer.label)
	}
	return &series
}

func (m *metrics) of(source string) *sourceMetrics {
	series := m.counters(source)
	series.acknowledgement, series.lastDelivery = m.acknowledgement, m.lastDelivery.WithLabelValues(source)
	return series
}

func (s *sourceMetrics) acknowledged(received time.Time) {
	s.results[stored].Inc()
	s.acknowledgement.Observe(time.Since(received).Seconds())
	s.lastDelivery.Set(float64(received.Unix()))
}
