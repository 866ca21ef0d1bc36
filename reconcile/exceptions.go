package reconcile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// How long things may stay open before they are flagged.
const (
	payoutLimit    = 24 * time.Hour
	holdLimit      = 21 * 24 * time.Hour
	deadlineNotice = 48 * time.Hour
)

// Exceptions returns every open exception, oldest first, in both environments and of any month, closed or not:
// the books' own, those of reconciliation, and the flags on what awaits an outcome.
func (rc *Reconciler) Exceptions(view *books.View) ([]ledger.Exception, error) {
	return rc.ExceptionsIn(view, Filter{})
}

// ExceptionsIn returns those of them that a filter picks.
func (rc *Reconciler) ExceptionsIn(view *books.View, filter Filter) ([]ledger.Exception, error) {
	return reviewed(rc, view, func(r *Review) ([]ledger.Exception, error) { return r.ExceptionsIn(filter) })
}

// Exceptions is what Reconciler.Exceptions returns.
func (r *Review) Exceptions() ([]ledger.Exception, error) { return r.ExceptionsIn(Filter{}) }

// Due returns the differences that are no longer a matter of timing, accepted or not.
func (r *Review) Due() []*Difference {
	return slices.DeleteFunc(slices.Clone(r.Differences), r.isTiming)
}

// DeliveryExceptions counts the open exceptions that the deliveries raise by themselves.
// It matches nothing, so it leaves out those that are for a statement to settle, where one covers their day.
func (rc *Reconciler) DeliveryExceptions(view *books.View) (int, error) {
	own := &Review{View: view, reconciler: rc}
	ownErr := own.raiseOwn()
	covered, coveredErr := Covered(view)
	remaining, err := Unaccepted(view, slices.DeleteFunc(own.Differences, func(f *Difference) bool {
		return f.Is(ledger.Doubts()...) && slices.ContainsFunc(covered, func(c Coverage) bool {
			return c.Subject == schema.WalletStatement && c.Wallet == f.Wallet && c.Has(f.Since.Day())
		})
	}))
	return len(remaining), cmp.Or(ownErr, coveredErr, err)
}

func exceptionsOf(findings []Finding) []ledger.Exception {
	exceptions := make([]ledger.Exception, len(findings))
	for i := range findings {
		exceptions[i] = findings[i].Exception
	}
	return exceptions
}

// raiseOwn raises what is odd in the deliveries and no statement has settled. Each lasts until its cause goes.
func (r *Review) raiseOwn() error {
	exceptions, err := r.View.Exceptions()
	err = cmp.Or(err, r.confirm(exceptions))
	for _, e := range exceptions {
		// It must stand in the way of the month in which the money really moved.
		if at, shown := r.shownAt[e.ID]; shown {
			e.Since = min(e.Since, at)
			e.Describe(text.OnStatementAt(e.Detail, at))
		}
		if e.Is(ledger.FundsBlocked) {
			e.Advice = fmt.Sprintf("Answer the case at the provider, then accept this. If the money was taken for good, run "+
				"`lastro adjust event block lost-%s --step lost --amount %s %s --at DAY --reason WHY`.", e.Since.Day(), e.Amount, walletArguments(e.Wallet))
		}
		// A bank account pays a Pix out of its other money too.
		if !r.confirmed[e.ID] && (!e.Is(ledger.BelowZero) || !r.reconciler.IsPixOnly(r.View, e.Source)) {
			r.raise(ledger.Between(e.Since, ledger.Never), Finding{Exception: e.Exception, Sides: noSides()})
		}
	}
	return err
}

// raiseHolds flags the withdrawals and disputes that are still open.
func (r *Review) raiseHolds() error {
	var holding []*ledger.Settled
	for operation, err := range r.View.Holding() {
		if err != nil {
			return err
		}
		holding = append(holding, operation.Settled())
	}
	amounts, err := r.View.Amounts(holding...)
	if err != nil {
		return err
	}
	for i, settled := range holding {
		hold := settled.Hold
		flag := func(problem ledger.Problem, detail string) *Difference {
			item := Item{settled.Key, settled.Names, hold.Wallet, ledger.HoldPlaced, hold.Since, -hold.Amount, settled.Manual}
			f := r.raise(ledger.Between(hold.Since, ledger.Never), Finding{Sides: Sides{Lines: []books.Line{}, Items: []Item{item}}})
			f.Exception = ledger.Exception{
				ID: ledger.DeriveID(problem.Code, settled.String(), detail), Problem: problem,
				Wallet: hold.Wallet, Amount: amounts[i], Unheld: settled.LacksStake(), Reference: settled.ID, Since: hold.Since, Detail: detail,
			}
			return f
		}
		if settled.Kind == ledger.Withdrawal {
			f := flag(ledger.PayoutOverdue, "")
			f.lag, f.dueAt = InFlight, hold.Since.Add(payoutLimit)
			continue
		}
		// A dispute is on the list from its first day, and comes back under a sterner flag although it was accepted.
		overdue, due := r.now >= hold.Since.Add(holdLimit), settled.Deadline != 0 && r.now >= settled.Deadline.Add(-deadlineNotice)
		if overdue {
			flag(ledger.HoldOverdue, "")
		}
		if due {
			// The id derives from this detail, so it is not the catalogue's to reword.
			flag(ledger.DeadlineNear, "due "+settled.Deadline.Time().Format("2006-01-02 15:04")).Particulars = text.DueAt(settled.Deadline)
		}
		if !overdue && !due {
			flag(ledger.DisputeOpen, "")
		}
	}
	return nil
}
