package statement

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSections(t *testing.T) {
	const header, both = "Data;Histórico;Valor;Saldo / ", "09-13 5.00, 09-14 -2.00"
	const main = header + "13/09/2026;a;5,00;15,00 / 14/09/2026;b;-2,00;13,00 / "
	const other = "Data;Valor;Detalhe / 20/10/2026;-9,00;c"
	cases := map[string]tableCase{
		"scheduled first":       {rows: "Lançamentos futuros / " + header + "20/10/2026;c;-9,00; / Lançamentos / " + main, want: both},
		"with no heading after": {rows: header + "Lançamentos futuros / 20/10/2026;c;-9,00; / " + main, want: both},
		"and nothing else":      {rows: "De 01/09/2026 a 30/09/2026 / " + header + "Lançamentos futuros / 13/09/2026;a;5,00;", refusal: "as is every other row"},
		"words not known":       {rows: "De 01/09/2026 a 30/09/2026 / " + main + "Em breve / 20/10/2026;c;-9,00;", refusal: `line 5: "Em breve" starts another table`},
		"today's":               {rows: main + "Lançamentos do dia / " + header + "14/09/2026;b;-2,00;13,00", want: both},
		"another account":       {rows: "Conta: 111-1 / " + main + "Conta: 222-2 / " + main, refusal: "another account's statement"},
		"debits apart":          {rows: "Data;Valor / 13/09/2026;5,00 / Saídas / 14/09/2026;2,00", refusal: "reads like money going out"},
		"scheduled, yet older":  {rows: main + "Agendamentos / 01/09/2026;c;-9,00;", refusal: "yet later ones have happened"},
		"a title without them":  {rows: "Extrato sem lançamentos futuros / " + main, want: both},
		"a scheduled Pix":       {rows: header + "13/09/2026;a;5,00;15,00 / ;PIX AGENDADO;; / 14/09/2026;b;-2,00;13,00", want: both},
		"a payer of that name":  {rows: header + "13/09/2026;a;5,00;15,00 / ;INVESTIMENTOS IPE;; / ;b;-2,00;13,00", want: "09-13 5.00, 09-13 -2.00"},
		"the latest":            {rows: main + "Últimas movimentações / Data;Valor / 14/09/2026;-2,00 / 14/09/2026;-2,00", want: both + ", 09-14 -2.00"},
		"only the latest":       {rows: header + "Últimos lançamentos / 13/09/2026;a;5,00;15,00", want: "09-13 5.00"},
		"a line that goes on":   {rows: header + "13/09/2026;a;5,00;15,00 / ;PAGAMENTOS IPE LTDA;; / ;b;-2,00;13,00", want: "09-13 5.00, 09-13 -2.00"},
		"a summary":             {rows: main + "Resumo / Entradas;;5,00; / ;Saídas;2,00;", want: both},
		"investments":           {rows: main + "Investimentos / " + other, want: both},
		"with the same columns": {rows: main + "Aplicações / " + header + "14/09/2026;CDB;900,00;900,00", want: both},
		"outside the period":    {rows: "De 01/09/2026 a 30/09/2026 / " + main + other, want: both},
		"the balance runs on":   {rows: main + "Data;Saldo;Valor / 15/09/2026;14,00;1,00", want: both + ", 09-15 1.00"},
		"unknown":               {rows: main + other, refusal: "line 4: "},
		"of unknown names":      {rows: main + "Vencimento;Credor;Parcela / 20/10/2026;c;9,00", refusal: "--tables first"},
		"only the first":        {rows: main + other, options: Options{Choices: choices{Tables: FirstTable}}, want: both},
		"all":                   {rows: main + other, options: Options{Choices: choices{Tables: AllTables}}, want: both + ", 10-20 -9.00"},
	}
	for _, heading := range []string{"LANÇAMENTOS FUTUROS;;;", ";Débitos agendados;;", "Próximos lançamentos", "Scheduled payments", "Lanç. Futuros - 01/10/2026 a 30/10/2026", "A vencer", "Lançamentos não efetivados", "Lançamentos futuros;;-9,00;"} {
		cases[heading] = tableCase{rows: main + heading + " / 20/10/2026;c;-9,00;", want: both}
	}
	runTables(t, ForBank, cases)

	latest := mustRead(t, strings.ReplaceAll(main+"Últimos lançamentos / 20/10/2026;c;-9,00;70,00", " / ", "\n"), asBank)
	assert.Equal(t, both+", 10-20 -9.00; 2026-09-13 2026-09-14", movements(latest)+"; "+period(latest))
}

