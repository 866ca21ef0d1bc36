package text

import "github.com/lastro-ledger/lastro/ledger"

// Detail words an exception's particulars, where they are Lastro's own and not a sender's.
func (l Language) Detail(e ledger.Exception) string {
	if m, is := e.Particulars.(Message); is {
		return l.Say(m)
	}
	return ledger.Printable(e.Detail)
}

// The particulars of exceptions.
var (
	OfMovement        = say1[ledger.Movement]("of_movement", "%s", page("%s", "%s"))
	OfPayment         = say1[string]("of_payment", "payment %s", page("Payment %s", "Pagamento %s"))
	StatementAndBooks = say2[ledger.Money, ledger.Money]("statement_and_books", "statement %s, books %s", page("statement %s, books %s", "extrato %s, razão %s"))
	BankAndBooks      = say2[ledger.Money, ledger.Money]("bank_and_books", "bank %s, books %s", page("bank %s, books %s", "banco %s, razão %s"))
	OrderAndBooks     = say2[ledger.Money, ledger.Money]("order_and_books", "orders %s, books %s", page("order %s, paid %s", "pedido %s, pago %s"))
	ProviderAndBooks  = say2[ledger.Money, ledger.Money]("provider_and_books", "provider %s, books %s", page("provider %s, books %s", "provedor %s, razão %s"))
	WithOpenItems     = say2[Message, ledger.Money]("with_open_items", "%s, open items %s", page("%s, open items %s", "%s, pendências %s"))
	OfOneAmount       = say3[ledger.Money, int, int]("of_one_amount", "of %s each: lines %d, in the books %d",
		page("of %s each: lines %d, in the books %d", "de %s cada: %d no arquivo, %d no razão"))
	FeeAndContract = say3[ledger.Money, ledger.Money, ledger.Money]("fee_and_contract", "charged %s on %s, contract %s",
		page("charged %s on %s, contract %s", "cobrado %s sobre %s, contrato %s"))
	ClockOff      = say2[int, Message]("clock_off", "deliveries: %d; to correct them, %s", page("Deliveries: %d. To correct them: %s", "Webhooks: %d. Para corrigir: %s"))
	DueAt         = say1[ledger.Instant]("due_at", "due %s", page("Deadline %s", "Prazo %s"))
	OnStatementAt = say2[string, ledger.Instant]("on_statement_at", "%s; the statement has it at %s", page("%s; the statement has it at %s", "%s; no extrato, consta em %s"))
)
