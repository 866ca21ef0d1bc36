package reconcile

import (
	"cmp"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// WalletsWithStatements lists those of a selection.
func (r *Review) WalletsWithStatements(selection books.Selection) (wallets []ledger.Wallet) {
	for wallet, c := range r.byWallet {
		if selection.Has(wallet) && len(c.Covered) > 0 {
			wallets = append(wallets, wallet)
		}
	}
	slices.SortFunc(wallets, ledger.Wallet.Compare)
	return wallets
}

// FirstBalance returns what one of WalletsWithStatements had just before its earliest statement begins, by that statement's own figures.
// It returns a *Refusal if the statement gives no balance, or if the books have anything earlier, which an opening would replace unseen.
func (r *Review) FirstBalance(wallet ledger.Wallet) (ledger.Opening, error) {
	c := r.byWallet[wallet]
	begins := c.Covered[0].From
	opening := ledger.Opening{Wallet: wallet, At: begins - 1}
	if earlier, err := r.hasEntriesBefore(wallet, begins); earlier || err != nil {
		return opening, cmp.Or(err, Conflict.Refuse(text.BooksBeginEarlier(begins.Day())))
	}
	for _, imported := range slices.Backward(c.Imports) {
		covered, covers := imported.Import.Covers(imported.At)
		if !covers || covered.From != begins {
			continue
		}
		// A balance of another time, such as that of the download, is parted from the lines by movements that the file lacks.
		stated := slices.DeleteFunc(imported.Balances(), func(b schema.StatedBalance) bool { return b.At < opening.At || imported.Known(b.At) > covered.To })
		if len(stated) > 0 {
			first := slices.MinFunc(stated, func(a, b schema.StatedBalance) int { return cmp.Compare(a.At, b.At) })
			moved, err := r.sumOfLines(imported, ledger.Between(begins, first.At))
			opening.Available = first.Available - moved
			return opening, err
		}
	}
	return opening, Conflict.Refuse(text.NoFirstBalance)
}

func (r *Review) hasEntriesBefore(wallet ledger.Wallet, at ledger.Instant) (bool, error) {
	if r.firstMoved == nil {
		if err := r.readFirstMoved(); err != nil {
			return false, err
		}
	}
	if day, moved := r.firstMoved[wallet]; moved && day < at.Day() {
		return true, nil
	}
	if at == at.Day().Start() {
		return false, nil
	}
	balances, err := r.View.Balances(books.Selection(wallet), at-1) // a pull may begin within a day
	return slices.ContainsFunc(balances, func(b books.Balance) bool { return b.Available != 0 || b.Held != 0 }), err
}

// readFirstMoved finds the first day on which each wallet's money moved, where that is before some wallet's statements begin.
func (r *Review) readFirstMoved() error {
	var latest ledger.Day
	for _, c := range r.byWallet {
		if len(c.Covered) > 0 {
			latest = max(latest, c.Covered[0].From.Day())
		}
	}
	r.firstMoved = map[ledger.Wallet]ledger.Day{}
	for total, err := range r.View.EachTotalBefore(latest) {
		if err != nil {
			return err
		}
		if total.Movement != ledger.OpeningAsserted && total.Amount != 0 {
			r.firstMoved[total.Wallet] = min(total.Day, cmp.Or(r.firstMoved[total.Wallet], total.Day))
		}
	}
	return nil
}

func (r *Review) sumOfLines(imported *match.Import, during ledger.Span) (sum ledger.Money, err error) {
	for line, err := range r.View.Lines(books.LineFilter{Import: imported.ID, Days: books.Period{From: during.From.Day(), To: during.To.Day()}}) {
		if err == nil && (line.At == 0 || during.Has(line.At)) {
			sum, err = sum.Add(line.Amount)
		}
		if err != nil {
			return 0, err
		}
	}
	return sum, nil
}
