package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) sendCommand() *cobra.Command {
	var sourceName, address, certificate, key string
	var raw bool
	command := &cobra.Command{
		Use:   "send FILE...",
		Short: "Post payload files as their provider would, to try a set-up",
		Long: `Post payloads as a source's provider would, with its first secret.

A file holds one JSON object, several in a row, or an array of them; - is standard input. All
files are checked before anything is sent. What is sent stays in the log for good and is booked
like any delivery, so try made-up payloads on a scratch ledger.`,
		Example: "  lastro send payment.json\n  lastro send --source loja --url https://pix.example.com payloads/*.json",
		RunE: func(command *cobra.Command, files []string) error {
			settings, err := config.Load(a.dataDir)
			if err != nil {
				return err
			}
			to, err := newSender(settings, sourceName, address)
			if err != nil {
				return err
			}
			if certificate != "" {
				if err := to.present(certificate, key); err != nil {
					return err
				}
			}
			var payloads []payload
			for _, file := range files {
				more, err := a.readPayloads(file, raw)
				if err != nil {
					return err
				}
				payloads = append(payloads, more...)
			}
			for sent, payload := range payloads {
				if err := to.post(command.Context(), payload.body); err != nil {
					return fmt.Errorf("%s (%d of %d stored before it): %w", payload.origin, sent, len(payloads), err)
				}
			}
			return a.print(sheet.Facts().Count("stored", len(payloads)).Text("url", to.url.Redacted()).Report())
		},
	}
	command.Flags().StringVar(&sourceName, "source", "", "the source's `name`; needed if there are several")
	command.Flags().StringVar(&address, "url", "", "the receiver's `URL`, with or without "+ingest.WebhookPath+"NAME (default "+defaultWebhookAddress+")")
	command.Flags().StringVar(&certificate, "certificate", "", "a client certificate's PEM `file`, for a source with client_ca")
	command.Flags().StringVar(&key, "key", "", "its key's PEM `file`, if that is not in the same one")
	command.Flags().BoolVar(&raw, "raw", false, "send each file's bytes as they are, unchecked")
	return command
}

// sender posts deliveries as one source's provider.
type sender struct {
	source    ingest.Source
	url       *url.URL
	client    *http.Client
	transport *http.Transport
}

func newSender(settings *config.Config, sourceName, address string) (*sender, error) {
	if names := settings.SourceNames(); sourceName == "" {
		if len(names) != 1 {
			return nil, usagef("name a source with --source; %s has %q", config.FileName, names)
		}
		sourceName = names[0]
	}
	configured, err := settings.Source(sourceName)
	if err != nil {
		return nil, err
	}
	source, err := configured.Resolve()
	if err != nil {
		return nil, err
	}

	scheme, transport := "http://", http.DefaultTransport.(*http.Transport).Clone()
	own, err := settings.Certificate()
	if err != nil {
		return nil, err
	}
	if own != nil {
		scheme, transport.TLSClientConfig = "https://", trusting(own.Leaf, address == "")
	}
	address = cmp.Or(address, defaultWebhookAddress)
	if !strings.Contains(address, "://") {
		address = scheme + address
	}
	target, err := url.Parse(address)
	if err != nil || target.Host == "" {
		return nil, usagef("--url must be an address such as http://%s", defaultWebhookAddress)
	}
	if target.RawQuery = ""; strings.Trim(target.Path, "/") == "" { // a query may have the secret, and this address is shown
		target.Path = ingest.WebhookPath + source.Name
	}
	return &sender{source, target, &http.Client{
		Transport: transport,
		Timeout:   30 * time.Second,
		// A redirect would turn the POST into a GET, and is a fault in the set-up being tried.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, transport}, nil
}

func (s *sender) present(certificatePath, keyPath string) error {
	certificate, err := config.ReadKeyPair(certificatePath, keyPath)
	if err != nil {
		return fmt.Errorf("--certificate: %w", err)
	}
	s.transport.TLSClientConfig = cmp.Or(s.transport.TLSClientConfig, new(tls.Config))
	s.transport.TLSClientConfig.Certificates = []tls.Certificate{*certificate}
	return nil
}

// authenticate adds the signature or the token.
func (s *sender) authenticate(request *http.Request, body []byte) {
	signer, signs := s.source.Provider.(schema.Signer)
	switch profile := s.source.Provider.Profile(); {
	case len(s.source.Secrets) == 0:
	case signs:
		for name, value := range signer.Sign(s.source.Secrets[0], s.source.HeaderPrefix, body, time.Now()).All() {
			request.Header.Set(name, value)
		}
	case profile.TokenHeader != "":
		request.Header.Set(profile.TokenHeader, s.source.Secrets[0].Token())
	default:
		request.URL.RawQuery = url.Values{profile.TokenQuery: {s.source.Secrets[0].Token()}}.Encode()
	}
}

// trusting accepts the ledger's own certificate beside the system's authorities.
// On loopback it is expected under its public name.
func trusting(own *x509.Certificate, loopback bool) *tls.Config {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AddCert(own)
	settings := &tls.Config{RootCAs: roots}
	if loopback && len(own.DNSNames) > 0 {
		settings.ServerName = own.DNSNames[0]
	}
	return settings
}

func (s *sender) post(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	s.authenticate(request, body)
	response, err := s.client.Do(request)
	if failure, is := errors.AsType[*url.Error](err); is {
		failure.URL = s.url.Redacted()
	}
	if err != nil {
		return errors.Join(err, errors.New("check that `lastro serve` is running there, or give its address with --url"))
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 200)) // it only adorns an error
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %d %q", s.url.Redacted(), response.StatusCode, bytes.TrimSpace(answer))
	}
	return nil
}

