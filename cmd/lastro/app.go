package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/spool"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

// app is what every command shares: the global flags and the standard streams.
type app struct {
	dataDir string
	output  sheet.Options
	// workingAs names the data folder's owner, once root has become that user.
	workingAs string
	puller    sharedPuller

	stdin  io.Reader
	stdout *repeatableOutput
	stderr maskingWriter
	logger *slog.Logger
}

// workspace is an open data folder.
type workspace struct {
	config    *config.Config
	log       *eventlog.Log
	projector *projector.Projector
	logger    *slog.Logger
}

// tenure says whether a process stays.
type tenure bool

const (
	visiting tenure = false
	// following opens at once, and waits for a log that is away.
	following tenure = true
)

// openFolder reads the configuration of a data folder that is to be written to.
func (a *app) openFolder() (*config.Config, error) {
	settings, err := config.Load(a.dataDir)
	if err != nil {
		return nil, err
	}
	return settings, a.becomeOwner()
}

// currentConfig reads the file again, so that new sources, secrets and certificates need no signal.
func (w *workspace) currentConfig() *config.Config {
	if fresh, err := config.Load(w.config.Dir); err == nil {
		return fresh
	}
	return w.config
}

func (a *app) logOptions(settings *config.Config) (eventlog.Options, error) {
	external, err := settings.ExternalLog()
	return eventlog.Options{DataDir: a.dataDir, External: external, Logger: a.logger}, err
}

// withWorkspace opens the data folder for as long as use runs. A command that meets damage in the books runs again, on new ones.
func (a *app) withWorkspace(ctx context.Context, stay tenure, use func(*workspace) error) error {
	settings, err := a.openFolder()
	if err != nil {
		return err
	}
	options, err := a.logOptions(settings)
	if err != nil {
		return err
	}
	options.Resident = stay == following
	log, err := eventlog.Open(ctx, options)
	if err != nil {
		return err
	}
	w := &workspace{settings, log, projector.New(projector.Options{Dir: a.booksDir(), Log: log, Logger: a.logger}), a.logger}
	if stay == visiting {
		err = w.drainSpool(ctx)
	}
	if err == nil {
		if err = use(w); books.IsDamage(err) {
			a.stdout.startAgain()
			err = use(w)
		}
	}
	if closeErr := errors.Join(w.projector.Close(), log.Close()); closeErr != nil && (err == nil || errors.Is(err, errDifferences)) {
		return closeErr
	}
	return err
}

func (w *workspace) drainSpool(ctx context.Context) error {
	return spool.Drain(ctx, w.config.Dir, w.log.AppendAll, w.logger)
}

// spooledBooks are books that have every delivery acknowledged on this machine, for a process that stays.
type spooledBooks struct {
	*projector.Projector
	workspace *workspace
}

func (b spooledBooks) View(ctx context.Context) (*books.View, error) {
	if err := b.workspace.drainSpool(ctx); err != nil {
		return nil, err
	}
	return b.Projector.View(ctx)
}

func (a *app) booksDir() string { return filepath.Join(a.dataDir, "books") }

// viewScope is what --source, --wallet, --environment and --known-at ask for. The zero value is all the books, now.
type viewScope struct {
	wallets books.Selection
	known   knownAt
}

// withView brings the books up to the log's end, checks that the wallets asked for exist, and gives use a snapshot.
func (a *app) withView(ctx context.Context, scope viewScope, use func(*workspace, *books.View) error) error {
	return a.withWorkspace(ctx, visiting, func(w *workspace) error {
		view, err := w.projector.View(ctx)
		if err != nil {
			return err
		}
		defer view.Close()
		if err := w.reconciler(0).CheckSelection(view, scope.wallets); err != nil {
			return err
		}
		then, err := scope.known.rewind(view)
		if err != nil {
			return err
		}
		return use(w, then)
	})
}

// commandBody is a command's RunE.
type commandBody = func(command *cobra.Command, args []string) error

// inWorkspace is the body of a command that works in the open data folder.
func (a *app) inWorkspace(use func(ctx context.Context, w *workspace, args []string) error) commandBody {
	return func(command *cobra.Command, args []string) error {
		return a.withWorkspace(command.Context(), visiting, func(w *workspace) error { return use(command.Context(), w, args) })
	}
}

// showBooks is the body of a command that prints a report of the books, in the scope that its flags will have set.
func (a *app) showBooks(scope *viewScope, read func(*workspace, *books.View) (sheet.Report, error)) commandBody {
	return func(command *cobra.Command, _ []string) error {
		return a.withView(command.Context(), *scope, func(w *workspace, view *books.View) error { return a.show(read(w, view)) })
	}
}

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
		PixOnly: func(source string) bool { return cmp.Or(w.source(source), new(config.Source)).PixOnly },
	}
}

// decisions returns the service that records the workspace's decisions.
func (a *app) decisions(w *workspace, window uint8) *decide.Service {
	return &decide.Service{Reconciler: w.reconciler(window), Log: w.log, Checkpoint: a.signer(w).Checkpoint, FinanceUsers: a.credentials().FinanceUsers}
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
