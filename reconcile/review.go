package reconcile

import (
	"cmp"
	"context"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

// Review is every difference between the books and the outside as it stands now, closed months included.
// Any period is a slice of it, which is why an item has the same fate whatever period is asked for.
type Review struct {
	// View is the books that were reviewed. It may be a later one than was given.
	View     *books.View
	Calendar *match.Calendar
	// Differences are all of them, accepted or not: the books' own, those that matching left, and the flags on holds.
	Differences []*Difference

	matches     *match.Snapshot
	reconciler  *Reconciler
	now         ledger.Instant
	firstOpen   ledger.Day
	comparisons []*comparison
	byWallet    map[ledger.Wallet]*comparison
	providers   map[string]schema.Provider
	// confirmed has the ids of the books' own exceptions that a statement settles.
	confirmed map[string]bool
	// shownAt has, for those about a time, the other day that a statement gives.
	shownAt map[string]ledger.Instant
	// firstMoved is read when first needed.
	firstMoved map[ledger.Wallet]ledger.Day
}

// Difference is a finding, with when it matters.
type Difference struct {
	Finding
	// Group is what matching left, if that is where it comes from.
	Group *match.Group

	// during is the time in which a period must lie, at least in part, to show it.
	during ledger.Span
	// lag makes it a timing difference until dueAt.
	lag   Lag
	dueAt ledger.Instant
}

// comparison is a scope's imports beside the books.
type comparison struct {
	*match.Scope
	groups  []*openGroup
	opening *books.Opened
	// inBalance has the items that are taken to be in the provider's balance, though no line is theirs.
	inBalance map[[2]int32]bool
	// lateDays had movement after the statement that covers them was taken.
	lateDays map[ledger.Day]bool
	balances
}

// openGroup is a group that the stored counts and balances leave out.
type openGroup struct {
	*match.Group
	difference *Difference
	// ends, if set, is the instant from which it no longer keeps the provider's balance from ours.
	ends ledger.Instant
}

// Review lends the differences of a view. It first brings the stored matches up to it.
func (rc *Reconciler) Review(view *books.View, use func(*Review) error) error {
	matches, err := match.Open(view, match.Options{Window: rc.Window, Latest: rc.latest})
	if err != nil {
		return err
	}
	defer matches.Close()
	r := &Review{
		View: matches.View, Calendar: matches.Calendar, matches: matches, reconciler: rc, now: rc.Now(), byWallet: map[ledger.Wallet]*comparison{},
		providers: map[string]schema.Provider{}, confirmed: map[string]bool{}, shownAt: map[string]ledger.Instant{},
	}
	for _, step := range [...]func() error{r.compareScopes, r.raiseFees, r.raiseAdoptions, r.raiseOwn, r.raiseClocks, r.raiseHolds, func() error { return use(r) }} {
		if err := step(); err != nil || matches.Err() != nil {
			return cmp.Or(matches.Err(), err)
		}
	}
	return nil
}

func (rc *Reconciler) latest(ctx context.Context) (*books.View, error) { return rc.Books.View(ctx) }

// reviewed returns what a query of a review gives.
func reviewed[T any](rc *Reconciler, view *books.View, query func(*Review) (T, error)) (result T, err error) {
	err = rc.Review(view, func(r *Review) (err error) {
		result, err = query(r)
		return err
	})
	return result, err
}

func (r *Review) compareScopes() error {
	openings, err := r.View.Openings()
	if err != nil {
		return err
	}
	if r.firstOpen, err = firstOpenDay(r.View); err != nil {
		return err
	}
	for _, scope := range r.matches.Scopes() {
		c := &comparison{Scope: scope, inBalance: map[[2]int32]bool{}, lateDays: map[ledger.Day]bool{}}
		if r.comparisons = append(r.comparisons, c); scope.Subject == schema.WalletStatement {
			c.opening, r.byWallet[scope.Wallet] = openings[scope.Wallet], c
		}
		if err = r.classifyUnmatched(c); err == nil && scope.Subject == schema.WalletStatement {
			err = r.compareBalances(c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Review) raise(during ledger.Span, finding Finding) *Difference {
	d := &Difference{Finding: finding, during: during}
	r.Differences = append(r.Differences, d)
	return d
}

// isTiming reports whether a difference is still only a matter of timing. That is judged now, whatever the period.
func (r *Review) isTiming(d *Difference) bool { return r.now < d.dueAt }

// lags returns how much later than its line a source may time an operation's event.
func (r *Review) lags(source string, kind ledger.Kind) schema.Lags {
	provider, known := r.providers[source]
	if !known {
		provider, _ = r.reconciler.Provider(r.View, source) // a source that is gone from the configuration has no lags
		r.providers[source] = provider
	}
	if provider == nil {
		return schema.Lags{}
	}
	return provider.Lags(kind)
}

func firstOpenDay(view *books.View) (ledger.Day, error) {
	closed, err := view.ClosedThrough()
	return closed.DayAfter(), err
}

// KeepMatched brings the stored matches up to the books until ctx ends, so that readers find little to do.
func (rc *Reconciler) KeepMatched(ctx context.Context, tail projector.Tail) {
	rc.KeepUp(ctx, tail, match.CatchUp)
}

// KeepUp has a projection of the books catch up whenever they change, until ctx ends.
// To leave the booking of deliveries its speed, it waits for a burst to end, and rests for twenty times as long as it works.
func (rc *Reconciler) KeepUp(ctx context.Context, tail projector.Tail, catchUp func(*books.View) error) {
	const leastRest, restFactor, burstPerRest = time.Second, 20, 2000
	var delivered int64
	for ctx.Err() == nil {
		var reached schema.Position
		began := time.Now()
		// Whatever fails here fails for the next reader too, who reports it.
		err := rc.WithView(ctx, func(view *books.View) error {
			sources, err := view.Sources()
			before := delivered
			began, delivered = time.Now(), 0
			for _, source := range sources {
				delivered += source.Deliveries
			}
			if err != nil || delivered-before > burstPerRest {
				return err
			}
			reached = view.Position
			return catchUp(view)
		})
		select {
		case <-time.After(max(leastRest, restFactor*time.Since(began))):
		case <-ctx.Done():
		}
		if err == nil {
			_, _ = tail.Wait(ctx, reached.Sequence())
		}
	}
}
