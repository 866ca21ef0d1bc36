package statement

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/brazilpix"
	"github.com/lastro-ledger/lastro/schema/payzu"
)

type choices = schema.Choices

var (
	asBank   = Options{Purpose: ForBank}
	asOrders = Options{Purpose: ForOrders}
	asWallet = Options{Purpose: ForWallet, Wallet: "principal", Provider: payzu.Provider{}}
	// withDefault is for a file that leaves its main wallet's cells blank.
	withDefault = Options{Purpose: ForWallet, Wallet: "principal", Provider: brazilpix.Provider{}}
)

// september is what every sample statement says.
const september = "09-01 1488.69, 09-02 -1000.00, 09-14 250.00, 09-30 -12.80"

func sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("..", "..", "fixtures", "statements", name))
	require.NoError(t, err)
	return data
}

func mustRead[T string | []byte](t *testing.T, data T, options Options) Result {
	t.Helper()
	result, err := Read([]byte(data), options)
	require.NoError(t, err)
	return result
}

// movements writes each line's day and amount, without the year if it is 2026.
func movements(result Result) string {
	var lines []string
	for _, line := range result.Statement.Lines {
		lines = append(lines, strings.TrimPrefix(fmt.Sprint(line.Day, " ", line.Amount), "2026-"))
	}
	return strings.Join(lines, ", ")
}

// balances writes each stated balance with the day that it closes.
func balances(t *testing.T, result Result) string {
	var stated []string
	for _, balance := range result.Statement.Balances {
		assert.Equal(t, balance.At.Day().End(), balance.At)
		stated = append(stated, strings.TrimPrefix(fmt.Sprint(balance.At.Day(), " ", balance.Available), "2026-"))
	}
	return strings.Join(stated, ", ")
}

func period(result Result) string {
	return strings.TrimSpace(fmt.Sprint(result.Statement.From, " ", result.Statement.To))
}

func TestSamples(t *testing.T) {
	const month = "2026-09-01 2026-09-30"
	for _, c := range []struct {
		name             string
		options          Options
		format           Format
		headerRow        int
		period, balances string
		leftOut          []LeftOut
	}{
		{"nubank.csv", asBank, CSV, 1, "", "", nil},
		{"inter.csv", asBank, CSV, 6, month, "", nil},
		{"banco-do-brasil.csv", asBank, CSV, 1, "", "08-31 500.00, 09-01 1988.69, 09-02 988.69, 09-30 1225.89", []LeftOut{{BalanceRow, 4, []int{2, 4, 6, 9}}}},
		{"bradesco.csv", asBank, CSV, 2, month, "08-31 500.00", []LeftOut{{BalanceRow, 1, []int{3}}, {TotalRow, 1, []int{8}}}},
		{"wallet.csv", withDefault, CSV, 1, "", "", []LeftOut{{UnpaidRow, 1, []int{3}}, {OtherWallet, 1, []int{5}}, {OtherEnvironment, 1, []int{6}}}},
		{"bank-v1.ofx", asBank, OFX, 0, month, "08-31 500.00, 09-01 1988.69", []LeftOut{{BalanceRow, 2, []int{22, 30}}}},
		{"bank-v2.ofx", asBank, OFX, 0, month, "09-30 1225.89", nil},
		{"payzu-older.json", asWallet, JSON, 0, "", "", nil},
		{"payzu-newer.json", asWallet, JSON, 0, "", "", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := mustRead(t, sample(t, c.name), c.options)
			assert.Equal(t, september, movements(result))
			assert.Equal(t, c.format, result.Format)
			assert.Equal(t, c.headerRow, result.HeaderRow)
			assert.Equal(t, c.period, period(result))
			assert.Equal(t, c.balances, balances(t, result))
			assert.Equal(t, c.leftOut, result.LeftOut)
		})
	}
}

