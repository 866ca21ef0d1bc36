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
func (d *Desk) Open(ctx context.Context, by By, opening ledger.Opening) (books.Decision, error) {
	return d.decide(ctx, schema.KindOpening, by, func(view *books.View) (decision schema.Decision, err error) {
		provider, err := d.checkWallet(view, &opening.Wallet)
		if err != nil {
			return decision, err
		}
		if opening.At <= 0 || opening.At > d.now() {
			// It would swallow every payment until then.
			return decision, Invalid.refuse("bad_time", "an opening balance is of a time that has passed; a date stands for its end, so for today give the time too")
		}
		openings, err := view.Standing(schema.KindOpening)
		if i := slices.IndexFunc(openings, func(other books.Decision) bool { return other.Opening.Wallet == opening.Wallet }); i >= 0 {
			return decision, Conflict.refuse("already_opened", "%s has an opening balance; undo decision %s to enter another", opening.Wallet, openings[i].ID)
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
				return decision, Invalid.refuse("bad_hold", "each hold is a withdrawal or one of %v, with an id of its own and an amount above zero", DisputeCauses())
			}
		}
		return schema.Decision{Opening: &opening}, err
	})
}

// DisputeCauses lists why a dispute may hold money.
func DisputeCauses() []ledger.Cause {
	return []ledger.Cause{ledger.ForMED, ledger.ForJudicial, ledger.ForAdministrative, ledger.ForOther}
}

func keyIn(wallet ledger.Wallet, provider schema.Provider, kind ledger.Kind, id string) ledger.Key {
	return ledger.Key{Source: wallet.Source, Environment: wallet.Environment, Kind: kind, ID: id, Scope: provider.Scope(wallet.Name)}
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
func (d *Desk) Transfer(ctx context.Context, by By, transfer Transfer) (books.Decision, error) {
	id := by.id()
	return d.decideAs(ctx, id, schema.KindAdjust, by, func(view *books.View) (schema.Decision, error) {
		leg := func(wallet *ledger.Wallet, step ledger.Step, fee ledger.Money) (schema.StandIn, error) {
			return d.supply(view, wallet, ledger.Transfer, cmp.Or(transfer.ID, id),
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
		return schema.Decision{StandIns: []schema.StandIn{sent, received}}, err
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
func (d *Desk) Correct(ctx context.Context, by By, correction Correction) (books.Decision, error) {
	id := by.id()
	return d.decideAs(ctx, id, schema.KindAdjust, by, func(view *books.View) (schema.Decision, error) {
		against := cmp.Or(correction.Against, ledger.Suspense)
		if !slices.Contains(ledger.CounterAccounts(), against) {
			return schema.Decision{}, Invalid.refuse("bad_account", "a correction posts against one of %v", ledger.CounterAccounts())
		}
		if correction.Amount == 0 {
			return schema.Decision{}, Invalid.refuse("bad_amount", "give the amount: negative to take money out")
		}
		standIn, err := d.supply(view, &correction.Wallet, ledger.Correction, id, schema.StandIn{
			Step: ledger.Completed, At: correction.At, Amount: ledger.Given(correction.Amount), Against: against, Reference: correction.Reference,
		})
		return schema.Decision{StandIns: []schema.StandIn{standIn}}, err
	})
}

// MissingEvent is an event whose webhook never came, as the provider's dashboard shows it.
type MissingEvent struct {
	Wallet ledger.Wallet `json:"wallet"`
	Kind   ledger.Kind   `json:"kind"`
	// ID is the provider's id for the operation.
	ID string `json:"id"`
	// Step is one of StepsOf the kind. The default is the first.
	Step ledger.Step    `json:"step"`
	At   ledger.Instant `json:"at"`
	// Amount includes Fee where money comes in, and excludes it where money goes out.
	// The outcome of a hold needs none; for a lost dispute it is what was paid, if that is not the hold.
	Amount ledger.Figure `json:"amount"`
	Fee    ledger.Money  `json:"fee"`
	// Original is the id of what a refund, reversal or dispute takes from.
	Original  string `json:"original,omitempty"`
	Reference string `json:"reference,omitempty"`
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
	case ledger.Transfer:
		return []ledger.Step{ledger.Sent, ledger.Received}
	default:
		return nil
	}
}

// Supply books a missing event. It joins its operation as the weakest event, so the real webhook replaces it.
func (d *Desk) Supply(ctx context.Context, by By, event MissingEvent) (books.Decision, error) {
	return d.decide(ctx, schema.KindAdjust, by, func(view *books.View) (schema.Decision, error) {
		steps := StepsOf(event.Kind)
		if len(steps) == 0 || event.ID == "" || event.Step != "" && !slices.Contains(steps, event.Step) {
			return schema.Decision{}, Invalid.refuse("bad_event", "give the provider's id, the operation's kind and a step that it can take; a %s has %v", event.Kind, steps)
		}
		if event.Amount.Value < 0 || event.Fee < 0 {
			return schema.Decision{}, Invalid.refuse("bad_amount", "give the amount and the fee without a sign: the kind says which way they go")
		}
		standIn := schema.StandIn{Step: cmp.Or(event.Step, steps[0]), At: event.At, Amount: event.Amount, Fee: event.Fee, Original: event.Original, Reference: event.Reference}
		if standIn.Step == ledger.Lost {
			standIn.Amount, standIn.Settled = ledger.Figure{}, event.Amount
		}
		standIn, err := d.supply(view, &event.Wallet, event.Kind, event.ID, standIn)
		return schema.Decision{StandIns: []schema.StandIn{standIn}}, err
	})
}

// supply completes a stand-in, and refuses one that would change nothing or repeat an event.
func (d *Desk) supply(view *books.View, wallet *ledger.Wallet, kind ledger.Kind, id string, standIn schema.StandIn) (schema.StandIn, error) {
	provider, err := d.checkWallet(view, wallet)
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
	if slices.ContainsFunc(operation.Events, func(e ledger.Event) bool {
		addsAmount := standIn.Amount.Given && !e.StandIn && !e.Amount.Given && !e.Net.Given
		return e.Step == standIn.Step && !addsAmount
	}) {
		return standIn, Conflict.refuse("already_booked", "%s %s is already %s in the books", kind, id, standIn.Step)
	}
	before := ledger.Settle(operation, nil)
	operation.Events = append(slices.Clone(operation.Events), eventOf(standIn))
	result := ledger.Settle(operation, nil)
	if slices.EqualFunc(before.Entries, result.Entries, ledger.Entry.Equal) && (!before.Hold.Open || result.Hold.Open) {
		return standIn, Conflict.refuse("no_effect", "that would change nothing in %s %s; check its amount and its state with `lastro explain`", kind, id)
	}
	return standIn, nil
}

// eventOf returns the event that a stand-in would add to its operation.
func eventOf(standIn schema.StandIn) ledger.Event {
	return (&schema.Decision{StandIns: []schema.StandIn{standIn}}).Facts(standIn.Line.String())[0].Event
}
