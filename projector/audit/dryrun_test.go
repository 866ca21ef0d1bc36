package audit_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/projector/books"
	. "github.com/lastro-ledger/lastro/projector/internal/testledger"
)

func (r *rig) dryRun() (changes []string) {
	require.NoError(r.t, audit.DryRun(r.t.Context(), r.Log, r.Projector.Dir, nil, func(preview audit.Preview) error {
		for _, c := range preview.Accounts {
			changes = append(changes, fmt.Sprint(c.Account, " ", c.Before, " ", c.After))
		}
		for _, c := range Must(books.Collect(preview.Operations)) {
			if c.Account == ledger.Available {
				changes = append(changes, fmt.Sprint(c.ID, " ", c.At.Day(), " ", c.Before, " ", c.After))
			}
		}
		return nil
	}))
	return changes
}

func TestADryRunShowsWhatOtherRulesBooked(t *testing.T) {
	t.Parallel()
	assert.Empty(t, newRig(t).dryRun())
	honest := smallLedger(t)
	honest.Append(Payment("10-02 10:00", "not booked yet", 10))
	assert.Empty(t, honest.dryRun())

	const otherRules = "UPDATE progress SET version = 'sql 1, rules 0';"
	for _, otherSQL := range []string{"", "ALTER TABLE entries ADD COLUMN old INTEGER;"} {
		for edit, want := range map[string][]string{
			"": nil,
			`UPDATE entries SET postings = replace(postings, '3900', '3950') WHERE id = 4;
			 UPDATE monthly_totals SET low = low + 50 WHERE (wallet, account, booked, day) = (
			 SELECT wallet, account, booked, day FROM monthly_totals JOIN accounts a ON a.id = account WHERE name = 'available' LIMIT 1)`: {"available 267.50 267.00", "d 2026-09-02 39.50 39.00"},
			"UPDATE entries SET at = at - 86400000000 WHERE id = 4": {"d 2026-09-01 39.00 0.00", "d 2026-09-02 0.00 39.00"},
			"DELETE FROM entries WHERE id = 9":                      {"g 2026-10-01 0.00 69.00"},
			"UPDATE entries SET id = id + 100":                      nil,
		} {
			r := honest.withCopiedBooks(t)
			r.editBooks(otherRules + otherSQL + edit)
			before := contents(t, r.Projector.Dir)
			assert.Equal(t, want, r.dryRun(), otherSQL+edit)
			assert.True(t, assert.ObjectsAreEqual(before, contents(t, r.Projector.Dir)))
		}
	}
}
