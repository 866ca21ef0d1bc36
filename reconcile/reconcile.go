package reconcile

import (
	"cmp"
	"iter"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

// reading is the one list of differences as it stands now, seen for one period and some wallets.
type reading struct {
	*survey
	stale bool
	view  *books.View
	now   ledger.Instant
	// all has every difference, accepted or not, of any period and wallet: the survey's, the books' own and the flags on holds.
	all       []*finding
	firstOpen ledger.Day

	wallets books.Selection
	during  span
	// endless is set where no last day was asked for, so that even a line dated in the future shows.
	endless bool
}

// lags reports whether a finding is still only a matter of timing. That is judged now, whatever the period.
func (r *reading) lags(f *finding) bool { return r.now < f.ripe }

// shows reports whether a finding is the period's business. What a closed month left unsettled is also the first open day's.
func (r *reading) shows(f *finding) bool {
	reopens := r.firstOpen.Start()
	carried := f.during.from < reopens && f.ripe != never && r.during.has(reopens)
	// What was lost may have been any wallet's.
	return (r.wallets.Has(f.Wallet) || f.Is(ledger.RecordsLost)) && (f.during.meets(r.during) || carried || r.endless && f.during.from > r.during.to)
}

// read looks at every wallet and day.
func (d *Desk) read(view *books.View, need freshness) (r *reading, err error) {
	r = &reading{view: view, now: d.now(), during: span{0, never}}
	if r.firstOpen, err = firstOpenDay(view); err != nil {
		return nil, err
	}
	if r.survey, r.stale, err = d.survey(view, need); err != nil {
		return nil, err
	}
	own, ownErr := r.own()
	holds, holdsErr := r.holds()
	r.all = slices.Concat(own, r.findings, holds)
	return r, cmp.Or(ownErr, holdsErr)
}

func (d *Desk) readQuery(view *books.View, query Query, need freshness) (*reading, error) {
	period := query.Period
	if period.To != 0 && period.From > period.To {
		return nil, Invalid.refuse("bad_period", "the period ends on %s, before it starts on %s", period.To, period.From)
	}
	r, err := d.read(view, need)
	if err != nil {
		return nil, err
	}
	from := cmp.Or(period.From, r.firstOpen)
	if period.To != 0 && period.To < from {
		from = period.To.Month().First() // the first open day is after the period
	}
	r.wallets, r.endless = query.Wallets, period.To == 0
	r.wallets.Environment = cmp.Or(r.wallets.Environment, ledger.Production)
	r.during = spanOf(books.Period{From: from, To: cmp.Or(period.To, max(r.now.Day(), from))})
	return r, nil
}

// Reconcile ties orders to payments, the books to the providers' lines and balances, and payouts to the bank.
func (d *Desk) Reconcile(view *books.View, query Query) (Result, error) {
	return d.reconcile(view, query, recent)
}

func (d *Desk) reconcile(view *books.View, query Query, need freshness) (result Result, err error) {
	r, err := d.readQuery(view, query, need)
	if err != nil {
		return result, err
	}
	result = Result{Position: r.position, Stale: r.stale, Period: r.during.days(), AsOf: min(r.now, r.during.to), Rules: []RuleCount{}}
	if !r.stale {
		result.Position = view.Position
	}
	findings, timing := r.differences()
	if result.Exceptions, err = open(view, findings); err != nil {
		return result, err
	}
	for _, c := range r.checks {
		straddling := r.count(c, &result)
		across, err := r.timings(c, straddling)
		if err != nil {
			return result, err
		}
		timing = append(timing, across...)
	}
	slices.SortStableFunc(timing, func(a, b Timing) int { return cmp.Compare(a.Since, b.Since) })
	result.Timing = timing
	if result.Coverage, err = r.coverage(); err != nil {
		return result, err
	}
	if result.Unchecked, err = r.unchecked(); err != nil {
		return result, err
	}
	result.Bridges, err = r.bridges()
	return result, err
}

// differences returns the period's findings, accepted or not, apart from those that are a matter of timing.
func (r *reading) differences() (findings []*finding, timing []Timing) {
	timing = []Timing{}
	for _, f := range r.all {
		switch {
		case !r.shows(f):
		case r.lags(f):
			timing = append(timing, Timing{f.lag, f.Wallet, f.Amount, f.Reference, f.Since, f.Sides})
		default:
			findings = append(findings, f)
		}
	}
	return findings, timing
}

// open drops the findings that were accepted, and sorts the rest oldest first.
func open(view *books.View, findings []*finding) ([]Finding, error) {
	accepted, err := view.Accepted()
	findings = slices.DeleteFunc(findings, func(f *finding) bool { return accepted.Cover(&f.Exception) })
	slices.SortFunc(findings, func(a, b *finding) int { return books.OldestFirst(&a.Exception, &b.Exception) })
	remaining := make([]Finding, len(findings))
	for i, f := range findings {
		remaining[i] = f.Finding
	}
	return remaining, err
}

func balanced(tie *match.Tie) bool {
	return tie.Verdict == match.Matched || tie.Verdict == match.Cancelled
}

// picks reports whether a balanced tie has a side in the period, and is about one of the wallets.
func (r *reading) picks(c *check, tie *match.Tie) bool {
	if !balanced(tie) || !r.during.meets(span{tie.First, tie.Last}) {
		return false
	}
	if r.wallets == (books.Selection{Environment: ledger.Production}) {
		return c.wallet.Environment != ledger.Sandbox
	}
	if _, items := c.Members(tie); c.subject != schema.WalletStatement && len(items) > 0 {
		return r.wallets.Has(r.survey.wallets[c.facts[items[0]].wallet])
	}
	return r.wallets.Has(c.wallet)
}

func (r *reading) counts(tie *match.Tie) bool {
	return tie.Verdict == match.Matched && (r.during.has(tie.First) || r.during.has(tie.Last))
}

// count adds a check's matches to a result, and returns the ties that lie across the period's edges.
func (r *reading) count(c *check, result *Result) (straddling []int) {
	var counts [match.ByAdoption + 1]int
	for t := range c.Ties {
		if tie := &c.Ties[t]; r.picks(c, tie) {
			if r.counts(tie) {
				counts[tie.Rule]++
			}
			if !r.during.has(tie.First) || !r.during.has(tie.Last) {
				straddling = append(straddling, t)
			}
		}
	}
	for rule, count := range counts {
		if count == 0 {
			continue
		}
		row := RuleCount{Subject: c.subject, Rule: ruleOf(match.Rule(rule))}
		i := slices.IndexFunc(result.Rules, func(other RuleCount) bool { return other.Subject == row.Subject && other.Rule == row.Rule })
		if i < 0 {
			i, result.Rules = len(result.Rules), append(result.Rules, row)
		}
		result.Rules[i].Count += count
		result.Matched += count
	}
	return straddling
}

// timings describes balanced ties whose members have different times.
func (r *reading) timings(c *check, ties []int) ([]Timing, error) {
	if len(ties) == 0 {
		return nil, nil
	}
	sides, err := r.sides(r.view, c, ties, MostListed)
	timings := make([]Timing, len(sides))
	for n, side := range sides {
		timing := Timing{Lag: InFlight, Wallet: c.wallet, Since: c.Ties[ties[n]].First, Sides: side}
		if len(side.Items) == 0 {
			timing.Amount, timing.Reference = side.Lines[0].Amount, nameOf(&side.Lines[0])
		} else {
			item := &side.Items[0]
			timing.Lag, timing.Wallet, timing.Amount, timing.Reference = AcrossMidnight, item.Wallet, item.Amount, item.Operation.ID
			if item.Movement == ledger.RefundPaid && item.At > after(timing.Since, eventLag) {
				timing.Lag = RefundPending
			}
		}
		timings[n] = timing
	}
	return timings, err
}

// matchesPerRead bounds how many matches have their lines and movements in memory at once.
const matchesPerRead = 2000

// Matches yields a period's matches, file by file.
func (d *Desk) Matches(view *books.View, query Query) iter.Seq2[Match, error] {
	return func(yield func(Match, error) bool) {
		r, err := d.readQuery(view, query, recent)
		if err != nil {
			yield(Match{}, err)
			return
		}
		for _, c := range r.checks {
			var ties []int
			for t := range c.Ties {
				if tie := &c.Ties[t]; r.picks(c, tie) && r.counts(tie) {
					ties = append(ties, t)
				}
			}
			for some := range slices.Chunk(ties, matchesPerRead) {
				matches, err := r.matches(view, c, some)
				if err != nil {
					yield(Match{}, err)
					return
				}
				for _, match := range matches {
					if !yield(match, nil) {
						return
					}
				}
			}
		}
	}
}

func (s *survey) matches(view *books.View, c *check, ties []int) (matches []Match, err error) {
	for some := range slices.Chunk(ties, tiesPerRead) {
		sides, err := s.sides(view, c, some, MostListed)
		if err != nil {
			return nil, err
		}
		for n, side := range sides {
			matches = append(matches, Match{ruleOf(c.Ties[some[n]].Rule), side})
		}
	}
	return matches, nil
}
