package sheet

import (
	"strconv"

	"github.com/lastro-ledger/lastro/ledger"
)

// Type says what a cell holds.
type Type uint8

// The types of cell. The zero Cell is blank.
const (
	BlankType Type = iota
	TextType
	MoneyType
	RateType
	CountType
	DayType
	InstantType
	FlagType
)

// Cell is one typed value.
type Cell struct {
	Type Type
	// Number is centavos, a ledger.Rate, a count, a ledger.Day, a ledger.Instant or a flag's 0 or 1.
	Number   int64
	text     string
	document bool
	// Only a workbook tells these apart.
	term, bold bool
}

// Text returns a cell with a name, an id or someone's words. Every format masks the CPFs in it.
func Text[T ~string](text T) Cell { return Cell{Type: TextType, text: string(text)} }

// Term returns a cell with one of our own words, such as a movement, which a workbook translates.
func Term[T ~string](key T) Cell { return Cell{Type: TextType, text: string(key), term: true} }

// Bold marks a row, in place, as a balance or a total.
func Bold(row []Cell) []Cell {
	for i := range row {
		row[i].bold = true
	}
	return row
}

// Document returns a cell with a CPF or a CNPJ, which is masked whatever its check digits.
func Document(text string) Cell { return Cell{Type: TextType, text: text, document: true} }

// Money returns a cell with an amount.
func Money(amount ledger.Money) Cell { return Cell{Type: MoneyType, Number: int64(amount)} }

// Figure returns a cell with an amount, blank if it is absent.
func Figure(figure ledger.Figure) Cell { return blankUnless(figure.Given, Money(figure.Value)) }

// Rate returns a cell with a percentage.
func Rate(rate ledger.Rate) Cell { return Cell{Type: RateType, Number: int64(rate)} }

// Count returns a cell with a whole number.
func Count[T ~int | ~int64 | ~uint64](count T) Cell {
	return Cell{Type: CountType, Number: int64(count)}
}

// Day returns a cell with a day, blank if it is zero.
func Day(day ledger.Day) Cell { return blankUnless(day != 0, Cell{Type: DayType, Number: int64(day)}) }

// Month returns a cell with a month as text, blank if it is zero.
func Month(month ledger.Month) Cell { return blankUnless(month != 0, Text(month.String())) }

// Instant returns a cell with a time, blank if it is zero.
func Instant(at ledger.Instant) Cell {
	return blankUnless(at != 0, Cell{Type: InstantType, Number: int64(at)})
}

// Flag returns a cell with a yes or a no.
func Flag(set bool) Cell {
	if set {
		return Cell{Type: FlagType, Number: 1}
	}
	return Cell{Type: FlagType}
}

func blankUnless(present bool, cell Cell) Cell {
	if present {
		return cell
	}
	return Cell{}
}

// Wallet returns the cells for WalletColumns.
func Wallet(wallet ledger.Wallet) []Cell {
	return []Cell{Text(wallet.Source), Term(wallet.Environment), Text(wallet.Name)}
}

// WalletColumns returns the columns that name a wallet.
func WalletColumns() []Column { return Columns("source", "environment", "wallet") }

// IsText reports whether the cell holds text.
func (c Cell) IsText() bool { return c.Type == TextType }

// Plain returns the cell as JSON and plain CSV spell it. It is not yet safe for a terminal or a spreadsheet.
func (c Cell) Plain(options Options) string {
	switch c.Type {
	case TextType:
		if c.document && !options.ShowCPFs {
			return ledger.MaskDocument(c.text)
		}
		return options.Mask(c.text)
	case MoneyType:
		return ledger.Money(c.Number).String()
	case RateType:
		return ledger.Rate(c.Number).String()
	case CountType:
		return strconv.FormatInt(c.Number, 10)
	case DayType:
		return ledger.Day(c.Number).String()
	case InstantType:
		return ledger.Instant(c.Number).String()
	case FlagType:
		return strconv.FormatBool(c.Number != 0)
	default:
		return ""
	}
}
