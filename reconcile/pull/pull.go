// Package pull fetches what the providers' APIs say of each wallet and records it as imports,
// so that reconciling finds the webhooks that never came.
package pull

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// sourceTimeout leaves room for a first statement of many thousands of pages.
const sourceTimeout = 2 * time.Hour

// Source is one credential at a provider.
type Source struct {
	Name        string
	Provider    schema.Provider
	Environment ledger.Environment
	// BaseURL is empty for the provider's own. The caller has checked that it is safe for secrets.
	// TokenURL likewise, where tokens come from elsewhere.
	BaseURL, TokenURL string
	// Wallet names the wallet where a credential is one wallet. It may be empty if the books have just one under the source.
	Wallet string
	// Credentials is called for each new token.
	Credentials func() (Credentials, error)
}

// Credentials are a Login or a Key, as the provider takes.
type Credentials struct {
	schema.Login
	Key string
	// TLS, if set, has the client's certificate, or the authority that signed the server's.
	TLS *tls.Config
}

// Options are those of one pull.
type Options struct {
	By decide.By
	// From, if set, is the first day to fetch. Otherwise each wallet carries on from where it is covered.
	From ledger.Day
	// Scheduled holds back whatever only confirms the books, to be recorded together later.
	Scheduled bool
	// Source, if set, is the only one to pull.
	Source string
	// SkipBusy fails a source that another pull is at. Otherwise this one waits its turn.
	SkipBusy bool
}

// Result is what a pull did for one wallet. Its wallet has no name if the source failed before that was known.
type Result struct {
	ledger.Wallet
	// Balance is the provider's. Its At is zero if it gives none, or it could not be read.
	Balance schema.StatedBalance
	// Imported has no Decision if nothing was recorded.
	importing.Imported
	// Warning is something that was left out. Failure is why the wallet was not pulled, or not in full.
	Warning, Failure string
	// Trouble is the kind of the Failure.
	Trouble Trouble

	// fetched is what a dry run would have imported.
	fetched []importing.Import
}

// Available returns the provider's balance as its own dashboard has it.
func (r Result) Available() ledger.Figure {
	return ledger.Figure{Value: r.Balance.Available - r.Balance.Blocked, Given: r.Balance.At != 0}
}

// Held returns what the provider holds or has blocked.
func (r Result) Held() ledger.Figure {
	return ledger.Figure{Value: r.Balance.Held.Value + r.Balance.Blocked, Given: r.Balance.Held.Given || r.Balance.Blocked != 0}
}

// Recordable reports whether a dry run found something to record.
func (r Result) Recordable() bool { return r.fetched != nil }

// RulesOf puts together what the standing rules did in each source, or returns nil if they did nothing.
func RulesOf(results []Result) (all *decide.RuleResult) {
	for _, result := range results {
		if rules := result.Rules; rules != nil {
			all = cmp.Or(all, &decide.RuleResult{Taken: []decide.RuleLine{}, Left: []decide.RuleLine{}})
			all.Automatic += rules.Automatic
			all.Taken, all.Left = append(all.Taken, rules.Taken...), append(all.Left, rules.Left...)
			if all.Failure == "" {
				all.Failure, all.Why = rules.Failure, rules.Why
			}
		}
	}
	return all
}

// Puller pulls from some sources, and keeps their tokens between pulls. It is safe for concurrent use.
type Puller struct {
	reconciler *reconcile.Reconciler
	importer   *importing.Importer
	sources    []*source
	previews   previews
}

// source is a Source with what is remembered between pulls.
type source struct {
	Source
	// busy is held during a pull, and guards the rest.
	busy   sync.Mutex
	client *client
	// followedUp is when the open items were last looked up.
	followedUp ledger.Instant
	// seen has the balance that each wallet's last pull read, recorded or not.
	seen map[string]schema.StatedBalance
}

func (s *source) whole() ledger.Wallet {
	return ledger.Wallet{Source: s.Name, Environment: s.Environment}
}

// New returns a puller that records through a service, and goes by its clock.
func New(decisions *decide.Service, sources ...Source) *Puller {
	p := &Puller{reconciler: decisions.Reconciler, importer: importing.New(decisions)}
	for _, settings := range sources {
		settings.Environment = cmp.Or(settings.Environment, ledger.Production)
		p.sources = append(p.sources, &source{Source: settings, seen: map[string]schema.StatedBalance{}})
	}
	return p
}

func (p *Puller) now() ledger.Instant { return p.reconciler.Now() }

// Sources returns their names.
func (p *Puller) Sources() (names []string) {
	for _, s := range p.sources {
		names = append(names, s.Name)
	}
	return names
}