// maxPayloadFileBytes bounds one file given to send, which holds all of them in memory.
const maxPayloadFileBytes = 64 << 20

type payload struct {
	origin string
	body   []byte
}

// readPayloads reads a file given to send. Unless raw, it refuses whatever is not a payload,
// since the log would keep that for good.
func (a *app) readPayloads(name string, raw bool) ([]payload, error) {
	input := a.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	if !raw {
		input = transform.NewReader(input, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	}
	text, err := io.ReadAll(io.LimitReader(input, maxPayloadFileBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxPayloadFileBytes:
		return nil, fmt.Errorf("%s is above %d MiB; split it", name, maxPayloadFileBytes>>20)
	case raw:
		return []payload{{name, text}}, nil
	case !utf8.Valid(text):
		return nil, fmt.Errorf("%s is not UTF-8; save it as that", name)
	}

	bodies, err := splitJSON(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; nothing was sent", name, err)
	}
	payloads := make([]payload, len(bodies))
	for i, body := range bodies {
		payloads[i] = payload{fmt.Sprintf("%s, payload %d", name, i+1), body}
		if body[0] != '{' || len(body) > schema.MaxDeliveryBytes {
			return nil, fmt.Errorf("%s is not a JSON object of at most 1 MiB; nothing was sent", payloads[i].origin)
		}
	}
	return payloads, nil
}

// splitJSON returns the values of a text, and of its arrays, each as it is written there.
func splitJSON(text []byte) (values []json.RawMessage, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var value json.RawMessage
		start := decoder.InputOffset()
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF) && len(values) == 0:
			return nil, errors.New("it holds no payload")
		case errors.Is(err, io.EOF):
			return values, nil
		case err != nil:
			return nil, locateSyntaxError(text, start, err)
		case value[0] == '[':
			var items []json.RawMessage
			_ = json.Unmarshal(value, &items) // it has just been read as a valid array
			values = append(values, items...)
		default:
			values = append(values, value)
		}
	}
}

// locateSyntaxError adds the line to the error of the value that begins at start.
// It parses that value again, because a Decoder's own offsets skip what lies between values.
func locateSyntaxError(text []byte, start int64, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], new(json.RawMessage))); ok {
		start += syntax.Offset - 1
	}
	return fmt.Errorf("line %d is not valid JSON (%w)", 1+bytes.Count(text[:max(start, 0)], []byte("\n")), err)
}
