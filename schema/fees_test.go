package schema_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

func TestALoggedScheduleWithACapOfZeroHasNoCap(t *testing.T) {
	const terms = `"source":"loja","operation":"payment","from":"2026-09-01","fixed":"0.00","basis_points":99`
	decision, err := schema.ParseDecision(schema.KindFees, []byte(`{"fees":{`+terms+`,"cap":"0.00"}}`))
	require.NoError(t, err)
	assert.EqualValues(t, 9_90, decision.Fees.Due(1000_00, 0))
	shown, err := json.Marshal(decision.Fees)
	require.NoError(t, err)
	assert.Equal(t, "{"+terms+"}", string(shown))
}

func TestTheFeeDueAtAFineRate(t *testing.T) {
	schedule := schema.FeeSchedule{Rate: 995 * ledger.Percent / 1000}
	for charged, due := range map[ledger.Money]ledger.Money{98: 1_00, 99: 99, 1_00: 1_00, 1_01: 1_00} {
		assert.Equal(t, due, schedule.Due(100_00, charged))
	}
	schedule.Rate = ledger.WholeRate
	assert.Equal(t, ledger.MaxAmount, schedule.Due(ledger.MaxAmount, 0))
}
