package report

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
)

// Flow is what came into and left a scope's wallets, day by day.
type Flow struct {
	books.Period
	In  ledger.Money `json:"in"`
	Out ledger.Money `json:"out"`
	// Days are those on which money moved, in order. Opening is what was available and held before them.
	Opening ledger.Money `json:"opening"`
	Days    []DayFlow    `json:"days"`
}

// DayFlow is one booking day. In and Out are the movements' nets, by sign; Balance is available and held at its end.
type DayFlow struct {
	Day     ledger.Day   `json:"day"`
	In      ledger.Money `json:"in"`
	Out     ledger.Money `json:"out"`
	Balance ledger.Money `json:"balance"`
}

// Flow sums the daily roll-forwards over the wallets. An opening balance changes the balance, and is no flow.
func (r *Reporter) Flow() (Flow, error) {
	forward, err := r.BroughtForward()
	if err != nil {
		return Flow{}, err
	}
	daily, err := r.Daily()
	if err != nil {
		return Flow{}, err
	}
	var sum adder
	flow := Flow{Period: r.Period, Days: []DayFlow{}}
	for _, account := range forward {
		if account.Account.InWallet() {
			sum.add(&flow.Opening, account.Amount)
		}
	}
	slices.SortStableFunc(daily, func(a, b RollForward) int { return int(a.Day - b.Day) })
	balance := flow.Opening
	for i, roll := range daily {
		if i == 0 || daily[i-1].Day != roll.Day {
			flow.Days = append(flow.Days, DayFlow{Day: roll.Day})
		}
		day := &flow.Days[len(flow.Days)-1]
		for _, line := range slices.Concat(roll.Lines, roll.Late) {
			switch {
			case line.Movement == ledger.OpeningAsserted:
			case line.Net > 0:
				sum.add(&day.In, line.Net)
				sum.add(&flow.In, line.Net)
			default:
				sum.add(&day.Out, line.Net)
				sum.add(&flow.Out, line.Net)
			}
		}
		sum.add(&balance, roll.Change.Net)
		day.Balance = balance
	}
	return flow, sum.err
}

// Total adds up the balances of one environment.
func Total(balances []books.Balance, environment ledger.Environment) (total Balance, err error) {
	var sum adder
	for _, balance := range balances {
		if balance.Environment == environment {
			sum.add(&total.Available, balance.Available)
			sum.add(&total.Held, balance.Held)
		}
	}
	return total, sum.err
}
