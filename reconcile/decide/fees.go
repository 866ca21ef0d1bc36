package decide

import (
	"context"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// FeeKinds lists the kinds of operation that a schedule can price.
func FeeKinds() []ledger.Kind {
	return []ledger.Kind{ledger.Payment, ledger.Deposit, ledger.Refund, ledger.Withdrawal, ledger.Transfer, ledger.Dispute}
}

// SetFees records what the contract charges from a day on. It replaces a schedule of the same source, kind and day.
func (s *Service) SetFees(ctx context.Context, by By, schedule schema.FeeSchedule) (Decided, error) {
	return s.Decide(ctx, schema.KindFees, by, func(view *books.View, decided *Decided) (err error) {
		amounts := []ledger.Money{schedule.Fixed, schedule.Floor.Value, schedule.Cap}
		switch {
		case !slices.Contains(FeeKinds(), schedule.Kind):
			err = reconcile.Invalid.Refuse(text.BadFeeKind(FeeKinds(), schedule.Kind))
		case schedule.From <= 0:
			err = reconcile.Invalid.Refuse(text.NoFirstDay)
		case slices.Min(amounts) < 0 || slices.Max(amounts) > ledger.MaxAmount || schedule.Rate < 0 || schedule.Rate > ledger.WholeRate:
			err = reconcile.Invalid.Refuse(text.BadFee)
		case schedule.Cap != 0 && schedule.Cap < schedule.Floor.Value:
			err = reconcile.Invalid.Refuse(text.CapBelowFloor)
		default:
			_, err = s.Reconciler.Provider(view, schedule.Source)
		}
		decided.Fees = &schedule
		return err
	})
}
