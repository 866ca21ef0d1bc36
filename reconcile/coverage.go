package reconcile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Covered returns the days that imported files cover, as runs. It is quick, and leaves out
// the days that only balances cover: Reconciler.Reconcile adds those.
func Covered(view *books.View) ([]Coverage, error) {
	imports, err := view.ActiveDecisions(schema.KindImport)
	var targets []schema.Target
	covered := map[schema.Target]ledger.Spans{}
	for _, decision := range imports {
		if during, ok := decision.Import.Covers(decision.At); ok {
			t := decision.Import.Target()
			if covered[t] == nil {
				targets = append(targets, t)
			}
			covered[t] = covered[t].With(during)
		}
	}
	slices.SortFunc(targets, func(a, b schema.Target) int {
		return cmp.Or(cmp.Compare(b.Subject, a.Subject), a.Wallet.Compare(b.Wallet), cmp.Compare(a.Account, b.Account))
	})
	coverage := []Coverage{}
	for _, t := range targets {
		for _, during := range covered[t] {
			coverage = append(coverage, Coverage{Subject: t.Subject, Wallet: t.Wallet, Account: t.Account, Period: books.DaysOf(during)})
		}
	}
	return coverage, err
}

// coverage returns the runs of covered days within the period.
func (r *periodView) coverage() ([]Coverage, error) {
	all, err := Covered(r.View)
	for _, c := range r.comparisons {
		for _, agreed := range c.agreed {
			whole := books.Period{From: (agreed.From - 1).Day() + 1, To: (agreed.To + 1).Day() - 1}
			if whole.From <= whole.To && !c.Covered.Contain(whole.Span()) {
				all = append(all, Coverage{Subject: c.Subject, Wallet: c.Wallet, Period: whole, ByBalances: true})
			}
		}
	}
	coverage, days := []Coverage{}, books.DaysOf(r.during)
	for _, run := range all {
		run.From, run.To = max(run.From, days.From), min(run.To, days.To)
		if run.From <= run.To && (run.Subject == schema.WalletStatement && r.wallets.Has(run.Wallet) ||
			run.Subject != schema.WalletStatement && r.wallets.Environment == ledger.Production) {
			coverage = append(coverage, run)
		}
	}
	return coverage, err
}

// unchecked returns the days on which a wallet's money moved and nothing from the provider vouches for it.
// The first open day answers for the closed ones that have become so, and that no close overrode.
func (r *periodView) unchecked() ([]WalletDay, error) {
	days := books.DaysOf(r.during)
	// Nothing is booked later than its own day or the first open one.
	booked := books.Period{From: days.From, To: max(days.To, r.firstOpen)}
	if r.firstOpen != 0 && days.Has(r.firstOpen) && r.wallets.Environment == ledger.Production {
		booked.From = 0
	}
	// Most days are in their wallet's longest run of statements, and need not be read. A run's last day may have had movement since.
	checked := map[ledger.Wallet]books.Period{}
	for wallet, c := range r.byWallet {
		if len(c.Covered) > 0 {
			longest := slices.MaxFunc(c.Covered, func(a, b ledger.Span) int { return cmp.Compare(a.To-a.From, b.To-b.From) })
			checked[wallet] = books.Period{From: (longest.From - 1).Day() + 1, To: longest.To.Day() - 1}
		}
	}
	active, err := activeDays(r.View, r.wallets, booked, checked)
	active = slices.DeleteFunc(active, func(day WalletDay) bool {
		c := r.byWallet[day.Wallet]
		return day.Day < booked.From || day.Day > days.To || c != nil &&
			(c.Covered.Have(day.Day.Start()) && !c.lateDays[day.Day] || c.agreed.Contain(ledger.Days(day.Day, day.Day)))
	})
	if err != nil || !slices.ContainsFunc(active, func(day WalletDay) bool { return day.Day < days.From }) {
		return active, err
	}
	overridden, err := overriddenDays(r.View)
	return slices.DeleteFunc(active, func(day WalletDay) bool {
		return day.Day < days.From && (overridden[day.Wallet].Have(day.Day.Start()) || overridden[ledger.Wallet{}].Have(day.Day.Start()))
	}), err
}

// overriddenDays returns the unchecked days that closes took as they were. A close that
// only counted them stands for all of its month and those before, under no wallet.
func overriddenDays(view *books.View) (map[ledger.Wallet]ledger.Spans, error) {
	closes, err := view.ActiveDecisions(schema.KindClose)
	days := map[ledger.Wallet]ledger.Spans{}
	for _, decision := range closes {
		closed := decision.Close
		if closed.UncheckedDays == 0 {
			continue
		}
		if !closed.NamesOverridden() {
			days[ledger.Wallet{}] = ledger.Spans{{To: closed.Month.Last().End()}}
		}
		for item, err := range view.Recorded(closed).Overridden() {
			if err != nil {
				return nil, err
			}
			if item.Kind == schema.UncheckedDays {
				days[item.Wallet] = days[item.Wallet].With(ledger.Between(item.Since, item.To.End()))
			}
		}
	}
	return days, err
}

// activeDays returns, in order, the days on which each wallet's money moved after its opening balance.
// It looks only at what was booked in a period, and may be wrong about the days in except.
func activeDays(view *books.View, wallets books.Selection, booked books.Period, except map[ledger.Wallet]books.Period) ([]WalletDay, error) {
	openings, err := view.Openings()
	if err != nil {
		return nil, err
	}
	// A movement is summed over its booking days, since a void after a close cancels it from a later one.
	type movementDay struct {
		day      ledger.Day
		movement int32
		entries  int64
	}
	movements, byWallet := ledger.Movements(), map[ledger.Wallet][]movementDay{}
	for total, err := range view.EachCount(wallets, booked, except) {
		if err != nil {
			return nil, err
		}
		if total.Entries == 0 || total.Movement == ledger.OpeningAsserted {
			continue
		}
		if opened := openings[total.Wallet]; opened == nil || total.Day >= (opened.Opening.At+1).Day() {
			byWallet[total.Wallet] = append(byWallet[total.Wallet], movementDay{total.Day, int32(slices.Index(movements, total.Movement)), total.Entries})
		}
	}
	days := []WalletDay{}
	for _, wallet := range slices.SortedFunc(maps.Keys(byWallet), ledger.Wallet.Compare) {
		moved := byWallet[wallet]
		slices.SortFunc(moved, func(a, b movementDay) int {
			return cmp.Or(cmp.Compare(a.day, b.day), cmp.Compare(a.movement, b.movement))
		})
		for i, m := range moved {
			if next := i + 1; next < len(moved) && moved[next].day == m.day && moved[next].movement == m.movement {
				moved[next].entries += m.entries
			} else if m.entries > 0 && (len(days) == 0 || days[len(days)-1] != WalletDay{wallet, m.day}) {
				days = append(days, WalletDay{wallet, m.day})
			}
		}
	}
	return days, nil
}
