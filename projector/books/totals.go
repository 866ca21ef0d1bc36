package books

import (
	"cmp"
	"database/sql"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
)

// blockEntries is the size of a block of the totals table. It is small enough
// to read in milliseconds, and for its sums never to overflow.
const blockEntries = 1 << 14

// Period is a run of days, both ends inclusive. A zero end is open.
type Period struct {
	From ledger.Day `json:"from"`
	To   ledger.Day `json:"to"`
}

// Has reports whether a day is in the period.
func (p Period) Has(day ledger.Day) bool { return p.From <= day && day <= p.last() }

func (p Period) last() ledger.Day { return cmp.Or(p.To, math.MaxInt32) }

// MonthPeriod returns a month's days.
func MonthPeriod(month ledger.Month) Period { return Period{month.First(), month.Last()} }

// TotalKey is the key of a row of the totals table.
type TotalKey struct {
	Booked, Day     ledger.Day
	Wallet, Account int64
	Movement        ledger.Movement
	Block           int64
}

// Sum is the value of a row of the totals table.
type Sum struct {
	Amount ledger.Money
	// Entries counts each standing entry once per wallet, whichever account it is under.
	Entries int64
}

// Tally adds entries up as the totals table does.
type Tally map[TotalKey]*Sum

// Add counts the entry with that id.
func (t Tally) Add(id int64, day, booked ledger.Day, movement ledger.Movement, reversal bool, postings []RawPosting) {
	for i, posting := range postings {
		key := TotalKey{booked, day, posting.Wallet, posting.Account, movement, id / blockEntries}
		sum := t[key]
		if sum == nil {
			sum = new(Sum)
			t[key] = sum
		}
		sum.Amount += posting.Amount
		switch {
		case slices.ContainsFunc(postings[:i], func(earlier RawPosting) bool { return earlier.Wallet == posting.Wallet }):
		case reversal:
			sum.Entries--
		default:
			sum.Entries++
		}
	}
}

// tally adds up the entries that the view knows and a condition picks.
func (v *View) tally(condition string, args ...any) (Tally, error) {
	tally := Tally{}
	var postings []RawPosting
	_, err := collect(v, func(rows *sql.Rows) (_ struct{}, err error) {
		var id, at, booked int64
		var movement, text string
		var reversal bool
		if err = rows.Scan(&id, &at, &booked, &movement, &reversal, &text); err == nil {
			postings, err = parsePostings(postings[:0], text)
			tally.Add(id, ledger.Instant(at).Day(), ledger.Day(booked), ledger.Movement(movement), reversal, postings)
		}
		return
	}, "SELECT id, at, booked, movement, reversal, postings FROM entries WHERE "+condition, args...)
	return tally, err
}

// wholeBlocks returns how many blocks of the totals table the view may use, and the tally of the entries after them.
func (v *View) wholeBlocks() (int64, Tally, error) {
	if !v.rewound {
		return math.MaxInt64, nil, nil
	}
	blocks := v.lastEntry / blockEntries
	if v.lastBlock == nil {
		tally, err := v.tally("id BETWEEN ? AND ?", blocks*blockEntries, v.lastEntry)
		if err != nil {
			return 0, nil, err
		}
		v.lastBlock = tally
	}
	return blocks, v.lastBlock, nil
}

// Total is what one movement posted to one account of one wallet, on one day.
type Total struct {
	ledger.Posting
	// Booked is later than Day for money that moved in a month that was already closed.
	Booked, Day ledger.Day
	Movement    ledger.Movement
	Entries     int64
}

// Totals returns the sums for a period of booking days, in order of those days.
func (v *View) Totals(selection Selection, booked Period) ([]Total, error) {
	sums, err := v.sums(`SELECT booked, day, wallet, movement, account, sum(amount), sum(entries) FROM totals
		WHERE booked BETWEEN ?1 AND ?2 AND block < ?3 GROUP BY 1, 2, 3, 4, 5`, booked.From, booked.last(),
		func(key TotalKey) (TotalKey, bool) { return key, booked.Has(key.Booked) })
	if err != nil {
		return nil, err
	}
	return v.name(selection, sums)
}

// LastBooked returns the latest booking day, up to a limit, on which a wallet's money moved, or zero.
func (v *View) LastBooked(selection Selection, limit ledger.Day) (day ledger.Day, err error) {
	err = v.row(`SELECT ifnull((SELECT booked FROM totals WHERE booked <= ? AND wallet IN (SELECT value FROM json_each(?))
		ORDER BY booked DESC LIMIT 1), 0)`, limit, jsonList(v.Chart.ids(selection))).Scan(&day)
	return day, err
}

// BookedBalances returns every account's balance at the end of a booking day.
func (v *View) BookedBalances(selection Selection, through ledger.Day) ([]ledger.Posting, error) {
	sums, err := v.balanceSums("booked", through)
	if err != nil {
		return nil, err
	}
	return v.postings(selection, sums)
}

