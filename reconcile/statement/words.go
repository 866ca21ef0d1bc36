package statement

import (
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
)

// columnName is what a header cell means. Of two columns for one field, the lower rank serves.
type columnName struct {
	field Field
	rank  int
}

// Each list is in order of preference.
const (
	paidDateNames = "data do pagamento, pago em, paid at, paid on, paid date, date paid, payment date, data de aprovação, completed at"
	dateNames     = "data de lançamento, dt lançamento, data lanç, posted at, posting date, posted date, date posted, data do movimento, data mov, " +
		"data da movimentação, data da transação, transaction date, data da operação, data hora, data hora da transação, data e hora, date time, date and time, " +
		"data, date, dt, timestamp, data contábil, booking date, value date"
	createdDateNames = "data do pedido, order date, data da venda, data da compra, data de criação, criado em, created at, created, date created, dia, day"
	netNames         = "valor líquido, vlr líquido, valor líq, vlr líq, líquido, net amount, net value, net"
	amountNames      = "valor, amount, value, vlr, valor do lançamento, valor da transação, valor da operação, valor do movimento, " +
		"valor da movimentação, transaction amount, montante, quantia"
	grossNames     = "valor bruto, vlr bruto, bruto, gross amount, gross value, gross"
	referenceNames = "referência externa, ref externa, external reference, external ref, external id, id externo, merchant reference, merchant ref, referência, reference, ref, " +
		"sua referência, código de referência, reference id, referência do pedido, order reference, order ref, pedido, número do pedido, nº do pedido, no pedido, nr pedido, num pedido, id do pedido, pedido id, pedido nº, código do pedido, cód pedido, order id, order number, order no, order"
	descriptionNames = "histórico, lançamento, lançamentos, título, descrição, description, descrição do lançamento, descrição da transação, desc, " +
		"detalhes, detalhe, details, complemento, memo, narrative"
	statusNames = "status do pagamento, situação do pagamento, payment status, financial status, status financeiro, pago, paid, " +
		"status, situação, status do pedido, situação do pedido, order status, status da transação, transaction status"
)

var statementColumns = columnNames(map[Field]string{
	Date:   dateNames + "," + paidDateNames + "," + createdDateNames + ", occurred at, posted, data de liquidação, data do crédito, settled at",
	Amount: netNames + "," + amountNames,
	Gross:  grossNames,
	Fee:    "tarifa, tarifas, taxa, taxas, valor da tarifa, valor da taxa, fee, fees, fee amount, service fee",
	Credit: "crédito, créditos, valor crédito, entrada, entradas, credit, credits, credit amount, money in, paid in",
	Debit:  "débito, débitos, valor débito, saída, saídas, debit, debits, debit amount, money out, paid out",
	Direction: "d/c, c/d, débito/crédito, crédito/débito, déb/créd, créd/déb, debit/credit, credit/debit, dr/cr, cr/dr, " +
		"entrada/saída, e/s, sinal, sentido, direction",
	Balance: "saldo, balance, saldo após, balance after, running balance, saldo final, saldo atual, saldo disponível, available balance",
	ID:      "id, identificador, identifier, fitid, id do lançamento, line id, txid, txn id, id pix, documento, nº documento, no documento, nr documento, num documento, número do documento, docto, doc, document, código",
	Type: "tipo de lançamento, tipo de transação, tipo de operação, tipo de movimento, tipo de movimentação, transaction type, " +
		"tipo, type, natureza, trigger, operação",
	Reference: referenceNames,
	Wallet:    "carteira, wallet, subconta, sub account, account id, conta, account",
})

// An order is worth what the payer owed, so its gross comes first and its net never serves.
var orderColumns = columnNames(map[Field]string{
	Date: paidDateNames + "," + dateNames + "," + createdDateNames,
	Amount: "valor pago, total pago, amount paid, paid amount, valor total, total do pedido, valor do pedido, order total, " +
		"total amount, order amount, grand total, total," + grossNames + "," + amountNames,
	Reference: referenceNames + ", número, number, código, id",
})

// columnNames adds the names that every purpose shares.
func columnNames(lists map[Field]string) vocabulary[columnName] {
	lists[Time] = "hora, horário, time, hora do lançamento, hora da transação, hora do pagamento"
	lists[Description] = descriptionNames
	lists[Transaction] = "provider id, id do provedor, id no provedor, provider transaction id, provider reference, provider ref, " +
		"id da transação, transação id, identificador da transação, código da transação, cód transação, transaction id, id da operação, operation id, origin id, " +
		"id do pagamento, payment id, id do saque, withdrawal id, withdraw id"
	lists[EndToEnd] = "end to end id, end to end, end2end, id end to end, pix end to end id, pix e2e id, código e2e, e2e id, id e2e, e2e, id fim a fim, fim a fim"
	lists[Status] = statusNames
	lists[Environment] = "ambiente, environment"
	lists[Currency] = "moeda, currency"

	names := vocabulary[columnName]{}
	for field, list := range lists {
		for rank, name := range strings.Split(list, ",") {
			names.add(name, columnName{field, rank})
		}
	}
	return names
}

