package narrative_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/narrative"
	"github.com/lastro-ledger/lastro/schema"
)

func TestABanksLineSaysWhatKindOfPixItIs(t *testing.T) {
	for want, lines := range map[string]string{
		"payment":                  "+PIX RECEBIDO|+Pix - Recebido 10/09 12:00|+PIX TRANSF MARIA10/09|+PIX QRS LOJA|+Transferência recebida pelo Pix|+PIX RECEBIDO TAXA DE ENTREGA",
		"withdrawal":               "-PIX ENVIADO|-PAGAMENTO PIX|-PIX ENVIADO TAXA DE CONDOMINIO|-Pix enviado para Tarifa Zero Ltda|-PIX ENVIADO CLINICA MED",
		"refund":                   "-DEV PIX MARIA|-Devolução de Pix|-Devolução Pix enviada para a Clinica Vida Med",
		"reversal":                 "+ESTORNO PIX ENVIADO|+Pix devolvido",
		"dispute":                  "-DEVOLUCAO PIX MED|-BLOQUEIO PIX",
		"expenses:fees:payment":    "-TAR PIX|-Tarifa Pix Recebido|-DEB TARIFA PIX|+ESTORNO TARIFA PIX|-Taxa Pix",
		"expenses:fees:withdrawal": "-Tarifa Pix Enviado|-TAR PIX PAGTO",
		"":                         "+TED PIXEL LTDA|-TAR PACOTE|-FOLHA DE PAGAMENTO|+RENDIMENTO",
	} {
		for text := range strings.SplitSeq(lines, "|") {
			line := &schema.Line{Description: text[1:], Amount: map[byte]ledger.Money{'+': 100, '-': -100}[text[0]]}
			got := string(narrative.PixKind(line))
			if account, isFee := narrative.PixFee(line); isFee {
				got = string(account)
			}
			assert.Equal(t, want, got, text)
		}
	}
}
