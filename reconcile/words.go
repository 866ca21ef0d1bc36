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
	shareWords      = "split rateio divisão divisao"
	failureWords    = "fail falh recus cancel revers revert"
	releaseWords    = "released unblock desbloque liberad"
	endingWords     = releaseWords + " settled closed lost encerrad liquidad perdid"
)

func lineSays(line *schema.Line, stems string) bool {
	return says(line.Type+" "+line.Description, stems)
}

// givesBack reports whether a credit may be the return of a debit that failed.
// A provider may word that like the transfer itself, but not like one that came in.
func givesBack(line *schema.Line) bool {
	return lineSays(line, refundWords+" "+failureWords) || kindOf(line) == ledger.Transfer && !lineSays(line, "receb receiv")
}

// undoes reports whether such a credit can be that of a debit of its amount. A withdrawal that
// failed gives back its fee, and has no return's id; one that was paid and came back is a reversal.
func undoes(credit *schema.Line, debit ledger.Kind, fee ledger.Money) bool {
	if debit != ledger.Withdrawal {
		return !lineSays(credit, withdrawalWords)
	}
	return lineSays(credit, withdrawalWords) && credit.Fee.Value == fee && !ledger.IsReturnID(credit.EndToEndID)
}

// causeOf returns why a block's line says that money is held.
func causeOf(line *schema.Line) ledger.Cause {
	switch {
	case lineSays(line, "judicial"):
		return ledger.ForJudicial
	case lineSays(line, "administrativ"):
		return ledger.ForAdministrative
	default:
		return ledger.ForMED
	}
}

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
	switch {
	case line.Amount < 0 && lineSays(line, feeWords):
		return ledger.OtherFees
	case line.Amount > 0 && lineSays(line, incomeWords):
		return ledger.OtherIncome
	default:
		return ledger.Suspense
	}
}
