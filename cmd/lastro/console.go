package main

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/console"
	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/reconcile"
)

const defaultConsoleAddress = "127.0.0.1:8081"

// consoleSite is where the console is served. With no listener it is not.
type consoleSite struct {
	address  string
	url      *url.URL
	listener net.Listener
}

func (s *consoleSite) flags(command *cobra.Command) {
	command.Flags().StringVar(&s.address, "console", "", "the console's `address`, or off (default "+defaultConsoleAddress+")")
	command.Flags().Func("console-url", "the `URL` at which people open the console, if it has a host name", func(text string) (err error) {
		s.url, err = url.Parse(text)
		if err != nil || s.url.Hostname() == "" || s.url.Scheme != "http" && s.url.Scheme != "https" || len(s.url.Path) > len("/") {
			return errors.New("write a scheme and a host with no path, such as https://lastro.example.com")
		}
		return nil
	})
}

// listenForConsole opens the site's port, which is never the one that the providers reach.
func (a *app) listenForConsole(site *consoleSite, webhooks net.Listener) (err error) {
	_, asked, _ := net.SplitHostPort(site.address) // listening reports a bad address
	if _, public, _ := net.SplitHostPort(webhooks.Addr().String()); asked == public {
		return usagef("--console must not use the webhooks' port, %s", public)
	}
	site.listener, err = a.listenAside("console", site.address, defaultConsoleAddress)
	return err
}

// serveConsole answers until ctx ends. Providers do not resend, so no fault of its own may stop the receiver.
func (a *app) serveConsole(ctx context.Context, w *workspace, desk *reconcile.Desk, site consoleSite) {
	if site.listener == nil {
		return
	}
	defer site.listener.Close()
	// Reading the file again shows new sources, secrets and certificates with no signal.
	current := func() *config.Config {
		if fresh, err := config.Load(a.dataDir); err == nil {
			return fresh
		}
		return w.config
	}
	server, err := console.New(console.Options{
		Desk: desk, Credentials: a.credentials(), ScratchDir: a.dataDir, URL: site.url, Logger: a.logger,
		Sources: func() map[string]ledger.Environment {
			environments := map[string]ledger.Environment{}
			for name, source := range current().Sources {
				environments[name] = source.Environment
			}
			return environments
		},
		Secrets: func() audit.Secrets { return (&workspace{config: current()}).auditSecrets() },
	})
	if err == nil {
		var certificate func() (*tls.Certificate, error)
		address := &url.URL{Scheme: "http", Host: site.listener.Addr().String()}
		switch tcp, _ := site.listener.Addr().(*net.TCPAddr); {
		case tcp.IP.IsLoopback():
		case w.config.TLS.Certificate != "":
			address.Scheme, certificate = "https", func() (*tls.Certificate, error) { return current().Certificate() }
		case site.url == nil || site.url.Scheme != "https":
			a.logger.Warn("the console is plain HTTP beyond this machine, so passwords cross the network in the clear; set [tls], or put a TLS proxy in front")
		}
		a.logger.Info("serving the console", "url", address.String())
		if credentials, err := a.credentials().Read(); err == nil && len(credentials.Users) == 0 {
			a.logger.Info("nobody can sign in yet; run `lastro user add NAME --role finance`")
		}
		err = server.Serve(ctx, site.listener, certificate)
	}
	if err != nil {
		a.logger.Error("the console has stopped; deliveries are still being stored", "error", err)
	}
}
