package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

type decided struct{ Decision string }

// unadopted returns a ledger whose September statement has a line with no id and no webhook, and its exception's id.
func unadopted(t *testing.T) (folder, string) {
	t.Helper()
	f := paidFolder(t)
	f.run(f.importArgs("Data;Valor líquido;Tarifa\n10/09/2026;99,00;1,00\n10/09/2026;49,00;1,00\n30/09/2026;599,00;1,00\n")...)
	open := runJSON[reconciled](f, exitFine, "exceptions").Exceptions
	require.Len(t, open, 1)
	return f, open[0].ID
}

func TestWhateverTakesAReasonTakesADryRun(t *testing.T) {
	t.Parallel()
	var tried []string
	var walk func(*cobra.Command)
	walk = func(command *cobra.Command) {
		if command.Flags().Lookup("reason") != nil {
			tried = append(tried, command.CommandPath())
			assert.NotNil(t, command.Flags().Lookup("dry-run"), command.CommandPath())
		}
		for _, inner := range command.Commands() {
			walk(inner)
		}
	}
	walk(new(app).rootCommand())
	assert.Subset(t, tried, []string{"lastro close", "lastro undo", "lastro void", "lastro resolve adopt", "lastro adjust event", "lastro settings set"})
}

func TestAForcedCloseNamesWhatItOverrides(t *testing.T) {
	t.Parallel()
	f, exception := unadopted(t)
	before := f.run("decisions")
	assert.Contains(t, f.expect(exitDifferences, "close", "2026-09", "--dry-run").stdout, exception)
	assert.Equal(t, before, f.run("decisions"))

	closed := runJSON[decided](f, exitFine, "close", "2026-09", "--author", "controller", "--reason", "ticket 812")
	assert.Regexp(t, exception+`.*599.00.*controller.*ticket 812`, f.run("report", "overridden", "--month", "2026-09"))
	path := filepath.Join(t.TempDir(), "september.xlsx")
	f.run("export", "workbook", "2026-09", "-o", path)
	workbook, err := excelize.OpenFile(path)
	require.NoError(t, err)
	defer workbook.Close()
	var cells []string
	for _, name := range workbook.GetSheetList() {
		rows, err := workbook.GetRows(name)
		require.NoError(t, err)
		cells = append(cells, slices.Concat(rows...)...)
	}
	assert.Subset(t, cells, []string{exception, "controller", "ticket 812"})
	assert.Contains(t, f.expect(exitDifferences, "reconcile", "--from", "2026-10-01", "--to", "2026-10-31").stdout, exception)

	f.run("undo", closed.Decision, "--reason", "too soon")
	f.run("resolve", "adopt", exception, "--reason", "lost")
	f.run("close", "2026-09")
	assert.Equal(t, 2, strings.Count(f.run("decisions"), " close "), "both stay in the history")
	f.verifyAudit("2026-09")
}

// verifyAudit exports a month's audit file and checks it, and the ledger.
func (f folder) verifyAudit(month string) string {
	f.t.Helper()
	path := filepath.Join(f.t.TempDir(), "month.audit")
	f.run("export", "audit", month, "-o", path)
	f.run("verify")
	return f.run("verify", "audit", path, "--key", strings.TrimSpace(f.run("checkpoint", "--public-key")))
}

func TestTheAuditOfAnAdoptionThatAWebhookOfTheNextMonthReplaced(t *testing.T) {
	t.Parallel()
	f, exception := unadopted(t)
	f.run("resolve", "adopt", exception, "--reason", "lost")
	s := f.serve()
	s.deliver("brazilpix", []byte(`{"event":"payment_completed","timestamp":"2026-10-01T03:00:01Z","data":{"transactionId":"late","amount":600,"feeAmount":1}}`))
	s.stop()
	require.Equal(t, "747.00 0.00", f.balances()["brazilpix production principal"])
	f.run("close", "2026-09", "--reason", "a test")
	f.run("close", "2026-10", "--reason", "a test")
	assert.Regexp(t, `principal +0.00 +0.00 +148.00`, f.verifyAudit("2026-09"))
	assert.Regexp(t, `principal +148.00 +0.00 +747.00`, f.verifyAudit("2026-10"))
}

func TestTheWindowIsSetInTheLog(t *testing.T) {
	t.Parallel()
	f := paidFolder(t)
	f.run(f.importArgs("Período: 01/09/2026 a 30/09/2026\nData;Valor\n10/09/2026;99,00\n15/09/2026;49,00\n")...)
	month := []string{"reconcile", "--from", "2026-09-01", "--to", "2026-09-30"}
	f.run(append(month, "--window", "3")...)
	f.expect(exitDifferences, month...)
	assert.Contains(t, f.try("close", "2026-09", "--window", "3").stderr, "lastro settings set")
	f.run("settings", "set", "--window", "3", "--reason", "the contract")
	assert.Contains(t, f.run("settings", "show"), "3")
	f.run("close", "2026-09")
}
