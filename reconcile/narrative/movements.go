package narrative

import (
	"cmp"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Movement is the lines that show one operation moving one wallet's money. Its Line is the main
// one, with the Amount of them all and the Fee wherever it was given.
type Movement struct {
	schema.Line
	Keys []schema.LineKey
	// Kind is what the main line's words say, if anything.
	Kind ledger.Kind
	// PassedOn is what a split sent to other wallets.
	PassedOn ledger.Money
	// Share is set where something other than its words shows that it is a wallet's share of a payment to another.
	Share bool
	// Apart is set for a debit's return with that of its fee. Unless the debit thereby failed, they are these separate movements.
	Apart []Movement
}

// MovementsIn sorts lines of one id and one time into movements: the main line with
// its fee and its shares, and then any that are another operation's, such as its refund.
func MovementsIn(lines []books.Line) []Movement {
	all := make([]Movement, len(lines))
	for i := range lines {
		all[i] = Movement{Line: lines[i].Line, Keys: []schema.LineKey{lines[i].Key}, Kind: KindOf(&lines[i].Line)}
	}
	lead := 0
	for i := range all {
		if all[i].leads(&all[lead]) {
			lead = i
		}
	}
	main := all[lead]
	if main.Amount < 0 && main.Line.Kind == "" && Mentions(&main.Line, shareWords) {
		main.Kind, main.PassedOn, main.Gross, main.Fee = ledger.Payment, -main.Amount, ledger.Figure{}, ledger.Given(0)
	}
	var feeLines ledger.Money
	var others []Movement
	for _, m := range slices.Delete(all, lead, lead+1) {
		switch {
		case m.isFee():
			feeLines -= m.Amount
			main.Fee = ledger.Given(feeLines)
		case main.Line.Kind == ledger.Reversal && m.Line.Kind == ledger.Correction && m.Amount > 0:
			if main.Apart == nil {
				main.Apart = []Movement{main}
			}
			main.Fee, main.Apart = ledger.Given(main.Fee.Value+m.Amount), append(main.Apart, m)
		case m.Amount < 0 && m.Line.Kind == "" && (main.isReceipt() || main.PassedOn != 0) && (m.Kind == "" || m.Kind == ledger.Transfer || Mentions(&m.Line, shareWords)):
			main.PassedOn -= m.Amount
		default:
			others = append(others, m)
			continue
		}
		main.Amount, main.Keys = main.Amount+m.Amount, append(main.Keys, m.Keys...)
	}
	return append([]Movement{main}, others...)
}

// leads reports whether m is a better main line than the best so far: a receipt before a debit, and anything before a fee.
func (m *Movement) leads(best *Movement) bool {
	rank := func(m *Movement) ledger.Money {
		switch {
		case m.isReceipt():
			return m.Amount
		case m.isFee(), m.Line.Kind == ledger.Correction:
			return -1
		default:
			return 0
		}
	}
	return rank(m) > rank(best)
}

func (m *Movement) isReceipt() bool {
	return m.Amount > 0 && (m.Kind == "" || m.Kind == ledger.Payment || m.Kind == ledger.Deposit)
}

func (m *Movement) isFee() bool {
	_, forPix := PixFee(&m.Line)
	return AccountOf(&m.Line) == ledger.OtherFees || forPix && m.Amount < 0
}

// IsShare reports whether the movement is a wallet's share of a payment to another.
func (m *Movement) IsShare() bool {
	return m.Amount > 0 && m.PassedOn == 0 && m.Fee.Value == 0 && (m.Share || Mentions(&m.Line, shareWords))
}

// IsCommission reports whether the movement is a credit that calls itself one.
func (m *Movement) IsCommission() bool {
	return m.Amount > 0 && Mentions(&m.Line, commissionWords) && !Mentions(&m.Line, refundWords)
}

// Fill gives a manual event the step and figures with which an operation of that kind makes the movement.
// It reports whether the lines say what the fee was.
func (m *Movement) Fill(manual *schema.ManualEvent, kind ledger.Kind) (feeKnown bool) {
	manual.Step, manual.Fee = ledger.Completed, m.Fee.Value
	switch {
	case kind == ledger.Dispute:
		manual.Step, manual.Cause, manual.Fee = ledger.Opened, CauseOf(&m.Line), 0
	case kind == ledger.Block:
		if manual.Step, manual.Cause, manual.Fee = ledger.Blocked, CauseOf(&m.Line), 0; m.Amount > 0 {
			manual.Step = ledger.Unblocked
		}
	case kind == ledger.Transfer && m.Amount > 0:
		manual.Step, manual.Fee = ledger.Received, 0
	case kind == ledger.Payment || kind == ledger.Deposit || kind == ledger.Reversal:
		return m.fillReceipt(manual) || kind == ledger.Reversal
	default:
		if kind == ledger.Transfer {
			manual.Step = ledger.Sent
		}
		if !m.Fee.Given && m.Gross.Given {
			manual.Fee = max(-m.Amount-m.Gross.Value, 0)
		}
		manual.Fee = min(manual.Fee, m.Amount.Abs())
		manual.Amount = ledger.Given((m.Amount + manual.Fee).Abs())
		return m.Fee.Given || m.Gross.Given
	}
	manual.Amount = ledger.Given(m.Amount.Abs())
	return true
}

func (m *Movement) fillReceipt(manual *schema.ManualEvent) (feeKnown bool) {
	net, passedOn := m.Amount+m.PassedOn, m.PassedOn
	gross := max(net+m.Fee.Value, m.Gross.Value)
	if m.Fee.Given {
		passedOn += gross - m.Fee.Value - net // a line may be net of its shares, and say so only by its gross
	} else if m.Gross.Given {
		manual.NoFee, manual.Net = true, ledger.Given(net)
	}
	if manual.Amount = ledger.Given(gross.Abs()); passedOn > 0 {
		manual.Shares = []ledger.Share{{Amount: passedOn}}
	}
	return m.Fee.Given || m.Gross.Given
}

// EndsHold reports whether a dispute's line is its outcome, and not its block. Only an outcome bears a fee.
func (m *Movement) EndsHold() bool {
	return m.Amount >= 0 || m.Fee.Value > 0 || m.isFee() || Mentions(&m.Line, endingWords) || isTakenByMED(&m.Line)
}

// DisputeFee returns what of a dispute's line is its fee.
func (m *Movement) DisputeFee() ledger.Money {
	if m.isFee() {
		return cmp.Or(m.Fee.Value, -m.Amount)
	}
	return m.Fee.Value
}

// IsRelease reports whether a dispute's line says that the money was let go.
func (m *Movement) IsRelease() bool { return Mentions(&m.Line, releaseWords) }
