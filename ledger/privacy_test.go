package ledger_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
)

func TestMaskCPFs(t *testing.T) {
	// Each @ is a masked CPF. The one that ends in 00 fails its check digits.
	for text, want := range map[string]string{
		"12345678909":                       "@",
		"00012345678909":                    "@",
		"0000012345678909":                  "@",
		"000123.456.789-09":                 "@",
		"MARIA12345678909":                  "MARIA@",
		"12345678909JOAO":                   "@JOAO",
		"José00012345678909ltda":            "José@ltda",
		"cliente_12345678909_a":             "cliente_@_a",
		"12345678909,12345678909":           "@,@",
		"7 12345678909 10.00":               "7 @ 10.00",
		"/Extratos/12345678909.09.csv":      "/Extratos/@.09.csv",
		"q=Maria%2012345678909":             "q=Maria%20@",
		"Jos%C3%A912345678909":              "Jos%C3%A9@",
		"123456789-09, 123 456 789 09":      "@, @",
		"123.456.789/09 123.456.789.09":     "@ @",
		"Pix de Maria 123.456.789-00 às 9h": "Pix de Maria @ às 9h",
		"cpf:123456789-00":                  "cpf:@",
		"CPF12345678900":                    "CPF@",
		"CPF/CNPJ nº 12345678900":           "CPF/CNPJ nº @",
		"3f9a1c0be27d4a58 a12345678909":     "3f9a1c0be27d4a58 a@",

		"MariaAparecidaDosSantosOliveiraSilva12345678909": "MariaAparecidaDosSantosOliveiraSilva@",
	} {
		assert.Equal(t, strings.ReplaceAll(want, "@", "***.456.789-**"), ledger.MaskCPFs(text))
	}
	assert.Equal(t, "***.345.678-**", ledger.MaskCPFs("00001234567890"), "a CPF's own zero is no padding")
}

func TestWhatOnlyLooksLikeACPFStays(t *testing.T) {
	for _, text := range []string{
		"pedido-20261110003", "12345678900", "11111111111", "912345678909", "123456789091", "60937487000165", "12.345.678/0001-95",
		"123456789.09", "-12345678909.00", "charged 12345678909.50.", "123456789 09.50", "123.123.123.87", "2026-09-30 1234",
		"12345678909:7", "20706_1789041600000000_12345678909",
		"ab12345678909cde", "entry_ab12345678909cde,", "abcdefa123456789 09", "5d41402abc4b2a76b12345678909c592",
		"c92d45e6-8b33-4f12-a789-a12345678909", "payment_failed_c92d45e6-8b33-4f12-a789-12345678909a",
		"cmv4h7t1e12345678909conta", "E18189547202603160145ZYFfVx3jP8D", "E0000000000000000000012345678909",
		"9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d12345678909a",
		"n4bQgYhMfWWaL+qgxVrQFaO/12345678909/bBWw8Ag=", "lastro+9f86d081+An4bQgYhMfWWaL+qgxVrQFaO/12345678909/bBWw8Ag",
	} {
		assert.Equal(t, text, ledger.MaskCPFs(text))
	}
}

func TestOnlyOnePairOfCheckDigitsMakesACPF(t *testing.T) {
	for base, want := range map[string]string{"529982247": "25", "123456789": "09", "987654321": "00", "000000001": "91"} {
		var masked []string
		for n := range 100 {
			if check := fmt.Sprintf("%02d", n); ledger.MaskCPFs(base+check) != base+check {
				masked = append(masked, check)
			}
		}
		assert.Equal(t, []string{want}, masked, base)
	}
}

func TestADocumentNeedsNoCheckDigits(t *testing.T) {
	for document, want := range map[string]string{
		"12345678900": "***.456.789-**", "00012345678900": "***.456.789-**", "60937487000165": "60937487000165", "": "",
	} {
		assert.Equal(t, want, ledger.MaskDocument(document))
	}
}

func TestMaskCPFsInJSON(t *testing.T) {
	assert.Equal(t, `{"***.456.789-**": [12345678909, "a\\", "\"\u003c***.456.789-**", "\u0026"]}`,
		string(ledger.MaskCPFsInJSON([]byte(`{"12345678909": [12345678909, "a\\", "\"\u003c12345678909", "\u0026"]}`))))
	assert.Equal(t, `"\u2028***.456.789-**"`, string(ledger.MaskCPFsInJSON([]byte(`"\u202812345678909"`))))
}

func FuzzMaskCPFs(f *testing.F) {
	for _, text := range []string{"%012345678909", "%1%12345678909", "cpf 123.456.789-00\\\"", "000 123 456 789 09:1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		quoted, err := json.Marshal(text)
		require.NoError(t, err)
		var masked string
		require.NoError(t, json.Unmarshal(ledger.MaskCPFsInJSON(quoted), &masked))
		assert.Equal(t, ledger.MaskCPFs(text), masked)
	})
}

func BenchmarkMaskCPFs(b *testing.B) {
	for name, text := range map[string]string{
		"word": "principal", "uuid": "c92d45e6-8b33-4f12-a789-a12345678901", "end-to-end": "E18189547202603160145ZYFfVx3jP8D",
		"order": "pedido-20261110003", "cpf": "Pix de Maria 123.456.789-09", "joined": "PIX RECEBIDO MARIA12345678909",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ledger.MaskCPFs(text)
			}
		})
	}
}

func TestPrintable(t *testing.T) {
	assert.Equal(t, "João  [31m a b", ledger.Printable("João\n\x1b[31m\u202ea\tb"))
}
