package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/ledger"
)

func TestMaskCPFs(t *testing.T) {
	for text, want := range map[string]string{
		"12345678900":                       "***.456.789-**",
		"Pix de Maria 123.456.789-00 às 9h": "Pix de Maria ***.456.789-** às 9h",
		"12345678900 98765432100":           "***.456.789-** ***.654.321-**",
		"cpf:123456789-00":                  "cpf:***.456.789-**",
		"CPF12345678900":                    "CPF***.456.789-**",
		"cliente_12345678900_a":             "cliente_***.456.789-**_a",
	} {
		assert.Equal(t, want, ledger.MaskCPFs(text))
	}
	for _, text := range []string{"60937487000165", "E18189547202603160145ZYFfVx3jP8D", "pedido-12345", "2026-09-30 1234", "c92d45e6-8b33-4f12-a789-a12345678901"} {
		assert.Equal(t, text, ledger.MaskCPFs(text))
	}
}

func TestPrintable(t *testing.T) {
	assert.Equal(t, "João  [31m a b", ledger.Printable("João\n\x1b[31m\u202ea\tb"))
}
