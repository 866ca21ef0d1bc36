package books

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Exceptions returns what is odd in the books now, accepted or not, oldest first. It leaves out what
// an opening balance explains. Reconciliation adds its own, and drops what a statement confirms.
func (v *View) Exceptions() ([]ledger.Exception, error) {
	raised, err := v.storedExceptions("1")
	if err != nil {
		return nil, err
	}
	balances, err := v.Balances(Selection{}, 0)
	if err != nil {
		return nil, err
	}
	overdrawn, overdrawnErr := v.overdrawn(balances)
	misopened, misopenedErr := v.misopened(balances)
	exceptions := slices.Concat(append(slices.Collect(maps.Values(raised)), overdrawn, misopened)...)
	slices.SortFunc(exceptions, func(a, b ledger.Exception) int { return OldestFirst(&a, &b) })
	return exceptions, cmp.Or(overdrawnErr, misopenedErr)
}

// Doubts returns, by their operation's row, the exceptions that a statement may settle.
func (v *View) Doubts() (map[int64][]ledger.Exception, error) {
	var codes []string
	for _, doubt := range ledger.Doubts() {
		codes = append(codes, doubt.Code)
	}
	return v.storedExceptions("problem IN (SELECT value FROM json_each(?))", sqlite.List(codes))
}

// DaysWithLosses returns, in order, the days of a period on which records may have been lost from the log. No acceptance takes one away.
func (v *View) DaysWithLosses(days Period) ([]ledger.Day, error) {
	from, to := days.instants()
	times, err := column[ledger.Instant](v, "SELECT since FROM exceptions WHERE problem = ? AND since BETWEEN ? AND ? ORDER BY since", ledger.RecordsLost.Code, from, to)
	lost := make([]ledger.Day, len(times))
	for i, at := range times {
		lost[i] = at.Day()
	}
	return slices.Compact(lost), err
}

// ExceptionsOf returns the exceptions that the operation in a row raises, accepted or not.
func (v *View) ExceptionsOf(row int64) ([]ledger.Exception, error) {
	raised, err := v.storedExceptions("operation = ?", row)
	return raised[row], err
}

func (v *View) storedExceptions(condition string, args ...any) (map[int64][]ledger.Exception, error) {
	openings, err := v.Openings()
	if err != nil {
		return nil, err
	}
	var row int64
	problems, raised := ledger.Problems(), map[int64][]ledger.Exception{}
	for e, err := range each(v, func(rows *sql.Rows) (e ledger.Exception, err error) {
		var wallet int64
		if err = rows.Scan(&row, &e.ID, &e.Code, &wallet, &e.Amount, &e.Reference, &e.Since, &e.Detail); err != nil {
			return e, err
		}
		known := slices.IndexFunc(problems, func(p ledger.Problem) bool { return p.Code == e.Code })
		if known < 0 {
			return e, ErrAltered
		}
		e.Problem = problems[known]
		e.Wallet, err = v.Chart.wallet(wallet)
		return e, err
	}, "SELECT operation, id, problem, wallet, amount, reference, since, detail FROM exceptions WHERE "+condition, args...) {
		if err != nil {
			return nil, err
		}
		if opening := openings[e.Wallet]; opening == nil || !opening.Opening.Explains(e) {
			raised[row] = append(raised[row], e)
		}
	}
	return raised, nil
}

// overdrawn raises an exception for each wallet that is below zero, since the day it last went there.
func (v *View) overdrawn(balances []Balance) ([]ledger.Exception, error) {
	var exceptions []ledger.Exception
	for _, balance := range balances {
		if balance.Available >= 0 {
			continue
		}
		totals, err := Collect(v.EachTotal(Selection(balance.Wallet), Period{}))
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(totals, func(a, b Total) int { return cmp.Compare(a.Day, b.Day) })
		var available ledger.Money
		var day, since ledger.Day
		for _, total := range totals {
			if total.Account == ledger.Available {
				if day != total.Day && available >= 0 {
					since = total.Day
				}
				available, day = available+total.Amount, total.Day
			}
		}
		exceptions = append(exceptions, ledger.CheckBalance(balance.Wallet, balance.Available, since.Start())...)
	}
	return exceptions, nil
}

// misopened raises an exception for each wallet whose opening balance disagrees with its holds.
func (v *View) misopened(balances []Balance) (exceptions []ledger.Exception, err error) {
	openings, err := v.Openings()
	if len(openings) == 0 {
		return nil, err
	}
	holding := map[ledger.Wallet][]*ledger.Settled{}
	for operation, err := range v.Holding() {
		if err != nil {
			return nil, err
		}
		settled := operation.Settled()
		holding[settled.Hold.Wallet] = append(holding[settled.Hold.Wallet], settled)
	}
	for _, balance := range balances {
		if opening := openings[balance.Wallet]; opening != nil {
			exceptions = append(exceptions, opening.Opening.CheckHeld(balance.Held, holding[balance.Wallet])...)
		}
	}
	return exceptions, nil
}

// Openings returns the opening balances that stand, by wallet. The caller must not change the result.
func (v *View) Openings() (map[ledger.Wallet]*Decision, error) {
	if v.openings != nil {
		return v.openings, nil
	}
	decisions, err := v.Decisions()
	if err != nil {
		return nil, err
	}
	v.openings = map[ledger.Wallet]*Decision{}
	for i := range decisions {
		if d := &decisions[i]; d.Opening != nil && d.UndoneBy == "" {
			v.openings[d.Opening.Wallet] = d
		}
	}
	return v.openings, nil
}

// OldestFirst is the order in which exceptions are listed.
func OldestFirst(a, b *ledger.Exception) int {
	return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.ID, b.ID))
}
