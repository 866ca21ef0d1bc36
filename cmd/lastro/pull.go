package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/pull"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) pullCommand() *cobra.Command {
	var options pull.Options
	command := &cobra.Command{
		Use:   "pull",
		Short: "Fetch statements, balances and blocks from the providers' APIs",
		Long: `Fetch what the providers say of each wallet, and record it as an import: whichever of its
statement, balance, blocks and received Pix its API has, or the payments of orders that look unpaid.

A missed webhook then shows in lastro exceptions, ready to adopt. Each wallet carries on from
where it is covered, and nothing is recorded if nothing is new. If one source fails, the others
are still recorded and the exit status is 1.`,
		Example: "  lastro pull\n  lastro pull --source matriz --from 2026-09-01",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace, _ []string) error {
			if _, err := w.config.Source(options.Source); err != nil && options.Source != "" {
				return err
			}
			puller := pull.New(a.decisions(w, 0), pullSources(w.config)...)
			if err := puller.Check(options.Source); err != nil {
				return err
			}
			results := puller.Pull(ctx, options)
			var failures []error
			for _, result := range results {
				name := strings.TrimSpace(result.Source + " " + result.Name)
				if result.Warning != "" {
					fmt.Fprintf(a.stderr, "%s: %s\n", name, result.Warning)
				}
				if result.Failure != "" {
					failures = append(failures, fmt.Errorf("%s: %s", name, result.Failure))
				}
				failures = append(failures, rulesFailure(result.Rules))
			}
			return errors.Join(a.print(pullReport(results, options.By.DryRun)), errors.Join(failures...))
		}),
	}
	command.Flags().StringVar(&options.Source, "source", "", "pull only the source with this `name`")
	textFlag(command, &options.From, "from", "fetch from this `day` on, even where it is covered")
	byFlags(command, &options.By)
	command.Flags().BoolVar(&options.By.DryRun, "dry-run", false, "fetch, count and show what standing rules would take, and record nothing")
	return command
}

// pullSources returns the sources that have an API.
func pullSources(settings *config.Config) (sources []pull.Source) {
	for _, name := range settings.SourceNames() {
		if s := settings.Sources[name]; s.API != nil {
			sources = append(sources, pull.Source{
				Name: name, Provider: s.Provider, Environment: s.Environment,
				BaseURL: s.API.BaseURL, TokenURL: s.API.TokenURL, Wallet: s.API.Wallet, Credentials: s.Credentials,
			})
		}
	}
	return sources
}

// sharedPuller is the one that the schedule and the console both use, so that they share
// each source's tokens and rate limit, and never pull it at once.
type sharedPuller struct {
	mutex   sync.Mutex
	current *pull.Puller
	// apis are the settings that it was made from.
	apis map[string]pulledAPI
}

type pulledAPI struct {
	config.API
	provider    string
	environment ledger.Environment
}

// of returns the puller, which is a new one if the sources' APIs have been changed.
func (s *sharedPuller) of(settings *config.Config, decisions *decide.Service) *pull.Puller {
	apis := map[string]pulledAPI{}
	for name, source := range settings.Sources {
		if source.API != nil {
			apis[name] = pulledAPI{*source.API, source.ProviderName, source.Environment}
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.current == nil || !maps.Equal(apis, s.apis) {
		s.current, s.apis = pull.New(decisions, pullSources(settings)...), apis
	}
	return s.current
}

// forget drops the tokens, since a reload may follow a change of credentials.
func (s *sharedPuller) forget() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.current = nil
}

// pullOnSchedule pulls as often as the configuration says, until ctx ends. Nothing that goes wrong is returned.
func (a *app) pullOnSchedule(ctx context.Context, settings *config.Config, decisions *decide.Service) {
	defer a.puller.forget()
	if every := settings.Pull.Every.Duration; every != 0 {
		puller := a.puller.of(settings, decisions)
		if err := puller.Check(""); err != nil {
			a.logger.Warn("pull.every has no effect", "cause", err)
		} else {
			puller.Every(ctx, every, decide.By{Author: "lastro serve"}, a.logger)
		}
	}
	<-ctx.Done()
}

func pullReport(results []pull.Result, dryRun bool) sheet.Report {
	rules := pull.RulesOf(results)
	facts := sheet.Facts()
	addRuleCounts(facts, rules)
	wallets := sheet.List("wallets", results, func(row *sheet.Row, r *pull.Result) {
		row.Wallet(r.Wallet).Figure("available", r.Available())
		row.Figure("held", r.Held()).Count("added", r.Added).Text("decision", r.Decision)
		row.Wide().Instant("at", r.Balance.At).Day("from", r.From).Day("to", r.To).Text("warning", r.Warning).Text("failure", r.Failure)
	})
	return facts.Report(append([]sheet.Table{wallets}, ruleTables(rules, dryRun)...)...)
}
