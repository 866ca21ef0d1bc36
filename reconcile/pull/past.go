package pull

import (
	"cmp"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// past is what the log already has of a wallet. A pull keeps no state of its own, so withdrawing one is safe.
type past struct {
	imports []books.Decision
	// start is when the wallet's books begin. What the provider did earlier is not their concern.
	start ledger.Instant
	// first and last bound the time that statements cover, and are zero if none does.
	first, last ledger.Instant
	// lastPulled and pulledBefore are the balances of the last two pulls that were recorded, if any.
	lastPulled, pulledBefore schema.StatedBalance
}

func readPast(view *books.View, wallet ledger.Wallet, from ledger.Day, now ledger.Instant) (*past, error) {
	imports, err := view.ActiveDecisions(schema.KindImport)
	if err != nil {
		return nil, err
	}
	imports = slices.DeleteFunc(imports, func(d books.Decision) bool {
		return d.Import.Subject != schema.WalletStatement || d.Import.Wallet != wallet
	})
	p := &past{imports: imports}
	for _, decision := range p.imports {
		record := decision.Import
		if record.From != 0 {
			since := cmp.Or(record.Since, record.From.Start())
			p.first, p.last = min(cmp.Or(p.first, since), since), max(p.last, cmp.Or(record.Through, min(record.To.End(), decision.At)))
		}
		if len(record.Balances) > 0 && record.Balances[0].Moved != 0 {
			p.lastPulled, p.pulledBefore = record.Balances[0], p.lastPulled
		} else if record.Through != 0 {
			p.lastPulled = schema.StatedBalance{At: record.Through}
		}
	}
	if from == 0 {
		from, err = firstDay(view, wallet, now.Day())
	}
	p.start = min(from, now.Day()).Start()
	return p, err
}

// firstDay returns the day of a wallet's opening balance, or else that of its source's first movement, or else today.
// It is never in a closed month.
func firstDay(view *books.View, wallet ledger.Wallet, today ledger.Day) (ledger.Day, error) {
	first, err := view.FirstDay(wallet.Source, wallet.Environment)
	if err != nil {
		return 0, err
	}
	first = min(cmp.Or(first, today), today)
	openings, err := view.Openings()
	if err != nil {
		return 0, err
	}
	if opened := openings[wallet]; opened != nil {
		first = (opened.Opening.At + 1).Day()
	}
	closed, err := view.ClosedThrough()
	return max(first, closed.DayAfter()), err
}
