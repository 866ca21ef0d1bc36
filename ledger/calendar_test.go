package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
)

func TestDaysAreThoseOfBrasilia(t *testing.T) {
	for text, day := range map[string]string{
		"2026-10-01T02:59:59.999Z": "2026-09-30",
		"2026-10-01T03:00:00Z":     "2026-10-01",
		"2026-09-30":               "2026-09-30",
		"2018-12-01T02:00:00Z":     "2018-12-01", // summer time
	} {
		instant, err := ledger.ParseInstant(text)
		require.NoError(t, err)
		assert.Equal(t, day, instant.Day().String(), text)
	}
	_, err := ledger.ParseInstant("30/09/2026")
	assert.ErrorContains(t, err, `"30/09/2026" is neither a date`)
}

func TestDaysAndMonthsTileTime(t *testing.T) {
	for day := ledger.Date(2016, 1, 1); day < ledger.Date(2029, 1, 1); day++ {
		require.Equal(t, day, day.Start().Day())
		require.Equal(t, day, day.End().Day())
		month := day.Month()
		require.True(t, month.First() <= day && day <= month.Last(), day)
		require.Equal(t, month.String(), day.String()[:7])
	}
}