func TestSampleDetails(t *testing.T) {
	nubank := mustRead(t, sample(t, "nubank.csv"), asBank)
	assert.Equal(t, []Column{{Date, "Data", 1}, {Amount, "Valor", 2}, {Description, "Descrição", 4}, {ID, "Identificador", 3}}, nubank.Columns)
	assert.Empty(t, nubank.Statement.Lines[0].EndToEndID, "the identifier is not the end-to-end id")
	assert.Empty(t, nubank.Statement.Lines[0].OperationID)
	assert.Equal(t, "E12345678202609141830aB3dE5fG7h9", nubank.Statement.Lines[2].EndToEndID)

	brasil := mustRead(t, sample(t, "banco-do-brasil.csv"), asBank)
	assert.Equal(t, "Pagamento de Boleto - ALUGUEL SÃO JOÃO", brasil.Statement.Lines[1].Description)

	line := mustRead(t, sample(t, "wallet.csv"), withDefault).Statement.Lines[0]
	assert.Equal(t, "2026-09-01T10:12:05-03:00 1490.00 1.31 pay_7Hq2 PED-1001 payment completed",
		fmt.Sprint(line.At, line.Gross, line.Fee, " ", line.OperationID, " ", line.Reference, " ", line.Type, " ", line.Status))

	orders := mustRead(t, sample(t, "orders.csv"), asOrders)
	assert.Equal(t, "09-01 1490.00, 09-03 40.00, 09-14 251.00", movements(orders))
	assert.Equal(t, "PED-1004", orders.Statement.Lines[2].Reference)
	assert.Equal(t, []LeftOut{{UnpaidRow, 2, []int{3, 6}}}, orders.LeftOut)
}

func encode(t *testing.T, encoding encoding.Encoding, text string) string {
	encoded, err := encoding.NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func TestAFileSavedAgainHasTheSameKeys(t *testing.T) {
	original := string(sample(t, "inter.csv"))
	want := mustRead(t, original, asBank).Statement.Keys()
	rows := strings.Split(original, "\n")
	garbled, err := charmap.ISO8859_1.NewDecoder().String(original)
	require.NoError(t, err)
	for name, saved := range map[string]string{
		"tabs":          strings.ReplaceAll(original, ";", "\t"),
		"bars":          strings.ReplaceAll(original, ";", " | "),
		"sep line":      "sep=;\n" + original,
		"upper case":    strings.ToUpper(original),
		"CRLF":          strings.ReplaceAll(original, "\n", "\r\n"),
		"CR":            strings.ReplaceAll(original, "\n", "\r"),
		"empty rows":    strings.ReplaceAll(original, "\n", ";;\n;;;;\n\n"),
		"ISO dates":     strings.NewReplacer("01/09/2026", "2026-09-01", "02/09/2026", "2/9/26", "14/09/2026", "14 set 2026").Replace(original),
		"currency":      strings.NewReplacer(";-12,80", ";(R$ 12,8)", ";-1.000;", ";1000,00 D;").Replace(original),
		"oldest first":  strings.Join([]string{rows[5], rows[9], rows[8], rows[7], rows[6]}, "\n"),
		"shuffled":      strings.Join([]string{rows[5], rows[8], rows[6], rows[9], rows[7]}, "\n"),
		"header again":  strings.Join([]string{rows[5], rows[6], rows[7], rows[5], rows[8], rows[9], "Gerado em 01/10/2026, 10:00"}, "\n"),
		"Windows-1252":  encode(t, charmap.Windows1252, original),
		"UTF-16":        encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), original),
		"encoded twice": garbled,
		"accents lost":  strings.NewReplacer("ç", "?", "ã", "?", "í", "?", "ó", "?").Replace(original),
		"stray NUL":     strings.Replace(original, "Aluguel", "Alu\x00guel", 1),
	} {
		t.Run(name, func(t *testing.T) {
			result := mustRead(t, saved, asBank)
			assert.Equal(t, september, movements(result))
			assert.Equal(t, want, result.Statement.Keys())
		})
	}
}

func TestAccentsFarDownAFile(t *testing.T) {
	text := "date,amount,description\n" + strings.Repeat("2026-09-01,1.00,Pix\n", 200) + "2026-09-02,1.00,São João\n"
	for _, saved := range []string{text, encode(t, charmap.Windows1252, text)} {
		assert.Equal(t, "São João", mustRead(t, saved, asBank).Statement.Lines[200].Description)
	}
	mac := mustRead(t, encode(t, charmap.Macintosh, text), Options{Purpose: ForBank, Encoding: "macintosh"})
	assert.Equal(t, "São João", mac.Statement.Lines[200].Description)
}

