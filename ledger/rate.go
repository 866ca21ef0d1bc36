package ledger

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
)

// Rate is a share of an amount, in millionths: a percentage with four decimals.
// MaxAmount times WholeRate fits in a Money.
type Rate int64

// The units of a rate.
const (
	BasisPoint Rate = 100
	Percent         = 100 * BasisPoint
	WholeRate       = 100 * Percent
)

var (
	typedPercent = regexp.MustCompile(`^(\d{1,9}([.,]\d{1,4})?|[.,]\d{1,4})$`)
	basisPoints  = regexp.MustCompile(`^-?\d{1,15}(\.\d{1,2})?$`)
)

// ParsePercent reads a percentage as a person types it: 0,995, 1.125 or 2%. No mark is one of thousands.
func ParsePercent(text string) (Rate, error) {
	number := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), "%"))
	if !typedPercent.MatchString(number) {
		return 0, fmt.Errorf("%.80q is not a percentage with up to four decimals, such as 0.99 or 0,995", text)
	}
	percent, err := decimal.NewFromString(strings.Replace(number, ",", ".", 1))
	return Rate(percent.Shift(4).IntPart()), err
}

// String writes the percentage exactly, with at least two decimals and no sign for it: "1.00", "0.995".
func (r Rate) String() string {
	return strings.TrimSuffix(strings.TrimSuffix(decimal.New(int64(r), -4).StringFixed(4), "0"), "0")
}

// MarshalJSON writes basis points, the unit that logs hold: 99, or 99.5.
func (r Rate) MarshalJSON() ([]byte, error) { return []byte(decimal.New(int64(r), -2).String()), nil }

// UnmarshalJSON reads what MarshalJSON wrote.
func (r *Rate) UnmarshalJSON(text []byte) error {
	if !basisPoints.Match(text) {
		return fmt.Errorf("%.80q is not a number of basis points with up to two decimals", text)
	}
	points, err := decimal.NewFromString(string(text))
	*r = Rate(points.Shift(2).IntPart())
	return err
}
