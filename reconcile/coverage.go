package reconcile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/br"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// target is what an import is about. Lines are told apart only within one.
type target struct {
	subject schema.Subject
	wallet  ledger.Wallet
	account string
}

// isOf reports whether the target is that wallet's statement.
func (t target) isOf(wallet ledger.Wallet) bool {
	return t.subject == schema.WalletStatement && t.wallet == wallet
}

// isFor reports whether a match is of the target's lines. It does not say which bank account's.
func (t target) isFor(m *schema.Match) bool { return m.Subject == t.subject && m.Wallet == t.wallet }

func targetOf(i *schema.Import) target { return target{i.Subject, i.Wallet, i.Account} }

// span is a stretch of time, both ends inclusive.
type span struct{ from, to ledger.Instant }

func spanOf(days books.Period) span { return span{days.From.Start(), days.To.End()} }

func (s span) has(at ledger.Instant) bool { return s.from <= at && at <= s.to }

func (s span) meets(other span) bool { return s.from <= other.to && other.from <= s.to }

func (s span) days() books.Period { return books.Period{From: s.from.Day(), To: s.to.Day()} }

// spans are in order, and none touches the next.
type spans []span

func (s spans) with(added span) spans {
	all := append(slices.Clone(s), added)
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	merged := all[:1]
	for _, next := range all[1:] {
		if last := &merged[len(merged)-1]; next.from <= last.to+1 {
			last.to = max(last.to, next.to)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (s spans) contain(wanted span) bool {
	return slices.ContainsFunc(s, func(known span) bool { return known.from <= wanted.from && wanted.to <= known.to })
}

func (s spans) have(at ledger.Instant) bool { return s.contain(span{at, at}) }

// covers returns the time that an import vouches for. A file cannot know what came after it was imported.
func covers(i *schema.Import, imported ledger.Instant) (covered span, ok bool) {
	if i.Through != 0 {
		return span{i.Since, i.Through}, true
	}
	covered = spanOf(books.Period{From: i.From, To: i.To})
	if covered.has(imported) {
		covered.to = imported
	}
	return covered, i.From != 0
}

// Covered returns the days that imported files cover, as runs. It is quick, and leaves out
// the days that only balances cover: Desk.Reconcile adds those.
func Covered(view *books.View) ([]Coverage, error) {
	imports, err := view.Standing(schema.KindImport)
	var targets []target
	covered := map[target]spans{}
	for _, decision := range imports {
		if during, ok := covers(decision.Import, decision.At); ok {
			t := targetOf(decision.Import)
			if covered[t] == nil {
				targets = append(targets, t)
			}
			covered[t] = covered[t].with(during)
		}
	}
	slices.SortFunc(targets, func(a, b target) int {
		return cmp.Or(cmp.Compare(b.subject, a.subject), a.wallet.Compare(b.wallet), cmp.Compare(a.account, b.account))
	})
	coverage := []Coverage{}
	for _, t := range targets {
		for _, during := range covered[t] {
			coverage = append(coverage, Coverage{Subject: t.subject, Wallet: t.wallet, Account: t.account, Period: during.days()})
		}
	}
	return coverage, err
}

// calendar knows Brazil's banking days.
type calendar struct {
	business *cal.BusinessCalendar
	window   int
	ends     map[ledger.Day]ledger.Day
}

func (d *Desk) calendar(view *books.View) (*calendar, error) {
	settings, err := view.Settings()
	business := cal.NewBusinessCalendar()
	business.AddHoliday(br.Holidays...)
	// Banks also close on the Monday of Carnival.
	business.AddHoliday(&cal.Holiday{Offset: -48, Func: cal.CalcEasterOffset})
	return &calendar{business, cmp.Or(d.Window, settings.Window), map[ledger.Day]ledger.Day{}}, err
}

// windowEnd returns the last day on which a line may show a movement of that day.
func (c *calendar) windowEnd(day ledger.Day) ledger.Day {
	end, known := c.ends[day]
	if !known {
		end = day
		for left := c.window; left > 0; {
			if end++; c.business.IsWorkday(end.UTC()) {
				left--
			}
		}
		c.ends[day] = end
	}
	return end
}

// windowStart returns the first day whose movements a line of that day may show.
func (c *calendar) windowStart(day ledger.Day) ledger.Day {
	start := day
	for c.windowEnd(start-1) >= day {
		start--
	}
	return start
}

// awaitsBusinessDay reports whether a weekend's or holiday's lines may still be to come: the statements
// date nothing on that day, and stop short of its window's end. An API dates each line by its instant.
func (s *surveyor) awaitsBusinessDay(c *check, day ledger.Day) bool {
	if c.covered.have(s.calendar.windowEnd(day).Start()) || s.calendar.business.IsWorkday(day.UTC()) {
		return false
	}
	return !slices.ContainsFunc(c.imports, func(i importedLines) bool {
		return i.Import.Through != 0 || slices.ContainsFunc(i.days, func(d statementDay) bool { return d.day == day })
	})
}

func after(at ledger.Instant, wait time.Duration) ledger.Instant {
	return at + ledger.Instant(wait.Microseconds())
}

// coverage returns the runs of covered days within the period.
func (r *reading) coverage() ([]Coverage, error) {
	all, err := Covered(r.view)
	for _, c := range r.checks {
		for _, agreed := range c.agreed {
			whole := books.Period{From: (agreed.from - 1).Day() + 1, To: (agreed.to + 1).Day() - 1}
			if whole.From <= whole.To && !c.covered.contain(spanOf(whole)) {
				all = append(all, Coverage{Subject: c.subject, Wallet: c.wallet, Period: whole, ByBalances: true})
			}
		}
	}
	coverage, days := []Coverage{}, r.during.days()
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
func (r *reading) unchecked() ([]WalletDay, error) {
	days := r.during.days()
	// Nothing is booked later than its own day or the first open one.
	booked := books.Period{From: days.From, To: max(days.To, r.firstOpen)}
	if r.firstOpen != 0 && days.Has(r.firstOpen) && r.wallets.Environment == ledger.Production {
		booked.From = 0
	}
	active, err := activeDays(r.view, r.wallets, booked)
	active = slices.DeleteFunc(active, func(day WalletDay) bool {
		c := r.statementsOf(day.Wallet)
		return day.Day < booked.From || day.Day > days.To || c != nil &&
			(c.covered.have(day.Day.Start()) && !c.lateDays[day.Day] || c.agreed.contain(span{day.Day.Start(), day.Day.End()}))
	})
	if err != nil || !slices.ContainsFunc(active, func(day WalletDay) bool { return day.Day < days.From }) {
		return active, err
	}
	overridden, err := overriddenDays(r.view)
	return slices.DeleteFunc(active, func(day WalletDay) bool {
		return day.Day < days.From && (overridden[day.Wallet].have(day.Day.Start()) || overridden[ledger.Wallet{}].have(day.Day.Start()))
	}), err
}

// overriddenDays returns the unchecked days that closes took as they were. A close that
// only counted them stands for all of its month and those before, under no wallet.
func overriddenDays(view *books.View) (map[ledger.Wallet]spans, error) {
	closes, err := view.Standing(schema.KindClose)
	days := map[ledger.Wallet]spans{}
	for _, decision := range closes {
		closed := decision.Close
		if closed.UncheckedDays == 0 {
			continue
		}
		if !closed.NamesOverridden() {
			days[ledger.Wallet{}] = spans{{0, closed.Month.Last().End()}}
		}
		for item, err := range view.Recorded(closed).Overridden() {
			if err != nil {
				return nil, err
			}
			if item.Kind == schema.UncheckedDays {
				days[item.Wallet] = days[item.Wallet].with(span{item.Since, item.To.End()})
			}
		}
	}
	return days, err
}

// activeDays returns, in order, the days on which each wallet's money moved after its opening balance.
// It looks only at what was booked in a period.
func activeDays(view *books.View, wallets books.Selection, booked books.Period) ([]WalletDay, error) {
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
	for total, err := range view.EachTotal(wallets, booked) {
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
