// Package export writes the books for an accountant's own tools: hledger and ledger, CSV in
// the company's account codes, and OFX. Each streams, and goes by booking day.
package export

import (
	"fmt"
	"iter"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/text"
)

// Options say how to export.
type Options struct {
	// BroughtForward starts a journal with the balances before its first day.
	// Without it, consecutive periods can be loaded one after another.
	BroughtForward bool
	// Language is that of the narratives in CSV and OFX.
	Language text.Language
	ShowCPFs bool
}

func (o Options) mask(text string) string { return sheet.Options{ShowCPFs: o.ShowCPFs}.Mask(text) }

// checkAccountsDiffer refuses an export in which masking would give two wallets one account. Those with a code are safe.
func checkAccountsDiffer(r *report.Reporter, codes Codes, options Options) error {
	seen := map[string]bool{}
	for _, wallet := range r.View.Wallets(r.Wallets) {
		account := ledger.Available.FullName(wallet)
		if codes.of(account) != "" {
			continue
		}
		if account = options.mask(account); seen[account] {
			return fmt.Errorf("with their CPFs masked, two wallets would share the account %s; export with --show-cpf", account)
		}
		seen[account] = true
	}
	return nil
}

// broughtForward stands for the movement of the entry that Options.BroughtForward adds.
const broughtForward ledger.Movement = "brought_forward"

// entry is an entry with its accounts named. Its slice is reused.
type entry struct {
	id, reverses string
	movement     ledger.Movement
	booked       ledger.Day
	moved        ledger.Instant
	providerID   string
	reference    string
	postings     []posting
}

type posting struct {
	account string
	amount  ledger.Money
}

func (e *entry) late() bool { return e.moved.Day() != e.booked }

// journal yields every entry, reversed ones too, so that an export made
// later in a month has all the entries of an earlier one, under the same ids.
func journal(r *report.Reporter, options Options) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		if options.BroughtForward {
			if first, err := firstEntry(r); (err != nil || first.postings != nil) && (!yield(first, err) || err != nil) {
				return
			}
		}
		names := accountNames{}
		var postings []posting
		for booked, err := range r.Entries(books.EntryFilter{}) {
			var reverses string
			if err == nil && booked.Reversal {
				reverses, err = r.View.Reverses(&booked)
			}
			if err != nil {
				yield(entry{}, err)
				return
			}
			postings = names.appendPostings(postings[:0], r.Wallets, booked.Postings)
			if !yield(entry{
				booked.ID(), reverses, booked.Movement, booked.Booked, booked.At,
				booked.Operation.ID, booked.Reference, postings,
			}, nil) {
				return
			}
		}
	}
}

func firstEntry(r *report.Reporter) (entry, error) {
	trial, err := r.TrialBalance()
	day := r.Period.From
	first := entry{id: ledger.DeriveID(string(broughtForward), day.String()), movement: broughtForward, booked: day, moved: day.Start()}
	for _, line := range trial.Accounts {
		if line.Opening != 0 {
			first.postings = append(first.postings, posting{line.Account, line.Opening})
		}
	}
	return first, err
}

// accountNames remembers full names by wallet and account.
type accountNames map[ledger.Posting]string

// appendPostings sums those of other wallets into one, so that the entry balances and shows no part of their balances.
func (n accountNames) appendPostings(named []posting, wallets books.Selection, postings []ledger.Posting) []posting {
	var others ledger.Money
	for _, p := range postings {
		if !wallets.Has(p.Wallet) {
			others += p.Amount
			continue
		}
		key := ledger.Posting{Wallet: p.Wallet, Account: p.Account}
		if n[key] == "" {
			n[key] = p.Account.FullName(p.Wallet)
		}
		named = append(named, posting{n[key], p.Amount})
	}
	if others != 0 {
		named = append(named, posting{report.OtherWallets, others})
	}
	return named
}

// narrative begins with our own words, so no reader can take it for a formula.
func (e *entry) narrative(language text.Language) string {
	text := language.Word(string(e.movement))
	if e.providerID != "" {
		text += " " + e.providerID
	}
	if e.reverses != "" {
		text = language.Word("reversal_of") + " " + e.reverses + ": " + text
	}
	if e.late() {
		text += " (" + language.Word("late_reason") + " " + e.moved.Day().String() + ")"
	}
	if e.reference != "" {
		text += " - " + e.reference
	}
	return text
}
