package books

import (
	"cmp"
	"database/sql"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
)

// Exceptions returns what is odd in the books now, accepted or not, oldest first. It leaves out what
// an opening balance explains. Reconciliation adds its own, and drops what a statement confirms.
func (v *View) Exceptions() ([]ledger.Exception, error) {
	exceptions, err := v.storedExceptions("1")
	if err != nil {
		return nil, err
	}
	balances, err := v.Balances(Selection{}, 0)
	if err != nil {
		return nil, err
	}
	overdrawn, overdrawnErr := v.overdrawn(balances)
	misopened, misopenedErr := v.misopened(balances)
	exceptions = slices.Concat(exceptions, overdrawn, misopened)
	slices.SortFunc(exceptions, func(a, b ledger.Exception) int { return OldestFirst(&a, &b) })
	return exceptions, cmp.Or(overdrawnErr, misopenedErr)
}

// Doubted returns the rows of the operations that raise an exception which a statement may settle.
func (v *View) Doubted() ([]int64, error) {
	var codes []string
	for _, doubt := range ledger.Doubts() {
		codes = append(codes, doubt.Code)
	}
	return collect(v, scanOne[int64], "SELECT DISTINCT operation FROM exceptions WHERE problem IN (SELECT value FROM json_each(?))", jsonList(codes))
}

// DaysWithLosses returns, in order, the days of a period on which records may have been lost from the log. No acceptance takes one away.
func (v *View) DaysWithLosses(days Period) ([]ledger.Day, error) {
	from, to := days.instants()
	times, err := collect(v, scanOne[ledger.Instant], "SELECT since FROM exceptions WHERE problem = ? AND since BETWEEN ? AND ? ORDER BY since", ledger.RecordsLost.Code, from, to)
	lost := make([]ledger.Day, len(times))
	for i, at := range times {
		lost[i] = at.Day()
	}
	return slices.Compact(lost), err
}

// ExceptionsOf returns the exceptions that the operations in those rows raise, accepted or not.
func (v *View) ExceptionsOf(rows []int64) ([]ledger.Exception, error) {
	return v.storedExceptions("operation IN (SELECT value FROM json_each(?))", jsonList(rows))
}

func (v *View) storedExceptions(condition string, args ...any) ([]ledger.Exception, error) {
	openings, err := v.Openings()
	if err != nil {
		return nil, err
	}
	problems := ledger.Problems()
	exceptions, err := collect(v, func(rows *sql.Rows) (e ledger.Exception, err error) {
		var wallet int64
		if err = rows.Scan(&e.ID, &e.Code, &wallet, &e.Amount, &e.Reference, &e.Since, &e.Detail); err != nil {
			return e, err
		}
		known := slices.IndexFunc(problems, func(p ledger.Problem) bool { return p.Code == e.Code })
		if known < 0 {
			return e, ErrAltered
		}
		e.Problem = problems[known]
		e.Wallet, err = v.Chart.wallet(wallet)
		return e, err
	}, "SELECT id, problem, wallet, amount, reference, since, detail FROM exceptions WHERE "+condition, args...)
	return slices.DeleteFunc(exceptions, func(e ledger.Exception) bool {
		opening := openings[e.Wallet]
		return opening != nil && opening.Opening.Explains(e)
	}), err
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
