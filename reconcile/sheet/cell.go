package sheet

import (
	"strconv"

	"github.com/lastro-ledger/lastro/ledger"
)

// kind says what a cell holds.
type kind uint8

const (
	blankCell kind = iota
	textCell
	moneyCell
	rateCell
	countCell
	dayCell
	instantCell
	flagCell
)

// Cell is one typed value, under the key of its column or fact.
type Cell struct {
	Key  string
	text string
	// number is centavos, a ledger.Rate, a count, a ledger.Day, a ledger.Instant or a flag's 0 or 1.
	number         int64
	kind           kind
	document, wide bool
	// Only a workbook tells these apart.
	term, bold bool
}

// Plain returns the cell as JSON and plain CSV spell it. It is not yet safe for a terminal or a spreadsheet.
func (c Cell) Plain(options Options) string {
	switch c.kind {
	case textCell:
		if c.document && !options.ShowCPFs {
			return ledger.MaskDocument(c.text)
		}
		return options.Mask(c.text)
	case moneyCell:
		return ledger.Money(c.number).String()
	case rateCell:
		return ledger.Rate(c.number).String()
	case countCell:
		return strconv.FormatInt(c.number, 10)
	case dayCell:
		return ledger.Day(c.number).String()
	case instantCell:
		return ledger.Instant(c.number).String()
	case flagCell:
		return strconv.FormatBool(c.number != 0)
	default:
		return ""
	}
}
