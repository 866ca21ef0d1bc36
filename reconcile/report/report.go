// Package report turns the books into what finance reads. Each report is typed values, for the
// console, and a table of cells, for every file format. All go by booking day and are of one environment.
package report

import (
	"cmp"
	"iter"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// Scope says what a report is about.
type Scope struct {
	// Wallets are those of production unless it names the sandbox.
	Wallets books.Selection
	// Period is in booking days.
	Period books.Period
	// Filter narrows the report of items.
	Filter ItemFilter
}

// Reporter makes the reports of one scope. It lives as long as its view and is not safe for concurrent use.
type Reporter struct {
	Scope
	// View is what the reports read. For a closed period it is the books as the close left them.
	View *books.View
	// Close is the decision that closed the period's last day, or nil while that day is open.
	Close *books.Decision
	// Owners has the wallets' owners and readable names, as View knows them.
	Owners *books.Owners
	// Reconciler finds the open items for Aging. The default is the zero Reconciler.
	Reconciler *reconcile.Reconciler
	// AccountsIn is the language of accounts' names in tables and journals. By default they are as commands know them.
	AccountsIn text.Language
	// Progress, if set, is told in days how far each pass over the period's entries has come.
	Progress projector.Progress

	latest *books.View
	closes []books.Decision
	// sortedAtOnce bounds the memory of a listing by amount, which reads the period once for each so many rows.
	sortedAtOnce int
}

// New returns the reporter for a scope. Pass a rewound view for what was known earlier.
func New(view *books.View, scope Scope) (*Reporter, error) {
	scope.Wallets.Environment = cmp.Or(scope.Wallets.Environment, ledger.Production)
	closes, err := view.ActiveDecisions(schema.KindClose)
	r := &Reporter{Scope: scope, View: view, latest: view, closes: closes, sortedAtOnce: 1 << 19}
	for i := 0; i < len(closes) && r.Close == nil; i++ {
		if scope.Period.To != 0 && scope.Period.To <= closes[i].Close.Month.Last() {
			r.Close, r.closes = &closes[i], closes[:i]
			r.View, err = view.KnownAt(r.Close.Position)
		}
	}
	if err == nil {
		r.Owners, err = r.View.Owners()
	}
	return r, err
}

// present reports whether the view also knows what is open now, which the books do not keep for the past.
func (r *Reporter) present() bool { return r.Close == nil && !r.View.Rewound }

// parts cuts the period after each closed month. Late entries are booked on a part's first day,
// so within a part the order in which money moved is also that of the booking days.
func (r *Reporter) parts() []books.Period {
	var parts []books.Period
	rest := r.Period
	for _, closed := range r.closes {
		if last := closed.Close.Month.Last(); rest.Has(last) && last != rest.To {
			parts, rest.From = append(parts, books.Period{From: rest.From, To: last}), last+1
		}
	}
	return append(parts, rest)
}

// Entries yields the scope's entries that a filter picks, by booking day. It sets the filter's wallets and booking days.
func (r *Reporter) Entries(filter books.EntryFilter) iter.Seq2[books.Entry, error] {
	return func(yield func(books.Entry, error) bool) {
		var days books.Period
		if r.Progress != nil && filter.Operations == nil {
			days, _ = r.View.Booked(r.Wallets, r.Period) // the entries meet any error again
			defer r.Progress(uint64(days.To-days.From+1), uint64(days.To-days.From+1))
		}
		for _, part := range r.parts() {
			filter.Wallets, filter.Booked = r.Wallets, part
			for entry, err := range r.View.Entries(filter) {
				if days.To != 0 && err == nil {
					r.Progress(uint64(entry.Booked-days.From), uint64(days.To-days.From+1))
				}
				if !yield(entry, err) || err != nil {
					return
				}
			}
		}
	}
}

// BroughtForward returns every account's balance before the period's first day.
func (r *Reporter) BroughtForward() ([]ledger.Posting, error) {
	if r.Period.From == 0 {
		return nil, nil
	}
	return r.View.BookedBalances(r.Wallets, r.Period.From-1)
}

// withEve is the period from the day before, on which its opening balances stand.
func (r *Reporter) withEve() books.Period {
	return books.Period{From: max(r.Period.From-1, 0), To: r.Period.To}
}

// carriedForward returns every account's balance at the period's end.
func (r *Reporter) carriedForward() ([]ledger.Posting, error) {
	if r.Period.To == 0 {
		return r.View.AccountBalances(r.Wallets, 0)
	}
	return r.View.BookedBalances(r.Wallets, r.Period.To)
}

// dailyLine is what one movement posted to one wallet's accounts, on one booking day and real date.
type dailyLine struct {
	booked   ledger.Day
	wallet   ledger.Wallet
	movement ledger.Movement
	postings []ledger.Posting
}

// dailyLines yields the period's totals in runs, by booking day. It reuses the slice.
func (r *Reporter) dailyLines() iter.Seq2[dailyLine, error] {
	return func(yield func(dailyLine, error) bool) {
		var run []ledger.Posting
		var last books.Total
		flush := func() bool {
			return len(run) == 0 || yield(dailyLine{last.Booked, last.Wallet, last.Movement, run}, nil)
		}
		for total, err := range r.View.EachTotal(r.Wallets, r.Period) {
			if err != nil {
				yield(dailyLine{}, err)
				return
			}
			if total.Booked != last.Booked || total.Day != last.Day || total.Wallet != last.Wallet || total.Movement != last.Movement {
				if !flush() {
					return
				}
				run = run[:0]
			}
			run, last = append(run, total.Posting), total
		}
		flush()
	}
}

// adder keeps the first overflow, so that a long sum is checked once.
type adder struct{ err error }

func (a *adder) add(total *ledger.Money, amount ledger.Money) {
	var err error
	if *total, err = total.Add(amount); err != nil {
		a.err = err
	}
}

func (a *adder) include(total *Figures, more Figures) {
	total.Count += more.Count
	a.add(&total.Gross, more.Gross)
	a.add(&total.Fee, more.Fee)
	a.add(&total.Split, more.Split)
	a.add(&total.Net, more.Net)
	a.add(&total.Available, more.Available)
	a.add(&total.Held, more.Held)
}

// Figures are what some entries did to a wallet, signed from its side:
// Gross + Fee + Split = Net = Available + Held.
type Figures struct {
	// Count is of entries. One that reverses another counts as -1.
	Count int64 `json:"count"`
	ledger.Effect
	Net ledger.Money `json:"net"`
}

func figuresOf(count int64, effect ledger.Effect) Figures {
	return Figures{count, effect, effect.Available + effect.Held}
}

func countOf(entry *books.Entry) int64 {
	if entry.Reversal {
		return -1
	}
	return 1
}
