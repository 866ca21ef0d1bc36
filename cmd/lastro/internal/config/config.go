// Package config reads lastro.toml. No error of this package repeats a secret.
package config

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/reconcile/notify"
	"github.com/lastro-ledger/lastro/schema"
)

// FileName is the configuration's name in the data folder.
const FileName = "lastro.toml"

// DefaultMetricsAddress is used when [metrics] names none.
const DefaultMetricsAddress = "127.0.0.1:9464"

// Config is a checked lastro.toml. Secrets are only named in it: each is read when it is needed,
// so commands that need none work without them.
type Config struct {
	// Dir is the data folder, to which the file's paths are relative.
	Dir string `toml:"-"`

	Sources map[string]*Source `toml:"sources"`
	TLS     TLS                `toml:"tls"`
	Proxy   Proxy              `toml:"proxy"`
	// Log is nil for the embedded log.
	Log *Log `toml:"log"`

	Pull struct {
		// Every is how often serve pulls from the providers; zero is never.
		Every Duration `toml:"every"`
	} `toml:"pull"`
	Metrics struct {
		// Listen is an address, "off", or empty for DefaultMetricsAddress if that is free.
		Listen string `toml:"listen"`
	} `toml:"metrics"`
	Company struct {
		// CNPJ is checked by the export that needs it, so that a mistake in it stops nothing else.
		CNPJ string `toml:"cnpj"`
	} `toml:"company"`
	// AccountCodes maps an account's name, or its first segments, to the company's own code.
	AccountCodes map[string]string `toml:"account_codes"`

	Notify        Notify `toml:"notify"`
	notifications notify.Settings

	Spool      Bound `toml:"spool"`
	Quarantine Bound `toml:"quarantine"`
}

// Bound limits a local store.
type Bound struct {
	// MaxMiB is zero for the store's default.
	MaxMiB uint32 `toml:"max_mib"`
}

// Bytes returns the bound in bytes.
func (b Bound) Bytes() int64 { return int64(b.MaxMiB) << 20 }

// Duration is written as "15m" or "6h".
type Duration struct{ time.Duration }

// UnmarshalText reads what time.ParseDuration does.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(text)); err != nil {
		return errNotDuration
	}
	return nil
}

// Load reads and checks the data folder's lastro.toml.
func Load(dataDir string) (*Config, error) {
	path := filepath.Join(dataDir, FileName)
	text, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist: run `lastro init` to start a ledger there, or name another folder with --data", path)
	}
	if err != nil {
		return nil, err
	}
	config := &Config{Dir: dataDir}
	if err = decode(text, config); err == nil {
		err = config.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

// readText reads a file, honouring a byte-order mark.
func readText(path string) ([]byte, error) {
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), saved)
	return text, err
}

func (c *Config) check() error {
	for _, name := range c.SourceNames() {
		if c.Sources[name] == nil {
			c.Sources[name] = &Source{}
		}
		if err := c.Sources[name].complete(name, c.Dir); err != nil {
			return err
		}
		if c.Sources[name].ClientCA != "" && c.TLS.Certificate == "" && c.Proxy.Addresses == nil {
			return fmt.Errorf("sources.%s.client_ca needs [tls], or a [proxy] that passes the client's certificate on", name)
		}
	}
	if _, err := c.Proxy.settings(); err != nil {
		return err
	}
	if (c.TLS.Certificate == "") != (c.TLS.Key == "") {
		return errors.New("[tls] needs both certificate and key")
	}
	if err := checkPaths("[tls]", c.TLS.Certificate, c.TLS.Key); err != nil {
		return err
	}
	if every := c.Pull.Every.Duration; every != 0 && every < time.Minute {
		return errors.New(`pull.every must be "1m" or more, to stay within the providers' rate limits`)
	}
	if listen := c.Metrics.Listen; listen != "" && listen != "off" {
		if _, _, err := net.SplitHostPort(listen); err != nil {
			return fmt.Errorf(`metrics.listen must be an address such as %q, or "off"`, DefaultMetricsAddress)
		}
	}
	if err := c.checkNotify(); err != nil {
		return err
	}
	if c.Log != nil {
		return c.Log.check()
	}
	return nil
}

// SourceNames returns the sources' names in order.
func (c *Config) SourceNames() []string { return slices.Sorted(maps.Keys(c.Sources)) }

// Source returns the source with that name, or an error that lists the known ones.
func (c *Config) Source(name string) (*Source, error) {
	if source, ok := c.Sources[name]; ok {
		return source, nil
	}
	if len(c.Sources) == 0 {
		return nil, fmt.Errorf("unknown source %q: %s has no sources yet", name, FileName)
	}
	return nil, fmt.Errorf("unknown source %q: %s has %s", name, FileName, strings.Join(c.SourceNames(), ", "))
}

// checkPaths catches a key pasted in place of its path, which the error for a missing file would print.
func checkPaths(table string, paths ...string) error {
	if strings.Contains(strings.Join(paths, ""), "-----BEGIN") {
		return fmt.Errorf("%s takes the paths of files, not their contents", table)
	}
	return nil
}

// resolvePath makes a path from the file relative to the data folder. An empty one stays empty.
func resolvePath(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// TLS names the PEM files with which webhooks are served over HTTPS.
type TLS struct {
	Certificate string `toml:"certificate"`
	Key         string `toml:"key"`
}

// ReceiverSettings reads every source's secrets and the certificate.
func (c *Config) ReceiverSettings() (ingest.Settings, error) {
	var settings ingest.Settings
	for _, name := range c.SourceNames() {
		if !schema.HasWebhooks(c.Sources[name].Provider) {
			continue
		}
		source, err := c.Sources[name].Resolve()
		if err != nil {
			return ingest.Settings{}, err
		}
		settings.Sources = append(settings.Sources, source)
	}
	certificate, err := c.Certificate()
	settings.Certificate = certificate
	settings.Proxy, _ = c.Proxy.settings() // Load has checked it
	return settings, err
}

// Certificate reads the files that [tls] names. It returns nil if there are none.
func (c *Config) Certificate() (*tls.Certificate, error) {
	if c.TLS.Certificate == "" {
		return nil, nil
	}
	certificate, err := ReadKeyPair(resolvePath(c.Dir, c.TLS.Certificate), resolvePath(c.Dir, c.TLS.Key))
	if err != nil {
		return nil, fmt.Errorf("[tls]: %w", err)
	}
	return certificate, nil
}
