package config

import (
	"crypto/tls"
	"fmt"

	"github.com/lastro-ledger/lastro/ingest"
)

// TLS names the PEM files with which webhooks are served over HTTPS.
type TLS struct {
	Certificate string `toml:"certificate"`
	Key         string `toml:"key"`
}

// ReceiverSettings reads every source's secrets and the certificate.
func (c *Config) ReceiverSettings() (ingest.Settings, error) {
	var settings ingest.Settings
	for _, name := range c.SourceNames() {
		source, err := c.Sources[name].Resolve()
		if err != nil {
			return ingest.Settings{}, err
		}
		settings.Sources = append(settings.Sources, source)
	}
	if c.TLS.Certificate != "" {
		certificate, err := c.TLS.load(c.Dir)
		if err != nil {
			return ingest.Settings{}, fmt.Errorf("[tls]: %w", err)
		}
		settings.Certificate = &certificate
	}
	return settings, nil
}

func (t TLS) load(dir string) (tls.Certificate, error) {
	certificate, err := readText(resolvePath(dir, t.Certificate))
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := readText(resolvePath(dir, t.Key))
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(certificate, key)
}
