package reconcile

import (
	"cmp"
	"context"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Open asserts what a wallet had at an instant: what was available, and each open hold.
// A hold's operation needs only its kind and id. A wallet has one opening balance.
func (d *Desk) Open(ctx context.Context, by By, opening ledger.Opening) (Decided, error) {
	return d.decide(ctx, schema.KindOpening, by, func(view *books.View, decided *Decided) error {
		provider, err := d.checkWallet(view, by, &opening.Wallet)
		if err != nil {
			return err
		}
		if opening.At <= 0 || opening.At > d.now() {
			// It would swallow every payment until then.
			return Invalid.refuse("bad_time", "an opening balance is of a time that has passed; a date stands for its end, so for today give the time too")
		}
		openings, err := view.Openings()
		if earlier := openings[opening.Wallet]; earlier != nil {
			return Conflict.refuse("already_opened", "%s has an opening balance; undo decision %s to enter another", opening.Wallet, earlier.ID)
		}
		opening.Holds = slices.Clone(opening.Holds)
		for i := range opening.Holds {
			hold := &opening.Holds[i]
			hold.Operation = keyIn(opening.Wallet, provider, hold.Operation.Kind, hold.Operation.ID)
			if hold.Cause = cmp.Or(hold.Cause, ledger.ForMED); hold.Operation.Kind == ledger.Withdrawal {
				hold.Cause = ledger.ForWithdrawal
			}
			repeated := slices.ContainsFunc(opening.Holds[:i], func(other ledger.OpenedHold) bool { return other.Operation == hold.Operation })
			if hold.Operation.Kind != ledger.Withdrawal && (hold.Operation.Kind != ledger.Dispute || !slices.Contains(DisputeCauses(), hold.Cause)) ||
				hold.Operation.ID == "" || hold.Amount <= 0 || repeated {
				return Invalid.refuse("bad_hold", "each hold is a withdrawal or one of %v, with an id of its own and an amount above zero", DisputeCauses())
			}
		}
		decided.Opening = &opening
		return err
	})
}

// DisputeCauses lists why a dispute may hold money.
func DisputeCauses() []ledger.Cause {
	return []ledger.Cause{ledger.ForMED, ledger.ForJudicial, ledger.ForAdministrative, ledger.ForOther}
}

// checkTime allows any time up to the end of today, which is what today's date stands for.
func (d *Desk) checkTime(at ledger.Instant) error {
	if at <= 0 || at > d.now().Day().End() {
		return Invalid.refuse("bad_time", "give a date or time that is not in the future")
	}
	return nil
}

// Transfer is money moved between two of our wallets.
type Transfer struct {
	From ledger.Wallet `json:"from"`
	To   ledger.Wallet `json:"to"`
	// Amount reaches To. From also pays Fee.
	Amount ledger.Money   `json:"amount"`
	Fee    ledger.Money   `json:"fee"`
	At     ledger.Instant `json:"at"`
	// ID is the provider's, if it has one. A webhook with that id then replaces the adjustment.
	ID string `json:"id,omitempty"`
}

// Transfer books a transfer that no webhook announced.
func (d *Desk) Transfer(ctx context.Context, by By, transfer Transfer) (Decided, error) {
	return d.decide(ctx, schema.KindAdjust, by, func(view *books.View, decided *Decided) error {
		leg := func(wallet *ledger.Wallet, step ledger.Step, fee ledger.Money) (schema.StandIn, error) {
			return d.supply(view, by, wallet, ledger.Transfer, cmp.Or(transfer.ID, decided.ID),
				schema.StandIn{Step: step, At: transfer.At, Amount: ledger.Given(transfer.Amount), Fee: fee})
		}
		sent, sentErr := leg(&transfer.From, ledger.Sent, transfer.Fee)
		received, receivedErr := leg(&transfer.To, ledger.Received, 0)
		err := cmp.Or(sentErr, receivedErr)
		switch {
		case transfer.Amount <= 0 || transfer.Fee < 0:
			err = Invalid.refuse("bad_amount", "a transfer's amount is above zero, and its fee is not negative")
		case err == nil && (transfer.From == transfer.To || transfer.From.Environment != transfer.To.Environment):
			err = Invalid.refuse("bad_transfer", "a transfer is between two wallets of one environment")
		}
		decided.StandIns = []schema.StandIn{sent, received}
		return err
	})
}

// Correction moves a wallet's available balance, up or down, against an account.
type Correction struct {
	Wallet ledger.Wallet  `json:"wallet"`
	Amount ledger.Money   `json:"amount"`
	At     ledger.Instant `json:"at"`
	// Against is one of ledger.CounterAccounts. The default is suspense.
	Against ledger.Account `json:"against,omitempty"`
	// Reference names what is corrected, so that a search for it finds the correction.
	Reference string `json:"reference,omitempty"`
}

// Correct books a correction.
func (d *Desk) Correct(ctx context.Context, by By, correction Correction) (Decided, error) {
	return d.decide(ctx, schema.KindAdjust, by, func(view *books.View, decided *Decided) error {
		against := cmp.Or(correction.Against, ledger.Suspense)
		if !slices.Contains(ledger.CounterAccounts(), against) {
			return Invalid.refuse("bad_account", "a correction posts against one of %v", ledger.CounterAccounts())
		}
		if correction.Amount == 0 {
			return Invalid.refuse("bad_amount", "give the amount: negative to take money out")
		}
		standIn, err := d.supply(view, by, &correction.Wallet, ledger.Correction, decided.ID, schema.StandIn{
			Step: ledger.Completed, At: correction.At, Amount: ledger.Given(correction.Amount), Against: against, Reference: correction.Reference,
		})
		decided.StandIns = []schema.StandIn{standIn}
		return err
	})
}

// supply completes a stand-in, and refuses one that cannot be right or would not do what it says.
func (d *Desk) supply(view *books.View, by By, wallet *ledger.Wallet, kind ledger.Kind, id string, standIn schema.StandIn) (schema.StandIn, error) {
	provider, err := d.checkWallet(view, by, wallet)
	if err = cmp.Or(err, d.checkTime(standIn.At)); err != nil {
		return standIn, err
	}
	if max(len(id), len(standIn.Original), len(standIn.Reference)) > maxNameBytes {
		return standIn, Invalid.refuse("too_long", "an id or a reference may have %d bytes", maxNameBytes)
	}
	standIn.Operation, standIn.Wallet = keyIn(*wallet, provider, kind, id), wallet.Name
	operation, err := operationWithKey(view, standIn.Operation)
	if err != nil {
		return standIn, err
	}
	completes, err := checkRepeat(operation, &standIn)
	if err != nil {
		return standIn, err
	}
	if !completes {
		// Only an event that is being completed keeps its own fee, or may be older than the books.
		standIn.NoFee, err = false, checkAfterOpening(view, *wallet, standIn.At)
	}
	if err = cmp.Or(err, checkSequence(view, operation, &standIn)); err != nil {
		return standIn, err
	}

	before := ledger.Settle(operation, nil)
	operation.Events = append(slices.Clone(operation.Events), standIn.Event())
	result := ledger.Settle(operation, nil)
	if slices.EqualFunc(before.Entries, result.Entries, ledger.Entry.Equal) && (!before.Hold.Open || result.Hold.Open) && len(result.Exceptions) >= len(before.Exceptions) {
		return standIn, Conflict.refuse("no_effect", "that would change nothing in %s %s; check its amount and its state with `lastro explain`", kind, id)
	}
	return standIn, nil
}

func checkAfterOpening(view *books.View, wallet ledger.Wallet, at ledger.Instant) error {
	openings, err := view.Openings()
	if opened := openings[wallet]; opened != nil && at <= opened.Opening.At {
		return Conflict.refuse("before_opening", "the opening balance of %s at %s already includes that time; date this after it, or undo decision %s and enter the right opening balance",
			wallet, timeArgument(opened.Opening.At), opened.ID)
	}
	return err
}
