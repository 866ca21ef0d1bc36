package export_test

import (
	"bytes"
	"errors"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/export"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

const cnpj export.CNPJ = "11222333000181"

var (
	shortCodes = export.Codes{"assets": "1", "assets:loja:principal:held": "2", "income": "3", "expenses": "4", "clearing": "5", "equity": "6", "splits": "7"}
	dominioRow = regexp.MustCompile(`^\|6000\|X\|\|\|\|\r\n\|6100\|(\d\d/\d\d/\d{4})\|(\d+)\|(\d+)\|(\d+,\d\d)\|\|([^|\pC]{1,250})\|\|\|\|\r\n`)
)

// dominioRows demands the layout of every byte, and returns the rows with the CSV's first columns.
func dominioRows(t *testing.T, reporter *report.Reporter, options export.Options) (rows [][]string) {
	t.Helper()
	var out bytes.Buffer
	options.Language = text.Portuguese
	require.NoError(t, export.Dominio(&out, reporter, cnpj, shortCodes, options))
	rest, found := strings.CutPrefix(must(charmap.Windows1252.NewDecoder().String(out.String())), "|0000|11222333000181|\r\n")
	require.True(t, found)
	for rest != "" {
		row := dominioRow.FindStringSubmatch(rest)
		require.NotNil(t, row, "%.400q", rest)
		require.NotEqual(t, row[2], row[3])
		rows, rest = append(rows, []string{row[1], row[2], row[3], row[5], strings.Replace(row[4], ",", ".", 1)}), rest[len(row[0]):]
	}
	return rows
}

func TestDominioReachesTheTrialBalanceInShortCodes(t *testing.T) {
	c := newCompany(t)
	c.simulate()
	c.deliverAwkward()
	for _, scope := range []report.Scope{{}, {Wallets: books.Selection{Name: "principal"}, Period: afterward.Period}} {
		reporter, want := c.reporter(scope), map[string]ledger.Money{}
		for account, amount := range closingBalances(reporter) {
			start, _, _ := strings.Cut(account, ":")
			if held := "assets:loja:principal:held"; strings.HasPrefix(account, held) {
				start = held
			}
			want[shortCodes[start]] += amount
		}
		maps.DeleteFunc(want, func(_ string, amount ledger.Money) bool { return amount == 0 })
		for _, summed := range []bool{false, true} {
			assert.Equal(t, want, balancesOf(t, dominioRows(t, reporter, export.Options{BroughtForward: true, Summed: summed})))
		}
	}
}

func TestDominioRefusesAnAccountWithNoShortCodeBeforeWriting(t *testing.T) {
	c := newCompany(t)
	c.deliver(payment("p", "principal", "", 100))
	c.deliver(payment("forged", "other", "", 900))
	must(c.Void(c.Context(), finance, decide.Voiding{Void: schema.Void{Positions: []schema.Position{c.reporter(report.Scope{}).View.Position}}}))
	codes := export.Codes{"assets:loja:principal": "1", "income": "3.1.01"}
	for summed, want := range map[bool][]string{
		false: {"assets:loja:other:available", "expenses:fees:payment", "income:receipts"},
		true:  {"expenses:fees:payment", "income:receipts"},
	} {
		var out bytes.Buffer
		refused, ok := errors.AsType[*export.NoShortCodeError](export.Dominio(&out, c.reporter(report.Scope{}), cnpj, codes, export.Options{Summed: summed}))
		require.True(t, ok)
		assert.Equal(t, want, refused.Accounts)
		assert.Zero(t, out.Len())
	}
}

func TestACNPJIsHeldToItsCheckDigits(t *testing.T) {
	// The one with letters is the Receita Federal's example.
	for written, want := range map[string]export.CNPJ{
		"11.222.333/0001-81": cnpj, "11222333000181": cnpj, "00.000.000/0001-91": "00000000000191", "12.abc.345/01DE-35": "12ABC34501DE35",
		"": "", "11222333000182": "", "11222333000191": "", "12ABC34501DF35": "", "12ABC34501DE3A": "", "1122233300018": "", "00000000000000": "", "11222333|000181": "",
	} {
		got, err := export.ParseCNPJ(written)
		assert.Equal(t, want, got, written)
		assert.Equal(t, want == "", err != nil, written)
	}
}
