package statement

import (
	"cmp"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// signs is what the rows have shown of how the file signs its amounts.
// Each error is the first row of its kind, kept in case the rest of the file makes it a fault.
type signs struct {
	// negative is a row with a minus sign, or a D, in its amount.
	negative int
	// flipped is a row made negative by its direction, and undirected one left positive for want of any.
	flipped, undirected error
	// doubted is a positive amount whose kind or direction does not fit.
	doubted error
	// debitSign is the sign with which the debit column is written.
	debitSign ledger.Money
}

func (t *tableReader) flowOf(r row) flow {
	switch word := cmp.Or(t.direction, t.kind).in(r); word {
	case "":
		return unknownFlow
	case "+":
		return inward
	case "-":
		return outward
	default:
		return t.flows.recall(word, flowWords.meaning)
	}
}

// readMoney fills in a line's figures.
func (t *tableReader) readMoney(r row, line *schema.Line) error {
	amount, sign, amountErr := t.figure(t.amount, r)
	gross, grossSign, grossErr := t.figure(t.gross, r)
	fee, _, feeErr := t.figure(t.fee, r)
	balance, _, balanceErr := t.figure(t.balance, r)
	if err := cmp.Or(amountErr, grossErr, feeErr, balanceErr); err != nil {
		return err
	}
	line.Gross, line.Fee, line.BalanceAfter = unsigned(gross), unsigned(fee), balance

	var err error
	switch {
	case t.credit != nil || t.debit != nil:
		line.Amount, err = t.readPair(r)
	case t.options.Purpose == ForOrders:
		if line.Amount = amount.Or(gross.Value); line.Amount < 0 {
			err = refuse(r.number, t.amountCell(r), "is an order below zero; remove refunds from the file")
		}
	case amount.Given:
		line.Amount, err = t.signed(r, amount.Value, sign)
	case t.amount != nil:
		err = refuse(r.number, t.gross.in(r), "has no amount beside it in %s; fill it in, or give --column amount=none", t.amount.title())
	default:
		line.Amount, err = t.signed(r, gross.Value, grossSign)
		line.Amount -= line.Fee.Value
	}
	return err
}

func unsigned(figure ledger.Figure) ledger.Figure {
	figure.Value = figure.Value.Abs()
	return figure
}

// readPair takes debits written with or without a minus sign, but not both ways in one column.
func (t *tableReader) readPair(r row) (ledger.Money, error) {
	credit, _, creditErr := t.figure(t.credit, r)
	debit, _, debitErr := t.figure(t.debit, r)
	if sign := max(-1, min(1, debit.Value)); sign != 0 {
		if t.signs.debitSign = cmp.Or(t.signs.debitSign, sign); sign != t.signs.debitSign {
			return 0, refuse(r.number, t.debit.in(r), "in %s has another sign than the debits above it; move it to the credits, or correct its sign", t.debit.title())
		}
	}
	return credit.Value - debit.Value.Abs(), cmp.Or(creditErr, debitErr)
}

// signed applies the direction column, or a type column that holds directions.
func (t *tableReader) signed(r row, amount, written ledger.Money) (ledger.Money, error) {
	s, c := &t.signs, cmp.Or(t.direction, t.kind)
	if amount < 0 {
		s.negative = cmp.Or(s.negative, r.number)
	}
	if c == nil || amount == 0 {
		return amount, nil
	}
	fault := func(known error, cause string) error {
		if known != nil {
			return known
		}
		field := Type
		if c == t.direction {
			field = Direction
		}
		return refuse(r.number, c.in(r), "in %s %s; correct the file, or give --column %s=none to go by the amounts' own signs", c.title(), cause, field)
	}
	switch flow := t.flowOf(r); {
	case flow == inward && written < 0, flow == outward && written > 0:
		return 0, fault(nil, "contradicts the amount's sign")
	case written != 0 || flow == inward:
	case flow == outward:
		s.flipped = fault(s.flipped, "is beside a positive amount, though other amounts have a minus sign")
		return -amount, nil
	default:
		s.undirected = fault(s.undirected, "is neither a credit nor a debit, and the amount has no sign")
		if flow == outwardKind || c == t.direction {
			s.doubted = fault(s.doubted, "may be money going out, but no amount has a minus sign")
		}
	}
	return amount, nil
}

// settleSigns judges the signs once the whole file is known.
func (t *tableReader) settleSigns() error {
	s := t.signs
	switch {
	case s.negative != 0:
		return s.flipped
	case s.flipped != nil:
		return s.undirected
	case t.amount == nil || t.balance == nil:
		return s.doubted
	}
	if signed, err := t.signByBalance(); signed || err != nil {
		return err
	}
	return s.doubted
}

// signByBalance signs a column of bare amounts, if the running balance moves by each of them.
func (t *tableReader) signByBalance() (bool, error) {
	lines := t.result.Statement.Lines
	if len(lines) < 2 {
		return false, nil
	}
	forward, backward := stepsThatAgree(lines, bySize)
	if exactForward, exactBackward := stepsThatAgree(lines, exactly); max(forward, backward) < len(lines)-1 {
		return false, nil
	} else if max(exactForward, exactBackward) == len(lines)-1 && (forward != backward || (exactBackward > exactForward) == datesFall(lines) || lines[0].Day == lines[len(lines)-1].Day) {
		return false, nil
	}

	oldest, step := 0, 1
	if backward > forward || backward == forward && datesFall(lines) {
		oldest, step = len(lines)-1, -1
	}
	for i := oldest + step; 0 <= i && i < len(lines); i += step {
		lines[i].Amount = lines[i].BalanceAfter.Value - lines[i-step].BalanceAfter.Value
	}
	first := &lines[oldest]
	opening := ledger.Money(0)
	for _, balance := range t.balances {
		if balance.label == openingBalance {
			opening = balance.amount
			break
		}
	}
	if change := first.BalanceAfter.Value - opening; change.Abs() == first.Amount {
		first.Amount = change
		return true, nil
	}
	return false, refuse(first.Number, first.Amount.String(),
		"has no sign; the running balance gives the others, but not the oldest line's: add a row \"Saldo anterior\", or name a debit/credit column with --column direction=NAME")
}

// settleFees decides whether a plain amount beside a fee is before or after that fee.
// Only a gross column or the running balance can tell.
func (t *tableReader) settleFees() error {
	if t.amount == nil || t.fee == nil || t.gross != nil || t.amount.chosen || t.amount.isNet() {
		return nil
	}
	lines := t.result.Statement.Lines
	asNet := max(stepsThatAgree(lines, exactly))
	asGross := max(stepsThatAgree(lines, func(line *schema.Line, change ledger.Money) bool { return line.Amount-line.Fee.Value == change }))
	for i := range lines {
		switch line := &lines[i]; {
		case asGross > asNet:
			line.Gross, line.Amount = ledger.Given(line.Amount.Abs()), line.Amount-line.Fee.Value
		case asGross == asNet && line.Fee.Value != 0:
			return refuse(line.Number, line.Amount.String(),
				"in %s may be before or after its fee; give --column amount=%d if the fee is already taken out, or --column gross=%[2]d if not", t.amount.title(), t.amount.index+1)
		}
	}
	return nil
}
