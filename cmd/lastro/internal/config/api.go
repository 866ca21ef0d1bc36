package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"

	"github.com/lastro-ledger/lastro/reconcile/notify"
	"github.com/lastro-ledger/lastro/reconcile/pull"
	"github.com/lastro-ledger/lastro/schema"
)

// API is a source's REST access.
type API struct {
	// BaseURL is empty for the provider's usual one, and TokenURL for the usual path under it.
	BaseURL      string    `toml:"base_url"`
	TokenURL     string    `toml:"token_url"`
	ClientID     SecretRef `toml:"client_id"`
	ClientSecret SecretRef `toml:"client_secret"`
	Scope        string    `toml:"scope"`
	SecretInBody bool      `toml:"secret_in_body"`
	// APIKey replaces the client's id and secret at a provider that issues no tokens.
	APIKey SecretRef `toml:"api_key"`
	// Certificate and Key are the client's own. CAFile is the authority that signed the server's, if the system does not know it.
	Certificate string `toml:"certificate"`
	Key         string `toml:"key"`
	CAFile      string `toml:"ca_file"`
	// Wallet is the account's id, where a credential is one wallet. It is empty for the only one that the source's webhooks have named.
	Wallet string `toml:"wallet"`
}

func (a *API) check(provider schema.Provider) error {
	_, hasAPI := provider.(schema.Puller)
	_, takesKey := provider.(schema.KeyTaker)
	switch {
	case !hasAPI:
		return fmt.Errorf("the provider %s has no API: remove this table", provider.Name())
	case takesKey && (a.APIKey == "" || a.ClientID+a.ClientSecret != ""):
		return fmt.Errorf("%s takes an api_key, and no client_id or client_secret", provider.Name())
	case !takesKey && (a.ClientID == "" || a.ClientSecret == "" || a.APIKey != ""):
		return errors.New("both client_id and client_secret are needed, and no api_key")
	case a.Key != "" && a.Certificate == "":
		return errors.New("key needs its certificate")
	}
	return cmp.Or(checkAddress("base_url", a.BaseURL), checkAddress("token_url", a.TokenURL), checkPaths("it", a.Certificate, a.Key, a.CAFile))
}

func checkAddress(key, text string) error {
	address, err := url.Parse(text)
	if text == "" || err == nil && address.Host != "" && address.User == nil &&
		(address.Scheme == "https" || address.Scheme == "http" && notify.IsLoopback(address.Hostname())) {
		return nil
	}
	return fmt.Errorf("%s must be an https:// address with no password in it; http:// is only for this machine", key)
}

// Credentials reads those of a source that has an API.
func (s *Source) Credentials() (credentials pull.Credentials, err error) {
	a := s.API
	if a == nil {
		return credentials, fmt.Errorf("source %s has no API access: add [sources.%[1]s.api] to %s", s.Name, FileName)
	}
	read := func(key string, ref SecretRef) (secret string) {
		if ref != "" && err == nil {
			if secret, err = ref.resolve(s.dir); err != nil {
				err = fmt.Errorf("sources.%s.api.%s: %w", s.Name, key, err)
			}
		}
		return secret
	}
	credentials.Login = schema.Login{ClientID: read("client_id", a.ClientID), ClientSecret: read("client_secret", a.ClientSecret), Scope: a.Scope, InBody: a.SecretInBody}
	if credentials.Key = read("api_key", a.APIKey); err != nil || a.Certificate+a.CAFile == "" {
		return credentials, err
	}
	if credentials.TLS, err = a.clientTLS(s.dir); err != nil {
		err = fmt.Errorf("sources.%s.api: %w", s.Name, err)
	}
	return credentials, err
}

func (a *API) clientTLS(dir string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if a.Certificate != "" {
		certificate, err := ReadKeyPair(resolvePath(dir, a.Certificate), resolvePath(dir, a.Key))
		if err != nil {
			return nil, err
		}
		// Always offered: some banks list other authorities than the one that signed it.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return certificate, nil }
	}
	if a.CAFile != "" {
		authorities, err := readText(resolvePath(dir, a.CAFile))
		if config.RootCAs = x509.NewCertPool(); err != nil || !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, cmp.Or(err, errors.New("ca_file holds no certificate in PEM"))
		}
	}
	return config, nil
}

// ReadKeyPair reads a certificate and its key from PEM files. With no key's path, both are in the first.
func ReadKeyPair(certificatePath, keyPath string) (*tls.Certificate, error) {
	chain, chainErr := readText(certificatePath)
	key, keyErr := readText(cmp.Or(keyPath, certificatePath))
	if err := cmp.Or(chainErr, keyErr); err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, fmt.Errorf("%w; the files must be PEM, which `openssl pkcs12 -in FILE.p12 -nodes -out FILE.pem` makes of a .p12", err)
	}
	return &certificate, nil
}
