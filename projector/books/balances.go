package books

import (
	"github.com/lastro-ledger/lastro/ledger"
)

// Balance is what a wallet holds.
type Balance struct {
	ledger.Wallet
	Available ledger.Money `json:"available"`
	Held      ledger.Money `json:"held"`
}

// Balances returns each wallet's balance at an instant, inclusive; at zero, with all that is known.
func (v *View) Balances(selection Selection, at ledger.Instant) ([]Balance, error) {
	accounts, err := v.AccountBalances(selection, at)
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
