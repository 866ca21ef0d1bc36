package books

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// Chart holds the wallets and accounts that rows refer to by number. The id is the index + 1.
type Chart struct {
	Wallets  []ChartedWallet
	Accounts []ledger.Account
}

// ChartedWallet is a wallet with the position at which it first appeared.
type ChartedWallet struct {
	ledger.Wallet
	Position schema.Position
	// Delivered is set once a delivery names it. Gone is the position of the undo that left nothing of it, or zero.
	Delivered bool
	Gone      schema.Position
}

func (v *View) knows(wallet ChartedWallet) bool {
	return wallet.Position <= v.Position && (wallet.Gone == 0 || wallet.Gone > v.Position)
}

// HasFigures reports whether any month has a total for the wallet with that id.
func (v *View) HasFigures(wallet int64) (has bool, err error) {
	err = v.row("SELECT EXISTS (SELECT 1 FROM monthly_totals WHERE wallet = ? GROUP BY account, booked, day HAVING sum(amount) != 0)", wallet).Scan(&has)
	return has, err
}

// ErrAltered means that a row holds what the projector never writes.
var ErrAltered = errors.New("the books are damaged or were edited; run `lastro verify`, then `lastro rebuild`")

func (v *View) readChart() (*Chart, error) {
	wallets, err := collect(v, func(rows *sql.Rows) (w ChartedWallet, err error) {
		err = rows.Scan(&w.Source, &w.Environment, &w.Name, &w.Position, &w.Delivered, &w.Gone)
		return w, err
	}, "SELECT source, environment, name, position, delivered, gone FROM wallets ORDER BY id")
	if err != nil {
		return nil, err
	}
	accounts, err := collect(v, scanOne[ledger.Account], "SELECT name FROM accounts ORDER BY id")
	return &Chart{wallets, accounts}, err
}

func (c *Chart) wallet(id int64) (ledger.Wallet, error) {
	if id < 1 || id > int64(len(c.Wallets)) {
		return ledger.Wallet{}, ErrAltered
	}
	return c.Wallets[id-1].Wallet, nil
}

func (c *Chart) posting(p RawPosting) (ledger.Posting, error) {
	wallet, err := c.wallet(p.Wallet)
	if err != nil || p.Account < 1 || p.Account > int64(len(c.Accounts)) {
		return ledger.Posting{}, ErrAltered
	}
	return ledger.Posting{Wallet: wallet, Account: c.Accounts[p.Account-1], Amount: p.Amount}, nil
}

// RawPosting is a posting by the numbers of its wallet and account.
type RawPosting struct {
	Wallet, Account int64
	Amount          ledger.Money
}

// AppendPostings writes the postings column of an entry.
func AppendPostings(text []byte, postings []RawPosting) []byte {
	separator := "[["
	for _, p := range postings {
		text = strconv.AppendInt(append(text, separator...), p.Wallet, 10)
		text = strconv.AppendInt(append(text, ','), p.Account, 10)
		text = strconv.AppendInt(append(text, ','), int64(p.Amount), 10)
		separator = "],["
	}
	return append(text, "]]"...)
}

func parsePostings(into []RawPosting, text string) ([]RawPosting, error) {
	for triple := range strings.SplitSeq(strings.Trim(text, "[]"), "],[") {
		var numbers [3]int64
		for i := range numbers {
			var number string
			var err error
			number, triple, _ = strings.Cut(triple, ",")
			if numbers[i], err = strconv.ParseInt(number, 10, 64); err != nil {
				return nil, ErrAltered
			}
		}
		into = append(into, RawPosting{numbers[0], numbers[1], ledger.Money(numbers[2])})
	}
	return into, nil
}

// Selection picks wallets. An empty field matches any.
type Selection ledger.Wallet

// Has reports whether the selection picks a wallet.
func (s Selection) Has(wallet ledger.Wallet) bool {
	return (s.Source == "" || s.Source == wallet.Source) &&
		(s.Environment == "" || s.Environment == wallet.Environment) &&
		(s.Name == "" || s.Name == wallet.Name)
}

// Wallets lists the known wallets in a selection, production first.
func (v *View) Wallets(selection Selection) []ledger.Wallet {
	wallets := []ledger.Wallet{}
	for _, wallet := range v.Chart.Wallets {
		if wallet.Name != "" && v.knows(wallet) && selection.Has(wallet.Wallet) {
			wallets = append(wallets, wallet.Wallet)
		}
	}
	slices.SortFunc(wallets, ledger.Wallet.Compare)
	return wallets
}

// UnknownWalletError names a selection that picks nothing, and the wallets that there are.
type UnknownWalletError struct {
	Selection Selection
	Known     []ledger.Wallet
}

func (e *UnknownWalletError) Error() string {
	var asked []string
	if e.Selection.Name != "" {
		asked = append(asked, fmt.Sprintf("named %q", e.Selection.Name))
	}
	if e.Selection.Source != "" {
		asked = append(asked, fmt.Sprintf("under source %q", e.Selection.Source))
	}
	if e.Selection.Environment != "" {
		asked = append(asked, "in "+string(e.Selection.Environment))
	}
	const mostListed = 20
	return fmt.Sprintf("the books have no wallet %s; they have %v", strings.Join(asked, " "), e.Known[:min(len(e.Known), mostListed)])
}

// Check returns an *UnknownWalletError if a selection names a source or wallet that the books have never seen.
func (v *View) Check(selection Selection) error {
	if selection.Source == "" && selection.Name == "" ||
		slices.ContainsFunc(v.Chart.Wallets, func(w ChartedWallet) bool { return v.knows(w) && selection.Has(w.Wallet) }) {
		return nil
	}
	return &UnknownWalletError{selection, v.Wallets(Selection{})}
}
