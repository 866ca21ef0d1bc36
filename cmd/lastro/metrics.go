package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
)

// listenAside opens a port that deliveries do not need. The listener is nil if the address is "off",
// or if it is empty and the default is taken: a second ledger on the machine must still receive.
func (a *app) listenAside(what, address, byDefault string, patience time.Duration) (net.Listener, error) {
	if address == "off" {
		return nil, nil
	}
	listener, err := net.Listen("tcp", cmp.Or(address, byDefault))
	for began := time.Now(); errors.Is(err, syscall.EADDRINUSE) && time.Since(began) < patience; {
		time.Sleep(10 * time.Millisecond)
		listener, err = net.Listen("tcp", cmp.Or(address, byDefault))
	}
	switch {
	case err == nil:
		return listener, nil
	case address == "":
		a.logger.Warn("running without the "+what+": the default address is not free, so name another", "cause", err)
		return nil, nil
	default:
		return nil, fmt.Errorf("serve the %s: %w", what, err)
	}
}

// serveMetrics serves GET /metrics in the background until stop is called.
func (a *app) serveMetrics(address string, metrics *prometheus.Registry) (stop func(), err error) {
	listener, err := a.listenAside("metrics", address, config.DefaultMetricsAddress, 0)
	if listener == nil {
		return func() {}, err
	}
	metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	routes := http.NewServeMux()
	// Books that cannot be read must not hide the receiver's figures.
	routes.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: 8}))
	server := &http.Server{Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	go func() { _ = server.Serve(listener) }() // it returns only once closed
	a.logger.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	return func() { _ = server.Close() }, nil
}

func newReloadGauge(metrics prometheus.Registerer) prometheus.Gauge {
	gauge := promauto.With(metrics).NewGauge(prometheus.GaugeOpts{
		Name: "lastro_config_last_reload_successful",
		Help: "0 if the last reload failed and older settings are in use.",
	})
	gauge.Set(1)
	return gauge
}

func newLogGauge(metrics prometheus.Registerer, ready func() error) {
	promauto.With(metrics).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "lastro_log_up",
		Help: "0 while the log cannot take deliveries, which then go to the spool.",
	}, func() float64 {
		if ready() != nil {
			return 0
		}
		return 1
	})
}
