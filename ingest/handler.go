package ingest

import (
	"bytes"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// route is a source with what each of its requests needs worked out once.
type route struct {
	Source
	profile     schema.Profile
	proxy       Proxy
	headerNames []string
	metrics     *sourceMetrics
}

func newRoute(source Source, proxy Proxy, metrics *sourceMetrics) *route {
	route := &route{Source: source, profile: source.Provider.Profile(), proxy: proxy, metrics: metrics}
	if signer, signs := source.Provider.(schema.Signer); signs {
		for _, name := range signer.HeaderNames() {
			route.headerNames = append(route.headerNames, source.HeaderPrefix+name)
		}
	}
	return route
}

// credentials picks out what a request shows in place of a signature.
func (r *route) credentials(request *fasthttp.RequestCtx) (shown credentials) {
	read := func(token string) {
		// A provider that adds its suffix to the whole URL adds it to the token.
		if token = strings.TrimSuffix(token, r.profile.Suffix); token != "" && !slices.Contains(shown.tokens, token) {
			shown.tokens = append(shown.tokens, token)
		}
	}
	if name := r.profile.TokenHeader; name != "" {
		read(string(request.Request.Header.Peek(name)))
	}
	if name := r.profile.TokenQuery; name != "" {
		// People register a secret in base64 as it is, and its plus signs are then no spaces.
		token := string(request.QueryArgs().Peek(name))
		read(token)
		read(strings.ReplaceAll(token, " ", "+"))
	}
	if r.Clients != nil {
		shown.chain = r.proxy.chainOf(request)
	}
	return shown
}

// headers picks out the provider's own. A proxy's may hold credentials and are never kept.
func (r *route) headers(request *fasthttp.RequestHeader) schema.Headers {
	lines := make([]byte, 0, 512)
	for _, name := range r.headerNames {
		if value := request.Peek(name); len(value) > 0 {
			lines = append(append(lines, name...), ": "...)
			lines = append(append(lines, value...), '\n')
		}
	}
	return schema.Headers(lines)
}

// routeOf returns nil when the path names no source.
func (r *Receiver) routeOf(request *fasthttp.RequestCtx) *route {
	name, isWebhook := bytes.CutPrefix(request.Path(), []byte(WebhookPath))
	if !isWebhook {
		return nil
	}
	name = bytes.TrimSuffix(name, []byte("/"))
	source, _, _ := bytes.Cut(name, []byte("/"))
	route := (*r.routes.Load())[string(source)]
	if suffix := name[len(source):]; route != nil && len(suffix) > 0 && string(suffix) != route.profile.Suffix {
		return nil
	}
	return route
}

func (r *Receiver) handle(request *fasthttp.RequestCtx) {
	switch route := r.routeOf(request); {
	case route != nil && request.IsPost():
		r.receive(request, route)
	case route != nil && route.profile.Probes && (request.IsGet() || request.IsHead()):
		request.SetBodyString("ready\n")
	case route != nil:
		request.Response.Header.Set(fasthttp.HeaderAllow, http.MethodPost)
		r.refuseUnread(request, route, wrongMethod)
	case string(request.Path()) == "/readyz":
		r.reportReadiness(request)
	default:
		r.refuseUnread(request, nil, unknownSource)
	}
}

func (r *Receiver) receive(request *fasthttp.RequestCtx, route *route) {
	body, reserved, err := r.readBody(request)
	if reserved > 0 {
		defer r.bodyMemory.Release(reserved)
	}
	if err != nil {
		r.refuseUnread(request, route, resultOfReading(err))
		return
	}

	received := request.Time()
	delivery := schema.Record{
		Kind:        schema.KindDelivery,
		At:          ledger.InstantOf(received),
		Source:      route.Name,
		Provider:    route.Provider.Name(),
		Environment: route.Environment,
		Headers:     route.headers(&request.Request.Header),
		Body:        body,
	}
	shown := route.credentials(request)
	if err := route.authenticate(&delivery, shown); err != nil {
		if r.options.Quarantine != nil && schema.IsMismatch(err) {
			shown.keep(&delivery)
			r.options.Quarantine.Offer(delivery, senderOf(request))
		}
		if r.options.Refused != nil {
			r.options.Refused(route.Name, delivery.At, err)
		}
		r.refuse(request, route, resultOfVerifying(err), err)
		return
	}
	connectionOf(request).trust()
	if r.options.Quarantine != nil {
		r.options.Quarantine.Trust(senderOf(request))
	}

	if err := r.options.Store(delivery); err != nil {
		r.failedAt.Store(time.Now().UnixNano())
		r.refuse(request, route, notStored, err)
		return
	}
	if r.failedAt.Load() != 0 {
		r.failedAt.Store(0)
	}
	route.metrics.acknowledged(received)
	request.SetBodyString(answers[stored].text)
}

func (r *Receiver) reportReadiness(request *fasthttp.RequestCtx) {
	if time.Since(time.Unix(0, r.failedAt.Load())) < unreadyTime || r.options.Ready != nil && r.options.Ready() != nil {
		request.Error("deliveries are not being stored\n", http.StatusServiceUnavailable)
		return
	}
	request.SetBodyString("ready\n")
}

// divertOversized sends a request that states too long a body to handleExpect, as if its client
// had asked first. Otherwise the library would wait for the body's first 8 KiB.
func divertOversized(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	if header.ContentLength() > schema.MaxDeliveryBytes {
		header.Set(fasthttp.HeaderExpect, "100-continue")
	}
	return fasthttp.RequestConfig{}
}

// handleExpect refuses a body that is stated to be too large, before any of it is read.
func (r *Receiver) handleExpect(request *fasthttp.RequestCtx) int {
	switch route := r.routeOf(request); {
	case request.Request.Header.ContentLength() <= schema.MaxDeliveryBytes:
		return http.StatusContinue
	case route == nil:
		r.refuseUnread(request, nil, unknownSource)
	default:
		r.refuseUnread(request, route, tooLarge)
	}
	return request.Response.StatusCode()
}

func (r *Receiver) handleMalformed(request *fasthttp.RequestCtx, err error) {
	r.refuseUnread(request, nil, resultOfReading(err))
}

// refuseUnread refuses a request whose client may still be sending.
// The cause logged is our own text, since the HTTP library's errors may quote the request.
func (r *Receiver) refuseUnread(request *fasthttp.RequestCtx, route *route, why result) {
	request.SetConnectionClose()
	connectionOf(request).lingerOnClose()
	r.refuse(request, route, why, errors.New(strings.TrimSpace(answers[why].text)))
}

func (r *Receiver) refuse(request *fasthttp.RequestCtx, route *route, why result, cause error) {
	answer := answers[why]
	request.SetStatusCode(answer.status)
	request.SetBodyString(answer.text)

	source, metrics := "", r.metrics.noSource
	if route != nil {
		source, metrics = route.Name, route.metrics
	}
	metrics.results[why].Inc()
	r.refusals.request(why, source, senderOf(request), cause)
}

// senderOf returns the client's address. A peer on a private network is taken to be our own proxy,
// and the address that it appended to X-Forwarded-For is believed; those before it are the client's word.
func senderOf(request *fasthttp.RequestCtx) netip.Addr {
	peer := connectionOf(request).peer
	if !peer.IsLoopback() && !peer.IsPrivate() {
		return peer
	}
	lines := request.Request.Header.PeekAll(fasthttp.HeaderXForwardedFor)
	if len(lines) == 0 {
		return peer
	}
	hops := lines[len(lines)-1]
	client, err := netip.ParseAddr(string(bytes.TrimSpace(hops[bytes.LastIndexByte(hops, ',')+1:])))
	if err != nil {
		return peer
	}
	return client.WithZone("").Unmap() // a zone is free text
}
