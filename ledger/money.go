// Package ledger holds money, accounts, and the pure rules that turn an
// operation's events into balanced entries. It does no I/O and knows no provider.
package ledger

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/shopspring/decimal"
)

// Money is an amount of Brazilian centavos.
type Money int64

// MaxAmount is the largest single amount Lastro reads: R$ 10 billion.
// Nine million of them fit in a Money, so the arithmetic of one entry cannot overflow.
const MaxAmount Money = 10_000_000_000_00

// The reasons an amount is refused.
var (
	ErrNotANumber = errors.New("not a number")
	ErrFraction   = errors.New("a fraction of a centavo")
	ErrTooLarge   = errors.New("above R$ 10 billion")
	ErrOverflow   = errors.New("a total is too large to hold exactly, as only forged deliveries can make it; disown them with `lastro void --secret`")
)

const (
	// maxNumberLength leaves room for the full expansion of any float near a real amount.
	maxNumberLength = 100
	maxAmountDigits = 13
	// noiseExponent puts float noise at a millionth of a real, counted in centavos.
	noiseExponent = -4
)

// ParseReais reads decimal reais such as "-99.71" or "1e2", forgiving float noise.
func ParseReais(text string) (Money, error) { return parseAmount(text, 2) }

// ParseCentavos reads a whole number of centavos such as "1395", forgiving float noise.
func ParseCentavos(text string) (Money, error) { return parseAmount(text, 0) }

func parseAmount(text string, shift int64) (Money, error) {
	if len(text) > maxNumberLength {
		return 0, ErrNotANumber
	}
	number, err := decimal.NewFromString(text)
	if err != nil {
		return 0, ErrNotANumber
	}
	// Judge the size before any arithmetic: rescaling costs as much as the exponent is large.
	exponent := int64(number.Exponent()) + shift
	switch wholeDigits := int64(number.NumDigits()) + exponent; {
	case number.IsZero(), wholeDigits <= noiseExponent:
		return 0, nil
	case wholeDigits > maxAmountDigits:
		return 0, ErrTooLarge
	}

	var amount Money
	if exponent >= 0 {
		amount = Money(number.CoefficientInt64())
		for range exponent {
			amount *= 10
		}
	} else {
		centavos := number.Shift(int32(shift))
		whole := centavos.Round(0)
		if centavos.Sub(whole).Abs().GreaterThan(decimal.New(1, noiseExponent)) {
			return 0, ErrFraction
		}
		amount = Money(whole.IntPart())
	}
	if amount.Abs() > MaxAmount {
		return 0, ErrTooLarge
	}
	return amount, nil
}

// Add returns m + other, or ErrOverflow. Totals over many entries must use it.
func (m Money) Add(other Money) (Money, error) {
	sum := m + other
	if (sum > m) != (other > 0) {
		return 0, ErrOverflow
	}
	return sum, nil
}

// Abs returns m without its sign.
func (m Money) Abs() Money { return max(m, -m) }

// String writes reais with two decimals: "-1499.20".
func (m Money) String() string { return string(m.appendReais(make([]byte, 0, 24))) }

func (m Money) appendReais(text []byte) []byte {
	centavos := uint64(m)
	if m < 0 {
		text, centavos = append(text, '-'), -centavos
	}
	text = strconv.AppendUint(text, centavos/100, 10)
	return append(text, '.', '0'+byte(centavos/10%10), '0'+byte(centavos%10))
}

// MarshalText makes money a string in JSON, so that no reader turns it into a float.
func (m Money) MarshalText() ([]byte, error) { return m.appendReais(nil), nil }

// UnmarshalText reads what MarshalText wrote. Unlike ParseReais it takes totals above MaxAmount.
func (m *Money) UnmarshalText(text []byte) error {
	point := len(text) - len(".00")
	if point < 1 || text[point] != '.' {
		return fmt.Errorf("%q is not an amount with two decimals, such as \"1499.20\"", text)
	}
	centavos, err := strconv.ParseInt(string(text[:point])+string(text[point+1:]), 10, 64)
	if err != nil {
		return fmt.Errorf("%q: %w", text, ErrNotANumber)
	}
	*m = Money(centavos)
	return nil
}

// Figure is an amount that its sender may have left out. Absent differs from zero.
type Figure struct {
	Value Money
	Given bool
}

// Given returns the figure for an amount that was stated.
func Given(amount Money) Figure { return Figure{Value: amount, Given: true} }

// Or returns the amount if it was given, else the fallback.
func (f Figure) Or(fallback Money) Money {
	if f.Given {
		return f.Value
	}
	return fallback
}

// String writes the amount, or nothing when it is absent.
func (f Figure) String() string {
	if !f.Given {
		return ""
	}
	return f.Value.String()
}

// MarshalText writes what String does.
func (f Figure) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (f *Figure) UnmarshalText(text []byte) error {
	*f = Figure{Given: len(text) > 0}
	if !f.Given {
		return nil
	}
	return f.Value.UnmarshalText(text)
}
