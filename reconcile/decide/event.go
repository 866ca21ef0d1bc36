package decide

import (
	"cmp"
	"context"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// MissingEvent is an event whose webhook never came or left something out, as the provider's dashboard shows it.
type MissingEvent struct {
	Wallet ledger.Wallet
	Kind   ledger.Kind
	// ID is the provider's id for the operation.
	ID string
	// Step is one of StepsOf the kind. The default is the first.
	Step ledger.Step
	At   ledger.Instant
	// Amount includes Fee where money comes in, and excludes it where money goes out.
	// The outcome of a hold needs none; for a lost dispute it is what was paid, if that is not the hold.
	Amount ledger.Figure
	Fee    ledger.Figure
	// Shares are what a payment's split sent to other wallets of the source.
	Shares []ledger.Share
	// Original is the id of what a refund, reversal or dispute takes from.
	Original  string
	Reference string
}

// StepsOf lists the steps that a person can supply for a kind of operation.
func StepsOf(kind ledger.Kind) []ledger.Step {
	switch kind {
	case ledger.Payment, ledger.Deposit, ledger.Refund, ledger.Reversal:
		return []ledger.Step{ledger.Completed}
	case ledger.Withdrawal:
		return []ledger.Step{ledger.Completed, ledger.Failed, ledger.Opened}
	case ledger.Dispute:
		return []ledger.Step{ledger.Opened, ledger.Won, ledger.Lost, ledger.Cancelled}
	case ledger.Block:
		return []ledger.Step{ledger.Blocked, ledger.Unblocked, ledger.Lost}
	case ledger.Transfer:
		return []ledger.Step{ledger.Sent, ledger.Received}
	default:
		return nil
	}
}

// BookEvent books a missing event. It takes the place of an adopted line, gives a delivered
// event the time or figures that it lacks, and is itself replaced by a whole webhook.
func (s *Service) BookEvent(ctx context.Context, by By, event MissingEvent) (Decided, error) {
	return s.Decide(ctx, schema.KindAdjust, by, func(view *books.View, decided *Decided) error {
		steps := StepsOf(event.Kind)
		switch {
		case len(steps) == 0:
			return reconcile.Invalid.RefuseField("kind", text.BadEvent(event.Kind, steps))
		case event.ID == "":
			return reconcile.Invalid.RefuseField("id", text.BadEvent(event.Kind, steps))
		case event.Step != "" && !slices.Contains(steps, event.Step):
			return reconcile.Invalid.RefuseField("step", text.BadEvent(event.Kind, steps))
		case event.Amount.Value < 0:
			return reconcile.Invalid.RefuseField("amount", text.SignedAmount)
		case event.Fee.Value < 0:
			return reconcile.Invalid.RefuseField("fee", text.SignedAmount)
		case event.Amount.Given && event.Fee.Value > event.Amount.Value:
			return reconcile.Invalid.RefuseField("fee", text.FeeAboveAmount(event.Fee.Value, event.Amount.Value))
		}
		manual := schema.ManualEvent{
			Step: cmp.Or(event.Step, steps[0]), At: event.At, Amount: event.Amount, Fee: event.Fee.Value, NoFee: !event.Fee.Given,
			Shares: slices.Clone(event.Shares), Original: event.Original, Reference: event.Reference,
		}
		if ledger.SortShares(manual.Shares); manual.Step == ledger.Lost {
			manual.Amount, manual.Settled = ledger.Figure{}, event.Amount
		}
		_, walletErr := s.CheckWallet(view, by, &event.Wallet) // or a share would be blamed for its source
		manual, err := s.checkManual(view, by, &event.Wallet, event.Kind, event.ID, manual)
		decided.ManualEvents = []schema.ManualEvent{manual}
		return cmp.Or(walletErr, s.checkShares(view, by, &event), err, checkAdoptedHolds(view, &event, &manual))
	})
}

func (s *Service) checkShares(view *books.View, by By, event *MissingEvent) error {
	left := event.Amount.Value - event.Fee.Value
	for i, share := range event.Shares {
		recipient := event.Wallet
		recipient.Name = share.Wallet
		provider, err := s.CheckWallet(view, by, &recipient)
		if err != nil {
			return reconcile.Blame(err, "share_wallets", i+1)
		}
		sameAccount := provider.Scope(recipient.Name) == provider.Scope(event.Wallet.Name)
		if event.Kind != ledger.Payment || !sameAccount || share.Wallet == event.Wallet.Name {
			return reconcile.Invalid.RefuseRow("share_wallets", i+1, text.BadShare)
		}
		if left -= share.Amount; share.Amount <= 0 || left < 0 {
			return reconcile.Invalid.RefuseRow("share_amounts", i+1, text.BadShare)
		}
	}
	return nil
}

// checkAdoptedHolds refuses an outcome that would book a hold again, where an adopted line with no id already has it open.
func checkAdoptedHolds(view *books.View, event *MissingEvent, manual *schema.ManualEvent) error {
	if event.Kind != ledger.Dispute || manual.Step == ledger.Opened {
		return nil
	}
	operation, err := operationWithKey(view, manual.Operation)
	if err != nil || len(operation.Events) > 0 {
		return err
	}
	for other, err := range view.Holding() {
		if err != nil {
			return err
		}
		var line schema.LineKey
		if held := other.Settled(); held.Kind == ledger.Dispute && held.Hold.Wallet == event.Wallet && held.Hold.Amount >= event.Amount.Value &&
			line.UnmarshalText([]byte(held.ID)) == nil && held.Manual {
			return reconcile.Conflict.RefuseField("id", text.HoldAdopted(event.ID, held.Hold.Amount, held.ID))
		}
	}
	return nil
}

// checkRepeat refuses an event that the books have already. It reports whether they have a delivered one that lacks something.
func checkRepeat(operation ledger.Operation, manual *schema.ManualEvent) (completes bool, err error) {
	adopted := false
	for _, e := range operation.Events {
		switch {
		case e.Step != manual.Step:
		case e.Part:
			adopted = true
		case e.Lacks():
			completes = true
		default:
			return false, reconcile.Conflict.RefuseField("id", text.AlreadyBooked(operation.Kind, operation.ID, manual.Step))
		}
	}
	if adopted && !completes && !manual.Amount.Given && ledger.Direction(operation.Kind, manual.Step) != 0 {
		return false, reconcile.Invalid.RefuseField("amount", text.NotWholeAmount)
	}
	return completes, nil
}

// checkSequence refuses an outcome before its start, a start after its outcome, and a claim before its original.
func checkSequence(view *books.View, operation ledger.Operation, manual *schema.ManualEvent) error {
	key := operation.Key
	claim := books.Operation{Operation: ledger.Operation{Key: key, Events: []ledger.Event{{Original: manual.Original}}}}
	originals, _, err := view.Related([]books.Operation{claim})
	if err != nil {
		return err
	}
	for i := range originals {
		if original := originals[i].Settled(); original.Entries != nil && manual.At < original.Entries[0].At.Earliest() {
			return reconcile.Conflict.RefuseField("at", text.BeforeOriginal(original.Kind, original.ID, original.Entries[0].At))
		}
	}
	for _, e := range operation.Events {
		switch isOutcome := e.Step != ledger.Opened && e.Step != ledger.Reminded; {
		case e.Assumed&ledger.AssumedTime != 0:
		case e.Step == ledger.Opened && manual.Step != ledger.Opened && manual.At < e.At.Earliest():
			return reconcile.Conflict.RefuseField("at", text.EndsBeforeStart(key.Kind, key.ID, e.At))
		case isOutcome && manual.Step == ledger.Opened && e.At < manual.At.Earliest():
			return reconcile.Conflict.RefuseField("at", text.StartsAfterEnd(key.Kind, key.ID, e.At))
		case isOutcome && manual.Step == ledger.Opened:
			manual.At = min(manual.At, e.At)
		}
	}
	return nil
}
