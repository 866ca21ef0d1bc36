package decide

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/internal/list"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/reconcile/narrative"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// The ways in which a line could be booked. Each list is best first, and the posting rules have the last word: see adopter.take.

// ways lists how a movement that the books lack could be booked. Chosen says that a person gave its kind.
func (a *adopter) ways(p *placed, chosen bool) (ways []schema.ManualEvent, err error) {
	if p.Kind == ledger.Correction && chosen {
		return []schema.ManualEvent{a.asCorrection(p)}, nil
	}
	if !chosen {
		if own, err := a.isOwnPayout(p); own || err != nil {
			way := a.asCorrection(p)
			way.Against = ledger.Payouts
			return []schema.ManualEvent{way}, err
		}
	}
	named, err := a.namedBy(p)
	if err != nil {
		return nil, err
	}
	if _, isFee := narrative.PixFee(&p.Line); isFee && !chosen && p.provider.Profile().FeesOnStatement {
		for _, operation := range named {
			ways = append(ways, p.completions(operation, p.Amount)...)
		}
		return append(ways, a.asCorrection(p)), nil
	}
	// A commission under the id of another wallet's payment is a share of it. Any other is income of its own.
	if !chosen && p.trusted && p.id != "" && p.IsCommission() &&
		(a.splits[p.key(ledger.Payment, p.id)] || slices.ContainsFunc(named, func(o ledger.Operation) bool { return o.Key == p.key(ledger.Payment, p.id) })) {
		p.Kind, p.Share = ledger.Payment, true
	}
	// First, the line may go on with an operation that the books have.
	endings, endingsErr := a.endings(p, named)
	failures, failuresErr := a.failures(p)
	if err = cmp.Or(endingsErr, failuresErr); err != nil {
		return nil, err
	}
	if ways = slices.Concat(endings, failures); p.Apart != nil {
		return ways, nil
	}
	for _, operation := range named {
		if operation.Kind == ledger.Dispute && cmp.Or(p.Kind, ledger.Dispute) == ledger.Dispute {
			ways = append(ways, p.completions(operation, p.Amount)...)
		}
	}

	switch p.Kind = cmp.Or(p.Kind, p.likelyKind(named)); {
	case p.Kind == ledger.Dispute && p.Amount >= 0 || p.Amount == 0 && p.PassedOn == 0:
		if ways == nil {
			err = reconcile.Conflict.Refuse(text.HoldNotOpen(p.Amount, p.Day))
		}
		return ways, err
	case p.Kind != ledger.Correction:
		anew, err := a.asNew(p, named, chosen)
		if ways = append(ways, anew...); err != nil || chosen {
			return ways, err
		}
	}
	return append(ways, a.asCorrection(p)), nil
}

// likelyKind returns the kind of a line whose words say none.
func (p *placed) likelyKind(named []ledger.Operation) ledger.Kind {
	names := func(kinds ...ledger.Kind) bool {
		return slices.ContainsFunc(named, func(o ledger.Operation) bool { return slices.Contains(kinds, o.Kind) })
	}
	isReturn, hasID := ledger.IsReturnID(p.EndToEndID), p.id != "" || p.EndToEndID != ""
	switch {
	case p.PassedOn != 0 || p.IsShare():
		return ledger.Payment
	case p.Amount > 0 && (isReturn || names(ledger.Withdrawal)):
		return ledger.Reversal
	case p.Amount > 0 && (hasID || p.Reference != "" || narrative.Mentions(&p.Line, "pix")):
		return ledger.Payment
	case p.Amount < 0 && (isReturn || names(ledger.Payment, ledger.Deposit)):
		return ledger.Refund
	case hasID:
		return ledger.Withdrawal
	default:
		return ledger.Correction
	}
}

func (a *adopter) asCorrection(p *placed) schema.ManualEvent {
	account := narrative.AccountOf(&p.Line)
	if fees, isFee := narrative.PixFee(&p.Line); p.FeeOf != "" {
		account = ledger.FeeAccount(p.FeeOf)
	} else if isFee && p.provider.Profile().FeesOnStatement {
		account = fees
	}
	way := p.correction(p.ownKey(ledger.Correction), p.Amount, cmp.Or(a.Against, account))
	way.Reference, way.EndToEndID = p.Reference, p.EndToEndID
	way.Awaits = a.awaited(p, "")
	return way
}

func (p *placed) correction(key ledger.Key, amount ledger.Money, against ledger.Account) schema.ManualEvent {
	way := p.base
	way.Operation, way.Step, way.Amount, way.Against = key, ledger.Completed, ledger.Given(amount), against
	return way
}

