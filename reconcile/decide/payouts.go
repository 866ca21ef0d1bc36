package decide

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/text"
)

// What we withdraw from one source shows at the bank as a Pix received. As a payment, it would be revenue twice.

// payout is a posting to the payouts account: money that left a wallet, or below zero, that arrived in one.
type payout struct {
	source, endToEndID string
	day                ledger.Day
	amount             ledger.Money
}

// isOwnPayout reports whether a credit has the end-to-end id of a payout from another source.
// At a bank, one that only fits such a payout by its amount and day is refused, for a person to say.
func (a *adopter) isOwnPayout(p *placed) (bool, error) {
	if p.Amount <= 0 || p.wallet.Environment != ledger.Production || p.Kind == ledger.Reversal || p.EndToEndID == "" && !p.isAtBank() {
		return false, nil
	}
	payouts, err := a.payoutsOf(p.Amount)
	from, to := a.calendar.WindowStart(p.Day), a.calendar.WindowEnd(p.Day)
	var awaited []payout
	arrived := 0
	for _, other := range payouts {
		switch {
		case other.amount < 0 && from <= other.day && other.day <= to:
			arrived++
		case other.amount < 0 || other.source == p.wallet.Source:
		case other.endToEndID != "" && p.EndToEndID != "":
			if other.endToEndID == p.EndToEndID {
				return true, nil
			}
		case from <= other.day && other.day <= p.Day && p.isAtBank():
			awaited = append(awaited, other)
		}
	}
	if len(awaited) > arrived {
		err = reconcile.Conflict.RefuseField("as", text.MayBeOwnPayout(awaited[0].source, awaited[0].day))
	}
	return false, err
}

// payoutsOf returns those of an amount, either way, around the days of the lines that are being adopted.
func (a *adopter) payoutsOf(amount ledger.Money) ([]payout, error) {
	if a.payouts == nil {
		a.payouts = map[ledger.Money][]payout{}
		for entry, err := range a.view.Entries(books.EntryFilter{
			Wallets: books.Selection{Environment: ledger.Production}, Among: []ledger.Movement{ledger.WithdrawalPaid, ledger.Corrected}, Active: true,
			Days: books.Period{From: a.calendar.WindowStart(a.days.From), To: a.calendar.WindowEnd(a.days.To)},
		}) {
			if err != nil {
				return nil, err
			}
			if at := slices.IndexFunc(entry.Postings, func(p ledger.Posting) bool { return p.Account == ledger.Payouts }); at >= 0 {
				posted := entry.Postings[at]
				a.payouts[posted.Amount.Abs()] = append(a.payouts[posted.Amount.Abs()], payout{posted.Wallet.Source, entry.EndToEndID, entry.At.Day(), posted.Amount})
			}
		}
	}
	return a.payouts[amount], nil
}
