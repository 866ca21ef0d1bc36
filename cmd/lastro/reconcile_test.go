package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type reconciled struct {
	Matched    int
	Exceptions []struct{ ID, Kind, Amount, Reference string }
}

// paidFolder returns a stopped ledger with two payments of 10 September, of 99.00 and 49.00 net.
func paidFolder(t *testing.T) folder {
	t.Helper()
	f := newFolder(t, twoSources)
	s := f.serve()
	for id, amount := range map[string]int{"pay-1": 100, "pay-2": 50} {
		s.deliver("brazilpix", fmt.Appendf(nil,
			`{"event":"payment_completed","timestamp":"2026-09-10T15:00:00Z","data":{"transactionId":%q,"amount":%d,"feeAmount":1}}`, id, amount))
	}
	s.stop()
	return f
}

func (f folder) importArgs(text string) []string {
	path := filepath.Join(f.t.TempDir(), "extrato.csv")
	require.NoError(f.t, os.WriteFile(path, []byte(text), 0o600))
	return []string{"import", "statement", path, "--source", "brazilpix", "--wallet", "principal"}
}

func TestImportReconcileAndClose(t *testing.T) {
	t.Parallel()
	f := paidFolder(t)
	month := []string{"reconcile", "--from", "2026-09-01", "--to", "2026-09-30"}
	assert.Empty(t, runJSON[reconciled](f, exitDifferences, month...).Exceptions, "a day is unchecked")

	type line struct{ Date, Amount, Description string }
	type imported struct {
		Added, Skipped int
		Decision       string
		Lines          []line
	}
	file := f.importArgs("Data;Descrição;Valor\n10/09/2026;Pix;99,00\n10/09/2026;Pix;49,00\n11/09/2026;Pix de 529.982.247-25;1.200,00\n")
	preview := runJSON[imported](f, exitFine, append(file, "--dry-run")...)
	require.Len(t, preview.Lines, 3)
	assert.Equal(t, line{"2026-09-10", "99.00", "Pix"}, preview.Lines[0])
	assert.NotContains(t, preview.Lines[2].Description, "529.982.247-25")
	assert.Equal(t, 3, runJSON[imported](f, exitFine, file...).Added)
	assert.Equal(t, imported{Skipped: 3}, runJSON[imported](f, exitFine, file...))
	assert.Contains(t, f.expect(exitFailed, f.importArgs("Data;Valor\n10/09/2026;muito\n")...).stderr, "line 2")

	result := runJSON[reconciled](f, exitDifferences, month...)
	assert.Equal(t, 2, result.Matched)
	require.Len(t, result.Exceptions, 1)
	missing := result.Exceptions[0]
	assert.Equal(t, "missing_in_books 1200.00", missing.Kind+" "+missing.Amount)
	assert.Equal(t, result.Exceptions, runJSON[reconciled](f, exitFine, "exceptions").Exceptions)

	f.expect(exitFailed, "close", "2026-09")
	assert.Contains(t, f.expect(exitUsage, "resolve", "adopt", missing.ID).stderr, "--reason")
	f.run("resolve", "adopt", missing.ID, "--reason", "lost in an outage", "--author", "finance")
	noFee := runJSON[reconciled](f, exitDifferences, month...).Exceptions[0]
	require.Equal(t, "fee_missing", noFee.Kind, "the line does not say what the provider kept")
	f.run("adjust", "event", "payment", noFee.Reference, "--source", "brazilpix", "--wallet", "principal", "--at", "2026-09-11",
		"--amount", "1201", "--fee", "1", "--reason", "the dashboard")
	assert.Equal(t, 3, runJSON[reconciled](f, exitFine, month...).Matched)
	assert.Contains(t, f.run(append(month, "--matches", "--format", "csv")...), "adopted")
	f.run("close", "2026-09")

	decisions := f.run("decisions")
	assert.Contains(t, decisions, "lost in an outage")
	require.NoError(t, os.RemoveAll(filepath.Join(f.dir, "books")))
	assert.Equal(t, decisions, f.run("decisions"))
	assert.Equal(t, "1348.00 0.00", f.balances()["brazilpix production principal"])
	f.run("verify")
}

func TestAdjustVoidAndUndo(t *testing.T) {
	t.Parallel()
	f := paidFolder(t)
	record := func(args ...string) string {
		return runJSON[struct{ Decision string }](f, exitFine, append(args, "--reason", "as the dashboard shows")...).Decision
	}
	record("adjust", "opening", "--source", "brazilpix", "--wallet", "filial", "--at", "2026-08-31", "--available", "1.500,00", "--hold", "med:blk:150", "--new-wallet")
	record("adjust", "transfer", "--source", "brazilpix", "--from", "filial", "--to", "principal", "--amount", "300,5", "--at", "2026-09-14")
	record("adjust", "correction", "--source", "brazilpix", "--wallet", "filial", "--amount", "-0.50", "--at", "2026-09-14")
	record("adjust", "event", "dispute", "blk", "--step", "won", "--source", "brazilpix", "--wallet", "filial", "--at", "2026-09-15")
	assert.Equal(t, map[string]string{"brazilpix production principal": "448.50 0.00", "brazilpix production filial": "1349.00 0.00"}, f.balances())
	f.expect(exitUsage, "adjust", "correction", "--source", "brazilpix", "--wallet", "filial", "--amount", "1.000", "--at", "2026-09-14", "--reason", "one or a thousand")

	void := record("void", "1:0", "2:0")
	assert.Equal(t, "300.50 0.00", f.balances()["brazilpix production principal"])
	record("undo", void)
	assert.Equal(t, "448.50 0.00", f.balances()["brazilpix production principal"])

	record("fees", "set", "payment", "--source", "brazilpix", "--from", "2026-09-01", "--percent", "1")
	assert.Contains(t, f.run("fees", "list"), "1.00")
	overcharged := runJSON[reconciled](f, exitFine, "exceptions").Exceptions
	require.Len(t, overcharged, 1)
	assert.Equal(t, "fee_mismatch 0.50 pay-2", overcharged[0].Kind+" "+overcharged[0].Amount+" "+overcharged[0].Reference)
	assert.Contains(t, f.run("resolve", "show", overcharged[0].ID), "pay-2")
	record("resolve", "accept", overcharged[0].ID)
	record("resolve", "reopen", overcharged[0].ID)
	assert.Equal(t, overcharged, runJSON[reconciled](f, exitFine, "exceptions").Exceptions)
	f.run("verify")
}

func TestAFinePercentageAndACapOfZero(t *testing.T) {
	t.Parallel()
	f := paidFolder(t)
	set := []string{"fees", "set", "payment", "--source", "brazilpix", "--from", "2026-09-01", "--floor", "0,10", "--cap", "0,00", "--percent"}
	assert.Contains(t, f.expect(exitUsage, append(set, "0,99501")...).stderr, "four decimals")
	f.run(append(set, "0,995")...)
	assert.Contains(t, f.run("fees", "list", "--format", "csv"), ",0.995,0.10,,")
	assert.Contains(t, f.run("report", "fees", "--format", "csv"), ",0.995,0.10,")
	assert.Contains(t, f.run("decisions"), "0.995%")
	overcharged := runJSON[reconciled](f, exitFine, "exceptions").Exceptions
	require.Len(t, overcharged, 1)
	assert.Equal(t, "0.50 pay-2", overcharged[0].Amount+" "+overcharged[0].Reference)
}
