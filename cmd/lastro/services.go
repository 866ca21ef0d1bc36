package main

import (
	"errors"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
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
