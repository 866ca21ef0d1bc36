package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/statement"
)

// reconciler returns one for the workspace. A window of zero is the logged one.
func (w *workspace) reconciler(window uint8) *reconcile.Reconciler {
	return &reconcile.Reconciler{
		Books: w.projector, Window: int(window),
		ProviderOf: func(source string) string {
			if configured := w.source(source); configured != nil {
				return configured.Provider.Name()
			}
			return ""
		},
	}
}

// decisions returns the service that records the workspace's decisions.
func (a *app) decisions(w *workspace, window uint8) *decide.Service {
	return &decide.Service{Reconciler: w.reconciler(window), Log: w.log, Checkpoint: a.signer(w).Checkpoint}
}

// source returns a configured source, even one added since this process began, or nil.
func (w *workspace) source(name string) *config.Source {
	if known := w.config.Sources[name]; known != nil {
		return known
	}
	return w.currentConfig().Sources[name]
}

// inSource gives a wallet its source's environment, unless it names one.
func (w *workspace) inSource(wallet ledger.Wallet) ledger.Wallet {
	if source := w.source(wallet.Source); source != nil && wallet.Environment == "" {
		wallet.Environment = source.Environment
	}
	return wallet
}

// asUsage turns the refusal of a request that is wrong in itself into wrong usage.
func asUsage(err error) error {
	switch refusal, refused := errors.AsType[*reconcile.Refusal](err); {
	case !refused || refusal.Ground != reconcile.Invalid:
		return err
	case refusal.Code == "no_reason":
		return usagef("give a --reason: it is recorded with the decision")
	default:
		return usageError{err}
	}
}

// windowFlag adds --window, for commands that match.
func windowFlag(command *cobra.Command, days *uint8) {
	command.Flags().Uint8Var(days, "window", 0, "for a look, other business `days` than lastro settings has for how late a line may be dated")
}

// oneWalletFlags adds the flags that name exactly one wallet.
func oneWalletFlags(command *cobra.Command, wallet *ledger.Wallet) {
	walletFlags(command, (*books.Selection)(wallet))
	required(command, "source", "wallet")
}

func required(command *cobra.Command, flags ...string) {
	for _, name := range flags {
		_ = command.MarkFlagRequired(name) // it fails only for a flag that does not exist
	}
}

func parseTyped(text string) (ledger.Money, error) {
	amount, err := statement.ParseTyped(text)
	if errors.Is(err, ledger.ErrNotANumber) {
		err = fmt.Errorf("%q is not an amount such as 1499.20 or 1.499,20", text)
	}
	return amount, err
}

func moneyFlag(command *cobra.Command, amount *ledger.Money, name, usage string) {
	command.Flags().Func(name, usage, func(text string) (err error) {
		*amount, err = parseTyped(text)
		return err
	})
}

func figureFlag(command *cobra.Command, figure *ledger.Figure, name, usage string) {
	command.Flags().Func(name, usage, func(text string) error {
		amount, err := parseTyped(text)
		*figure = ledger.Given(amount)
		return err
	})
}