// outcome is what a status word says of the money.
type outcome int

const (
	unknownOutcome outcome = iota
	moved
	notMoved
)

// A refunded payment was paid first, so it counts. Words that shops use both ways,
// such as "processing", are left for the user to decide.
var statusWords = newVocabulary(map[outcome]string{
	moved: "pago, paga, paid, aprovado, aprovada, approved, pagamento aprovado, pagamento confirmado, concluído, concluída, completo, completa, " +
		"completed, complete, confirmado, confirmada, confirmed, liquidado, liquidada, settled, efetivado, efetivada, efetuado, efetuada, " +
		"realizado, realizada, recebido, recebida, received, finalizado, finalizada, processado, processada, processed, posted, cleared, " +
		"sucesso, success, succeeded, successful, captured, done, ok, faturado, enviado, shipped, entregue, delivered, " +
		"estornado, estornada, reembolsado, reembolsada, devolvido, devolvida, refunded, partially refunded, reversed, sim, yes, true",
	notMoved: "pendente, pending, pagamento pendente, pending payment, aguardando, aguardando pagamento, awaiting payment, waiting, " +
		"não pago, não paga, unpaid, not paid, em aberto, agendado, agendada, scheduled, cancelado, cancelada, cancelled, canceled, " +
		"falhou, falha, failed, erro, error, expirado, expirada, expired, vencido, vencida, recusado, recusada, rejeitado, rejeitada, " +
		"negado, negada, declined, rejected, refused, denied, voided, abandonado, abandoned, rascunho, draft, não, no, false",
})

// flow is what a type or direction word says of the sign.
type flow int

const (
	unknownFlow flow = iota
	inward
	outward
	// outwardKind names a kind of operation. It casts doubt on a positive amount but does not give the sign.
	outwardKind
)

var flowWords = newVocabulary(map[flow]string{
	inward:  "c, cr, créd, crédito, credit, e, entrada, in",
	outward: "d, dr, db, déb, débito, debit, s, saída, out",
	outwardKind: "saque, retirada, withdrawal, withdraw, payout, pix enviado, transferência enviada, tarifa, taxa, fee, " +
		"refund, reembolso, payment refund",
})

// label is what a row that is not a movement calls itself.
type label int

const (
	noLabel label = iota
	openingBalance
	dailyBalance
	closingBalance
	// otherBalance is not the account's balance at a known time: a blocked part, say.
	otherBalance
	total
)

var labelWords = newVocabulary(map[label]string{
	openingBalance: "saldo anterior, saldo inicial, saldo de abertura, sdo anterior, opening balance, previous balance, beginning balance, starting balance",
	dailyBalance:   "saldo do dia, saldo final do dia, saldo total disponível dia, daily balance",
	closingBalance: "saldo, saldo final, saldo atual, balance, closing balance, ending balance, final balance",
	otherBalance:   "saldo em, saldo total, saldo parcial, saldo disponível, saldo bloqueado, saldo bloqueado anterior, sdo cta/apl automáticas, available balance",
	total: "total, totais, totals, subtotal, total geral, grand total, total do dia, total do período, soma, sum, " +
		"total de créditos, total de débitos, total de entradas, total de saídas, total de pedidos, total credits, total debits",
})

// labelOf takes a whole description, so that "Total Express" and "Saldo do pedido 12" stay money.
func labelOf(description string) label {
	const longestLabel = 40
	if description == "" || len(description) > longestLabel {
		return noLabel
	}
	if day, ok := strings.CutPrefix(fold(description), "saldoem"); ok && allDigits(day) {
		return otherBalance
	}
	return labelWords.meaning(description)
}

// hasID is false for the zeros that banks put where there is no id.
func hasID(id string) bool { return strings.Trim(id, "0") != "" }

var environmentWords = newVocabulary(map[ledger.Environment]string{
	ledger.Production: "production, produção, prod, live",
	ledger.Sandbox:    "sandbox, test, teste, homologação",
})

// isReais takes a missing currency as reais. BRC is an old code that some banks still write.
func isReais(currency string) bool {
	switch strings.ToUpper(currency) {
	case "", "BRL", "R$", "REAL", "REAIS", "986", "BRC":
		return true
	}
	return false
}
