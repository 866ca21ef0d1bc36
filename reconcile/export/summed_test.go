package export_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/export"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/schema"
)

func TestADayIsSummedByCodeNetOfReversalsAndApartFromLateMoney(t *testing.T) {
	c := newCompany(t)
	c.deliver(payment("a", "principal", "", 100), payment("b", "filial", "", 50))
	c.deliver(payment("forged", "other", "", 900))
	must(c.Void(c.Context(), finance, decide.Voiding{Void: schema.Void{Positions: []schema.Position{c.reporter(report.Scope{}).View.Position}}}))
	c.correct("a fee", -5_00, ledger.Date(2026, 9, 10), ledger.OtherFees)
	codes := export.Codes{"assets": "1", "income": "3", "expenses": "4", "clearing": "5"}
	before, _ := csvRows(t, c.reporter(report.Scope{}), codes, export.Options{Summed: true})

	must(c.CloseMonth(c.Context(), finance, september))
	c.deliver(payment("late", "principal", "", 11))
	c.correct("found", 7_00, afterward.Period.From, ledger.Suspense)
	rows, _ := csvRows(t, c.reporter(report.Scope{}), codes, export.Options{Summed: true})
	require.Len(t, rows, 7)
	first, late, own := rows[1][5], rows[4][5], rows[6][5]
	const total, lateTotal = "Total do dia", "Total do dia (extemporâneo, mês já fechado; data real 2026-09-10)"
	assert.Equal(t, [][]string{
		{"2026-09-10", "4", "1", total, "5.00", first, "", "2026-09-10"},
		{"2026-09-10", "1", "3", total, "148.00", first, "", "2026-09-10"},
		{"2026-09-10", "4", "3", total, "2.00", first, "", "2026-09-10"},
		{"2026-10-01", "1", "3", lateTotal, "10.00", late, "", "2026-09-10"},
		{"2026-10-01", "4", "3", lateTotal, "1.00", late, "", "2026-09-10"},
		{"2026-10-01", "1", "5", total, "7.00", own, "", "2026-10-01"},
	}, rows[1:])
	assert.Equal(t, before, rows[:4], "a later export has the same ids")
	assert.Len(t, map[string]bool{first: true, late: true, own: true}, 3)

	assert.Contains(t, c.journal(report.Scope{}, export.Options{Summed: true}), "\n2026-09-10 ("+first+`) day_total
    ; moved: 2026-09-10
    assets:loja:filial:available  49.00 BRL
    assets:loja:principal:available  94.00 BRL
    expenses:fees:other  5.00 BRL
    expenses:fees:payment  2.00 BRL
    income:receipts  -150.00 BRL

2026-10-01 (`+late+`) day_total
    ; moved: 2026-09-10
    ; late: its own month was closed
`)
}
