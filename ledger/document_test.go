package ledger_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/ledger"
)

func TestDocumentsAreFoundInAnySpellingButNotInsideAWord(t *testing.T) {
	const cpf, cnpj = "52998224725", "12ABC34501DE35"
	for text, want := range map[string][]string{
		"52998224725":                       {cpf},
		`{"a":"529.982.247-25"}`:            {cpf},
		"cpf:529982247-25.":                 {cpf},
		"José 529 982 247 25":               {cpf},
		"12.abc.345/01de-35":                {cnpj},
		`"12.ABC.345\/01DE-35",52998224725`: {cnpj, cpf},
		"5299822472":                        nil,
		"152998224725":                      nil,
		"x52998224725":                      nil,
		"529.982.247-25x":                   nil,
		"529..982.247-25":                   nil,
		"12ABC34501DEFG":                    nil,
	} {
		assert.Equal(t, want, slices.Collect(ledger.DocumentsIn([]byte(text))), text)
	}
}
