package statement

import (
	"cmp"
	"strings"
	"unicode"
)

// label is what a row that is not a movement calls itself. Of two words, the later label here wins.
type label int

const (
	noLabel label = iota
	// plainWord may be in a balance's name, and does not say which.
	plainWord
	// currentBalance may be that of the day of the download, whatever date it has.
	currentBalance
	closingBalance
	dailyBalance
	openingBalance
	// otherBalance is not the account's balance at a known time: a blocked part, say.
	otherBalance
	// doubtfulBalance starts like a balance, and has a word that is not known.
	doubtfulBalance
	// saleWord makes "Saldo do pedido 12" money.
	saleWord
	total
)

var balanceWords = newVocabulary(map[label]string{
	plainWord: "saldo, saldos, sdo, sld, balance, conta, cta, corrente, cc, c, r, de, da, do, em, no, na, ao, a, o, e, por, com, total, geral, disponível, disp, " +
		"período, mês, contábil, líquido, consolidado, credor, available, account, of, on, at, as, end",
	currentBalance: "atual, current",
	closingBalance: "final, fechamento, encerramento, closing, ending",
	dailyBalance:   "dia, diário, day, daily",
	openingBalance: "anterior, ant, inicial, abertura, opening, previous, beginning, starting, initial, brought, forward",
	otherBalance: "bloqueado, bloq, bloqueio, judicial, aplic, apl, ap, aplicação, aplicações, aplicado, aut, auto, automática, automáticas, automático, mais, " +
		"invest, investimento, investimentos, investido, fácil, plus, contamax, cdb, rdc, poupança, poup, limite, lim, cheque, especial, movimentação, " +
		"parcial, médio, provisionado, previsto, projetado, vinculado, reservado, retido, liberar, compensar, blocked, held, pending",
	saleWord: "pedido, venda, compra, fatura, contrato, parcela, nota, nf, aluguel, salário, rescisão, pagamento, pgto, pagto, ref, referente, restante, " +
		"juros, atraso, resgate, transferência, transf, pix, order, invoice, payment, transfer, due, adjustment, block",
})

var totalWords = newVocabulary(map[bool]string{
	true: "total, totais, totals, subtotal, total geral, grand total, total do dia, total do período, total do mês, soma, sum, " +
		"total de créditos, total de débitos, total de entradas, total de saídas, total de pedidos, total credits, total debits",
})

// labelOf takes a whole description, so that "Total Express" and "Pix recebido saldo" stay money.
func labelOf(description string) label {
	const longestLabel = 60
	if description == "" || len(description) > longestLabel {
		return noLabel
	}
	folded := fold(description)
	english := strings.HasSuffix(folded, "balance") || strings.HasPrefix(folded, "balance")
	switch {
	case totalWords[folded]:
		return total
	case folded == "saldo", folded == "balance":
		return closingBalance
	case !english && !strings.HasPrefix(folded, "saldo") && !strings.HasPrefix(folded, "sdo") && !strings.HasPrefix(folded, "sld"):
		return noLabel
	}
	found := noLabel
	for word := range strings.FieldsFuncSeq(description, func(r rune) bool { return !unicode.IsLetter(r) && !notASCII(r) && r != '?' }) {
		meaning := balanceWords.meaning(word)
		if meaning == noLabel && found == noLabel {
			return noLabel // "Sdouza", say
		}
		found = max(found, cmp.Or(meaning, doubtfulBalance))
	}
	switch {
	case found == plainWord:
		return otherBalance
	case found == saleWord, found == doubtfulBalance && english:
		return noLabel
	}
	return found
}

// section is what the rows under a heading are.
type section int

const (
	noSection section = iota
	mainList
	// latest are the account's newest movements, whatever the period. Some may be in the list above too.
	latest
	scheduled
	// summary has figures that are not the account's movements, such as investments.
	summary
	// unknownTable has another header, and no heading that says what it is.
	unknownTable
)

var (
	listWords = newVocabulary(map[bool]string{
		true: "lançamentos, movimentações, movimentos, transações, operações, débitos, créditos, pagamentos, saídas, entradas, compromissos, " +
			"vencimentos, cheques, depósitos, extrato, transactions, entries, payments, movements, debits",
	})
	// What follows one of these is not what the heading is about: "Extrato sem lançamentos futuros".
	joiningWords = newVocabulary(map[bool]string{true: "e, com, sem, não, nenhum, incluindo, exceto, and, with, without, no"})
	// Only the plural makes a heading by itself: "PIX AGENDADO" describes a movement.
	sectionWords = newVocabulary(map[section]string{
		latest: "últimos, últimas, recentes, latest, recent",
		scheduled: "futuros, futuras, agendados, agendadas, agendamentos, programados, programadas, previstos, previstas, próximos, próximas, " +
			"pendentes, provisionados, compensar, vencer, scheduled, upcoming, future, pending",
		summary: "resumo, saldos, investimentos, aplicações, limites, legenda, totais, summary, balances, investments",
	})
)

// sectionOf says what a heading starts, if the text is one.
func sectionOf(heading string) section {
	const mostWords = 8
	words := strings.FieldsFunc(heading, func(r rune) bool { return r <= ' ' || strings.ContainsRune("()/:-*", r) })
	if len(words) == 0 || len(words) > mostWords {
		return noSection
	}
	if sectionWords.meaning(words[0]) == summary {
		return summary
	}
	found, isList := noSection, len(words) == 1 || fold(words[0]) == "agendamentos"
	for _, word := range words[:min(len(words), 4)] {
		if joiningWords.meaning(word) {
			break
		}
		isList = isList || listWords.meaning(word)
		if meaning := sectionWords.meaning(word); found == noSection && meaning != summary {
			found = meaning
		}
	}
	switch {
	case isList && found != noSection:
		return found
	case listWords.meaning(words[0]):
		return mainList
	}
	return noSection
}
