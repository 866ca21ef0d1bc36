package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) sendCommand() *cobra.Command {
	var sourceName, address string
	var raw bool
	command := &cobra.Command{
		Use:   "send FILE...",
		Short: "Sign payload files and post them, to try a set-up",
		Long: `Sign payloads with a source's first secret and post them as its provider would.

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
	command.Flags().BoolVar(&raw, "raw", false, "send each file's bytes as they are, unchecked")
	return command
}

// sender posts deliveries as one source's provider.
type sender struct {
	source ingest.Source
	url    *url.URL
	client *http.Client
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
	if strings.Trim(target.Path, "/") == "" {
		target.Path = ingest.WebhookPath + source.Name
	}
	return &sender{source, target, &http.Client{
		Transport: transport,
		Timeout:   30 * time.Second,
		// A redirect would turn the POST into a GET, and is a fault in the set-up being tried.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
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
	for name, value := range s.source.Provider.Sign(s.source.Secrets[0], s.source.HeaderPrefix, body, time.Now()).All() {
		request.Header.Set(name, value)
	}
	response, err := s.client.Do(request)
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
