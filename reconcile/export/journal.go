// Package export writes the books for an accountant's own tools: hledger and ledger, CSV and Domínio's
// layout in the company's account codes, and OFX. Each streams, and goes by booking day.
package export

import (
	"cmp"
	"iter"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/text"
)

// Options say how to export.
type Options struct {
	// BroughtForward starts a journal with the balances before its first day.
	// Without it, consecutive periods can be loaded one after another.
	BroughtForward bool
	// Summed gives a journal one entry for each day, with what each account moved in all.
	Summed bool
	// Language is that of the narratives in CSV, Domínio's layout and OFX.
	Language text.Language
	// TranslateHeadings heads a CSV's columns in that language, and not with their keys.
	TranslateHeadings bool
	// Names is the language of the accounts that have no code, and of hledger's own words. By default they are as commands know them.
	Names    text.Language
	ShowCPFs bool
}

func (o Options) mask(text string) string { return sheet.Options{ShowCPFs: o.ShowCPFs}.Mask(text) }

// checkAccountsDiffer refuses an export in which masking would give two wallets one account. Those with a code are safe.
func checkAccountsDiffer(r *report.Reporter, codes Codes, options Options) error {
	isMasked := func(name string) bool { return options.mask(name) != name }
	if !slices.ContainsFunc(r.View.Chart.Wallets, func(w books.ChartedWallet) bool { return isMasked(ledger.Available.FullName(w.Wallet)) }) &&
		!slices.ContainsFunc(r.View.Chart.Accounts, func(account ledger.Account) bool { return isMasked(string(account)) }) {
		return nil
	}
	balances, err := r.View.AccountBalances(r.Wallets, 0)
	unmasked := map[string]string{}
	for _, balance := range balances {
		account := balance.Account.FullName(balance.Wallet)
		if codes.of(account) != "" {
			continue
		}
		masked := options.mask(account)
		if other, seen := unmasked[masked]; seen && other != account {
			return reconcile.Conflict.Refuse(text.AccountsMerge(masked))
		}
		unmasked[masked] = account
	}
	return err
}

// These stand for the movements of the entries that Options.BroughtForward and Options.Summed make.
const (
	broughtForward ledger.Movement = "brought_forward"
	dayTotal       ledger.Movement = "day_total"
)

// entry is an entry with its accounts named.
type entry struct {
	id, reverses string
	movement     ledger.Movement
	booked       ledger.Day
	moved        ledger.Instant
	reference    string
	report.Origin
	maker books.Maker
	// postings has each account once, and none with nothing.
	postings []posting
	// byMovement has a day's total again, in parts that each balance.
	byMovement [][]posting
}

type posting struct {
	account string
	amount  ledger.Money
}

func (e *entry) late() bool { return e.moved.Day() != e.booked }

// journal yields the entries that the options ask for. They name each account by what nameOf makes of its full name.
func journal(r *report.Reporter, options Options, nameOf func(account string) string) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		if options.BroughtForward {
			first, err := firstEntry(r, nameOf)
			if (err != nil || len(first.postings) > 0) && (!yield(first, err) || err != nil) {
				return
			}
		}
		entries := eachEntry
		if options.Summed {
			entries = eachDay
		}
		for entry, err := range entries(r, &chart{r.Wallets, nameOf, map[ledger.Posting]string{}}) {
			if (err != nil || len(entry.postings) > 0) && (!yield(entry, err) || err != nil) {
				return
			}
		}
	}
}

// fullName is the nameOf that changes nothing.
func fullName(account string) string { return account }

// eachEntry yields every entry, reversed ones too, so that an export made
// later in a month has all the entries of an earlier one, under the same ids.
func eachEntry(r *report.Reporter, accounts *chart) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		origins, originsErr := r.Origins()
		makers, err := r.View.Makers()
		if err = cmp.Or(originsErr, err); err != nil {
			yield(entry{}, err)
			return
		}
		for booked, err := range r.Entries(books.EntryFilter{}) {
			e := entry{id: booked.ID(), movement: booked.Movement, booked: booked.Booked, moved: booked.At, reference: booked.Reference}
			if err == nil && booked.Reversal {
				e.reverses, err = r.View.Reverses(&booked)
			}
			if err == nil {
				first := slices.IndexFunc(booked.Postings, func(p ledger.Posting) bool { return r.Wallets.Has(p.Wallet) })
				e.maker, e.postings = makers.Of(&booked), accounts.postings(booked.Postings)
				e.Origin, err = origins.OfEntry(&booked, booked.Postings[first].Wallet, e.maker)
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

func firstEntry(r *report.Reporter, nameOf func(string) string) (entry, error) {
	trial, err := r.TrialBalance()
	if err != nil {
		return entry{}, err
	}
	balances := sums{}
	for _, line := range trial.Accounts {
		if line.Opening == 0 {
			continue
		}
		if err := balances.add(nameOf(line.Account), line.Opening); err != nil {
			return entry{}, err
		}
	}
	day := r.Period.From
	id := ledger.DeriveID(string(broughtForward), day.String())
	return entry{id: id, movement: broughtForward, booked: day, moved: day.Start(), postings: balances.postings()}, nil
}

// chart names the accounts of one export.
type chart struct {
	wallets books.Selection
	nameOf  func(account string) string
	// names are remembered by wallet and account.
	names map[ledger.Posting]string
}

func (c *chart) name(p ledger.Posting) string {
	key := ledger.Posting{Wallet: p.Wallet, Account: p.Account}
	if c.names[key] == "" {
		c.names[key] = c.nameOf(p.Account.FullName(p.Wallet))
	}
	return c.names[key]
}

// postings names one entry's postings, and merges those of one name.
// It sums those of other wallets into one, so that the entry balances and shows no part of their balances.
func (c *chart) postings(postings []ledger.Posting) []posting {
	named := make([]posting, 0, len(postings))
	post := func(account string, amount ledger.Money) {
		if same := slices.IndexFunc(named, func(p posting) bool { return p.account == account }); same >= 0 {
			named[same].amount += amount
		} else {
			named = append(named, posting{account, amount})
		}
	}
	var others ledger.Money
	for _, p := range postings {
		if c.wallets.Has(p.Wallet) {
			post(c.name(p), p.Amount)
		} else {
			others += p.Amount
		}
	}
	if others != 0 {
		post(c.nameOf(report.OtherWallets), others)
	}
	return slices.DeleteFunc(named, func(p posting) bool { return p.amount == 0 })
}
