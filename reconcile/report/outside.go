package report

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/schema"
)

// ErrNoAging means that the open items of that time are not known.
var ErrNoAging = errors.New("open items are kept for the past only by a close, and only for production; ask for a closed month of production, or for the present")

func (r *Reporter) knowsAging() bool {
	return r.present() || r.Close != nil && r.Wallets.Environment == ledger.Production
}

// Aging returns the open items by age. For a closed period they are those that its close recorded.
func (r *Reporter) Aging() (reconcile.Aging, error) {
	switch {
	case r.present():
		return cmp.Or(r.Reconciler, new(reconcile.Reconciler)).Aging(r.View, r.Wallets, r.Period.To)
	case !r.knowsAging():
		return reconcile.Aging{}, ErrNoAging
	}
	items, err := books.Collect(r.latest.Recorded(r.Close.Close).Aging())
	items = slices.DeleteFunc(items, func(items schema.AgedItems) bool { return !r.Wallets.Has(items.Wallet) })
	return reconcile.Aging{AsOf: r.Close.Close.Month.Last().End(), Items: items}, err
}

// Coverage says which of the period's days the providers' imported statements cover.
type Coverage struct {
	// Wallets has a run for each stretch of covered days, and one with no days for a wallet that has none.
	Wallets []CoveredDays `json:"wallets"`
	// All are the days that are covered in every wallet.
	All []books.Period `json:"all"`
}

// CoveredDays is a run of days in one wallet.
type CoveredDays struct {
	ledger.Wallet
	books.Period
}

// Coverage returns the days that statements cover.
func (r *Reporter) Coverage() (Coverage, error) {
	covered, err := reconcile.Covered(r.View)
	whole := []books.Period{{From: r.Period.From, To: cmp.Or(r.Period.To, math.MaxInt32)}}
	coverage := Coverage{[]CoveredDays{}, []books.Period{}}
	byWallet := map[ledger.Wallet][]books.Period{}
	for _, run := range covered {
		if run.Subject == schema.WalletStatement {
			byWallet[run.Wallet] = append(byWallet[run.Wallet], run.Period)
		}
	}
	for i, wallet := range r.View.Wallets(r.Wallets) {
		runs := overlap(byWallet[wallet], whole)
		if len(runs) == 0 {
			coverage.Wallets = append(coverage.Wallets, CoveredDays{Wallet: wallet})
		}
		for _, run := range runs {
			coverage.Wallets = append(coverage.Wallets, CoveredDays{wallet, run})
		}
		if i > 0 {
			runs = overlap(coverage.All, runs)
		}
		coverage.All = runs
	}
	return coverage, err
}

func overlap(some, others []books.Period) []books.Period {
	both := []books.Period{}
	for _, a := range some {
		for _, b := range others {
			if run := (books.Period{From: max(a.From, b.From), To: min(a.To, b.To)}); run.From <= run.To {
				both = append(both, run)
			}
		}
	}
	return both
}
