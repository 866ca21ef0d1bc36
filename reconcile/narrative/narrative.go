// Package narrative reads what a statement's lines say of themselves: the kind of operation, and which lines are one movement.
//
// Words only choose accounts and how long to wait. No amount depends on them, and no match with the books.
package narrative

import (
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

const (
	// OneMovement is how far apart a statement may time the lines of one movement.
	OneMovement = time.Minute
	// FailsWithin is how long after a debit its money may come back because it failed.
	FailsWithin = 30 * 24 * time.Hour
)

func hasStem(text, stems string) bool {
	text = strings.ToLower(text)
	for stem := range strings.FieldsSeq(stems) {
		if !strings.Contains(text, stem) {
			continue
		}
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" _-/:.,;()", r) }) {
			if strings.HasPrefix(word, stem) {
				return true
			}
		}
	}
	return false
}

// These are plain English and Portuguese, or Pix's own terms, so they hold for any provider's file.
const (
	refundWords     = "refund reembols estorn devolu devolv"
	feeWords        = "fee tarifa taxa mensalidade"
	withdrawalWords = "payout withdraw saque retirada"
	disputeWords    = "infraction dispute block unblock bloque desbloque contesta"
	commissionWords = "comiss commission"
	incomeWords     = commissionWords + " promo bonus bônus cashback rendimento"
	shareWords      = "split rateio divisão divisao"
	failureWords    = "fail falh recus cancel revers revert"
	releaseWords    = "released unblock desbloque liberad"
	endingWords     = releaseWords + " settled closed lost encerrad liquidad perdid"
)

// Mentions reports whether a word of a line's type or description starts with one of the stems, which are in lower case and apart by spaces.
func Mentions(line *schema.Line, stems string) bool {
	return hasStem(line.Type+" "+line.Description, stems)
}

// GivesBack reports whether a credit may be the return of a debit that failed.
// A transfer's credit may be one unless it says that it was received.
func GivesBack(line *schema.Line) bool {
	return Mentions(line, refundWords+" "+failureWords) || KindOf(line) == ledger.Transfer && !Mentions(line, "receb receiv")
}

// Undoes reports whether such a credit can be that of a debit of its amount. A withdrawal that
// failed gives back its fee, and has no return's id; one that was paid and came back is a reversal.
func Undoes(credit *schema.Line, debit ledger.Kind, fee ledger.Money) bool {
	if debit != ledger.Withdrawal && credit.Kind != "" {
		return credit.Kind == debit
	}
	if debit != ledger.Withdrawal {
		return !Mentions(credit, withdrawalWords)
	}
	return Mentions(credit, withdrawalWords) && credit.Fee.Value == fee && !ledger.IsReturnID(credit.EndToEndID)
}

// CauseOf returns why a block's line says that money is held.
func CauseOf(line *schema.Line) ledger.Cause {
	switch {
	case Mentions(line, "judicial"):
		return ledger.ForJudicial
	case Mentions(line, "administrativ"):
		return ledger.ForAdministrative
	default:
		return ledger.ForMED
	}
}

// IsSettled reports whether a line's status says that its operation has ended well.
func IsSettled(status string) bool {
	return hasStem(status, "complet conclu settled liquidad confirm refunded")
}

// IsPending reports whether a line's status says that its operation has yet to end.
func IsPending(status string) bool { return hasStem(status, "pend processing processando aguardando") }

// KindOf returns the kind of operation that an API gave a line, or that its type, or else its description, speaks of, if any.
func KindOf(line *schema.Line) ledger.Kind {
	credit := line.Amount > 0
	if line.Kind != "" {
		return line.Kind
	}
	if Mentions(line, shareWords) && Mentions(line, commissionWords+" transfer") && !Mentions(line, refundWords) {
		return "" // the other words only say what the share is for, or how it was sent
	}
	for _, text := range [...]string{line.Type, line.Description} {
		switch {
		case hasStem(text, disputeWords):
			return ledger.Dispute
		case credit && hasStem(text, withdrawalWords+" revers"):
			return ledger.Reversal
		case credit && hasStem(text, incomeWords+" "+refundWords), hasStem(text, "ajuste adjustment"), !credit && hasStem(text, feeWords):
			return ledger.Correction
		case hasStem(text, refundWords):
			return ledger.Refund
		case hasStem(text, withdrawalWords):
			return ledger.Withdrawal
		case hasStem(text, "transfer"):
			return ledger.Transfer
		case credit && hasStem(text, "deposit depósit"):
			return ledger.Deposit
		case credit && hasStem(text, "payment pagamento venda cobran pedido"):
			return ledger.Payment
		}
	}
	return ""
}

// AccountOf returns the other side for a line that is no operation's.
func AccountOf(line *schema.Line) ledger.Account {
	switch {
	case line.Kind != "" && line.Kind != ledger.Correction:
		return ledger.Suspense
	case line.Amount < 0 && Mentions(line, feeWords):
		return ledger.OtherFees
	case line.Amount > 0 && Mentions(line, incomeWords):
		return ledger.OtherIncome
	default:
		return ledger.Suspense
	}
}

// CanFail reports whether a provider may debit that kind of operation, and then give the money back.
func CanFail(kind ledger.Kind) bool {
	return kind == ledger.Refund || kind == ledger.Transfer || kind == ledger.Withdrawal
}

// NamedApart reports whether two lines give different ids, and so are not of one operation.
func NamedApart(a, b *schema.Line) bool {
	apart := func(ours, theirs string) bool { return ours != "" && theirs != "" && ours != theirs }
	return apart(a.OperationID, b.OperationID) || apart(a.EndToEndID, b.EndToEndID)
}
