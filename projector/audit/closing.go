package audit

import (
	"maps"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// closing is one close, with the one before it if there is any.
type closing struct {
	books.Decision
	previous schema.Close
	earlier  []books.Decision
}

// closingOf picks the close that fixed a month's figures: its own, or a later month's that took it along.
func closingOf(closes []books.Decision, month ledger.Month) (closing, bool) {
	at := slices.IndexFunc(closes, func(d books.Decision) bool { return d.Close.Month >= month })
	if at < 0 {
		return closing{}, false
	}
	c := closing{Decision: closes[at], earlier: closes[:at]}
	if at > 0 {
		c.previous = *closes[at-1].Close
	}
	return c, true
}

// days are the booking days that the close fixed. The first close fixes all that came before it.
func (c *closing) days() books.Period {
	return books.Period{From: c.previous.Month.DayAfter(), To: c.Close.Month.Last()}
}

// mustShow reports, from its header alone, whether a record's body must be in the file.
// Were any of these withheld, money could be left out of the month and no auditor could tell.
func (c *closing) mustShow(record *schema.StoredRecord) bool {
	if record.Kind == schema.KindDelivery {
		return record.Position <= c.Close.Position && c.days().Has(record.At.Day())
	}
	return record.Kind != schema.KindLines && record.Kind != schema.KindOrders && !isReviewList(record.Kind) && !record.Kind.Traits().Private
}

// isReviewList reports whether records of a kind say what a close overrode or how the statements agreed. A file shows only its own close's.
func isReviewList(kind schema.Kind) bool {
	return kind == schema.KindOverridden || kind == schema.KindAgreements
}

// restatements returns the rows of the notes that carry a change of rules out of a view's closes, undone ones too.
func restatements(view *books.View) ([]int64, error) {
	decisions, err := view.Decisions()
	if err != nil {
		return nil, err
	}
	var ids []string
	for i := range decisions {
		if decisions[i].Close != nil {
			ids = append(ids, decisions[i].ID)
		}
	}
	notes, err := view.Find(ids...)
	rows := []int64{}
	for _, note := range notes {
		if note.Kind == ledger.Note {
			rows = append(rows, note.Row)
		}
	}
	return rows, err
}

// rollForward has each wallet's money at both ends of a close's days, and what moved it.
type rollForward struct {
	ends    map[ledger.Wallet][2]ledger.Effect
	effects map[AuditedMovement]ledger.Effect
}

// opened opens each wallet with what the earlier closes recorded.
func (c *closing) opened(view *books.View) (rollForward, error) {
	r := rollForward{map[ledger.Wallet][2]ledger.Effect{}, map[AuditedMovement]ledger.Effect{}}
	for _, earlier := range c.earlier {
		for total, err := range view.Recorded(earlier.Close).Totals(books.Period{}) {
			if err != nil {
				return r, err
			}
			r.include(total, 0, 1)
		}
	}
	return r, nil
}

func (r rollForward) include(total schema.ClosedTotal, sides ...int) {
	effects := r.ends[total.Wallet]
	for _, side := range sides {
		effects[side].Include(total.Account, total.Amount)
	}
	r.ends[total.Wallet] = effects
}

func (r rollForward) move(totals []schema.ClosedTotal) {
	for _, total := range totals {
		r.include(total, 1)
		key := AuditedMovement{Wallet: total.Wallet, Movement: total.Movement}
		effect := r.effects[key]
		effect.Include(total.Account, total.Amount)
		r.effects[key] = effect
	}
}

func (r rollForward) result() (wallets []AuditedWallet, movements []AuditedMovement) {
	ends, effects := r.ends, r.effects
	for _, wallet := range slices.SortedFunc(maps.Keys(ends), ledger.Wallet.Compare) {
		balance := func(e ledger.Effect) books.Balance {
			return books.Balance{Wallet: wallet, Available: e.Available, Held: e.Held}
		}
		wallets = append(wallets, AuditedWallet{balance(ends[wallet][0]), balance(ends[wallet][1])})
		for _, movement := range ledger.Movements() {
			if effect := effects[AuditedMovement{Wallet: wallet, Movement: movement}]; effect != (ledger.Effect{}) {
				movements = append(movements, AuditedMovement{wallet, movement, effect})
			}
		}
	}
	return wallets, movements
}
