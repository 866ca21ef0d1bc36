package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

// balances are by SOURCE/ENVIRONMENT/WALLET. A wallet that is left out has nothing.
type balances map[string]simulator.Balance

func keyOf(w simulator.Wallet) string { return w.Source + "/" + w.Environment + "/" + w.Name }

func (b balances) add(key string, more simulator.Balance) {
	b[key] = simulator.Balance{Available: b[key].Available + more.Available, Held: b[key].Held + more.Held}
}

// check fails unless got has the simulator's figure for every wallet.
func (b balances) check(got balances) {
	for _, side := range []balances{b, got} {
		for key := range side {
			if got[key] != b[key] {
				stopf("%s has %+v centavos, but the simulator has %+v", key, got[key], b[key])
			}
		}
	}
}

// walletLine is a wallet's figures in Lastro's JSON. With no environment it is of production.
type walletLine struct {
	Source, Environment, Wallet, Line string
	Available, Held                   decimal.Decimal
}

func (b balances) checkLines(lines []walletLine) {
	got := balances{}
	for _, l := range lines {
		wallet := simulator.Wallet{Source: l.Source, Environment: cmp.Or(l.Environment, simulator.Production), Name: l.Wallet}
		got.add(keyOf(wallet), simulator.Balance{Available: centavos(l.Available), Held: centavos(l.Held)})
	}
	b.check(got)
}

// checkBalances is check for what `lastro balances` prints.
func (b balances) checkBalances(printed []byte) {
	b.checkLines(decode[struct{ Wallets []walletLine }](printed).Wallets)
}

// checkRollForward is check for the wallets' closing lines in a roll-forward.
func (b balances) checkRollForward(printed []byte) {
	answer := decode[struct {
		Lines []walletLine `json:"roll_forward"`
	}](printed)
	b.checkLines(slices.DeleteFunc(answer.Lines, func(l walletLine) bool { return l.Line != "closing" || l.Source == "" }))
}

func centavos(reais decimal.Decimal) int64 { return reais.Shift(2).IntPart() }

// production leaves out the sandbox, as exports and reports do.
func (b balances) production() balances {
	kept := maps.Clone(b)
	maps.DeleteFunc(kept, func(key string, _ simulator.Balance) bool {
		return !strings.Contains(key, "/"+simulator.Production+"/")
	})
	return kept
}
