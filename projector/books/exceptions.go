package books

import (
	"cmp"
	"database/sql"
	"math"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Exception is an exception with the row of the operation that raises it, which is 0 if a wallet's balance does.
type Exception struct {
	ledger.Exception
	Row int64
}

// Exceptions returns what is odd in the books now, accepted or not, oldest first. It leaves out what
// an opening balance explains. Reconciliation adds its own, and drops what a statement confirms.
func (v *View) Exceptions() ([]Exception, error) {
	exceptions, err := v.Raised(ExceptionFilter{})
	if err != nil {
		return nil, err
	}
	balances, err := v.Balances(Selection{}, 0)
	if err != nil {
		return nil, err
	}
	overdrawn, overdrawnErr := v.overdrawn(balances)
	blocks, blocksErr := v.blocks()
	misopened, misopenedErr := v.misopened(balances, blocks)
	for wallet, block := range blocks {
		overdrawn = append(overdrawn, ledger.CheckBlocks(wallet, block.amount, block.since)...)
	}
	for _, e := range slices.Concat(overdrawn, misopened) {
		exceptions = append(exceptions, Exception{Exception: e})
	}
	slices.SortFunc(exceptions, func(a, b Exception) int { return OldestFirst(&a.Exception, &b.Exception) })
	return exceptions, cmp.Or(overdrawnErr, blocksErr, misopenedErr)
}

// ExceptionFilter picks exceptions by their operation's row, or by their code. Its zero value picks all.
type ExceptionFilter struct {
	Row  int64
	Code string
}

// Raised returns those of the Exceptions that operations raise and a filter picks, by operation. It reads no balance.
func (v *View) Raised(filter ExceptionFilter) ([]Exception, error) {
	openings, err := v.Openings()
	if err != nil {
		return nil, err
	}
	problems := ledger.Problems()
	stored := each(v, func(rows *sql.Rows) (e Exception, err error) {
		var wallet int64
		if err = rows.Scan(&e.Row, &e.ID, &e.Code, &wallet, &e.Amount, &e.Reference, &e.Since, &e.Detail); err != nil {
			return e, err
		}
		known := slices.IndexFunc(problems, func(p ledger.Problem) bool { return p.Code == e.Code })
		if known < 0 {
			return e, ErrAltered
		}
		e.Problem = problems[known]
		e.Wallet, err = v.Chart.wallet(wallet)
		return e, err
	}, `SELECT operation, id, problem, wallet, amount, reference, since, detail FROM exceptions
		WHERE operation BETWEEN ? AND ? AND ? IN ('', problem)`, filter.Row, cmp.Or(filter.Row, math.MaxInt64), filter.Code)
	raised, err := Collect(only(stored, func(e Exception) bool {
		opening := openings[e.Wallet]
		return opening == nil || !opening.Opening.Explains(e.Exception)
	}))
	return raised, cmp.Or(err, v.giveStakes(raised))
}

// giveStakes gives their amounts to the exceptions of disputes that blocked nothing, which are stored with none.
func (v *View) giveStakes(raised []Exception) error {
	var rows []int64
	for i := range raised {
		if raised[i].Amount == 0 {
			rows = append(rows, raised[i].Row)
		}
	}
	if rows == nil {
		return nil
	}
	var unheld []*ledger.Settled
	index := map[int64]int{}
	for dispute, err := range v.operations("+kind = 'dispute' AND o.id IN (SELECT value FROM json_each(?))", sqlite.List(rows)) {
		if err != nil {
			return err
		}
		if settled := dispute.Settled(); settled.Amount == 0 {
			index[dispute.Row], unheld = len(unheld), append(unheld, settled)
		}
	}
	amounts, err := v.Amounts(unheld...)
	for i := 0; i < len(raised) && err == nil; i++ {
		if n, found := index[raised[i].Row]; found && raised[i].Amount == 0 {
			raised[i].Amount, raised[i].Unheld = amounts[n], true
		}
	}
	return err
}

// overdrawn raises an exception for each wallet that is below zero, since the day it last went there.
func (v *View) overdrawn(balances []Balance) ([]ledger.Exception, error) {
	owners, err := v.Owners()
	if err != nil {
		return nil, err
	}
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
		if owners.Now(balance.Wallet) == ledger.Seller && balance.Available+balance.Held < 0 {
			exceptions[len(exceptions)-1].Problem = ledger.SellerOwesUs // under the same id, so that a change of owner ends no acceptance
		}
	}
	return exceptions, nil
}

// blocked is what a wallet's blocks less their ends come to, and since when that has not been nothing.
type blocked struct {
	amount ledger.Money
	since  ledger.Instant
}

// blocks leaves out what an opening balance includes.
func (v *View) blocks() (map[ledger.Wallet]blocked, error) {
	openings, openingsErr := v.Openings()
	var entries []ledger.Entry
	for operation, err := range v.operations("kind = 'block'") {
		if err != nil {
			return nil, err
		}
		entries = append(entries, operation.Settled().Entries...)
	}
	slices.SortStableFunc(entries, func(a, b ledger.Entry) int { return cmp.Compare(a.At, b.At) })
	blocks := map[ledger.Wallet]blocked{}
	for _, entry := range entries {
		wallet := entry.Postings[0].Wallet
		if opening := openings[wallet]; opening != nil && opening.Opening.Includes(entry) {
			continue
		}
		before := blocks[wallet]
		if before.amount == 0 {
			before.since = entry.At
		}
		blocks[wallet] = blocked{before.amount + entry.EffectOn(wallet).Held, before.since}
	}
	return blocks, openingsErr
}

// misopened raises an exception for each wallet whose opening balance disagrees with its holds.
func (v *View) misopened(balances []Balance, blocks map[ledger.Wallet]blocked) (exceptions []ledger.Exception, err error) {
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
			exceptions = append(exceptions, opening.Opening.CheckHeld(balance.Held-blocks[balance.Wallet].amount, holding[balance.Wallet])...)
		}
	}
	return exceptions, nil
}

// OldestFirst is the order in which exceptions are listed.
func OldestFirst(a, b *ledger.Exception) int {
	return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.ID, b.ID))
}
