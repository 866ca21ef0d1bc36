package ingest

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"
	"golang.org/x/sync/semaphore"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// Store makes a delivery durable: it returns nil only once the record is synced to disk.
// It sets its own limit of time. A provider may stop waiting for us at ten seconds.
type Store func(delivery schema.Record) error

// Append adds records to the log, and returns nil only once all of them are synced there.
type Append func(ctx context.Context, records []schema.Record) error

// Quarantine keeps deliveries that failed their authentication. Neither method may block.
type Quarantine interface {
	// Offer hands over a delivery whose credentials are well formed and are not the source's.
	Offer(delivery schema.Record, sender netip.Addr)
	// Trust notes that a verified delivery came from the sender.
	Trust(sender netip.Addr)
}

// Settings are what can change while the receiver runs.
type Settings struct {
	Sources []Source
	// Certificate turns HTTPS on. It can be replaced, but not added or removed, by a reload.
	Certificate *tls.Certificate
	Proxy       Proxy
}

// tlsConfig asks for a client's certificate if any source wants one. Which source is being called is known only later, so it is judged then.
func (s Settings) tlsConfig() *tls.Config {
	if s.Certificate == nil {
		return nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{*s.Certificate}}
	if slices.ContainsFunc(s.Sources, func(source Source) bool { return source.Clients != nil }) {
		config.ClientAuth = tls.RequestClientCert
	}
	return config
}

// Options configure a Receiver. Only Store is required.
type Options struct {
	Settings
	Store Store
	// Ready says why the store could not take a delivery now, where it can tell beforehand.
	Ready      func() error
	Quarantine Quarantine
	// Refused is told of each delivery that does not verify. It may not block.
	Refused func(source string, at ledger.Instant, why error)
	Limits  Limits
	Metrics prometheus.Registerer
	Logger  *slog.Logger
}

// Receiver is the public HTTP endpoint.
type Receiver struct {
	// options keep the first Settings. Those in force are routes and secure.
	options    Options
	metrics    *metrics
	refusals   *refusalLog
	bodyMemory *semaphore.Weighted

	routes atomic.Pointer[map[string]*route]
	// secure is nil without HTTPS.
	secure atomic.Pointer[tls.Config]
	// failedAt is when the store last failed, in Unix nanoseconds; 0 once it has worked since.
	failedAt atomic.Int64
}

// NewReceiver prepares a receiver; Serve runs it.
func NewReceiver(options Options) (*Receiver, error) {
	options.Limits.fillDefaults()
	r := &Receiver{
		options:    options,
		metrics:    newMetrics(options.Metrics),
		refusals:   newRefusalLog(cmp.Or(options.Logger, slog.New(slog.DiscardHandler))),
		bodyMemory: semaphore.NewWeighted(options.Limits.LargeBodyMemory),
	}
	r.secure.Store(options.tlsConfig())
	if err := r.Reload(options.Settings); err != nil {
		return nil, err
	}
	return r, nil
}

// Reload swaps the settings; requests under way finish with the old ones. On an error nothing changes.
func (r *Receiver) Reload(settings Settings) error {
	if (settings.Certificate == nil) != (r.secure.Load() == nil) {
		return errors.New("turning HTTPS on or off takes a restart")
	}
	for _, source := range settings.Sources {
		if err := source.Check(); err != nil {
			return err
		}
	}
	routes := make(map[string]*route, len(settings.Sources))
	for _, source := range settings.Sources {
		routes[source.Name] = newRoute(source, settings.Proxy, r.metrics.of(source.Name))
	}
	r.routes.Store(&routes)
	r.secure.Store(settings.tlsConfig())
	return nil
}

// Serve answers on the listener until ctx ends, then finishes the requests it has accepted.
// Close the store only after it returns.
func (r *Receiver) Serve(ctx context.Context, tcp net.Listener) error {
	server := &fasthttp.Server{
		Handler:        r.handle,
		ErrorHandler:   r.handleMalformed,
		HeaderReceived: divertOversized,
		ExpectHandler:  r.handleExpect,
		Logger:         connectionErrors{r.refusals},

		ReadBufferSize:     maxHeaderBytes,
		MaxRequestBodySize: schema.MaxDeliveryBytes,
		StreamRequestBody:  true, // so that readBody, not the library, decides what is buffered
		ReadTimeout:        r.options.Limits.RequestTime,
		WriteTimeout:       r.options.Limits.RequestTime,
		IdleTimeout:        idleTime,

		CloseOnShutdown:              true,
		DisablePreParseMultipartForm: true,
		NoDefaultServerHeader:        true,
		SecureErrorLogMessage:        true,
	}
	listener := net.Listener(&listener{Listener: tcp, limit: r.options.Limits.Connections, refusals: r.refusals})
	if r.secure.Load() != nil {
		listener = tls.NewListener(listener, &tls.Config{
			GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return r.secure.Load(), nil },
		})
	}

	defer context.AfterFunc(ctx, func() { _ = tcp.Close() })()
	err := server.Serve(listener)

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTime)
	defer cancel()
	if errors.Is(server.ShutdownWithContext(grace), context.DeadlineExceeded) {
		return fmt.Errorf("some requests were still unanswered %s after shutdown began", shutdownTime)
	}
	return err
}
