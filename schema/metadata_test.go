package schema_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/schema"
)

func TestMetadataIdentifiesNobody(t *testing.T) {
	payer := schema.Counterpart{Name: "Otávio de Souza Brandão", Document: "12345678900"}
	const same = "the same"
	for metadata, want := range map[string]string{
		`{"orderId":"LOJA-1","customerId":"CLI-2","total":10.50,"big":12345678901234567890,"gift":true,"none":null}`: same,
		`{"productName":"Camiseta","items":[{"name":"Caneca"},2],"tax":"1.00","documentType":"nfe"}`:                 same,
		`{"pedido":"52998224725","order_id":52998224725,"loja":"Brandão Calçados"}`:                                  same,

		`{"counterpartName":"A","counterpartDocument":"1","a":1}`:                   `{"a":1}`,
		`{"a":1,"nome":"A","CPF":"1","cnpj_loja":"1","tax_id":"1","pagador":"A"}`:   `{"a":1}`,
		`{"customer":{"name":"A","document":"1","tier":"gold"},"nome_cliente":"A"}`: `{"customer":{"tier":"gold"}}`,
		`{"note":"pago por OTAVIO BRANDAO","tags":["otávio brandão","vip"]}`:        `{"tags":["vip"]}`,
		`{"orderId":"123.456.789-00","n":12345678900,"12345678900":1}`:              `{}`,
		`{"customerId":"52998224725","note":"de 529.982.247-25"}`:                   `{}`,

		"{\"a\":\"\x01\xff\",\"b\":1-2,\"c\":NaN}": `{"a":"\u0001\ufffd"}`,
		`{}`: "",
	} {
		object, err := new(schema.PayloadReader).Parse([]byte(metadata))
		require.NoError(t, err)
		if want == same {
			want = metadata
		}
		got := object.Impersonal(payer)
		assert.Equal(t, want, string(got))
		assert.True(t, got == nil || json.Valid(got), metadata)
	}
}
