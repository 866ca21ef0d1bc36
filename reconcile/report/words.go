package report

import (
	"fmt"
	"strings"
)

// Language is that of a workbook's headings. It is a command-line flag's value.
type Language string

// The languages.
const (
	Portuguese Language = "pt"
	English    Language = "en"
)

// MarshalText returns the language's code.
func (l Language) MarshalText() ([]byte, error) { return []byte(l), nil }

// UnmarshalText accepts a language's code, with or without a region.
func (l *Language) UnmarshalText(code []byte) error {
	base, _, _ := strings.Cut(strings.ToLower(string(code)), "-")
	if *l = Language(base); *l != Portuguese && *l != English {
		return fmt.Errorf("the languages are %s and %s", Portuguese, English)
	}
	return nil
}

func (l Language) dateFormat() string {
	if l == Portuguese {
		return "dd/mm/yyyy"
	}
	return "yyyy-mm-dd"
}

// Word returns the heading for a key of a report: a table, a column, a fact, a movement, a cause or a state.
// A key that it does not know comes back as it is.
func (l Language) Word(key string) string {
	switch word, known := words[key]; {
	case !known:
		return key
	case l == Portuguese:
		return word.portuguese
	default:
		return word.english
	}
}

type word struct{ english, portuguese string }

func withTitles(words map[string]word) map[string]word {
	for _, definition := range catalogue {
		words[definition.Table] = definition.title
	}
	return words
}

