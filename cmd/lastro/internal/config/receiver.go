package config

import (
	"cmp"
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
	certificate, err := c.Certificate()
	settings.Certificate = certificate
	return settings, err
}

// Certificate reads the files that [tls] names. It returns nil if there are none.
func (c *Config) Certificate() (*tls.Certificate, error) {
	if c.TLS.Certificate == "" {
		return nil, nil
	}
	chain, chainErr := readText(resolvePath(c.Dir, c.TLS.Certificate))
	key, keyErr := readText(resolvePath(c.Dir, c.TLS.Key))
	certificate, err := tls.X509KeyPair(chain, key)
	if err = cmp.Or(chainErr, keyErr, err); err != nil {
		return nil, fmt.Errorf("[tls]: %w", err)
	}
	return &certificate, nil
}
