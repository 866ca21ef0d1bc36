package books

import (
	"bytes"
	"cmp"
	"database/sql"
	"fmt"
	"iter"
	"math"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// halves sums amounts in two halves, which cannot overflow. So a total is right whenever it fits,
// even where what was added on the way, and then voided, did not.
const halves = "sum(amount >> 32) AS high, sum(amount & 4294967295) AS low"

func joinHalves(high, low int64) (ledger.Money, error) {
	if high += low >> 32; high != int64(int32(high)) {
		return 0, ledger.ErrOverflow
	}
	return ledger.Money(high<<32 | low&math.MaxUint32), nil
}

// daysOfTotals begins a query with the table days, whose pair is booked << 32 | day for each such pair in the totals.
// It steps from one to the next, so it costs nothing for the wallets in between. Its last pair is null.
func daysOfTotals(booked Period) string {
	next := "SELECT booked << 32 | day FROM totals WHERE %s AND booked <= %d ORDER BY booked, day LIMIT 1"
	return fmt.Sprintf("WITH RECURSIVE days (pair) AS (SELECT ("+next+") UNION ALL SELECT coalesce(("+next+"), ("+next+")) FROM days WHERE pair NOT NULL) ",
		fmt.Sprint("booked >= ", int64(booked.From)), booked.last(),
		"booked = pair >> 32 AND day > pair & 4294967295", booked.last(), "booked > pair >> 32", booked.last())
}

// totalsOf returns a subquery for the totals of some wallets on some booking days. For one wallet it reads no other's rows.
func (v *View) totalsOf(selection Selection, booked Period) string {
	all := fmt.Sprintf("(SELECT * FROM totals WHERE booked BETWEEN %d AND %d", booked.From, booked.last())
	if selection == (Selection{}) {
		return all + ")"
	}
	ids := v.Chart.ids(selection)
	if len(ids) == 1 {
		return fmt.Sprintf("(%s SELECT totals.* FROM days CROSS JOIN totals ON booked = pair >> 32 AND day = pair & 4294967295 AND wallet = %d)", daysOfTotals(booked), ids[0])
	}
	return all + " AND +wallet IN (SELECT value FROM json_each('" + sqlite.List(ids) + "')))"
}

// Total is what one movement posted to one account of one wallet, on one day.
type Total struct {
	ledger.Posting
	// Booked is later than Day for money that moved in a month that was already closed.
	Booked, Day ledger.Day
	Movement    ledger.Movement
	Entries     int64
}

// EachTotal yields the sums for a period of booking days, in order of those days. A month of many wallets has millions.
func (v *View) EachTotal(selection Selection, booked Period) iter.Seq2[Total, error] {
	return v.eachTotal(selection, booked, v.totalsOf(selection, booked))
}

// EachTotalBefore yields every wallet's sums of the money that moved before a day, whenever it was booked. It may yield others too.
func (v *View) EachTotalBefore(day ledger.Day) iter.Seq2[Total, error] {
	return v.eachTotal(Selection{}, Period{}, fmt.Sprintf("(SELECT * FROM totals WHERE +day < %d)", day))
}

// EachCount is EachTotal for a reader of only the Entries, who has no use for some days of some wallets. It may yield those too.
func (v *View) EachCount(selection Selection, booked Period, except map[ledger.Wallet]Period) iter.Seq2[Total, error] {
	// A wallet's first and last days are at its place in a text, which SQLite finds quicker than a row.
	const digits = 5
	skipped := bytes.Repeat([]byte("0"), 2*digits*len(v.Chart.Wallets))
	for wallet, days := range except {
		if id := v.Chart.ID(wallet); id != 0 && 0 < days.From && days.From <= days.To && days.To < 1e5 {
			copy(skipped[2*digits*(id-1):], fmt.Sprintf("%0*d%0*d", digits, days.From, digits, days.To))
		}
	}
	return v.eachTotal(selection, booked, fmt.Sprintf(`(WITH skipped (days) AS (SELECT x'%x') SELECT t.* FROM %s t, skipped WHERE entries != 0
		AND day NOT BETWEEN CAST(substr(days, 10 * wallet - 9, 5) AS INTEGER) AND CAST(substr(days, 10 * wallet - 4, 5) AS INTEGER))`, skipped, v.totalsOf(selection, booked)))
}

func (v *View) eachTotal(selection Selection, booked Period, totals string) iter.Seq2[Total, error] {
	return func(yield func(Total, error) bool) {
		blocks, lastBlock, err := v.wholeBlocks()
		rest := Tally{}
		if err = cmp.Or(err, rest.merge(lastBlock, func(key TotalKey) (TotalKey, bool) { return key, booked.Has(key.Booked) })); err != nil {
			yield(Total{}, err)
			return
		}
		emit := func(key TotalKey, sum Sum, err error) bool {
			total, nameErr := v.total(key, sum)
			err = cmp.Or(err, nameErr)
			return err == nil && !selection.Has(total.Wallet) || yield(total, err) && err == nil
		}
		// The table and the last block's entries are both in order, and are merged as they come.
		waiting := rest.Keys()
		for row, err := range each(v, sumScanner(), "SELECT booked, day, wallet, movement, account, "+halves+", sum(entries) FROM "+
			totals+" WHERE block < ? GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5", blocks) {
			for ; err == nil && len(waiting) > 0 && waiting[0].compare(row.key) <= 0; waiting = waiting[1:] {
				if more := rest[waiting[0]]; waiting[0] == row.key {
					row.Entries += more.Entries
					row.Amount, err = row.Amount.Add(more.Amount)
				} else if !emit(waiting[0], *more, nil) {
					return
				}
			}
			if !emit(row.key, row.Sum, err) {
				return
			}
		}
		for _, key := range waiting {
			if !emit(key, *rest[key], nil) {
				return
			}
		}
	}
}

type keyedSum struct {
	key TotalKey
	Sum
}

func sumScanner() func(*sql.Rows) (keyedSum, error) {
	var booked, day, high, low int64
	var movement string
	var row keyedSum
	columns := []any{&booked, &day, &row.key.Wallet, &movement, &row.key.Account, &high, &low, &row.Entries}
	return func(rows *sql.Rows) (_ keyedSum, err error) {
		if err = rows.Scan(columns...); err == nil {
			row.key.Booked, row.key.Day, row.key.Movement = ledger.Day(booked), ledger.Day(day), ledger.Movement(movement)
			row.Amount, err = joinHalves(high, low)
		}
		return row, err
	}
}

func (v *View) total(key TotalKey, sum Sum) (Total, error) {
	posting, err := v.Chart.posting(RawPosting{key.Wallet, key.Account, sum.Amount})
	return Total{posting, key.Booked, key.Day, key.Movement, sum.Entries}, err
}

// PostedAt returns what the record at a position added to the totals.
func (v *View) PostedAt(position schema.Position) ([]Total, error) {
	before, beforeErr := v.KnownAt(position - 1)
	after, afterErr := v.KnownAt(position)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	blocks, err := v.tally("id > ? AND id <= ?", before.lastEntry, after.lastEntry)
	if err != nil {
		return nil, err
	}
	return v.totalsIn(blocks)
}

// totalsIn adds up a tally's blocks, and names the sums.
func (v *View) totalsIn(blocks Tally) ([]Total, error) {
	sums := Tally{}
	if err := sums.merge(blocks, func(key TotalKey) (TotalKey, bool) { return key, true }); err != nil {
		return nil, err
	}
	totals := make([]Total, len(sums))
	for i, key := range sums.Keys() {
		var err error
		if totals[i], err = v.total(key, *sums[key]); err != nil {
			return nil, err
		}
	}
	return totals, nil
}

// Booked returns the first and last booking days of a period on which anything was posted to the wallets, or zeros.
func (v *View) Booked(selection Selection, within Period) (Period, error) {
	totals := v.totalsOf(selection, within)
	return sqlite.First(each(v, func(rows *sql.Rows) (days Period, err error) {
		err = rows.Scan(&days.From, &days.To)
		return days, err
	}, "SELECT ifnull((SELECT booked FROM "+totals+" ORDER BY booked LIMIT 1), 0), ifnull((SELECT booked FROM "+totals+" ORDER BY booked DESC LIMIT 1), 0)"))
}

// FirstDay returns the first day on which any of a source's money moved, or zero.
func (v *View) FirstDay(source string, environment ledger.Environment) (ledger.Day, error) {
	return one[ledger.Day](v, daysOfTotals(Period{})+`SELECT ifnull(min(pair & 4294967295), 0) FROM days WHERE EXISTS (
		SELECT 1 FROM totals CROSS JOIN wallets w ON w.id = wallet WHERE booked = pair >> 32 AND day = pair & 4294967295 AND source = ? AND environment = ?)`,
		source, environment)
}