// Check refuses a pull of one source, or of all if the name is empty, that has no API to ask.
func (p *Puller) Check(source string) error {
	if len(p.sources) == 0 || source != "" && !slices.Contains(p.Sources(), source) {
		return reconcile.Conflict.RefuseField("source", text.NoAPI(cmp.Or(source, "NAME")))
	}
	return nil
}

// Pull pulls from every source at once, so that one that fails or stalls costs the others nothing.
func (p *Puller) Pull(ctx context.Context, options Options) []Result {
	results, round := make([][]Result, len(p.sources)), p.newRound(ctx, options)
	var group sync.WaitGroup
	for i, s := range p.sources {
		if options.Source != "" && options.Source != s.Name {
			continue
		}
		group.Go(func() {
			if !options.SkipBusy {
				s.busy.Lock()
			} else if !s.busy.TryLock() {
				results[i] = []Result{{Wallet: s.whole(), Failure: "another pull of this source is under way", Trouble: Busy}}
				return
			}
			defer s.busy.Unlock()
			results[i] = round.pull(ctx, s)
		})
	}
	group.Wait()
	return slices.Concat(results...)
}

// round is one pull of all the sources.
type round struct {
	*Puller
	Options
	// open reconciles the open months, once for all the sources that ask.
	open func() (reconcile.Result, error)
}

func (p *Puller) newRound(ctx context.Context, options Options) *round {
	options.By.NewWallet = true // a wallet is imported only once the provider has answered for it
	return &round{p, options, sync.OnceValues(func() (reconcile.Result, error) {
		return inView(ctx, p.reconciler, func(view *books.View) (reconcile.Result, error) {
			return p.reconciler.Reconcile(view, reconcile.Query{})
		})
	})}
}

// inView reads one snapshot. None stays open during a request, since it would keep the books' journal growing.
func inView[T any](ctx context.Context, reconciler *reconcile.Reconciler, read func(*books.View) (T, error)) (result T, err error) {
	err = reconciler.WithView(ctx, func(view *books.View) (err error) {
		result, err = read(view)
		return err
	})
	return result, err
}

// job is one source's part in a round.
type job struct {
	*round
	*source
	// pendingRefunds and unpaid are the open items to look up, if it is time to.
	pendingRefunds []schema.Line
	unpaid         []string
	// unrecorded is what a dry run would have imported.
	unrecorded []importing.Import
}

func (r *round) pull(ctx context.Context, s *source) (results []Result) {
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	j, whole := &job{round: r, source: s}, Result{Wallet: s.whole()}
	if err := j.connect(); err != nil {
		whole.Failure, whole.Trouble = err.Error(), Other
		return []Result{whole}
	}
	names, err := j.wallets(ctx)
	if _, refused := errors.AsType[loginError](err); refused || len(names) == 0 {
		whole.Failure, whole.Trouble = s.client.redact(err), troubleOf(ctx, err)
		return []Result{whole}
	}
	var warning error
	if refusal, is := errors.AsType[*schema.APIRefusal](err); is && refusal.Status == http.StatusForbidden {
		warning, err = fmt.Errorf("only the main wallet is pulled: %w", refusal), nil
	}
	leftOut, followErr := j.listOpenItems(ctx)
	warning, err = errors.Join(warning, leftOut), errors.Join(err, followErr)

	var unreached []string
	var why error
	for _, name := range names {
		result := whole
		result.Name = name
		walletErr := j.pullWallet(ctx, &result)
		// The first wallet always has a result, since it carries what concerns the whole source.
		if _, is := errors.AsType[schema.OutOfReachError](walletErr); is && results != nil {
			unreached, why = append(unreached, name), walletErr
			continue
		}
		err = errors.Join(err, walletErr)
		result.Failure, result.Trouble = s.client.redact(err), troubleOf(ctx, err)
		results, err = append(results, result), nil
	}
	if unreached != nil {
		warning = errors.Join(warning, fmt.Errorf("not pulled: %s: %w", firstNames(unreached), why))
	}
	results[0].Warning = s.client.redact(warning)
	// They run even if nothing was new, since a line that waited for its webhook may have fallen due.
	results[0].Rules = r.importer.ApplyRules(ctx, r.By, books.Selection(whole.Wallet), j.unrecorded)
	return results
}

