package statement

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// settleFees decides whether a plain amount beside a fee is before or after that fee.
// Only a gross column or the running balance can tell.
func (t *tableReader) settleFees() error {
	if t.amount == nil || t.fee == nil || t.gross != nil || t.amount.chosen || t.amount.isNet() {
		return nil
	}
	asNet, asGross := 0, 0
	for _, a := range t.accounts {
		lines := a.lines
		if opening := slices.IndexFunc(a.balances, func(b balanceRow) bool { return b.label == openingBalance && b.after == 0 }); opening >= 0 && len(lines) > 0 {
			lines = []schema.Line{{BalanceAfter: ledger.Given(a.balances[opening].amount)}, lines[0]}
			asNet, asGross = asNet+max(stepsThatAgree(lines, exactly)), asGross+max(stepsThatAgree(lines, lessFee))
		}
		asNet, asGross = asNet+max(stepsThatAgree(a.lines, exactly)), asGross+max(stepsThatAgree(a.lines, lessFee))
	}
	for _, a := range t.accounts {
		for i := range a.lines {
			switch line := &a.lines[i]; {
			case asGross > asNet:
				line.Gross, line.Amount = ledger.Given(line.Amount.Abs()), line.Amount-line.Fee.Value
			case asGross == asNet && line.Fee.Value != 0:
				return refuse(line.Number, line.Amount.String(), text.GrossOrNet(t.amount.label()))
			}
		}
	}
	return nil
}

func lessFee(line *schema.Line, change ledger.Money) bool {
	return line.Amount-line.Fee.Value == change
}
