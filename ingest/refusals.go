package ingest

import (
	"context"
	"log/slog"
	"net/netip"
	"strings"
	"sync/atomic"

	"golang.org/x/time/rate"
)

// refusalLog writes why requests were refused, and no text of the client's choosing.
// Each result has its own allowance, so a flood of one cannot hide another.
type refusalLog struct {
	logger      *slog.Logger
	requests    [resultCount]allowance
	connections allowance
}

// allowance lets through a burst of twenty lines, then one a second.
type allowance struct {
	limiter *rate.Limiter
	skipped atomic.Int64
}

func newRefusalLog(logger *slog.Logger) *refusalLog {
	newLimiter := func() *rate.Limiter { return rate.NewLimiter(1, 20) }
	log := &refusalLog{logger: logger, connections: allowance{limiter: newLimiter()}}
	for i := range log.requests {
		log.requests[i].limiter = newLimiter()
	}
	return log
}

func (l *refusalLog) request(why result, source string, sender netip.Addr, cause error) {
	level := slog.LevelWarn
	if why == notStored {
		level = slog.LevelError
	}
	l.write(&l.requests[why], level, "delivery refused",
		slog.Int("status", answers[why].status), slog.String("source", source),
		slog.String("from", sender.String()), slog.String("cause", cause.Error()))
}

func (l *refusalLog) connection(cause string) {
	l.write(&l.connections, slog.LevelWarn, "connection dropped", slog.String("cause", cause))
}

func (l *refusalLog) write(allowed *allowance, level slog.Level, message string, attributes ...slog.Attr) {
	if !allowed.limiter.Allow() {
		allowed.skipped.Add(1)
		return
	}
	if skipped := allowed.skipped.Swap(0); skipped > 0 {
		attributes = append(attributes, slog.Int64("more_not_logged", skipped))
	}
	l.logger.LogAttrs(context.Background(), level, message, attributes...)
}

// connectionErrors takes the HTTP library's log. Its lines may quote a request, and requests are
// logged where they are refused, so only failed TLS handshakes are reported, in our own words.
type connectionErrors struct{ log *refusalLog }

func (c connectionErrors) Printf(_ string, arguments ...any) {
	for _, argument := range arguments {
		if err, ok := argument.(error); ok && strings.Contains(err.Error(), "tls: ") {
			c.log.connection("the TLS handshake failed: the client sent plain HTTP or does not accept the certificate")
		}
	}
}
