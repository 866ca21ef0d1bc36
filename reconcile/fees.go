package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// FeeKinds lists the kinds of operation that a schedule can price.
func FeeKinds() []ledger.Kind {
	return []ledger.Kind{ledger.Payment, ledger.Deposit, ledger.Refund, ledger.Withdrawal, ledger.Transfer, ledger.Dispute}
}

// SetFees records what the contract charges from a day on. It replaces a schedule of the same source, kind and day.
func (d *Desk) SetFees(ctx context.Context, by By, schedule schema.FeeSchedule) (Decided, error) {
	return d.decide(ctx, schema.KindFees, by, func(view *books.View, decided *Decided) (err error) {
		amounts := []ledger.Money{schedule.Fixed, schedule.Floor.Value, schedule.Cap}
		switch {
		case !slices.Contains(FeeKinds(), schedule.Kind):
			err = Invalid.refuse("bad_kind", "a schedule prices one of %v, not %q", FeeKinds(), schedule.Kind)
		case schedule.From <= 0:
			err = Invalid.refuse("no_day", "give the day from which the schedule holds")
		case slices.Min(amounts) < 0 || slices.Max(amounts) > ledger.MaxAmount || schedule.Rate < 0 || schedule.Rate > ledger.WholeRate:
			err = Invalid.refuse("bad_amount", "no part of a fee may be negative, nor its percentage above 100")
		case schedule.Cap != 0 && schedule.Cap < schedule.Floor.Value:
			err = Invalid.refuse("bad_amount", "the cap is below the floor")
		default:
			_, err = d.Provider(view, schedule.Source)
		}
		decided.Fees = &schedule
		return err
	})
}

// Contract is the fee schedules that stand, by the day on which they start.
type Contract []schema.FeeSchedule

// ContractOf returns the schedules that a view knows.
func ContractOf(view *books.View) (Contract, error) {
	decisions, err := view.Standing(schema.KindFees)
	contract := make(Contract, len(decisions))
	for i, decision := range decisions {
		contract[i] = *decision.Fees
	}
	slices.SortStableFunc(contract, func(a, b schema.FeeSchedule) int { return cmp.Compare(a.From, b.From) })
	return contract, err
}

func (c Contract) since() ledger.Day { return c[0].From }

// On returns the schedule for a source's operations of one kind on a day, or nil.
func (c Contract) On(source string, kind ledger.Kind, day ledger.Day) *schema.FeeSchedule {
	for i := range slices.Backward(c) {
		if c[i].From <= day && c[i].Kind == kind && c[i].Source == source {
			return &c[i]
		}
	}
	return nil
}

// Fee is what a move was charged, beside what the contract says.
type Fee struct {
	Wallet ledger.Wallet
	// Base is the amount that the percentage is taken of. Due is the contract's fee.
	Base, Charged, Due ledger.Money
	Schedule           *schema.FeeSchedule
}

// Price compares a move's fee with the contract. It reports false where there is nothing to compare:
// no schedule, sandbox money, a move that bears no fee, a stand-in, or an event that gave no fee.
func (c Contract) Price(move *books.Move) (Fee, bool) {
	operation := &move.Operation
	if len(c) == 0 || operation.Environment != ledger.Production || move.StandIn() {
		return Fee{}, false
	}
	fee := Fee{Wallet: move.Postings[0].Wallet}
	if i := slices.IndexFunc(move.Postings, func(p ledger.Posting) bool { return !p.Account.InWallet() }); i >= 0 {
		fee.Wallet = move.Postings[i].Wallet // and not that of a split's recipient
	}
	fee.Charged = -move.EffectOn(fee.Wallet).Fee

	switch move.Movement {
	case ledger.PaymentReceived, ledger.DepositReceived, ledger.WithdrawalPaid, ledger.TransferSent:
	case ledger.RefundPaid:
		if operation.ID == operation.Names().Original {
			return fee, false // the payer's bank took the payment back, which costs nothing
		}
	default:
		if operation.Kind != ledger.Dispute || fee.Charged == 0 {
			return fee, false // not every dispute is charged for
		}
	}
	given, charged := false, move.At
	for i := range operation.Events {
		e := &operation.Events[i]
		if e.StandIn || e.Step == ledger.Received || e.At != move.At && e.Step != ledger.Opened {
			continue
		}
		given = given || e.Fee.Given || e.Net.Given && e.Amount.Given
		fee.Base = cmp.Or(fee.Base, e.Amount.Or(e.Net.Value+fee.Charged))
		if operation.Kind == ledger.Withdrawal {
			charged = min(charged, e.At)
		}
	}
	schedule := c.On(operation.Source, operation.Kind, charged.Day())
	if schedule == nil || !given {
		return fee, false
	}
	fee.Due, fee.Schedule = schedule.Due(fee.Base, fee.Charged), schedule
	return fee, true
}

func (s *surveyor) checkFee(move *books.Move, names ledger.Names) {
	fee, priced := s.contract.Price(move)
	if !priced || fee.Charged == fee.Due {
		return
	}
	key := move.Operation.Key
	item := Item{key, names, fee.Wallet, move.Movement, move.At, move.EffectOn(fee.Wallet).Available, false}
	s.findings = append(s.findings, &finding{during: span{move.At, move.At}, Finding: Finding{
		Exception: ledger.Exception{
			ID: ledger.DeriveID(FeeDiffers.Code, key.String()), Problem: FeeDiffers, Wallet: fee.Wallet, Amount: fee.Charged - fee.Due,
			Reference: key.ID, Since: move.At, Detail: fmt.Sprintf("charged %s on %s, contract %s", fee.Charged, fee.Base, fee.Due),
		},
		Sides: Sides{Lines: []books.Line{}, Items: []Item{item}},
	}})
}
