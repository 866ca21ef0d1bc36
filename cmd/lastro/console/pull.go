package console

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/pull"
)

// pullTime leaves a pull that takes too long the time to say so.
const pullTime = transferTime - time.Minute

func (c *Console) pullRoutes() []route {
	return []route{
		reads("/pull", "pull", c.pullable).as("listPullable", "Which sources have an API to pull from"),
		newRoute(http.MethodPost, "/pull", "pulled", true, c.pull).
			as("pull", "Fetch statements, balances and blocks from the providers, and record them as imports. A source that fails is told in its row",
				textParam("source", "The only source to pull"), dayParam("from", "Fetch from this day on, even where it is covered"),
				flagParam("dry_run", "Fetch and count, and record nothing"),
				textParam("seen", "The latest dry run's digest: record just what that fetched, or refuse with 409")),
	}
}

type pullable struct {
	WithAPI    []string `json:"with_api"`
	WithoutAPI []string `json:"without_api"`
}

func (c *Console) pullable(*request) (pullable, error) {
	sources := pullable{append([]string{}, c.Puller(c.Decisions).Sources()...), []string{}}
	for name := range c.Sources() {
		if !slices.Contains(sources.WithAPI, name) {
			sources.WithoutAPI = append(sources.WithoutAPI, name)
		}
	}
	slices.Sort(sources.WithoutAPI)
	return sources, nil
}

// Field lists the sources that can be pulled.
func (p pullable) Field(on *page) *field {
	list := on.Select("source", "pull.every_source", []string{})
	for _, name := range p.WithAPI {
		list.Options = append(list.Options, option{name, name})
	}
	return list
}

type pulled struct {
	DryRun  bool               `json:"dry_run"`
	Digest  string             `json:"digest,omitempty" doc:"To send back as seen"`
	Wallets []pulledWallet     `json:"wallets"`
	Rules   *decide.RuleResult `json:"rules,omitempty"`
}

type pulledWallet struct {
	ledger.Wallet
	Available ledger.Figure  `json:"available,omitzero" doc:"The provider's"`
	Held      ledger.Figure  `json:"held,omitzero"`
	At        ledger.Instant `json:"at,omitzero"`
	books.Period
	Added    int          `json:"added" doc:"Lines that are new"`
	Recorded bool         `json:"recorded" doc:"In a dry run: it would be"`
	Decision string       `json:"decision,omitempty"`
	Warning  string       `json:"warning,omitempty" doc:"What was left out, in English"`
	Failure  string       `json:"failure,omitempty" doc:"In English"`
	Trouble  pull.Trouble `json:"trouble,omitempty" doc:"The failure's kind: away, credentials, busy, too_long or other"`
}

func (c *Console) pull(r *request) (pulled, error) {
	options := pull.Options{
		By:     decide.By{Author: r.Who.Name, SystemUser: r.Who.SystemUser},
		Source: r.text("source"), From: parsed[ledger.Day](&r.input, "from"), SkipBusy: true,
	}
	done, seen, puller := pulled{DryRun: r.flag("dry_run"), Wallets: []pulledWallet{}}, r.text("seen"), c.Puller(c.Decisions)
	if err := r.check(); err != nil {
		return done, err
	}
	if err := puller.Check(options.Source); err != nil {
		return done, err
	}
	var results []pull.Result
	err := r.awayFromTheBooks(func() (err error) {
		ctx, cancel := context.WithTimeout(r.ctx, pullTime)
		defer cancel()
		switch {
		case done.DryRun:
			results, done.Digest, err = puller.Preview(ctx, options)
		case seen != "":
			results, err = puller.Confirm(ctx, options.By, seen)
		default:
			results = puller.Pull(ctx, options)
		}
		return err
	})
	for _, result := range results {
		done.Wallets = append(done.Wallets, pulledWallet{
			Wallet: result.Wallet, Available: result.Available(), Held: result.Held(),
			At: result.Balance.At, Period: result.Period, Added: result.Added, Recorded: result.Decision != "" || result.Recordable(),
			Decision: result.Decision, Warning: result.Warning, Failure: result.Failure, Trouble: result.Trouble,
		})
	}
	done.Rules = pull.RulesOf(results)
	return done, err
}

// awayFromTheBooks holds no snapshot during work that is slow, since one would keep the books' journal growing.
func (r *request) awayFromTheBooks(work func() error) error {
	r.release()
	err := work()
	var viewErr error
	if r.view, viewErr = r.console.reconciler.Books.View(r.ctx); viewErr != nil {
		return viewErr
	}
	return err
}

// AnyRecorded reports whether there is something to confirm, or whether something was.
func (p pulled) AnyRecorded() bool {
	return p.Rules != nil && p.Rules.Took() || slices.ContainsFunc(p.Wallets, func(w pulledWallet) bool { return w.Recorded })
}

// Failed are the first few that were not pulled in full.
func (p pulled) Failed() []pulledWallet {
	const few = 20
	failed := slices.DeleteFunc(slices.Clone(p.Wallets), func(w pulledWallet) bool { return w.Failure == "" })
	return failed[:min(len(failed), few)]
}

// Answered are those whose balance came, with any that have new lines first.
func (p pulled) Answered() []pulledWallet {
	answered := slices.DeleteFunc(slices.Clone(p.Wallets), func(w pulledWallet) bool { return w.At == 0 })
	slices.SortStableFunc(answered, func(a, b pulledWallet) int { return min(b.Added, 1) - min(a.Added, 1) })
	return answered
}
