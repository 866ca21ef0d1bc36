package ingest

import (
	"errors"
	"net"
	"net/http"

	"github.com/valyala/fasthttp"
)

// result is how a request ended.
type result int

const (
	stored result = iota
	badSignature
	badToken
	badCertificate
	staleTimestamp
	tooLarge
	notStored
	unknownSource
	wrongMethod
	headersTooLarge
	tooSlow
	malformed
	resultCount
)

// answers gives each result its metric label, status and text. No text repeats anything from the request.
var answers = [resultCount]struct {
	label  string
	status int
	text   string
}{
	stored:          {"stored", http.StatusOK, "stored\n"},
	badSignature:    {"bad_signature", http.StatusUnauthorized, "the signature is missing or wrong\n"},
	badToken:        {"bad_token", http.StatusUnauthorized, "the token is missing or wrong\n"},
	badCertificate:  {"bad_certificate", http.StatusUnauthorized, "the client certificate is missing or is not trusted\n"},
	staleTimestamp:  {"stale_timestamp", http.StatusUnauthorized, "the timestamp is too far from the receiver's clock\n"},
	tooLarge:        {"too_large", http.StatusRequestEntityTooLarge, "the body is above 1 MiB\n"},
	notStored:       {"not_stored", http.StatusServiceUnavailable, "not stored; try again\n"},
	unknownSource:   {"unknown_source", http.StatusNotFound, "no source receives at this path\n"},
	wrongMethod:     {"wrong_method", http.StatusMethodNotAllowed, "deliveries come by POST\n"},
	headersTooLarge: {"headers_too_large", http.StatusRequestHeaderFieldsTooLarge, "the headers are above 8 KiB\n"},
	tooSlow:         {"too_slow", http.StatusRequestTimeout, "the request took too long to arrive\n"},
	malformed:       {"malformed", http.StatusBadRequest, "the request is not well-formed HTTP/1.1\n"},
}

// resultOfReading names a failure to read a request.
func resultOfReading(err error) result {
	if _, ok := errors.AsType[*fasthttp.ErrSmallBuffer](err); ok {
		return headersTooLarge
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return tooSlow
	}
	switch {
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		return tooLarge
	case errors.Is(err, errNoMemory):
		return notStored
	default:
		return malformed
	}
}