// firstNames keeps a warning short at a marketplace, which has a wallet for each seller.
func firstNames(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func (j *job) connect() error {
	provider, hasAPI := j.Provider.(schema.Puller)
	switch {
	case j.client != nil:
	case !hasAPI:
		return fmt.Errorf("%s has no API to pull from", j.Provider.Name())
	case j.BaseURL == "" && (provider.BaseURL() == "" || j.Environment != ledger.Production):
		return fmt.Errorf("set base_url under [sources.%s.api]: Lastro knows no %s address for %s", j.Name, j.Environment, j.Provider.Name())
	default:
		j.client = newClient(provider, cmp.Or(j.BaseURL, provider.BaseURL()), j.TokenURL, j.checkedCredentials, func() time.Time { return j.now().Time() })
	}
	return nil
}

// checkedCredentials refuses a credential of the other environment, whose money would be recorded as this one's.
// It runs for each token, because a credential can be replaced while serve runs.
func (s *source) checkedCredentials() (Credentials, error) {
	credentials, err := s.Credentials()
	if reader, reads := s.Provider.(schema.CredentialReader); reads && err == nil {
		if theirs := reader.EnvironmentOf(credentials.ClientID); theirs != "" && theirs != s.Environment {
			return Credentials{}, fmt.Errorf("this is a %s credential, and the source is %s: give a %[2]s one under [sources.%s.api]", theirs, s.Environment, s.Name)
		}
	}
	return credentials, err
}

// wallets returns the names of the credential's wallets. With an error it may still return some.
func (j *job) wallets(ctx context.Context) ([]string, error) {
	if lister, lists := j.Provider.(schema.WalletLister); lists {
		return lister.Wallets(ctx, j.client)
	}
	if name := cmp.Or(j.Wallet, j.Provider.DefaultWallet()); name != "" {
		return []string{name}, nil
	}
	return inView(ctx, j.reconciler, func(view *books.View) (names []string, _ error) {
		for _, wallet := range view.Wallets(books.Selection{Source: j.Name, Environment: j.Environment}) {
			names = append(names, wallet.Name)
		}
		if len(names) != 1 {
			return nil, fmt.Errorf("the API does not say which wallet a credential is, and the books have %s under this source: "+
				"set wallet under [sources.%s.api] to the account id in its webhooks", cmp.Or(strings.Join(names, " and "), "none"), j.Name)
		}
		return names, nil
	})
}

func (j *job) pullWallet(ctx context.Context, result *Result) error {
	past, err := inView(ctx, j.reconciler, func(view *books.View) (*past, error) { return readPast(view, result.Wallet, j.From, j.now()) })
	if err != nil {
		return err
	}
	found := &findings{at: j.now(), Import: importing.Import{
		Subject: schema.WalletStatement, Wallet: result.Wallet, File: j.Provider.Name() + " API", Partial: true,
	}}
	// The balance comes first, so that the lines fetched after it have everything that it includes.
	if reader, reads := j.Provider.(schema.BalanceReader); reads {
		balance, err := reader.Balance(ctx, j.client, result.Name)
		if err != nil {
			return err
		}
		found.at = j.now()
		balance.At, balance.Moved = found.at, min(cmp.Or(balance.Moved, found.at), found.at)
		result.Balance, found.Statement.Balances = balance, []schema.StatedBalance{balance}
	}

	var partial error
	switch provider := j.Provider.(type) {
	case schema.StatementPager:
		// Without its lines a balance could not be told from a refund that awaits its webhook.
		if err := j.fetchStatement(ctx, provider, past, found); err != nil {
			return err
		}
	case schema.DailyStatements:
		days, err := j.fetchDays(ctx, provider, past, found)
		if err == nil && days != nil {
			err = j.record(ctx, *days, result)
		}
		if err != nil {
			return err
		}
		partial = j.lookUpToday(ctx, provider, found)
	case schema.LookupAPI:
		partial = j.lookUp(ctx, provider, past, found)
	}

	due, err := inView(ctx, j.reconciler, func(view *books.View) (bool, error) { return j.due(view, past, found) })
	if due && err == nil {
		err = j.record(ctx, found.Import, result)
	}
	return errors.Join(partial, err)
}

func (j *job) record(ctx context.Context, fetched importing.Import, result *Result) error {
	imported, err := j.importer.Import(ctx, j.By, fetched)
	if result.add(imported); err == nil && j.By.DryRun {
		j.unrecorded, result.fetched = append(j.unrecorded, fetched), append(result.fetched, fetched)
	}
	return err
}

// add counts in one of the wallet's imports. The first, which has the days, gives the decision.
func (r *Result) add(imported importing.Imported) {
	if r.Decision == "" && r.Period == (books.Period{}) {
		r.Imported = imported
	} else {
		r.Added, r.Decision = r.Added+imported.Added, cmp.Or(r.Decision, imported.Decision)
	}
}

// findings are what one wallet's answers came to.
type findings struct {
	importing.Import
	// at is the instant as of which they hold.
	at ledger.Instant
	// fresh counts the lines that say something new. Urgent is set if one is known not to be routine.
	fresh  int
	urgent bool
}
