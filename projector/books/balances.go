package books

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Balance is what a wallet holds.
type Balance struct {
	ledger.Wallet
	Available ledger.Money `json:"available"`
	Held      ledger.Money `json:"held"`
}

// Balances returns each wallet's balance at an instant, inclusive; at zero, with all that is known.
func (v *View) Balances(selection Selection, at ledger.Instant) ([]Balance, error) {
	var inWallets []int
	for i, account := range v.Chart.Accounts {
		if account.InWallet() {
			inWallets = append(inWallets, i+1)
		}
	}
	sums, err := v.sumsAt(selection, at, " AND +account IN (SELECT value FROM json_each('"+sqlite.List(inWallets)+"'))")
	if err != nil {
		return nil, err
	}
	accounts, err := v.postings(selection, sums)
	if err != nil {
		return nil, err
	}
	return WalletBalances(v.Wallets(selection), accounts)
}

// WalletBalances sums accounts' balances into those of the wallets given.
func WalletBalances(wallets []ledger.Wallet, accounts []ledger.Posting) (balances []Balance, err error) {
	sums := map[ledger.Wallet]Balance{}
	for _, account := range accounts {
		sum := sums[account.Wallet]
		if account.Account == ledger.Available {
			sum.Available = account.Amount
		} else if account.Account.IsHeld() {
			if sum.Held, err = sum.Held.Add(account.Amount); err != nil {
				return nil, err
			}
		}
		sums[account.Wallet] = sum
	}
	balances = make([]Balance, len(wallets))
	for i, wallet := range wallets {
		balances[i] = Balance{wallet, sums[wallet].Available, sums[wallet].Held}
	}
	return balances, nil
}

// BookedBalances returns every account's balance at the end of a booking day.
func (v *View) BookedBalances(selection Selection, through ledger.Day) ([]ledger.Posting, error) {
	sums, err := v.balanceSums(selection, "booked", through, "")
	if err != nil {
		return nil, err
	}
	return v.postings(selection, sums)
}

// AccountBalances returns every account's balance at an instant, inclusive; at zero, with all that is known.
func (v *View) AccountBalances(selection Selection, at ledger.Instant) ([]ledger.Posting, error) {
	sums, err := v.sumsAt(selection, at, "")
	if err != nil {
		return nil, err
	}
	return v.postings(selection, sums)
}

// sumsAt is right only for the accounts that a further condition picks.
func (v *View) sumsAt(selection Selection, at ledger.Instant, accounts string) (Tally, error) {
	// Start from the nearer midnight, then add the entries since, or take away those until.
	const halfDay = 12 * 60 * 60 * 1_000_000
	wholeDays := ledger.Day(math.MaxInt32)
	if at != 0 {
		wholeDays = (at + halfDay).Day() - 1
	}
	sums, err := v.balanceSums(selection, "day", wholeDays, accounts)
	if err == nil && at != 0 {
		midnight := wholeDays.End()
		var between Tally
		if between, err = v.tally("at > ? AND at <= ? AND +id <= ?"+v.postsTo(selection), min(midnight, at), max(midnight, at), v.lastEntry); err == nil {
			for _, sum := range between {
				sum.Amount *= ledger.Money(cmp.Compare(at, midnight))
			}
			err = sums.merge(between, func(key TotalKey) (TotalKey, bool) { return key.account(), true })
		}
	}
	return sums, err
}

func (k TotalKey) account() TotalKey { return TotalKey{Wallet: k.Wallet, Account: k.Account} }

// postsTo returns a further condition on entries, which spares reading those of other wallets where one is selected.
func (v *View) postsTo(selection Selection) string {
	if selection.Name == "" {
		return ""
	}
	if ids := v.Chart.ids(selection); len(ids) == 1 {
		return fmt.Sprintf(" AND instr(postings, '[%d,')", ids[0])
	}
	return ""
}

func (v *View) balanceSums(selection Selection, dayColumn string, through ledger.Day, accounts string) (Tally, error) {
	wallets, month := "", through.Month().First()
	if through < math.MaxInt32 {
		month = (through + 1).Month().First() // a month's last day needs none of its daily totals
	}
	if selection != (Selection{}) {
		wallets = " AND wallet IN (SELECT value FROM json_each('" + sqlite.List(v.Chart.ids(selection)) + "'))"
	}
	query := "SELECT wallet, account, sum(high) AS high, sum(low) AS low FROM monthly_totals WHERE DAY < ?2" + wallets + accounts + " GROUP BY 1, 2"
	var daily string
	if through >= month && through < math.MaxInt32 {
		daily = " UNION ALL SELECT wallet, account, amount >> 32, amount & 4294967295 FROM " + v.totalsOf(selection, Period{From: month}) + " WHERE DAY BETWEEN ?2 AND ?3 AND block < ?1" + accounts
	}
	if v.Rewound { // the months have all that is known now
		daily += " UNION ALL SELECT wallet, account, -(amount >> 32), -(amount & 4294967295) FROM " + v.totalsOf(selection, Period{}) + " WHERE block >= ?1 AND DAY < ?2" + accounts
	}
	if daily == "" {
		query = "SELECT 0, 0, wallet, '', account, high, low, 0 FROM (" + query + ") WHERE ?3"
	} else {
		query = "SELECT 0, 0, wallet, '', account, sum(high), sum(low), 0 FROM (" + query + daily + ") WHERE ?3 GROUP BY wallet, account"
	}
	query = strings.ReplaceAll(query, "DAY", dayColumn)
	blocks, rest, err := v.wholeBlocks()
	if err != nil {
		return nil, err
	}
	sums := Tally{}
	for row, err := range each(v, sumScanner(), query, blocks, month, through) {
		if err != nil {
			return nil, err
		}
		sums[row.key] = &row.Sum
	}
	// The entries after the whole blocks are grouped as the query groups those.
	return sums, sums.merge(rest, func(key TotalKey) (TotalKey, bool) {
		if dayColumn == "booked" {
			return key.account(), key.Booked <= through
		}
		return key.account(), key.Day <= through
	})
}

// postings names balances, in order of wallet and account.
func (v *View) postings(selection Selection, sums Tally) ([]ledger.Posting, error) {
	type numbered struct{ wallet, account int32 }
	keys := make([]numbered, 0, len(sums))
	for key := range sums {
		if _, err := v.Chart.posting(RawPosting{Wallet: key.Wallet, Account: key.Account}); err != nil {
			return nil, err
		}
		keys = append(keys, numbered{int32(key.Wallet), int32(key.Account)})
	}
	slices.SortFunc(keys, func(a, b numbered) int {
		if a.wallet != b.wallet {
			return v.Chart.Wallets[a.wallet-1].Compare(v.Chart.Wallets[b.wallet-1].Wallet)
		}
		return cmp.Compare(v.Chart.Accounts[a.account-1], v.Chart.Accounts[b.account-1])
	})
	postings := make([]ledger.Posting, 0, len(keys))
	for _, key := range keys {
		if wallet := v.Chart.Wallets[key.wallet-1].Wallet; selection.Has(wallet) {
			sum := sums[TotalKey{Wallet: int64(key.wallet), Account: int64(key.account)}]
			postings = append(postings, ledger.Posting{Wallet: wallet, Account: v.Chart.Accounts[key.account-1], Amount: sum.Amount})
		}
	}
	return postings, nil
}