// AccountBalances returns every account's balance at an instant, inclusive; at zero, with all that is known.
func (v *View) AccountBalances(selection Selection, at ledger.Instant) ([]ledger.Posting, error) {
	// Start from the nearer midnight, then add the entries since, or take away those until.
	const halfDay = 12 * 60 * 60 * 1_000_000
	wholeDays := ledger.Day(math.MaxInt32)
	if at != 0 {
		wholeDays = (at + halfDay).Day() - 1
	}
	sums, err := v.balanceSums("day", wholeDays)
	if err == nil && at != 0 {
		midnight := wholeDays.End()
		var between Tally
		if between, err = v.tally("at > ? AND at <= ? AND +id <= ?", min(midnight, at), max(midnight, at), v.lastEntry); err == nil {
			for _, sum := range between {
				sum.Amount *= ledger.Money(cmp.Compare(at, midnight))
			}
			err = sums.merge(between, func(key TotalKey) (TotalKey, bool) { return key.account(), true })
		}
	}
	if err != nil {
		return nil, err
	}
	return v.postings(selection, sums)
}

func (k TotalKey) account() TotalKey { return TotalKey{Wallet: k.Wallet, Account: k.Account} }

func (v *View) balanceSums(dayColumn string, through ledger.Day) (Tally, error) {
	query := strings.ReplaceAll(`
		SELECT 0, 0, wallet, '', account, sum(amount), 0 FROM (
			SELECT wallet, account, sum(amount) AS amount FROM monthly_totals WHERE DAY < ?1 AND block < ?3 GROUP BY 1, 2
			UNION ALL
			SELECT wallet, account, amount FROM totals WHERE booked >= ?1 AND DAY BETWEEN ?1 AND ?2 AND block < ?3
		) GROUP BY wallet, account`, "DAY", dayColumn)
	return v.sums(query, through.Month().First(), through, func(key TotalKey) (TotalKey, bool) {
		if dayColumn == "booked" {
			return key.account(), key.Booked <= through
		}
		return key.account(), key.Day <= through
	})
}

// sums runs a query of two days and a number of blocks. For the entries after those blocks, regroup does as the query does.
func (v *View) sums(query string, from, to ledger.Day, regroup func(TotalKey) (TotalKey, bool)) (Tally, error) {
	blocks, rest, err := v.wholeBlocks()
	if err != nil {
		return nil, err
	}
	sums := Tally{}
	_, err = collect(v, func(rows *sql.Rows) (_ struct{}, err error) {
		var key TotalKey
		var sum Sum
		err = rows.Scan(&key.Booked, &key.Day, &key.Wallet, &key.Movement, &key.Account, &sum.Amount, &sum.Entries)
		sums[key] = &sum
		return
	}, query, from, to, blocks)
	if err != nil {
		return nil, err
	}
	return sums, sums.merge(rest, regroup)
}

func (t Tally) merge(other Tally, regroup func(TotalKey) (TotalKey, bool)) (err error) {
	for key, sum := range other {
		key.Block = 0
		key, wanted := regroup(key)
		if !wanted {
			continue
		}
		if t[key] == nil {
			t[key] = new(Sum)
		}
		t[key].Entries += sum.Entries
		if t[key].Amount, err = t[key].Amount.Add(sum.Amount); err != nil {
			return err
		}
	}
	return nil
}

// Keys returns the tally's keys in the order of the totals table.
func (t Tally) Keys() []TotalKey {
	return slices.SortedFunc(maps.Keys(t), func(a, b TotalKey) int {
		return cmp.Or(cmp.Compare(a.Booked, b.Booked), cmp.Compare(a.Day, b.Day), cmp.Compare(a.Wallet, b.Wallet),
			cmp.Compare(a.Movement, b.Movement), cmp.Compare(a.Account, b.Account), cmp.Compare(a.Block, b.Block))
	})
}

func (v *View) name(selection Selection, sums Tally) ([]Total, error) {
	totals := []Total{}
	for _, key := range sums.Keys() {
		posting, err := v.Chart.posting(RawPosting{key.Wallet, key.Account, sums[key].Amount})
		if err != nil {
			return nil, err
		}
		if selection.Has(posting.Wallet) {
			totals = append(totals, Total{posting, key.Booked, key.Day, key.Movement, sums[key].Entries})
		}
	}
	return totals, nil
}

func (v *View) postings(selection Selection, sums Tally) ([]ledger.Posting, error) {
	totals, err := v.name(selection, sums)
	postings := make([]ledger.Posting, len(totals))
	for i, total := range totals {
		postings[i] = total.Posting
	}
	slices.SortFunc(postings, func(a, b ledger.Posting) int {
		return cmp.Or(a.Wallet.Compare(b.Wallet), cmp.Compare(a.Account, b.Account))
	})
	return postings, err
}

// FirstBooked returns the first booking day, from one on, on which anything was posted to the wallets, or zero.
func (v *View) FirstBooked(selection Selection, from ledger.Day) (day ledger.Day, err error) {
	err = v.row(`SELECT ifnull((SELECT booked FROM totals WHERE booked >= ? AND wallet IN (SELECT value FROM json_each(?))
		ORDER BY booked LIMIT 1), 0)`, from, jsonList(v.Chart.ids(selection))).Scan(&day)
	return day, err
}
