package statement

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// requireSound holds whatever is accepted to what every statement promises.
func requireSound(t *testing.T, data []byte, options Options) {
	result, err := Read(data, options)
	if err != nil {
		require.Empty(t, result.Statement.Lines)
		return
	}
	requireSoundLines(t, result, result.Statement)
	for _, wallet := range result.Wallets {
		requireSoundLines(t, result, wallet.Statement)
	}
}

func requireSoundLines(t *testing.T, result Result, statement schema.Statement) {
	previous := ledger.Date(firstYear, 1, 1) - 2
	seen := map[schema.LineKey]bool{}
	for i, key := range statement.Keys() {
		line := statement.Lines[i]
		require.GreaterOrEqual(t, line.Day, previous)
		require.LessOrEqual(t, line.Amount.Abs(), 2*ledger.MaxAmount)
		require.True(t, line.At == 0 || line.At.Day() == line.Day)
		// Only the latest movements may be outside the period.
		require.True(t, statement.From == 0 || statement.From <= line.Day && line.Day <= statement.To || slices.ContainsFunc(result.LeftOut, isNote))
		require.True(t, utf8.ValidString(line.Description+line.ID+line.Reference))
		require.False(t, seen[key])
		previous, seen[key] = line.Day, true
	}
}

func isNote(rows LeftOut) bool { return rows.Reason == NoteRow }

func FuzzCSV(f *testing.F) {
	for _, name := range []string{"nubank.csv", "inter.csv", "banco-do-brasil.csv", "bradesco.csv", "wallet.csv", "orders.csv"} {
		f.Add(sample(f, name))
	}
	paths, err := filepath.Glob(filepath.Join("..", "..", "fixtures", "exports", "*.[ct][sx][vt]"))
	require.NoError(f, err)
	for _, path := range paths {
		f.Add(export(f, filepath.Base(path)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		requireSound(t, data, asWallet)
		requireSound(t, data, Options{Purpose: ForBank, Force: true, Choices: choices{Tables: AllTables}})
		requireSound(t, data, Options{Purpose: ForWallet, EveryWallet: true})
		requireSound(t, data, asOrders)
		requireSound(t, data, Options{Purpose: ForBank, Choices: choices{Columns: map[Field]string{Date: "1", Amount: "2"}}})
	})
}

func FuzzOFX(f *testing.F) {
	f.Add(sample(f, "bank-v1.ofx"))
	f.Add(sample(f, "bank-v2.ofx"))
	for _, name := range []string{"itau-balance-rows.ofx", "cora-midnight-gmt.ofx", "pagbank-br-date.ofx", "ofx-error-reply.ofx"} {
		f.Add(export(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) { requireSound(t, data, asBank) })
}

func FuzzHTML(f *testing.F) {
	f.Add(export(f, "html-named.xls"))
	f.Add([]byte(`<p>Extrato<table><tr><th>Data<th colspan=2>Valor<tr><td rowspan=2>13/09/2026<td>5<tr><td>7</table>`))
	f.Add([]byte(`<Table><Row><Cell>Data</Cell><Cell ss:Index="3">Valor</Cell></Row><Row><Cell ss:MergeAcross="1">2026-09-13</Cell><Cell>5</Cell></Row></Table>`))
	f.Fuzz(func(t *testing.T, data []byte) { requireSound(t, data, asBank) })
}

func FuzzCNAB(f *testing.F) {
	f.Add(export(f, "cnab240-statement.ret"))
	f.Fuzz(func(t *testing.T, data []byte) {
		requireSound(t, data, asBank)
		requireSound(t, data, Options{Purpose: ForBank, Force: true})
	})
}

func FuzzSheet(f *testing.F) {
	data := workbook(f, false, septemberSheet("Extrato"))
	withSheetXML(f, data, func(text string) string { f.Add(text); return text })
	f.Fuzz(func(t *testing.T, text string) {
		requireSound(t, withSheetXML(t, data, func(string) string { return text }), asBank)
	})
}

func FuzzDate(f *testing.F) {
	for _, cell := range []string{"02/09/2026 22:05", "2026-09-03T01:05:00.5Z", "Sep 2, 2026 10:05 PM -0400", "20260902", "2018-11-04 00:30"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) { requireSound(t, []byte("Data;Valor\n"+cell+";1\n"), asBank) })
}

// Whatever its marks, an amount in whole centavos has the digits that were written.
func FuzzAmount(f *testing.F) {
	for _, cell := range []string{"-1.234,56", "(R$ 1 234.56)", "0,05 D"} {
		f.Add(cell)
	}
	digits := func(text string) string {
		return strings.TrimLeft(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), ""), "0")
	}
	f.Fuzz(func(t *testing.T, cell string) {
		n, ok := scanNumber(cell)
		if mark, _ := n.mark(); ok && mark != 0 {
			if amount, err := n.value(mark, false); err == nil && len(n.digits)-n.lastMark() == len(".00") {
				require.Equal(t, digits(cell), digits(amount.String()))
			}
		}
	})
}
