package main

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/cmd/lastro/console"
	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ingest/quarantine"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/export"
	"github.com/lastro-ledger/lastro/reconcile/pull"
	"github.com/lastro-ledger/lastro/schema"
)

// installation gives the console what it needs of the configuration, which is read afresh each time.
func (a *app) installation(w *workspace, webhooks webhookSite) console.Installation {
	return console.Installation{
		Webhooks: func() map[string]console.Webhook { return webhooks.ofSources(w.currentConfig()) },
		Refusals: a.refusals(w),
		Puller:   func(decisions *decide.Service) *pull.Puller { return a.puller.of(w.currentConfig(), decisions) },
		Company:  func() export.Company { return companyOf(w.currentConfig()) },
		Signer:   a.signer(w),
	}
}

func (a *app) refusals(w *workspace) *quarantine.Watch {
	return &quarantine.Watch{DataDir: a.dataDir, Append: w.log.AppendAll, Logger: a.logger, Sources: func() map[string]ingest.Source {
		sources := map[string]ingest.Source{}
		for name, source := range w.currentConfig().Sources {
			sources[name], _ = source.Resolve() // one whose secret cannot be read verifies nothing
		}
		return sources
	}}
}

// webhookSite is where deliveries come in.
type webhookSite struct {
	// listening is the URL of the receiver's own port, and public the one that the operator says leads there.
	listening, public string
}

func (s *webhookSite) listenOn(listener net.Listener, settings *config.Config) {
	if s.listening = "http://" + listener.Addr().String(); settings.TLS.Certificate != "" {
		s.listening = "https://" + listener.Addr().String()
	}
}

// setPublic takes a path too, since a proxy may serve the receiver under one.
func (s *webhookSite) setPublic(text string) error {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" ||
		address.User != nil || strings.ContainsAny(text, "?#") || strings.Contains(address.Path+"/", ingest.WebhookPath) {
		return errors.New("write what comes before " + ingest.WebhookPath + "SOURCE, such as https://pix.example.com")
	}
	s.public = strings.TrimRight(address.String(), "/")
	return nil
}

// base returns what comes before a source's path, and who can reach it.
func (s *webhookSite) base() (string, console.Reach) {
	if s.public != "" {
		return s.public, console.Public
	}
	scheme, hostPort, _ := strings.Cut(s.listening, "://")
	switch listener, _ := netip.ParseAddrPort(hostPort); { // a listener wrote it
	case listener.Addr().IsLoopback():
		return s.listening, console.ThisMachine
	case listener.Addr().IsUnspecified():
		return scheme + "://" + reachable(hostPort), console.EveryInterface
	}
	return s.listening, console.OneInterface
}

func (s *webhookSite) ofSources(settings *config.Config) map[string]console.Webhook {
	base, reach := s.base()
	webhooks := map[string]console.Webhook{}
	for name, source := range settings.Sources {
		if !schema.HasWebhooks(source.Provider) {
			webhooks[name] = console.Webhook{Secrets: []console.SecretPlace{}}
			continue
		}
		_, unreadable := source.Resolve()
		webhook := console.Webhook{URL: base + ingest.WebhookPath + name + source.Provider.Profile().Query(), Reach: reach, Secrets: []console.SecretPlace{}, SecretsSet: unreadable == nil}
		for _, secret := range source.Secrets {
			kept, place := secret.Place(settings.Dir)
			webhook.Secrets = append(webhook.Secrets, console.SecretPlace{Kept: kept, Name: place})
		}
		webhook.Secrets = slices.Compact(webhook.Secrets)
		webhooks[name] = webhook
	}
	return webhooks
}

// reachable turns a listener's address into one that this machine can open: that of every interface is not.
func reachable(hostPort string) string {
	if listener, err := netip.ParseAddrPort(hostPort); err == nil && listener.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), listener.Port()).String()
	}
	return hostPort
}