func TestADateOnADaysFirstRow(t *testing.T) {
	const top = "Data;Histórico;Valor / 13/09/2026;a;5,00 / "
	runTables(t, ForBank, map[string]tableCase{
		"twice":            {rows: top + ";b;1,00 / 14/09/2026;c;2,00 / ;d;3,00", want: "09-13 5.00, 09-13 1.00, 09-14 2.00, 09-14 3.00"},
		"under a heading":  {rows: "Data;Histórico;Valor / 13/09/2026;; / ;a;5,00", want: "09-13 5.00"},
		"one left out":     {rows: top + ";b;1,00 / 14/09/2026;c;2,00", refusal: `line 3: "1,00" has no date`},
		"others repeat":    {rows: top + "13/09/2026;b;1,00 / ;c;2,00 / ;d;3,00", refusal: `line 4: "2,00" has no date`},
		"a footer":         {rows: top + ";b;1,00 / ;c;1,00 /  / ;Juros acumulados;3,00", refusal: `line 6: "3,00" has no date`},
		"after a total":    {rows: top + ";b;1,00 / ;c;1,00 / ;Total;7,00 / ;d;3,00", refusal: `line 6: "3,00" has no date`},
		"a total, perhaps": {rows: top + ";b;1,00 / ;c;1,00 / ;Resultado;7,00", refusal: `line 5: "7,00" has no date`},
	})
	line := mustRead(t, "Data;Histórico;Valor\n13/09/2026;PIX RECEBIDO;5,00\n;REM: LOJA IPE;\n\n;Sujeito a alterações;\n", asBank).Statement.Lines[0]
	assert.Equal(t, "PIX RECEBIDO - REM: LOJA IPE", line.Description)
}

func TestOrdersOfSeveralRows(t *testing.T) {
	twice := func(header, first, second string) string {
		return "Pedido;Data;" + header + " / 1;13/09/2026;" + first + " / 1;13/09/2026;" + second
	}
	const once, summed = "09-13 50.00", "09-13 50.00, 09-13 50.00"
	runTables(t, ForOrders, map[string]tableCase{
		"a total on each":      {rows: twice("Produto;Total", "a;50,00", "b;50,00"), want: once},
		"and the file's total": {rows: twice("Produto;Total", "a;50,00", "b;50,00") + " / ;Total;;50,00", want: once},
		"beside unit prices":   {rows: twice("Preço;Valor", "20,00;50,00", "30,00;50,00"), want: once},
		"the items' own":       {rows: twice("Qtd;Preço;Valor total", "2;25,00;50,00", "1;50,00;50,00"), want: summed},
		"amounts that differ":  {rows: twice("Produto;Total", "a;50,00", "b;20,00"), want: "09-13 50.00, 09-13 20.00"},
		"two totals":           {rows: twice("Total do pedido", "50,00", "20,00"), refusal: "--items once"},
		"either":               {rows: twice("Produto;Valor", "a;50,00", "b;50,00"), refusal: "--items sum"},
		"said to be a total":   {rows: twice("Produto;Valor", "a;50,00", "b;50,00"), options: Options{Choices: choices{Items: OnceAnOrder}}, want: once},
		"said to be items":     {rows: twice("Produto;Total", "a;50,00", "b;50,00"), options: Options{Choices: choices{Items: SumItems}}, want: summed},
		"an item first":        {rows: twice("Produto;Total;Status", "a;;", "b;50,00;Pago"), want: once},
		"of an unpaid order":   {rows: twice("Produto;Total;Status", "a;50,00;Pendente", "b;;") + " / 2;13/09/2026;a;50,00;Pago", want: once},
		"of no order":          {rows: twice("Produto;Total", "a;50,00", "b;") + " / 2;13/09/2026;c;", refusal: `line 4: "2 13/09/2026 c " has no amount`},
		"no day of payment":    {rows: "Pedido;Pago em;Criado em;Total;Status / 1;;13/09/2026;50,00;Pago", want: once},
		"and no status":        {rows: "Pedido;Pago em;Criado em;Total / 1;;13/09/2026;50,00", refusal: "--unpaid blank"},
		"said to be paid":      {rows: "Pedido;Pago em;Criado em;Total / 1;;13/09/2026;50,00", options: Options{Choices: choices{Paid: []string{"blank"}}}, want: once},
		"said to be unpaid":    {rows: "Pedido;Pago em;Criado em;Total / 1;;12/09/2026;9,00 / 2;13/09/2026;;50,00", options: Options{Choices: choices{Unpaid: []string{"blank"}}}, want: once},
		"an unread status":     {rows: "Pedido;Data;Total;Estado / 1;13/09/2026;50,00;Pago / 2;13/09/2026;9,00;Cancelado", refusal: "--column status=4"},
		"a delivery's":         {rows: "Pedido;Data;Total;Entrega / 1;13/09/2026;50,00;Pendente", want: once},
		"an unread method":     {rows: "Pedido;Data;Total;Como / 1;13/09/2026;50,00;Pix / 2;13/09/2026;9,00;Boleto", want: once},
		"nothing to choose":    {rows: twice("Total", "50,00", "50,00"), options: Options{Only: "loja"}, refusal: "no column of wallets or accounts"},
	})
}

