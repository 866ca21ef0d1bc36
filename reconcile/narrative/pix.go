package narrative

import (
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// What a bank's statement says of a line, where the account has other money too or no webhook says more.

func wordsOf(line *schema.Line) []string { return plainWords(line.Type + " " + line.Description) }

// IsPix reports whether a line is a Pix, its refund or its fee: it has such an id, or says so.
func IsPix(line *schema.Line) bool {
	return slices.ContainsFunc(line.Names(), ledger.IsEndToEndID) || slices.ContainsFunc(wordsOf(line), func(word string) bool {
		return slices.Contains(pixWords, strings.TrimRight(word, "0123456789"))
	})
}

var (
	// pixWords leave out other words that begin alike, as a supplier's name may.
	pixWords  = strings.Fields("pix pixqr pixqrs pixrec pixrecebido pixenviado tarpix")
	feeNouns  = strings.Fields("tar tarifa tarifas tarpix fee")
	beforeFee = strings.Fields("pix deb debito cred credito cobranca cobr estorno est")
)

// PixFee returns the account of a line that is the fee for a Pix, or that fee given back.
// The fee must be the first thing named: a Pix that pays a "taxa de condomínio" is none.
func PixFee(line *schema.Line) (_ ledger.Account, is bool) {
	for _, text := range [...]string{line.Description, line.Type} {
		words := slices.DeleteFunc(plainWords(text), func(word string) bool { return hasDigit(word) || slices.Contains(links, word) })
		first := slices.IndexFunc(words, func(word string) bool { return !slices.Contains(beforeFee, word) })
		if first < 0 || !slices.Contains(feeNouns, words[first]) && !slices.Equal(words[first:min(first+2, len(words))], []string{"taxa", "pix"}) {
			continue
		}
		if Mentions(line, "envi pagto") {
			return ledger.WithdrawalFees, IsPix(line)
		}
		return ledger.PaymentFees, IsPix(line)
	}
	return "", false
}

// IsLikelyFee reports whether a line that falls short of its Pix by an amount, and does not say why, may be taken to be net of its fee.
func IsLikelyFee(short, pix ledger.Money) bool {
	const fixed, percent = 2_00, 2
	return short <= max(fixed, pix*percent/100)
}

// PixKind returns the kind of a Pix by its direction, since banks call any Pix a transfer or a payment. It is empty for other lines.
func PixKind(line *schema.Line) ledger.Kind {
	_, isFee := PixFee(line)
	returned := Mentions(line, refundWords) || slices.Contains(wordsOf(line), "dev") || ledger.IsReturnID(line.EndToEndID)
	switch {
	case !IsPix(line):
		return ""
	case isFee:
		return ledger.Correction
	case isTakenByMED(line), Mentions(line, "bloque desbloque"):
		return ledger.Dispute
	case returned && line.Amount < 0:
		return ledger.Refund
	case returned:
		return ledger.Reversal
	case line.Amount < 0:
		return ledger.Withdrawal
	default:
		return ledger.Payment
	}
}

// isTakenByMED reports whether a debit is a refund that Pix's fraud-dispute mechanism made. A clinic's name may have the word too, after those that say what the line is.
func isTakenByMED(line *schema.Line) bool {
	words := slices.DeleteFunc(wordsOf(line), func(word string) bool { return slices.Contains(links, word) })
	at := slices.Index(words, "med")
	return line.Amount < 0 && Mentions(line, refundWords) && at >= 0 && at <= 3
}
