package ledger_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
)

func TestARateIsTypedShownAndLoggedExactly(t *testing.T) {
	for _, c := range []struct{ typed, shown, logged string }{
		{"0", "0.00", "0"}, {"0.99", "0.99", "99"}, {"1", "1.00", "100"}, {"100%", "100.00", "10000"}, {",5", "0.50", "50"},
		{"0,995", "0.995", "99.5"}, {"1.125", "1.125", "112.5"}, {"1.000", "1.00", "100"}, {" 0,0001 % ", "0.0001", "0.01"},
	} {
		rate, err := ledger.ParsePercent(c.typed)
		require.NoError(t, err)
		assert.Equal(t, c.shown, rate.String())
		logged, err := json.Marshal(rate)
		require.NoError(t, err)
		assert.Equal(t, c.logged, string(logged))
		var read ledger.Rate
		require.NoError(t, json.Unmarshal(logged, &read))
		assert.Equal(t, rate, read)
	}
	for _, typed := range []string{"", "%", "-1", "0,99501", "1.000,5", "1e2", "R$ 1", "99999999999999999999"} {
		_, err := ledger.ParsePercent(typed)
		assert.Error(t, err, typed)
	}
	for _, logged := range []string{"99.555", "1e999999999", `"99"`, "9223372036854775807"} {
		assert.Error(t, json.Unmarshal([]byte(logged), new(ledger.Rate)), logged)
	}
}
