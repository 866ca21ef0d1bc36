package statement

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/text/encoding/charmap"
)

func ofx(body string) string { return "<OFX><BANKTRANLIST>\n" + body + "\n</BANKTRANLIST></OFX>" }

func TestOFXDates(t *testing.T) {
	for posted, want := range map[string]string{
		"20260902":                   "",
		"20260902000000":             "",
		"20260902000000[-3:GMT]":     "",
		"202609020130":               "2026-09-02T01:30:00-03:00",
		"20260902233000[-3:BRT]":     "2026-09-02T23:30:00-03:00",
		"20260902233000[-3:GMT]":     "2026-09-02T23:30:00-03:00",
		"20260902233000[-03:EST]":    "2026-09-02T23:30:00-03:00",
		"20260903023000.000[0:GMT]":  "2026-09-02T23:30:00-03:00",
		"20260903023000.000 GMT":     "2026-09-02T23:30:00-03:00",
		"20260903023000[GMT]":        "2026-09-02T23:30:00-03:00",
		"20260902233000-0300":        "2026-09-02T23:30:00-03:00",
		"20260902233000[-03:00]":     "2026-09-02T23:30:00-03:00",
		"2026-09-03T02:30:00Z":       "2026-09-02T23:30:00-03:00",
		"02/09/2026 23:30:00":        "2026-09-02T23:30:00-03:00",
		"2026-09-02":                 "",
		"02092026":                   "",
		"20260902[0:GMT]":            "",
		"20260903080000.000[+5.5:X]": "2026-09-02T23:30:00-03:00",
	} {
		result := mustRead(t, ofx("<STMTTRN><DTPOSTED>"+posted+"<TRNAMT>1"), asBank)
		assert.Equal(t, "09-02 1.00", movements(result), posted)
		assert.Equal(t, want, result.Statement.Lines[0].At.String(), posted)
	}
}

func TestOFXForms(t *testing.T) {
	const start = "<STMTTRN><DTPOSTED>20260902"
	account := func(id, amount string) string {
		return "<BANKACCTFROM><ACCTID>" + id + "</BANKACCTFROM>" + start + "<TRNAMT>" + amount + "<BANKACCTTO><ACCTID>9</BANKACCTTO></STMTTRN>"
	}
	runTables(t, ForBank, map[string]tableCase{
		"no thousands mark":          {rows: ofx(start + "<TRNAMT>-1.000" + start + "<TRNAMT>+2,5"), want: "09-02 -1.00, 09-02 2.50"},
		"one thousands mark of two":  {rows: ofx(start + "<TRNAMT>6000.000,00"), want: "09-02 6000000.00"},
		"unsigned":                   {rows: ofx(start + "<TRNTYPE>DEBIT<TRNAMT>1" + start + "<TRNTYPE>CREDIT<TRNAMT>2"), want: "09-02 -1.00, 09-02 2.00"},
		"signs win":                  {rows: ofx(start + "<TRNTYPE>DEBIT<TRNAMT>1" + start + "<TRNTYPE>DEBIT<TRNAMT>-2"), want: "09-02 1.00, 09-02 -2.00"},
		"a payer writes saldo":       {rows: ofx(start + "<TRNAMT>2" + start + "<TRNAMT>1<FITID>7<MEMO>Saldo anterior" + start + "<TRNAMT>3"), want: "09-02 2.00, 09-02 1.00, 09-02 3.00"},
		"markup in a memo":           {rows: ofx(start + "<MEMO>a < b <script><TRNAMT>1" + start + "<TRNAMT>2"), want: "09-02 1.00, 09-02 2.00"},
		"pending":                    {rows: ofx("<STMTTRNP><TRNAMT>1</STMTTRNP>" + start + "<TRNAMT>2"), want: "09-02 2.00"},
		"one of two accounts":        {rows: ofx(account("1", "5") + account("2", "7")), options: Options{Only: "2"}, want: "09-02 7.00"},
		"two accounts":               {rows: ofx(account("1", "5") + account("2", "7")), refusal: "--only ACCTID"},
		"no such account":            {rows: ofx(account("1", "5")), options: Options{Only: "2"}, refusal: `no account "2"`},
		"a comment left open":        {rows: ofx(start + "<TRNAMT>1<MEMO><!--" + start + "<TRNAMT>2<MEMO>-->"), refusal: "swallows the tags"},
		"month first, by the period": {rows: ofx("<DTSTART>20260901<DTEND>20260930<STMTTRN><DTPOSTED>09/04/2026<TRNAMT>1"), want: "09-04 1.00"},
		"a balance with an id":       {rows: ofx(start + "<TRNAMT>9<FITID>1<MEMO>SALDO ANTERIOR" + start + "<TRNAMT>2<FITID>2"), want: "09-02 2.00"},
		"an error":                   {rows: ofx("<STATUS><CODE>0<SEVERITY>INFO<MESSAGE>OK</STATUS><STATUS><SEVERITY>ERROR<MESSAGE>Conta inválida"), refusal: `"Conta inválida" is the bank's report`},
		"no statement":               {rows: "<OFX></OFX>", refusal: "has no lines"},
		"cut short":                  {rows: "<OFX>" + start + "<TRNAMT>12", refusal: "cut short"},
		"no date":                    {rows: ofx("<STMTTRN> / <DTPOSTED>00000000<TRNAMT>1"), refusal: `line 3: "00000000" in DTPOSTED`},
		"no amount":                  {rows: ofx(start), refusal: "in TRNAMT is not a number"},
		"two amounts":                {rows: ofx(start + "<TRNAMT>1<TRNAMT>2"), refusal: "no <STMTTRN> of its own"},
		"a fraction":                 {rows: ofx(start + "<TRNAMT>1.234"), refusal: "fraction of a centavo"},
		"dollars":                    {rows: ofx("<CURDEF>USD"), refusal: "is not BRL"},
	})
}

func TestOFXKeepsIdenticalTransactions(t *testing.T) {
	text := ofx(strings.Repeat("<STMTTRN><DTPOSTED>20260902<TRNAMT>1<FITID>1<MEMO>Pix</STMTTRN>", 2))
	keys := mustRead(t, text, asBank).Statement.Keys()
	assert.NotEqual(t, keys[0], keys[1])
	assert.Equal(t, keys, mustRead(t, strings.ToLower(text), asBank).Statement.Keys())
}

func TestOFXCharsetIsNotTrusted(t *testing.T) {
	claims1252, claimsUTF8 := string(sample(t, "bank-v1.ofx")), encode(t, charmap.Windows1252, string(sample(t, "bank-v2.ofx")))
	assert.Equal(t, "Tarifa de serviço", mustRead(t, claims1252, asBank).Statement.Lines[3].Description)
	lines := mustRead(t, claimsUTF8, asBank).Statement.Lines
	assert.Equal(t, "Tarifa - Serviço", lines[3].Description)
	assert.Equal(t, "Pix recebido - Aurora & Filhos", lines[0].Description)
	assert.Equal(t, "Boleto - Aluguel <sala 4>", lines[1].Description)
}