var words = withTitles(map[string]word{
	// Tables that are in every report
	"about":    {"About", "Sobre"},
	"coverage": {"Statement coverage", "Cobertura dos extratos"},

	// Facts
	"fact":             {"Item", "Item"},
	"value":            {"Value", "Valor"},
	"environment":      {"Environment", "Ambiente"},
	"from":             {"From", "De"},
	"to":               {"To", "Até"},
	"only":             {"Only", "Somente"},
	"closed":           {"Closed", "Fechado"},
	"position":         {"Log position", "Posição no log"},
	"time_zone":        {"Time zone", "Fuso horário"},
	"records_lost_on":  {"Records may be lost on", "Pode haver registros perdidos em"},
	"statements_cover": {"Statements cover", "Os extratos cobrem"},

	"none":         {"No day", "Nenhum dia"},
	"some_wallets": {"Only some wallets", "Apenas algumas carteiras"},

	// Columns
	"source":         {"Source", "Origem"},
	"wallet":         {"Wallet", "Carteira"},
	"day":            {"Day", "Dia"},
	"line":           {"Line", "Linha"},
	"late_from":      {"Late, from", "Extemporâneo, de"},
	"count":          {"Count", "Quantidade"},
	"gross":          {"Gross", "Bruto"},
	"fee":            {"Fee", "Tarifa"},
	"split":          {"Split", "Split"},
	"net":            {"Net", "Líquido"},
	"available":      {"Available", "Disponível"},
	"held":           {"Held", "Bloqueado"},
	"booked":         {"Booked", "Data contábil"},
	"moved":          {"Moved", "Data real"},
	"movement":       {"Movement", "Movimento"},
	"provider_id":    {"Provider's id", "ID no provedor"},
	"reference":      {"Reference", "Referência"},
	"end_to_end_id":  {"End-to-end id", "ID fim a fim"},
	"original":       {"Original", "Operação original"},
	"entry":          {"Entry", "Lançamento"},
	"reverses":       {"Reverses", "Estorna"},
	"late":           {"Late", "Extemporâneo"},
	"known":          {"Known", "Registrado em"},
	"known_position": {"Known at position", "Posição no log"},
	"account":        {"Account", "Conta"},
	"debits":         {"Debits", "Débitos"},
	"credits":        {"Credits", "Créditos"},
	"recipient":      {"Recipient", "Recebedor"},
	"paid_wallet":    {"Paid wallet", "Carteira do pagamento"},
	"shares":         {"Shares", "Repasses"},
	"kind":           {"Kind", "Tipo"},
	"cause":          {"Cause", "Motivo"},
	"state":          {"State", "Situação"},
	"since":          {"Since", "Desde"},
	"deadline":       {"Deadline", "Prazo"},
	"ended":          {"Ended", "Encerrado em"},
	"amount":         {"Amount", "Valor"},
	"returned":       {"Returned", "Liberado"},

	// Lines
	"opening":     {"Opening balance", "Saldo inicial"},
	"closing":     {"Closing balance", "Saldo final"},
	"total":       {"Total", "Total"},
	"all_wallets": {"All wallets", "Todas as carteiras"},
	"production":  {"Production", "Produção"},
	"sandbox":     {"Sandbox (test money)", "Sandbox (dinheiro de teste)"},

	// Movements and kinds of operation
	"opening_balance":   {"Balance brought in", "Implantação de saldo"},
	"payment":           {"Payment", "Pagamento"},
	"deposit":           {"Deposit", "Depósito"},
	"refund":            {"Refund", "Devolução"},
	"withdrawal":        {"Withdrawal", "Saque"},
	"reversal":          {"Withdrawal returned", "Saque devolvido"},
	"transfer":          {"Transfer", "Transferência"},
	"transfer_sent":     {"Transfer sent", "Transferência enviada"},
	"transfer_received": {"Transfer received", "Transferência recebida"},
	"hold":              {"Hold", "Bloqueio"},
	"release":           {"Release", "Desbloqueio"},
	"dispute":           {"Dispute", "Disputa"},
	"dispute_loss":      {"Dispute lost", "Disputa perdida"},
	"correction":        {"Correction", "Ajuste"},

	// Fees
	"base":          {"Base", "Base de cálculo"},
	"charged":       {"Charged", "Cobrado"},
	"due":           {"By contract", "Pelo contrato"},
	"overcharged":   {"Overcharged", "Cobrado a mais"},
	"differing":     {"Differing", "Divergentes"},
	"schedule_from": {"Schedule from", "Vigência desde"},
	"fixed":         {"Fixed", "Fixo"},
	"percent":       {"Rate (%)", "Percentual (%)"},
	"floor":         {"Floor", "Mínimo"},
	"cap":           {"Cap", "Máximo"},

	// Aging. Kinds of exception keep the names by which commands know them.
	"nature":        {"Nature", "Natureza"},
	"exception":     {"Exception", "Exceção"},
	"timing":        {"Timing", "Diferença temporária"},
	"age":           {"Age", "Idade"},
	"unchecked":     {"Unchecked days", "Dias sem conferência"},
	"until":         {"Until", "Até"},
	"author":        {"By", "Por"},
	"reason":        {"Reason", "Justificativa"},
	"oldest":        {"Oldest", "Mais antiga"},
	"as_of":         {"As of", "Apurado em"},
	"under_a_day":   {"Under a day", "Menos de um dia"},
	"to_three_days": {"Up to three days", "Até três dias"},
	"to_a_week":     {"Up to a week", "Até uma semana"},
	"to_a_month":    {"Up to a month", "Até um mês"},
	"older":         {"Over a month", "Mais de um mês"},

	// Narratives
	"brought_forward": {"Balances brought forward", "Saldos anteriores"},
	"reversal_of":     {"Reversal of entry", "Estorno do lançamento"},
	"late_reason":     {"late, as its month was closed; moved on", "extemporâneo, mês já fechado; data real"},

	// Holds
	"med":            {"MED", "MED"},
	"judicial":       {"Judicial", "Judicial"},
	"administrative": {"Administrative", "Administrativo"},
	"other":          {"Other", "Outro"},
	"open":           {"Open", "Em aberto"},
	"lost":           {"Lost", "Perdido"},
	"released":       {"Released", "Liberado"},
	"unassigned":     {"No operation", "Sem operação"},
})
