package reconcile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// checkWallet completes a wallet's name and returns its provider. A misspelt name must not become a wallet,
// so one that is neither in the books nor the provider's default is refused unless it is said to be new.
func (d *Desk) checkWallet(view *books.View, by By, wallet *ledger.Wallet) (schema.Provider, error) {
	wallet.Environment = cmp.Or(wallet.Environment, ledger.Production)
	switch {
	case wallet.Source == "" || wallet.Name == "":
		return nil, Invalid.refuse("no_wallet", "name the source and the wallet")
	case wallet.Environment != ledger.Production && wallet.Environment != ledger.Sandbox:
		return nil, Invalid.refuse("bad_environment", "the environment is production or sandbox, not %q", wallet.Environment)
	}
	provider, err := d.Provider(view, wallet.Source)
	if err != nil || view.Knows(*wallet) {
		return provider, err
	}
	var known []string
	if !by.spelt || !by.NewWallet {
		known = walletNames(view, provider, *wallet)
	}

	const mostListed = 20
	twin := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(wallet.Name)) })
	switch {
	case slices.Contains(known, wallet.Name):
	case twin >= 0:
		err = NotFound.refuse("wallet_misspelt", "source %s has no wallet %.80q; it has %q", wallet.Source, wallet.Name, known[twin])
	case len(wallet.Name) > maxNameBytes || wallet.Name != strings.TrimSpace(ledger.Printable(wallet.Name)):
		err = Invalid.refuse("bad_wallet", "%.80q cannot be a wallet's name: give the provider's own", wallet.Name)
	case !by.NewWallet:
		err = NotFound.refuse("wallet_not_new", "source %s has no wallet %.80q in %s; it has %q. If the provider does call one that, add --new-wallet",
			wallet.Source, wallet.Name, wallet.Environment, known[:min(len(known), mostListed)])
	}
	return provider, err
}

// walletNames lists those of a wallet's source and environment, the provider's default first.
func walletNames(view *books.View, provider schema.Provider, in ledger.Wallet) (names []string) {
	if name := provider.DefaultWallet(); name != "" {
		names = append(names, name)
	}
	for _, other := range view.Wallets(books.Selection{Source: in.Source, Environment: cmp.Or(in.Environment, ledger.Production)}) {
		if other.Name != provider.DefaultWallet() {
			names = append(names, other.Name)
		}
	}
	return names
}

// CheckSelection returns a *books.UnknownWalletError if a selection names a source or wallet that does not exist.
// A configured source, and its provider's default wallet, exist before their first delivery.
func (d *Desk) CheckSelection(view *books.View, selection books.Selection) error {
	if selection.Source != "" {
		if provider, err := d.Provider(view, selection.Source); err == nil && (selection.Name == "" || selection.Name == provider.DefaultWallet()) {
			return nil
		}
	}
	return view.Check(selection)
}

// checkShop completes what a shop's orders are paid through: anything, one source, or one of its wallets.
func (d *Desk) checkShop(view *books.View, by By, through ledger.Wallet) (_ ledger.Wallet, err error) {
	through.Environment = ledger.Production
	switch {
	case through.Name != "":
		_, err = d.checkWallet(view, by, &through)
	case through.Source != "":
		_, err = d.Provider(view, through.Source)
	default:
		return ledger.Wallet{}, nil
	}
	return through, err
}
