package config

import "errors"

// Log names an external NATS cluster that holds the log.
type Log struct {
	URL SecretRef `toml:"url"`
}

func (l *Log) check() error {
	if l.URL == "" {
		return errors.New("[log] needs a url; remove the table to use the embedded log")
	}
	return nil
}
