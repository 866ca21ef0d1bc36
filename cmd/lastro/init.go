package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

func (a *app) initCommand() *cobra.Command {
	var source, providerName string
	command := &cobra.Command{
		Use:   "init",
		Short: "Start a ledger: write its configuration",
		Long: `Write a commented lastro.toml with one source, and say what to register with the provider.
An existing file is never changed.`,
		Example: "  lastro init\n  lastro init --source conta --provider NAME --data /var/lib/lastro",
		RunE: func(*cobra.Command, []string) error {
			provider, err := providers.Named(strings.ToLower(providerName))
			if err != nil {
				return usagef("--provider: %w", err)
			}
			if err := config.CheckSourceName(source); err != nil {
				return usagef("--source: %w", err)
			}
			if err := a.becomeOwner(); err != nil {
				return err
			}
			variable, err := config.Create(a.dataDir, source, provider)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(a.stdout, "Wrote %s.\n\n%s", filepath.Join(a.dataDir, config.FileName), a.firstSteps(source, variable, provider))
			return err
		},
	}
	command.Flags().StringVar(&source, "source", "loja", "your `name` for the account at the provider")
	command.Flags().StringVar(&providerName, "provider", providers.Names()[0], "the provider's `name`: "+strings.Join(providers.Names(), ", "))
	_ = command.RegisterFlagCompletionFunc("provider", cobra.FixedCompletions(providers.Names(), cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (a *app) firstSteps(source, variable string, provider schema.Provider) string {
	profile := provider.Profile()
	registration := strings.Join(profile.Registration, "\n   ")
	if !schema.HasWebhooks(provider) {
		return fmt.Sprintf("1. %s\n2. Import a statement:\n\n     lastro import statement FILE --source %s --wallet %s --data %q\n",
			registration, source, provider.DefaultWallet(), a.dataDir)
	}
	secret := "'...'"
	if _, signs := provider.(schema.Signer); !signs {
		secret = `"$(openssl rand -hex 32)"   # you choose this one: keep it, and register the same`
	}
	return fmt.Sprintf(`1. Give Lastro a public HTTPS address, by [tls] in that file or behind your proxy.
   The URL of this source is then https://YOUR-HOST%s%s%s
2. %s
3. Put the secret in the environment, and start:

     export %s=%s
     lastro serve --data %q
`, ingest.WebhookPath, source, profile.Query(), registration, variable, secret, a.dataDir)
}
