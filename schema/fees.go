package schema

import (
	"cmp"

	"github.com/lastro-ledger/lastro/ledger"
)

// FeeSchedule is what the contract says one kind of operation costs at a source, from a day on.
type FeeSchedule struct {
	Source string        `json:"source"`
	Kind   ledger.Kind   `json:"operation"`
	From   ledger.Day    `json:"from"`
	Fixed  ledger.Money  `json:"fixed"`
	Rate   ledger.Rate   `json:"basis_points"`
	Floor  ledger.Figure `json:"floor,omitzero"`
	// Cap is zero for no cap, whether it was left out or typed so.
	Cap ledger.Money `json:"cap,omitzero"`
}

// CapFigure returns the cap, absent where there is none.
func (s *FeeSchedule) CapFigure() ledger.Figure {
	return ledger.Figure{Value: s.Cap, Given: s.Cap != 0}
}

// Due returns the schedule's fee on an amount. Providers do not say how they round, so that is
// the fee charged if either rounding gives it, and otherwise the nearest centavo.
func (s *FeeSchedule) Due(amount, charged ledger.Money) ledger.Money {
	const whole = ledger.Money(ledger.WholeRate)
	rounded := func(bias ledger.Money) ledger.Money {
		fee := max(s.Fixed+(amount*ledger.Money(s.Rate)+bias)/whole, s.Floor.Value)
		return min(fee, cmp.Or(s.Cap, fee))
	}
	if charged == rounded(0) || charged == rounded(whole-1) {
		return charged
	}
	return rounded(whole / 2)
}
