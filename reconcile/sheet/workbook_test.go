package sheet_test

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

var shouting = sheet.WorkbookOptions{Word: strings.ToUpper, DateFormat: "dd/mm/yyyy"}

func opened(t *testing.T, report sheet.Report, options sheet.WorkbookOptions) *excelize.File {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, sheet.WriteWorkbook(&out, report, options))
	file, err := excelize.OpenReader(&out)
	require.NoError(t, err)
	return file
}

func rowsOf(t *testing.T, file *excelize.File, name string, raw bool) [][]string {
	t.Helper()
	rows, err := file.GetRows(name, excelize.Options{RawCellValue: raw})
	require.NoError(t, err)
	return rows
}

func TestAWorkbookHasRealNumbersAndDates(t *testing.T) {
	file := opened(t, everyType(), shouting)
	assert.Equal(t, [][]string{{"FACT", "VALUE"}, {"TIME_ZONE", "BRT"}, {"AT"}}, rowsOf(t, file, "ABOUT", false))
	assert.Equal(t, [][]string{
		{"THE_NAME", "AMOUNT", "COUNT", "DAY", "MOVED", "LATE", "NOTE"},
		{"João", "-1,499.20", "1,200", "30/09/2026", "30/09/2026 23:30:15", "TRUE", "CPF ***.456.789-**"},
		{"007", "0.05", "0", "", "", "FALSE"},
	}, rowsOf(t, file, "ROWS", false))
	assert.Equal(t, []string{"-1499.20", "1200", "46295"}, rowsOf(t, file, "ROWS", true)[1][1:4])
}

func TestMoneyNeverPassesThroughAFloat(t *testing.T) {
	file := opened(t, column("amount", (*sheet.Row).Money, math.MaxInt64), shouting)
	assert.Equal(t, "92233720368547758.07", rowsOf(t, file, "ROWS", true)[1][0])
}

func TestARateKeepsItsDecimals(t *testing.T) {
	report := column("percent", (*sheet.Row).Rate, ledger.Percent+1)
	assert.Equal(t, "1.0001", rowsOf(t, opened(t, report, shouting), "ROWS", false)[1][0])
	assert.Contains(t, written(t, report, sheet.BrazilianCSV), "\n1,0001\r")
	assert.Contains(t, written(t, report, sheet.JSON), `"1.0001"`)
}

func TestTextInAWorkbookStaysText(t *testing.T) {
	for _, text := range append(awkward, "\xff\x00\uffff", strings.Repeat("ç", 40_000)) {
		file := opened(t, column("note", (*sheet.Row).Text, text), shouting)
		kind, err := file.GetCellType("ROWS", "A2")
		require.NoError(t, err)
		assert.Equal(t, excelize.CellTypeInlineString, kind)
		want := []rune(ledger.Printable(text))
		assert.Equal(t, string(want[:min(len(want), 32767/2)]), rowsOf(t, file, "ROWS", false)[1][0])
	}
}

func TestALongTableContinuesOnAnotherWorksheet(t *testing.T) {
	for rowCount, wantSheets := range map[int][]string{
		0: {"ROWS"}, 300: {"ROWS"}, 301: {"ROWS", "ROWS (2)"}, 900: {"ROWS", "ROWS (2)", "ROWS (3)"},
	} {
		numbers := make([]int, rowCount)
		for i := range numbers {
			numbers[i] = i
		}
		report, options := column("number", (*sheet.Row).Count, numbers...), shouting
		options.SheetRows = 301
		file := opened(t, report, options)
		require.Equal(t, wantSheets, file.GetSheetList()[1:])
		next := 0
		for _, name := range wantSheets {
			rows := rowsOf(t, file, name, true)
			assert.Equal(t, []string{"NUMBER"}, rows[0])
			for _, row := range rows[1:] {
				require.Equal(t, strconv.Itoa(next), row[0])
				next++
			}
		}
		assert.Equal(t, rowCount, next)
	}
}
