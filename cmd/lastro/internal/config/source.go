package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Source is one account at a provider. Load fills in the defaults.
type Source struct {
	Name     string          `toml:"-"`
	Provider schema.Provider `toml:"-"`
	dir      string

	ProviderName string      `toml:"provider"`
	Secrets      []SecretRef `toml:"secrets"`
	// RetiredSecrets sign nothing new; they let verify check old deliveries.
	RetiredSecrets []SecretRef        `toml:"retired_secrets"`
	Environment    ledger.Environment `toml:"environment"`
	HeaderPrefix   string             `toml:"header_prefix"`
	// ClientCA turns mutual TLS on. A delivery then needs a secret as well, or only Pix of PixKeys.
	ClientCA    string   `toml:"client_ca"`
	ClientNames []string `toml:"client_names"`
	PixKeys     []string `toml:"pix_keys"`
	// PixOnly says that it is a bank account, of which only the Pix are reconciled.
	PixOnly bool `toml:"pix_only"`
	// SilentAfter is how long it may send nothing before people are told: a duration, "off", or empty for the default.
	SilentAfter string `toml:"silent_after"`
	// API is nil for a source that cannot be pulled.
	API *API `toml:"api"`
}

var (
	plainName    = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)
	headerPrefix = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]{0,63}$`)
)

// CheckSourceName reports whether a name can stand in a URL and in an account's name.
func CheckSourceName(name string) error {
	if !plainName.MatchString(name) {
		return fmt.Errorf("%q cannot name a source: it goes in URLs and account names, so use up to 64 "+
			"unaccented letters, digits, - and _, starting with a letter or a digit", name)
	}
	return nil
}

func (s *Source) complete(name, dir string) (err error) {
	if err := CheckSourceName(name); err != nil {
		return err
	}
	s.Name, s.dir = name, dir
	if s.ProviderName == "" {
		return fmt.Errorf("sources.%s needs a provider: one of %s", name, strings.Join(providers.Names(), ", "))
	}
	if s.Provider, err = providers.Named(strings.ToLower(s.ProviderName)); err != nil {
		return fmt.Errorf("sources.%s.provider: %w", name, err)
	}
	s.ProviderName = s.Provider.Name()

	s.Environment = cmp.Or(s.Environment, ledger.Production)
	if s.Environment != ledger.Production && s.Environment != ledger.Sandbox {
		return fmt.Errorf("sources.%s.environment must be %q or %q", name, ledger.Production, ledger.Sandbox)
	}
	if err := s.checkAuthentication(); err != nil {
		return fmt.Errorf("sources.%s.%w", name, err)
	}
	if s.PixOnly && schema.HasWebhooks(s.Provider) && !s.Provider.Profile().BankAccount {
		return fmt.Errorf("sources.%s.pix_only is for a bank account, and all of an account at %s is reconciled", name, s.ProviderName)
	}
	if s.API != nil {
		if err := s.API.check(s.Provider); err != nil {
			return fmt.Errorf("sources.%s.api: %w", name, err)
		}
	}
	return nil
}

// checkAuthentication refuses a key that would seem to guard the source and would not. Its error starts with the key.
func (s *Source) checkAuthentication() error {
	signer, signs := s.Provider.(schema.Signer)
	_, callsWithCertificate := s.Provider.(schema.PixKeyReader)
	switch {
	case s.ClientCA != "" && !callsWithCertificate:
		return fmt.Errorf("client_ca: %s calls with no certificate", s.ProviderName)
	case s.ClientCA == "" && len(s.PixKeys) > 0:
		return errors.New("pix_keys needs client_ca: a Pix key is no secret, so it shows nothing without the bank's certificate")
	case s.ClientCA == "" && len(s.ClientNames) > 0:
		return errors.New("client_names needs client_ca")
	case !signs && s.HeaderPrefix != "":
		return fmt.Errorf("header_prefix: %s signs nothing", s.ProviderName)
	case !signs:
		return checkPaths("client_ca", s.ClientCA)
	}
	if s.HeaderPrefix = strings.TrimSuffix(cmp.Or(s.HeaderPrefix, signer.HeaderPrefix()), "-") + "-"; !headerPrefix.MatchString(s.HeaderPrefix) {
		return fmt.Errorf("header_prefix must be the start of a header's name, such as %q", signer.HeaderPrefix())
	}
	return nil
}

// Resolve reads the source's current secrets and authorities. It fails if it could verify nothing, or one is missing or empty.
func (s *Source) Resolve() (ingest.Source, error) {
	source := ingest.Source{Name: s.Name, Provider: s.Provider, Environment: s.Environment, HeaderPrefix: s.HeaderPrefix}
	switch {
	case !schema.HasWebhooks(s.Provider):
		return source, fmt.Errorf("source %s has no webhooks: its books come from `lastro import statement`", s.Name)
	case len(s.Secrets)+len(s.PixKeys) == 0 && s.ClientCA != "":
		return source, fmt.Errorf("source %s needs secrets or pix_keys besides client_ca: a bank's certificate does not say whose account it calls for", s.Name)
	case len(s.Secrets)+len(s.PixKeys) == 0:
		return source, fmt.Errorf(`source %s has no secret: add secrets = ["env:NAME"] under [sources.%[1]s] in %s`, s.Name, FileName)
	}
	// The authorities come first, so that a source which fails here has no secret that would verify without them.
	if s.ClientCA != "" {
		authorities, err := readText(resolvePath(s.dir, s.ClientCA))
		if err == nil {
			source.Clients, err = ingest.NewClients(authorities, s.ClientNames)
		}
		if err != nil {
			return source, fmt.Errorf("sources.%s.client_ca: %w", s.Name, err)
		}
		source.PixKeys = s.PixKeys
	}
	for i, ref := range s.Secrets {
		key, err := ref.resolve(s.dir)
		if err != nil {
			return source, fmt.Errorf("source %s, secret %d: %w", s.Name, i+1, err)
		}
		source.Secrets = append(source.Secrets, schema.NewSecret(key))
	}
	return source, nil
}

// AvailableSecrets returns whichever of the current and retired secrets can be read.
func (s *Source) AvailableSecrets() []schema.Secret {
	var secrets []schema.Secret
	for _, ref := range slices.Concat(s.Secrets, s.RetiredSecrets) {
		if key, err := ref.resolve(s.dir); err == nil {
			secrets = append(secrets, schema.NewSecret(key))
		}
	}
	return secrets
}
