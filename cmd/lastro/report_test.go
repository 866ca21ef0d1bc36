package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func TestTheReportsPage(t *testing.T) {
	t.Parallel()
	output := runPage(t, "reports.md")
	assert.Regexp(t, `2026-09-20 23:59:59 +loja +principal +correction +\S+ +0.00 +-12.50 +-12.50 +2026-10-01`, output)
	assert.Contains(t, output, "no code and kept their names")
}

func TestReportsAndExportsOfTheProvidersExamples(t *testing.T) {
	t.Parallel()
	f := documentedFolder(t)
	type line struct{ Source, Wallet, Line, Available, Held string }
	type rollForward struct {
		Environment string
		Lines       []line `json:"roll_forward"`
	}
	closings := map[string]string{}
	for _, flags := range [][]string{nil, {"--environment", "sandbox"}} {
		result := runJSON[rollForward](f, exitFine, append([]string{"report", "roll-forward"}, flags...)...)
		for _, l := range result.Lines {
			if l.Line == "closing" && l.Source != "" {
				closings[l.Source+" "+result.Environment+" "+l.Wallet] = l.Available + " " + l.Held
			}
		}
	}
	assert.Equal(t, documentedBalances, closings)
	assert.Empty(t, runJSON[rollForward](f, exitFine, "report", "roll-forward", "--known-at", "2020-01-01").Lines)

	ofx := f.run("export", "journal", "--as", "ofx", "--wallet", "principal")
	file := filepath.Join(t.TempDir(), "principal.ofx")
	require.NoError(t, os.WriteFile(file, []byte(ofx), 0o600))
	imported := runJSON[struct{ Added int }](f, exitFine, "import", "statement", file, "--source", "brazilpix", "--wallet", "principal")
	assert.Equal(t, strings.Count(ofx, "<STMTTRN>"), imported.Added)
	assert.Positive(t, imported.Added)

	file = filepath.Join(t.TempDir(), "all.xlsx")
	f.run("export", "workbook", "--language", "en", "--output", file)
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	workbook, err := excelize.OpenFile(file)
	require.NoError(t, err)
	assert.Contains(t, workbook.GetSheetList(), "Roll-forward")

	for command, cause := range map[string]string{
		"report items --month 2026-09 --from 2026-09-01": "not both",
		"report items --month september":                 "2026-09",
		"report items --movement sale":                   "payment",
		"report compare":                                 "--month",
		"export journal":                                 "hledger",
		"export workbook 2026-09 --language fr":          "pt and en",
	} {
		assert.Contains(t, f.expect(exitUsage, strings.Fields(command)...).stderr, cause)
	}
	for command, cause := range map[string]string{
		"report compare --month 2026-09": "not closed",
		"report items --wallet loja-sul": "loja-sul (sandbox)",
		"export journal --as ofx":        "--wallet",
	} {
		assert.Contains(t, f.expect(exitFailed, strings.Fields(command)...).stderr, cause)
	}
}

func TestEveryReportOfAnEmptyLedger(t *testing.T) {
	t.Parallel()
	f := newFolder(t, twoSources)
	for _, command := range new(app).reportCommand().Commands() {
		if command.Name() != "compare" && command.Name() != "overridden" { // those are about a closed month
			assert.Contains(t, f.run("report", command.Name()), "statements cover: none")
		}
	}
	assert.Equal(t, "date,debit,credit,narrative,amount,id,reverses,real_date\n", f.run("export", "journal", "--as", "csv", "--brought-forward"))
}
