package config

import (
	"errors"
	"fmt"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
)

// Log names an external NATS cluster that holds the log. eventlog.External describes each setting.
type Log struct {
	// URL may hold a password, so it is written like a secret.
	URL SecretRef `toml:"url"`

	CredentialsFile string    `toml:"credentials_file"`
	User            string    `toml:"user"`
	Password        SecretRef `toml:"password"`
	Token           SecretRef `toml:"token"`

	CAFile   string `toml:"ca_file"`
	CertFile string `toml:"cert_file"`
	KeyFile  string `toml:"key_file"`

	Stream        string `toml:"stream"`
	Replicas      uint8  `toml:"replicas"`
	AllowUnsynced bool   `toml:"allow_unsynced"`
}

func (l *Log) check() error {
	switch {
	case l.URL == "":
		return errors.New("[log] needs a url; remove the table to use the embedded log")
	case (l.CertFile == "") != (l.KeyFile == ""):
		return errors.New("[log] needs both cert_file and key_file, or neither")
	case l.Stream != "" && !plainName.MatchString(l.Stream):
		return errors.New("log.stream must be up to 64 unaccented letters, digits, - and _")
	}
	return checkPaths("[log]", l.CredentialsFile, l.CAFile, l.CertFile, l.KeyFile)
}

// ExternalLog reads the cluster's credentials. It returns nil for the embedded log.
func (c *Config) ExternalLog() (*eventlog.External, error) {
	l := c.Log
	if l == nil {
		return nil, nil
	}
	var failures []error
	resolve := func(key string, ref SecretRef) string {
		if ref == "" {
			return ""
		}
		value, err := ref.resolve(c.Dir)
		if err != nil {
			failures = append(failures, fmt.Errorf("log.%s: %w", key, err))
		}
		return value
	}
	external := &eventlog.External{
		URL:             resolve("url", l.URL),
		CredentialsFile: resolvePath(c.Dir, l.CredentialsFile),
		User:            l.User,
		Password:        resolve("password", l.Password),
		Token:           resolve("token", l.Token),
		CAFile:          resolvePath(c.Dir, l.CAFile),
		CertFile:        resolvePath(c.Dir, l.CertFile),
		KeyFile:         resolvePath(c.Dir, l.KeyFile),
		Stream:          l.Stream,
		Replicas:        int(l.Replicas),
		AllowUnsynced:   l.AllowUnsynced,
	}
	return external, errors.Join(failures...)
}
