package reconcile

import (
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// The words here only choose accounts and patience. No amount depends on them, and no match with the books.

// says reports whether a word of a text starts with one of the stems, which are in lower case and apart by spaces.
func says(text, stems string) bool {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" _-/:.,;()", r) })
	return slices.ContainsFunc(strings.Fields(stems), func(stem string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, stem) })
	})
}

const (
	refundWords     = "refund reembols estorn devolu devolv"
	feeWords        = "fee tarifa taxa mensalidade"
	withdrawalWords = "payout withdraw saque retirada"
	disputeWords    = "infraction dispute block unblock bloque desbloque contesta"
	incomeWords     = "comiss commission promo bonus bônus cashback rendimento"
)

func saysRefund(line *schema.Line) bool { return says(line.Type+" "+line.Description, refundWords) }

func isSettled(status string) bool {
	return says(status, "complet conclu settled liquidad confirm refunded")
}

// kindOf returns the kind of operation that a line's type, or else its description, speaks of, if any.
func kindOf(line *schema.Line) ledger.Kind {
	credit := line.Amount > 0
	for _, text := range [...]string{line.Type, line.Description} {
		switch {
		case says(text, disputeWords):
			return ledger.Dispute
		case credit && says(text, withdrawalWords+" revers"):
			return ledger.Reversal
		case credit && says(text, incomeWords+" "+refundWords), says(text, "ajuste adjustment"), !credit && says(text, feeWords):
			return ledger.Correction
		case says(text, refundWords):
			return ledger.Refund
		case says(text, withdrawalWords):
			return ledger.Withdrawal
		case says(text, "transfer"):
			return ledger.Transfer
		case credit && says(text, "deposit depósit"):
			return ledger.Deposit
		case credit && says(text, "payment pagamento venda cobran pedido"):
			return ledger.Payment
		}
	}
	return ""
}

// accountOf returns the other side for a line that is no operation's.
func accountOf(line *schema.Line) ledger.Account {
	switch text := line.Type + " " + line.Description; {
	case line.Amount < 0 && says(text, feeWords):
		return ledger.OtherFees
	case line.Amount > 0 && says(text, incomeWords):
		return ledger.OtherIncome
	default:
		return ledger.Suspense
	}
}
