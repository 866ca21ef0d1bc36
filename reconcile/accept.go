package reconcile

import (
	"context"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Accept closes exceptions, of the books or of reconciliation, for as long as their amounts do not grow.
func (d *Desk) Accept(ctx context.Context, by By, ids ...string) (books.Decision, error) {
	return d.decide(ctx, schema.KindAccept, by, func(view *books.View) (decision schema.Decision, err error) {
		// An acceptance states its own amount, so one taken from slightly older books misleads nobody.
		findings, _, err := d.find(view, ids, recent)
		if err != nil {
			return decision, err
		}
		remaining, err := open(view, findings)
		for _, f := range remaining {
			decision.Accepted = append(decision.Accepted, schema.Acceptance{Exception: f.ID, Amount: f.Amount})
		}
		if err == nil && len(remaining) == 0 {
			err = Conflict.refuse("already_accepted", "exception %s is already accepted", ids[0])
		}
		return decision, err
	})
}

// Reopen takes back the acceptance of exceptions. To take back a match or an adoption, use Undo.
func (d *Desk) Reopen(ctx context.Context, by By, ids ...string) (books.Decision, error) {
	return d.decide(ctx, schema.KindAccept, by, func(view *books.View) (decision schema.Decision, err error) {
		accepted, err := view.Accepted()
		if err != nil {
			return decision, err
		}
		for _, id := range ids {
			if _, is := accepted[id]; !is {
				return decision, Conflict.refuse("not_accepted", "exception %.80q is not accepted; a match or an adoption is taken back with `lastro undo`", id)
			}
			decision.Accepted = append(decision.Accepted, schema.Acceptance{Exception: id, Reopens: true})
		}
		return decision, nil
	})
}
