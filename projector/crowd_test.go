package projector_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// Settling every namesake again for each delivery would take this test many minutes.
func TestThousandsOfAccountsShareAnIDOrAnInstant(t *testing.T) {
	t.Parallel()
	const accounts = 2000
	var records []schema.Record
	for i := range accounts {
		for _, record := range of(pzPaid, pz(1, "ACCOUNT_BLOCKED", ""), pz(2, "INTERNAL_TRANSFER_SENT", `"transferId":"t","amount":100,"serviceFee":0`)) {
			records = append(records, edited(record, "conta", fmt.Sprint("conta", i)))
		}
	}
	r := newRig(t)
	r.append(append(records, pz(3, "INTERNAL_TRANSFER_RECEIVED", `"transferId":"t","amount":100`))...)

	view := r.view()
	account(ledger.Available, "196001.00")(t, view)
	account(ledger.InTransit, "1999.00")(t, view)
	blocked, err := view.Blocked()
	assert.NoError(t, err)
	assert.Len(t, blocked, accounts)
}