func TestOnlyPixOrdersAreExpected(t *testing.T) {
	for method, expected := range map[string]bool{
		"PIX": true, "Pix, Visa": true, "": true, "PagSeguro": true,
		"Cartão de Crédito": false, "credit_card": false, "Boleto bancário": false, "Mastercard": false, "Dinheiro": false, "Crédito": false,
	} {
		statement := mustRead(t, "Pedido;Data;Total;Forma de pagamento\n1;13/09/2026;5,00;"+method, asOrders).Statement
		assert.Equal(t, [2]bool{expected, !expected}, [2]bool{len(statement.Lines) == 1, len(statement.Unpaid) == 1}, method)
	}
	options := Options{Purpose: ForOrders, Choices: choices{Unpaid: []string{"pagseguro"}}}
	assert.Empty(t, mustRead(t, "Pedido;Data;Total;Payment method\n1;13/09/2026;5,00;PagSeguro", options).Statement.Lines)
}

func TestEveryWalletOfAFile(t *testing.T) {
	result := mustRead(t, sample(t, "wallet.csv"), Options{Purpose: ForWallet, EveryWallet: true, Provider: withDefault.Provider})
	var each []string
	for _, wallet := range result.Wallets {
		part := Result{Statement: wallet.Statement}
		each = append(each, wallet.Name+": "+movements(part)+"; "+period(part))
	}
	assert.Equal(t, []string{"principal: " + september + "; 2026-09-01 2026-09-30", "filial: 09-03 39.60; 2026-09-01 2026-09-30"}, each)
}

func TestAWalletOfOneLineNeedsASignWhereOthersHadDebits(t *testing.T) {
	const rows = "Data;Carteira;Valor;Saldo / 13/09/2026;a;5,00;5,00 / 14/09/2026;a;2,00;3,00 / 14/09/2026;b;4,00;"
	runTables(t, ForWallet, map[string]tableCase{"unproved": {rows: rows + "6,00", options: Options{EveryWallet: true}, refusal: `line 4: "4.00" has no sign`}})
	result := mustRead(t, strings.ReplaceAll(rows, " / ", "\n")+"4,00", Options{Purpose: ForWallet, EveryWallet: true})
	assert.Equal(t, "09-14 4.00", movements(Result{Statement: result.Wallets[1].Statement}))
}
