package reconcile

import (
	"cmp"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// movement is the lines that show one operation moving one wallet's money. Its Line is the main
// one, with the Amount of them all and the Fee wherever it was given.
type movement struct {
	schema.Line
	keys []schema.LineKey
	// kind is what the main line's words say, if anything.
	kind ledger.Kind
	// passedOn is what a split sent to other wallets.
	passedOn ledger.Money
}

// movementsIn sorts lines of one id and one time into movements: the main line with
// its fee and its shares, and then any that are another operation's, such as its refund.
func movementsIn(lines []books.Line) []movement {
	all := make([]movement, len(lines))
	for i := range lines {
		all[i] = movement{Line: lines[i].Line, keys: []schema.LineKey{lines[i].Key}, kind: kindOf(&lines[i].Line)}
	}
	lead := 0
	for i := range all {
		if all[i].leads(&all[lead]) {
			lead = i
		}
	}
	main := all[lead]
	if main.Amount < 0 && lineSays(&main.Line, shareWords) {
		main.kind, main.passedOn, main.Gross, main.Fee = ledger.Payment, -main.Amount, ledger.Figure{}, ledger.Given(0)
	}
	var feeLines ledger.Money
	var others []movement
	for _, m := range slices.Delete(all, lead, lead+1) {
		switch {
		case m.isFee():
			feeLines -= m.Amount
			main.Fee = ledger.Given(feeLines)
		case m.Amount < 0 && (main.isReceipt() || main.passedOn != 0) && (m.kind == "" || m.kind == ledger.Transfer || lineSays(&m.Line, shareWords)):
			main.passedOn -= m.Amount
		default:
			others = append(others, m)
			continue
		}
		main.Amount, main.keys = main.Amount+m.Amount, append(main.keys, m.keys...)
	}
	return append([]movement{main}, others...)
}

// leads reports whether m is a better main line than the best so far: a receipt before a debit, and anything before a fee.
func (m *movement) leads(best *movement) bool {
	rank := func(m *movement) ledger.Money {
		switch {
		case m.isReceipt():
			return m.Amount
		case m.isFee():
			return -1
		default:
			return 0
		}
	}
	return rank(m) > rank(best)
}

func (m *movement) isReceipt() bool {
	return m.Amount > 0 && (m.kind == "" || m.kind == ledger.Payment || m.kind == ledger.Deposit)
}

func (m *movement) isFee() bool { return accountOf(&m.Line) == ledger.OtherFees }

// isShare reports whether the movement is a wallet's share of a payment to another.
func (m *movement) isShare() bool {
	return m.Amount > 0 && m.passedOn == 0 && m.Fee.Value == 0 && lineSays(&m.Line, shareWords)
}

// fill gives a stand-in the step and figures with which an operation of that kind makes the movement.
// It reports whether the lines say what the fee was.
func (m *movement) fill(standIn *schema.StandIn, kind ledger.Kind) (feeKnown bool) {
	standIn.Step, standIn.Fee = ledger.Completed, m.Fee.Value
	switch {
	case kind == ledger.Dispute:
		standIn.Step, standIn.Cause, standIn.Fee = ledger.Opened, causeOf(&m.Line), 0
	case kind == ledger.Transfer && m.Amount > 0:
		standIn.Step, standIn.Fee = ledger.Received, 0
	case kind == ledger.Payment || kind == ledger.Deposit || kind == ledger.Reversal:
		return m.fillReceipt(standIn) || kind == ledger.Reversal
	default:
		if kind == ledger.Transfer {
			standIn.Step = ledger.Sent
		}
		if !m.Fee.Given && m.Gross.Given {
			standIn.Fee = max(-m.Amount-m.Gross.Value, 0)
		}
		standIn.Fee = min(standIn.Fee, m.Amount.Abs())
		standIn.Amount = ledger.Given((m.Amount + standIn.Fee).Abs())
		return m.Fee.Given || m.Gross.Given
	}
	standIn.Amount = ledger.Given(m.Amount.Abs())
	return true
}

func (m *movement) fillReceipt(standIn *schema.StandIn) (feeKnown bool) {
	net, passedOn := m.Amount+m.passedOn, m.passedOn
	gross := max(net+m.Fee.Value, m.Gross.Value)
	if m.Fee.Given {
		passedOn += gross - m.Fee.Value - net // a line may be net of its shares, and say so only by its gross
	} else if m.Gross.Given {
		standIn.NoFee, standIn.Net = true, ledger.Given(net)
	}
	if standIn.Amount = ledger.Given(gross.Abs()); passedOn > 0 {
		standIn.Shares = []ledger.Share{{Amount: passedOn}}
	}
	return m.Fee.Given || m.Gross.Given
}

// endsHold reports whether a dispute's line is its outcome, and not its block. Only an outcome bears a fee.
func (m *movement) endsHold() bool {
	return m.Amount >= 0 || m.Fee.Value > 0 || m.isFee() || lineSays(&m.Line, endingWords)
}

// fee returns what of a dispute's line is its fee.
func (m *movement) fee() ledger.Money {
	if m.isFee() {
		return cmp.Or(m.Fee.Value, -m.Amount)
	}
	return m.Fee.Value
}