func TestFilesThatAreNotStatements(t *testing.T) {
	for data, want := range map[string]string{
		"":                                    "empty",
		"%PDF-1.7\n":                          "PDF",
		"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1":    "old .xls",
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR": "not a text file",
		"<html><table><tr><td>Data":           "cut short",
		"<html><body>Sessão expirada</body></html>": "no table in it",
		"PK\x03\x04 and no more":                    "damaged or cut short",
		"Prezado cliente,\nsegue o extrato.":        "no column for date or amount",
		`{"event": "PAYMENT_PAID"}`:                 "neither a page",
	} {
		_, err := Read([]byte(data), asWallet)
		assert.ErrorContains(t, err, want)
	}
	_, err := Read(sample(t, "payzu-newer.json"), Options{Purpose: ForWallet, Provider: brazilpix.Provider{}})
	assert.ErrorContains(t, err, "check --source")
	_, err = Read(sample(t, "bank-v1.ofx"), asOrders)
	assert.ErrorContains(t, err, "no order references")
}

func TestLimits(t *testing.T) {
	for name, data := range map[string][]byte{
		"bytes":            make([]byte, MaxBytes+1),
		"CSV lines":        []byte("Data;Valor\n" + strings.Repeat("1\n", MaxLines+maxTitleRows)),
		"CSV row":          []byte("Data;Valor\n01/09/2026;1" + strings.Repeat(";", 2*maxRowBytes)),
		"OFX transactions": []byte("<OFX>" + strings.Repeat("<STMTTRN>", MaxLines+1)),
		"OFX value":        []byte("<OFX><MEMO>" + strings.Repeat("a", 2*maxRowBytes)),
	} {
		_, err := Read(data, asBank)
		assert.ErrorContains(t, err, "the file is too large", name)
	}
	_, err := Read([]byte(strings.Repeat("[", 1<<20)), asWallet)
	assert.ErrorContains(t, err, "max depth")
}

func TestStatedPeriod(t *testing.T) {
	const lines = "Data;Valor\n05/09/2026;1\n20/09/2026;2\n"
	day := func(n int) ledger.Day { return ledger.Date(2026, 9, n) }
	for _, c := range []struct {
		text     string
		from, to ledger.Day
		want     string
	}{
		{lines, day(1), day(30), "2026-09-01 2026-09-30"},
		{lines, day(1), 0, "2026-09-01 2026-09-20"},
		{lines, 0, day(30), "2026-09-05 2026-09-30"},
		{"Período: 06/09/2026 até 19/09/2026\n" + lines, 0, 0, "2026-09-05 2026-09-20"},
		{"Statement from 2026-09-01 to 2026-09-30\nData;Valor\n", 0, 0, "2026-09-01 2026-09-30"},
		{lines, day(6), day(30), `line 2: "2026-09-05" is before --from`},
		{lines, day(1), day(19), `line 3: "2026-09-20" is after --to`},
		{"Data inicial;01/09/2026\nData final;30/09/2026\nData;Valor\n", 0, 0, "2026-09-01 2026-09-30"},
		{"Data;Valor\n", day(1), 0, "needs both --from and --to"},
	} {
		if result, err := Read([]byte(c.text), Options{Purpose: ForBank, From: c.from, To: c.to}); err != nil {
			assert.ErrorContains(t, err, c.want)
		} else {
			assert.Equal(t, c.want, period(result))
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]Options{
		"imported as":  {},
		"--decimal":    {Purpose: ForBank, Choices: choices{Decimal: "both"}},
		"--date-order": {Purpose: ForBank, Choices: choices{DateOrder: "dym"}},
		"--separator":  {Purpose: ForBank, Choices: choices{Separator: ";;"}},
		"--encoding":   {Purpose: ForBank, Encoding: "morse"},
		"--from":       {Purpose: ForBank, From: 20, To: 10},
		"--column":     {Purpose: ForBank, Choices: choices{Columns: map[Field]string{"price": "Valor"}}},
	} {
		_, err := Read(sample(t, "nubank.csv"), options)
		assert.ErrorContains(t, err, want)
	}
	columns, err := ParseColumns([]string{"Date = Quando", "amount=3"})
	require.NoError(t, err)
	assert.Equal(t, map[Field]string{Date: "Quando", Amount: "3"}, columns)
	_, err = ParseColumns([]string{"date"})
	assert.ErrorContains(t, err, "FIELD=NAME")
}