// asNew lists how a movement could be an event of its kind: under the id that it gives, or else as money besides that.
func (a *adopter) asNew(p *placed, named []ledger.Operation, chosen bool) ([]schema.ManualEvent, error) {
	way := p.base
	way.Operation, way.Reference, way.EndToEndID = p.key(p.Kind, cmp.Or(p.id, p.EndToEndID)), p.Reference, p.EndToEndID
	if !p.Fill(&way, p.Kind) && a.charges(p) {
		way.NoFee = true
	}
	if !p.trusted || p.Kind.IsClaim() {
		way.Awaits = a.awaited(p, p.Kind)
	}

	var err error
	elsewhere := false
	switch {
	case p.Kind == ledger.Dispute && p.EndsHold():
		way = p.outcome(way, 0)
	case p.Kind == ledger.Refund || p.Kind == ledger.Reversal:
		p.nameOriginal(&way, named)
	case p.Kind == ledger.Transfer && (!p.trusted || p.id == ""):
		way.Operation.ID, err = a.otherLeg(&way)
	case p.Kind == ledger.Payment:
		if elsewhere, err = p.paidElsewhere(way.Operation, named); p.IsShare() && !chosen {
			way = p.asShare(way)
		}
	}

	besides := way
	if besides.Operation, besides.EndToEndID = p.ownKey(p.Kind), ""; elsewhere && p.Amount > 0 && !chosen {
		besides = p.asShare(besides)
	}
	if way.Operation.ID == "" {
		besides.EndToEndID = way.EndToEndID
		return []schema.ManualEvent{besides}, err
	}
	return []schema.ManualEvent{way, besides}, err
}

func (p *placed) asShare(way schema.ManualEvent) schema.ManualEvent {
	way.Step, way.Amount, way.Fee, way.NoFee, way.Net, way.Shares = ledger.Received, ledger.Given(p.Amount), 0, false, ledger.Figure{}, nil
	return way
}

// paidElsewhere reports whether the books have the payment as made to another wallet.
// It refuses to add to one that a person entered whole, since only they can say which is right.
func (p *placed) paidElsewhere(key ledger.Key, named []ledger.Operation) (bool, error) {
	for _, operation := range named {
		paid := ledger.Settle(operation, nil)
		if operation.Key != key || len(paid.Entries) == 0 || paid.Wallet == p.wallet {
			continue
		}
		if paid.Manual && slices.ContainsFunc(operation.Events, func(e ledger.Event) bool { return e.Manual && !e.Part }) {
			return true, reconcile.Conflict.Refuse(text.EnteredWhole(key.ID))
		}
		return true, nil
	}
	return false, nil
}

// nameOriginal tells a refund or return from the operation whose id its line carries. One payment may have several refunds.
func (p *placed) nameOriginal(way *schema.ManualEvent, named []ledger.Operation) {
	if strings.HasPrefix(way.EndToEndID, "E") { // a return's own starts with D
		if way.Original, way.EndToEndID = way.EndToEndID, ""; way.Operation.ID == way.Original {
			way.Operation.ID = ""
		}
	}
	for _, original := range named {
		if !original.Kind.IsOriginal() || (original.Kind == ledger.Withdrawal) != (p.Kind == ledger.Reversal) {
			continue
		}
		if way.Original = original.ID; way.Operation.ID == original.ID {
			way.Operation.ID = ""
		}
		if way.Awaits != nil && way.Awaits.ID == "" && slices.ContainsFunc(original.Events, func(e ledger.Event) bool { return !e.Manual }) {
			way.Awaits.ID = original.ID
		}
	}
}

// legsWithin is how far apart two statements may time the legs of one transfer.
const legsWithin = ledger.Instant(time.Hour / time.Microsecond)

// otherLeg returns the id of the transfer nearest in time that has only the other leg of this amount, or else the way's own.
// Equal legs are the same money whichever way they are paired, and one left alone would be booked as a stranger's.
func (a *adopter) otherLeg(way *schema.ManualEvent) (string, error) {
	transfers, err := a.transfersAround(way.At.Day(), way.Amount.Value)
	legs := map[string]int{}
	for _, transfer := range transfers {
		for _, step := range []ledger.Step{ledger.Sent, ledger.Received} {
			if slices.ContainsFunc(transfer.Events, func(e ledger.Event) bool { return e.Step == step }) {
				legs[transfer.ID]++
			}
		}
	}
	apart := func(o ledger.Operation) ledger.Instant { return max(o.Events[0].At-way.At, way.At-o.Events[0].At) }
	hasTime := func(at ledger.Instant) bool { return at == at.Earliest() }
	transfers = slices.DeleteFunc(transfers, func(o ledger.Operation) bool {
		leg := &o.Events[0]
		return legs[o.ID] != 1 || leg.Step == way.Step || leg.Amount != way.Amount ||
			o.Environment != way.Operation.Environment || o.Wallet(leg.Wallet) == way.InWallet() ||
			leg.Part && hasTime(leg.At) && hasTime(way.At) && apart(o) > legsWithin
	})
	if len(transfers) == 0 {
		return way.Operation.ID, err
	}
	return slices.MinFunc(transfers, func(x, y ledger.Operation) int { return cmp.Compare(apart(x), apart(y)) }).ID, err
}

