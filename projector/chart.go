package projector

import (
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
)

// chart numbers wallets and accounts in the order in which the log first names them.
type chart struct {
	wallets  map[ledger.Wallet]int64
	accounts map[ledger.Account]int64
}

func newChart(stored *books.Chart) chart {
	c := chart{map[ledger.Wallet]int64{}, map[ledger.Account]int64{}}
	for i, wallet := range stored.Wallets {
		c.wallets[wallet.Wallet] = int64(i + 1)
	}
	for i, account := range stored.Accounts {
		c.accounts[account] = int64(i + 1)
	}
	return c
}

func (w *writer) walletID(wallet ledger.Wallet) int64 {
	id, known := w.chart.wallets[wallet]
	if !known {
		id = int64(len(w.chart.wallets) + 1)
		w.chart.wallets[wallet] = id
		w.rows.wallets.add(id, wallet.Source, string(wallet.Environment), wallet.Name, int64(w.position))
	}
	return id
}

func (w *writer) scopeID(o *operation) int64 {
	if o.scope == 0 {
		o.scope = w.walletID(o.Wallet(o.Scope))
	}
	return o.scope
}

func (w *writer) accountID(account ledger.Account) int64 {
	id, known := w.chart.accounts[account]
	if !known {
		id = int64(len(w.chart.accounts) + 1)
		w.chart.accounts[account] = id
		w.rows.accounts.add(id, string(account))
	}
	return id
}
