package main

import (
	"encoding/json"
	"fmt"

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
func (b balances) check(got balances) error {
	for _, side := range []balances{b, got} {
		for key := range side {
			if got[key] != b[key] {
				return fmt.Errorf("%s has %+v centavos, but the simulator has %+v", key, got[key], b[key])
			}
		}
	}
	return nil
}

// checkJSON is check for what `lastro balances` prints.
func (b balances) checkJSON(printed []byte) error {
	var answer struct {
		Wallets []struct {
			Source, Environment, Wallet string
			Available, Held             decimal.Decimal
		}
	}
	if err := json.Unmarshal(printed, &answer); err != nil {
		return err
	}
	got := balances{}
	for _, w := range answer.Wallets {
		key := keyOf(simulator.Wallet{Source: w.Source, Environment: w.Environment, Name: w.Wallet})
		got.add(key, simulator.Balance{Available: centavos(w.Available), Held: centavos(w.Held)})
	}
	return b.check(got)
}

func centavos(reais decimal.Decimal) int64 { return reais.Shift(2).IntPart() }
