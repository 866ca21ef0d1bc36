package ledger_test

import (
	"encoding/json"
	"math"
	"math/big"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
)

func TestParseReais(t *testing.T) {
	for text, want := range map[string]ledger.Money{
		"99.71": 9971, "100.2": 10020, "1e2": 10000, "1E-2": 1, "0": 0, "-0.0": 0, "-12.80": -1280, "0.500": 50,
		"99.71000000000001": 9971, "99.70999999999999": 9971, "0.010001": 1, "0.009999": 1, "0.000001": 0,
		"10000000000": ledger.MaxAmount, "10000000000.0000001": ledger.MaxAmount, "0e9999": 0, "1e-9999": 0,
	} {
		got, err := ledger.ParseReais(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for text, want := range map[string]error{
		"0.005": ledger.ErrFraction, "0.0100011": ledger.ErrFraction, "0.0000011": ledger.ErrFraction, "99.715": ledger.ErrFraction,
		"10000000000.01": ledger.ErrTooLarge, "-10000000000.01": ledger.ErrTooLarge, "1e9999": ledger.ErrTooLarge,
		"18446744073709551617": ledger.ErrTooLarge, "1e999999999": ledger.ErrNotANumber,
		"": ledger.ErrNotANumber, "1,50": ledger.ErrNotANumber, "NaN": ledger.ErrNotANumber, "1.2.3": ledger.ErrNotANumber,
		strings.Repeat("9", 1<<20): ledger.ErrNotANumber,
	} {
		_, err := ledger.ParseReais(text)
		assert.ErrorIs(t, err, want, "%.30s", text)
	}
}

func TestParseCentavos(t *testing.T) {
	for _, text := range []string{"1395", "1395.0", "1.395e3", "1395.00001"} {
		got, err := ledger.ParseCentavos(text)
		require.NoError(t, err, text)
		assert.Equal(t, ledger.Money(1395), got, text)
	}
	_, err := ledger.ParseCentavos("13.95")
	assert.ErrorIs(t, err, ledger.ErrFraction)
}

func TestAHugeExponentCostsNoMoreThanAnyBadAmount(t *testing.T) {
	allocated := func(text string) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range 1000 {
			_, _ = ledger.ParseReais(text)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	for _, text := range []string{"1e999999999", "1e-999999999", "1e9999", "1e-9999"} {
		assert.LessOrEqual(t, allocated(text), 2*allocated("0.005"), text)
	}
}

// Exact fractions are the independent check on the shortcuts that parsing takes.
func FuzzParseReais(f *testing.F) {
	for _, seed := range []string{"99.71000000000001", "1e2", "-0.005", "9999999999.999999", "0.0000009", "1000e-5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		amount, err := ledger.ParseReais(text)
		if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); err != nil || len(exponent) > 4 {
			return
		}
		exact, isNumber := new(big.Rat).SetString(text)
		require.True(t, isNumber)
		gap := exact.Sub(exact, big.NewRat(int64(amount), 100))
		require.LessOrEqual(t, gap.Abs(gap).Cmp(big.NewRat(1, 1_000_000)), 0)
	})
}

func TestMoneyIsAStringInJSON(t *testing.T) {
	for amount, want := range map[ledger.Money]string{
		-149920: `"-1499.20"`, 0: `"0.00"`, -5: `"-0.05"`, math.MinInt64: `"-92233720368547758.08"`,
	} {
		text, err := json.Marshal(amount)
		require.NoError(t, err)
		assert.Equal(t, want, string(text))
		var back ledger.Money
		require.NoError(t, json.Unmarshal(text, &back))
		assert.Equal(t, amount, back)
	}
}

func TestAddReportsOverflow(t *testing.T) {
	for _, pair := range [][2]ledger.Money{{math.MaxInt64, 1}, {math.MinInt64, -1}} {
		_, err := pair[0].Add(pair[1])
		assert.ErrorIs(t, err, ledger.ErrOverflow)
		sum, err := pair[0].Add(-pair[1])
		require.NoError(t, err)
		assert.Equal(t, pair[0]-pair[1], sum)
	}
}
