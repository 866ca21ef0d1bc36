package reconcile

import (
	"cmp"
	"iter"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// periodView is a review as seen for one period and some wallets.
type periodView struct {
	*Review
	wallets books.Selection
	during  ledger.Span
	// endless is set where no last day was asked for, so that even a line dated in the future shows.
	endless bool
}

func (r *Review) during(query Query) (*periodView, error) {
	period := query.Period
	if period.To != 0 && period.From > period.To {
		return nil, Invalid.RefuseField("to", text.BackwardPeriod(period.To, period.From))
	}
	from := cmp.Or(period.From, r.firstOpen)
	if period.To != 0 && period.To < from {
		from = period.To.Month().First() // the first open day is after the period
	}
	query.Wallets.Environment = cmp.Or(query.Wallets.Environment, ledger.Production)
	return &periodView{r, query.Wallets, ledger.Days(from, cmp.Or(period.To, max(r.now.Day(), from))), period.To == 0}, nil
}

// shows reports whether a difference is the period's business. What a closed month left unsettled is also the first open day's.
func (r *periodView) shows(f *Difference) bool {
	reopens := r.firstOpen.Start()
	carried := f.during.From < reopens && f.dueAt != ledger.Never && r.during.Has(reopens)
	// What was lost may have been any wallet's.
	return (r.wallets.Has(f.Wallet) || f.Is(ledger.RecordsLost)) && (f.during.Meets(r.during) || carried || r.endless && f.during.From > r.during.To)
}

// Reconcile compares orders with payments, the books with the providers' lines and balances, and payouts with the bank.
func (rc *Reconciler) Reconcile(view *books.View, query Query) (Result, error) {
	return reviewed(rc, view, func(r *Review) (Result, error) { return r.Result(query) })
}

// Result is what Reconcile returns.
func (r *Review) Result(query Query) (Result, error) {
	period, err := r.during(query)
	if err != nil {
		return Result{}, err
	}
	return period.result()
}

func (r *periodView) result() (result Result, err error) {
	result = Result{Position: r.View.Position, Period: books.DaysOf(r.during), AsOf: min(r.now, r.during.To)}
	differences, timing := r.differences()
	if result.Exceptions, err = Unaccepted(r.View, differences); err != nil {
		return result, err
	}
	result.Rules, result.Matched = r.count()
	across, err := r.timings(r.straddling())
	if err != nil {
		return result, err
	}
	result.Timing = append(slices.Clip(timing), across...)
	slices.SortStableFunc(result.Timing, func(a, b Timing) int { return cmp.Compare(a.Since, b.Since) })
	if result.Coverage, err = r.coverage(); err != nil {
		return result, err
	}
	if result.Unchecked, err = r.unchecked(); err != nil {
		return result, err
	}
	result.Bridges, err = r.bridges()
	return result, err
}

// differences returns the period's, accepted or not, apart from those that are a matter of timing.
func (r *periodView) differences() (due []*Difference, timing []Timing) {
	timing = []Timing{}
	for _, f := range r.Differences {
		switch {
		case !r.shows(f):
		case r.isTiming(f):
			timing = append(timing, Timing{f.lag, f.Wallet, f.Amount, f.Reference, f.Since, f.Sides})
		default:
			due = append(due, f)
		}
	}
	return due, timing
}

// Unaccepted returns the findings of the differences that no acceptance covers, oldest first.
func Unaccepted(view *books.View, differences []*Difference) ([]Finding, error) {
	accepted, err := view.Accepted()
	differences = slices.DeleteFunc(slices.Clone(differences), func(f *Difference) bool { return accepted.Cover(&f.Exception) })
	slices.SortFunc(differences, func(a, b *Difference) int { return books.OldestFirst(&a.Exception, &b.Exception) })
	remaining := make([]Finding, len(differences))
	for i, f := range differences {
		remaining[i] = f.Finding
	}
	return remaining, err
}

// selects reports whether a group is about one of the period's wallets.
func (r *periodView) selects(g *match.Group) bool {
	if len(g.Items) > 0 {
		return r.wallets.Has(r.matches.WalletOf(&g.Items[0]))
	}
	wallet := g.Scope.Wallet
	wallet.Environment = cmp.Or(wallet.Environment, ledger.Production)
	return r.wallets.Has(wallet)
}

// counts reports whether a group is one of the period's matches.
func (r *periodView) counts(g *match.Group) bool {
	return g.Verdict == match.Matched && (r.during.Has(g.From) || r.during.Has(g.To)) && r.selects(g)
}

// matchCounts returns the period's matches by scope, wallet and rule.
func (r *periodView) matchCounts() []match.Count {
	counts := slices.DeleteFunc(r.matches.Counts(books.DaysOf(r.during)), func(count match.Count) bool { return !r.wallets.Has(count.Wallet) })
	for _, c := range r.comparisons {
		adopted := match.Count{Scope: c.Scope, Wallet: c.Wallet, Rule: match.ByAdoption}
		for _, g := range c.groups {
			if r.counts(g.Group) {
				adopted.Groups++
			}
		}
		if adopted.Groups > 0 {
			counts = append(counts, adopted)
		}
	}
	return counts
}

// count returns the period's matches by sort of file and rule, and in all.
func (r *periodView) count() (rules []RuleCount, matched int) {
	counts := r.matchCounts()
	slices.SortFunc(counts, func(a, b match.Count) int {
		order := []schema.Subject{schema.WalletStatement, schema.BankStatement, schema.Orders}
		return cmp.Or(slices.Index(order, a.Scope.Subject)-slices.Index(order, b.Scope.Subject), cmp.Compare(a.Rule, b.Rule))
	})
	rules = []RuleCount{}
	for i, count := range counts {
		if i == 0 || count.Rule != counts[i-1].Rule || count.Scope.Subject != counts[i-1].Scope.Subject {
			rules = append(rules, RuleCount{Subject: count.Scope.Subject, Rule: ruleOf(count.Rule)})
		}
		rules[len(rules)-1].Count += count.Groups
		matched += count.Groups
	}
	return rules, matched
}

// selected returns the comparisons that may have groups about the period's wallets.
func (r *periodView) selected() []*comparison {
	return slices.DeleteFunc(slices.Clone(r.comparisons), func(c *comparison) bool { return c.Subject == schema.WalletStatement && !r.wallets.Has(c.Wallet) })
}

// straddling returns the balanced groups that lie across the period's start or end.
func (r *periodView) straddling() (groups []*match.Group) {
	var scopes []*match.Scope
	for _, c := range r.selected() {
		scopes = append(scopes, c.Scope)
	}
	atStart, atEnd := r.matches.AllAcross(scopes, r.during.From-1), r.matches.AllAcross(scopes, r.during.To)
	for _, c := range r.selected() {
		groups = append(groups, atStart[c.Scope]...)
		for _, g := range atEnd[c.Scope] {
			if r.during.Has(g.From) {
				groups = append(groups, g)
			}
		}
		for _, g := range c.groups {
			if g.Balanced() && g.Meets(r.during) && (!r.during.Has(g.From) || !r.during.Has(g.To)) {
				groups = append(groups, g.Group)
			}
		}
	}
	return slices.DeleteFunc(groups, func(g *match.Group) bool { return !r.selects(g) })
}

// timings describes balanced groups whose members have different times.
func (r *Review) timings(groups []*match.Group) ([]Timing, error) {
	sides, err := r.Sides(MostListed, groups...)
	timings := make([]Timing, len(sides))
	for n, side := range sides {
		timing := Timing{Lag: InFlight, Wallet: groups[n].Scope.Wallet, Since: groups[n].From, Sides: side}
		if len(side.Items) == 0 {
			timing.Amount, timing.Reference = side.Lines[0].Amount, nameOf(&side.Lines[0])
		} else {
			item := &side.Items[0]
			timing.Lag, timing.Wallet, timing.Amount, timing.Reference = AcrossMidnight, item.Wallet, item.Amount, item.Operation.ID
			if item.Movement == ledger.RefundPaid && item.At > timing.Since.Add(match.EventLag) {
				timing.Lag = RefundPending
			}
		}
		timings[n] = timing
	}
	return timings, err
}

// Matches yields a period's matches: scope by scope, and within one in order of time, with its adoptions last.
func (rc *Reconciler) Matches(view *books.View, query Query) iter.Seq2[Match, error] {
	return func(yield func(Match, error) bool) {
		stopped := false
		err := rc.Review(view, func(r *Review) error {
			period, err := r.during(query)
			var groups []*match.Group
			flush := func() {
				var matches []Match
				matches, err = r.asMatches(groups)
				groups, stopped = nil, slices.ContainsFunc(matches, func(m Match) bool { return !yield(m, nil) })
			}
			if err != nil {
				return err
			}
			for g := range period.matched {
				if groups = append(groups, g); len(groups) == groupsPerRead {
					if flush(); stopped || err != nil {
						return err
					}
				}
			}
			flush()
			return err
		})
		if err != nil && !stopped {
			yield(Match{}, err)
		}
	}
}

func (r *periodView) matched(yield func(*match.Group) bool) {
	for _, c := range r.selected() {
		for g := range r.matches.Balanced(c.Scope, r.during) {
			if r.counts(g) && !yield(g) {
				return
			}
		}
		for _, g := range c.groups {
			if r.counts(g.Group) && !yield(g.Group) {
				return
			}
		}
	}
}