// charges reports whether the contract or the past says that the source may have a fee for such a movement.
func (a *adopter) charges(p *placed) bool {
	if p.provider.Profile().FeesOnStatement || p.Line.Kind != "" {
		return false // any fee has a line of its own
	}
	if schedule := a.contract.On(p.wallet.Source, p.Kind, p.Day); schedule != nil {
		return schedule.Due(p.Amount.Abs(), 0) != 0
	}
	return a.charged[p.key(p.Kind, "").Wallet("")]
}

// awaited describes the webhook that a movement may yet get. It returns nil
// where that could as well be the webhook of another line, which is not being adopted.
func (a *adopter) awaited(p *placed, kind ledger.Kind) *schema.Awaited {
	lags := p.provider.Lags(kind)
	if lags.Pending > 0 && p.Status != "" && !narrative.IsSettled(p.Status) {
		lags.Debit = lags.Pending
	}
	wait := match.EventLag + lags.Debit + lags.Queue
	awaited := &schema.Awaited{From: a.calendar.WindowStart(p.Day).Start(), To: p.base.At.Add(wait), Amount: p.Amount}
	if narrative.KindOf(&p.Line) == kind || a.As == kind {
		awaited.Kind = kind
	}
	if p.trusted {
		awaited.ID = p.id
	}
	// A rival from before these days is awaited no longer, and one whose window starts after them not yet.
	rivals := a.rivals[ledger.Line{Wallet: p.wallet, Amount: p.Amount}]
	first, _ := slices.BinarySearchFunc(rivals, awaited.From.Add(-wait).Day().Start(), func(f *reconcile.Difference, at ledger.Instant) int { return cmp.Compare(f.Since, at) })
	for _, rival := range rivals[first:] {
		day := rival.Since.Day()
		if a.calendar.WindowStart(day).Start().Add(-narrative.OneMovement) > awaited.To {
			break
		}
		theirs := ledger.Between(a.calendar.WindowStart(day).Start(), day.End().Add(wait))
		if len(rival.Lines) > 0 && rival.Lines[0].At != 0 {
			theirs = ledger.Between(rival.Since.Add(-narrative.OneMovement), rival.Since.Add(wait))
		}
		switch {
		case len(rival.Lines) > 0 && narrative.NamedApart(&p.Line, &rival.Lines[0].Line):
		case theirs.To < cmp.Or(p.At, p.Day.Start()):
			awaited.From = max(awaited.From, theirs.To+1)
		case theirs.From > p.base.At:
			awaited.To = min(awaited.To, theirs.From-1)
		default:
			return nil
		}
	}
	return awaited
}

// endings lists the outcomes that a movement could be of an open withdrawal or dispute: one that it
// names or, if it names none, the only one whose hold it gives back.
func (a *adopter) endings(p *placed, named []ledger.Operation) (ways []schema.ManualEvent, err error) {
	if len(named) == 0 && p.Amount > 0 && !p.trusted && (p.Kind == ledger.Dispute || p.Kind == ledger.Reversal) {
		holding, err := a.holding(p.wallet)
		if err != nil {
			return nil, err
		}
		if operation, found := list.Only(holding, func(o ledger.Operation) bool {
			hold := ledger.Settle(o, nil).Hold
			return hold.Open && hold.Wallet == p.wallet && hold.Since <= p.base.At && (o.Kind == ledger.Dispute) == (p.Kind == ledger.Dispute) &&
				(hold.Amount == p.Amount || hold.Amount == p.Amount+p.Fee.Value)
		}); found {
			named = []ledger.Operation{operation}
		}
	}
	for _, operation := range named {
		hold, way := ledger.Settle(operation, nil).Hold, p.base
		switch way.Operation = operation.Key; {
		case !hold.Open || hold.Wallet != p.wallet:
		case operation.Kind == ledger.Withdrawal:
			if way.Step = ledger.Failed; !narrative.Mentions(&p.Line, "refund devolu") || p.Amount != ledger.Settle(operation, nil).Amount {
				ways = append(ways, way)
			}
		case operation.ID != p.id && p.Kind != ledger.Dispute, p.Amount > hold.Amount:
		case hold.Amount == 0 && !p.EndsHold():
			way.Step, way.Amount = ledger.Opened, ledger.Given(-p.Amount)
			ways = append(ways, way)
		default:
			ways = append(ways, p.outcome(way, hold.Amount))
		}
	}
	return ways, nil
}

// outcome makes a manual event the end of a dispute that held an amount. What did not come back is its fee, and then its loss.
func (p *placed) outcome(way schema.ManualEvent, held ledger.Money) schema.ManualEvent {
	kept := held - p.Amount
	way.Step, way.Amount, way.Fee = ledger.Won, ledger.Figure{}, kept
	if fee := min(p.DisputeFee(), kept); fee != kept && (p.Fee.Given || !p.IsRelease()) {
		way.Step, way.Fee, way.Settled = ledger.Lost, fee, ledger.Given(kept-fee)
	}
	return way
}

// failures lists the one adopted debit whose money a credit may be giving back.
func (a *adopter) failures(p *placed) ([]schema.ManualEvent, error) {
	if p.Amount <= 0 || !narrative.GivesBack(&p.Line) {
		return nil, nil
	}
	debits, err := a.adoptedDebits(p.wallet, p.Amount)
	debit, found := list.Only(debits, func(o ledger.Operation) bool {
		settled := ledger.Settle(o, nil)
		if len(settled.Entries) == 0 || !narrative.Undoes(&p.Line, o.Kind, -settled.Entries[len(settled.Entries)-1].EffectOn(p.wallet).Fee) {
			return false
		}
		sameID := !p.trusted || p.id == "" || p.id == o.ID || p.id == settled.Original
		return settled.Manual && settled.State != ledger.Failed && sameID && !narrative.NamedApart(&p.Line, &schema.Line{EndToEndID: settled.EndToEndID}) &&
			settled.At <= p.base.At && p.base.At <= settled.At.Add(narrative.FailsWithin)
	})
	if !found {
		return nil, err
	}
	way := p.base
	way.Operation, way.Step = debit.Key, ledger.Failed
	return []schema.ManualEvent{way}, err
}

// differenceWays lists how the difference between a line and its movement could be booked.
func (a *adopter) differenceWays(p *placed, f *reconcile.Difference) (ways []schema.ManualEvent, err error) {
	p.base.With = nil
	key := p.ownKey(cmp.Or(a.As, ledger.Correction))
	if key.Kind != ledger.Correction {
		way, difference := p.base, narrative.Movement{Line: schema.Line{Amount: f.Amount}}
		way.Operation = key
		difference.Fill(&way, key.Kind)
		return []schema.ManualEvent{way}, nil
	}
	against := cmp.Or(a.Against, ledger.Suspense)
	for _, item := range f.Items {
		if a.As != "" {
			break
		}
		operation, err := a.operation(item.Operation)
		if err != nil {
			return nil, err
		}
		ways = append(ways, p.completions(operation, f.Amount)...)
		for _, entry := range ledger.Settle(operation, nil).Entries {
			if p.Fee.Given && entry.At == item.At && -p.Fee.Value-entry.EffectOn(p.wallet).Fee == f.Amount {
				against = ledger.FeeAccount(operation.Kind) // the line's own fee accounts for it
			}
		}
	}
	return append(ways, p.correction(key, f.Amount, against)), nil
}

// completions lists how a line could give a delivered event the fee or the loss that it lacks, and so move the balance by a change.
func (p *placed) completions(operation ledger.Operation, change ledger.Money) (ways []schema.ManualEvent) {
	// The fee of an adopted payment is one more part of it, so that its webhook replaces both.
	if paid := ledger.Settle(operation, nil); paid.Manual && operation.Kind == ledger.Payment && change < 0 && p.provider.Profile().FeesOnStatement {
		way := p.base
		way.Operation, way.Step, way.At, way.Amount, way.Fee = operation.Key, ledger.Completed, paid.At, ledger.Given(0), -change
		return []schema.ManualEvent{way}
	}
	for _, e := range operation.Events {
		if !e.Lacks() {
			continue
		}
		way := p.base
		if way.Operation, way.Step, way.Fee = operation.Key, e.Step, max(-change, 0); e.Assumed&ledger.AssumedTime == 0 {
			way.At = e.At
		}
		if p.Fee.Given {
			way.Fee = p.Fee.Value
		}
		if e.Assumed&ledger.AssumedLoss != 0 {
			if e.Fee.Given {
				way.Fee = e.Fee.Value
			}
			way.Settled = ledger.Given(max(ledger.Settle(operation, nil).Hold.Amount+e.Fee.Value-way.Fee-change, 0))
		}
		ways = append(ways, way)
	}
	return ways
}
