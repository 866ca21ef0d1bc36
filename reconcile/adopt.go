package reconcile

import (
	"cmp"
	"context"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

// Adoption brings statement lines into the books.
type Adoption struct {
	// Exceptions are lines missing in the books, or lines whose difference from the books is to be booked.
	Exceptions []string `json:"exceptions"`
	// As is the kind of operation, one of AdoptionKinds. By default the line's own words decide.
	As ledger.Kind `json:"as,omitempty"`
	// Against books the lines as corrections against one of ledger.CounterAccounts.
	Against ledger.Account `json:"against,omitempty"`
}

// AdoptionKinds lists what a line can be adopted as.
func AdoptionKinds() []ledger.Kind {
	return []ledger.Kind{
		ledger.Payment, ledger.Deposit, ledger.Refund, ledger.Withdrawal, ledger.Reversal, ledger.Transfer, ledger.Dispute, ledger.Correction,
	}
}

// Adopt books lines as stand-ins. Each moves its wallet's available balance by exactly the
// exception's amount, and gives way to its webhook if that comes.
func (d *Desk) Adopt(ctx context.Context, by By, adoption Adoption) (books.Decision, error) {
	return d.decide(ctx, schema.KindAdopt, by, func(view *books.View) (decision schema.Decision, err error) {
		if adoption.Against != "" {
			adoption.As = cmp.Or(adoption.As, ledger.Correction)
		}
		if adoption.As != "" && !slices.Contains(AdoptionKinds(), adoption.As) || adoption.Against != "" && adoption.As != ledger.Correction {
			return decision, Invalid.refuse("bad_kind", "a line is adopted as one of %v, and only a correction takes an account", AdoptionKinds())
		}
		findings, _, err := d.find(view, adoption.Exceptions, exact)
		if err != nil {
			return decision, err
		}
		a := adopter{Adoption: adoption, view: view, now: d.now(), operations: map[ledger.Key]ledger.Operation{}}
		for _, f := range findings {
			if !f.CanAdopt() || len(f.Lines) == 0 {
				return decision, Conflict.refuse("cannot_adopt", "exception %s is a %s, which has no statement line to adopt", f.ID, f.Kind)
			}
			if a.provider, err = d.Provider(view, f.Source); err != nil {
				return decision, err
			}
			standIn, err := a.standIn(f)
			if err != nil {
				return decision, err
			}
			decision.StandIns = append(decision.StandIns, standIn)
		}
		return decision, nil
	})
}

// adopter makes the stand-ins of one decision.
type adopter struct {
	Adoption
	view     *books.View
	provider schema.Provider
	now      ledger.Instant
	// operations have the stand-ins made so far, since one line may open what the next one ends.
	operations map[ledger.Key]ledger.Operation
}

// standIn returns the first way of booking a finding that the posting rules turn into exactly its amount.
func (a *adopter) standIn(f *finding) (schema.StandIn, error) {
	line := combined(f.Lines)
	base := schema.StandIn{Wallet: f.Name, At: line.At, Line: f.Lines[0].Key}
	if base.At == 0 {
		if base.At = line.Day.End(); a.now.Day() == line.Day {
			base.At = a.now
		}
	}
	key := ledger.Key{Source: f.Source, Environment: f.Environment, Scope: a.provider.Scope(f.Name)}
	if f.Problem == LineDiffers {
		key.Kind, key.ID = ledger.Correction, differencePrefix+base.Line.String()
		base.Operation, base.Step, base.Amount, base.Against = key, ledger.Completed, ledger.Given(f.Amount), cmp.Or(a.Against, ledger.Suspense)
		return base, nil
	}
	for _, other := range f.Lines[1:] {
		base.With = append(base.With, other.Key)
	}
	base.Reference = line.Reference

	lines, _ := f.check.Members(&f.check.Ties[f.tie])
	id := line.OperationID
	// An id of unknown origin is still worth a try where there is no better: if it is the provider's, the webhook finds it.
	if f.check.Lines[lines[0]].Vouches.Has(match.ProviderID) || line.EndToEndID == "" && !line.IDIsIdentity {
		id = cmp.Or(id, line.ID)
	}
	key.ID = cmp.Or(id, line.EndToEndID)
	ways, err := a.ways(key, base, &line)
	if err != nil {
		return base, err
	}
	for _, way := range ways {
		operation, err := a.operation(way.Operation)
		if err != nil {
			return base, err
		}
		before := available(operation, f.Wallet)
		operation.Events = append(slices.Clone(operation.Events), eventOf(way))
		if available(operation, f.Wallet)-before == line.Amount {
			a.operations[way.Operation] = operation
			return way, nil
		}
	}
	return base, Conflict.refuse("wrong_kind", "exception %s is a line of %s, which a %s cannot be", f.ID, line.Amount, a.As)
}

// combined returns several lines of one movement as one.
func combined(lines []books.Line) schema.Line {
	line := slices.MaxFunc(lines, func(a, b books.Line) int { return cmp.Compare(a.Amount.Abs(), b.Amount.Abs()) }).Line
	if len(lines) > 1 {
		line.Amount, line.Fee = 0, ledger.Figure{}
		for _, part := range lines {
			if line.Amount += part.Amount; accountOf(&part.Line) == ledger.OtherFees {
				line.Fee = ledger.Given(line.Fee.Value - part.Amount)
			}
		}
	}
	return line
}

// ways lists how a line could be booked, best first. Key has the name that the line gives its operation, if any.
func (a *adopter) ways(key ledger.Key, base schema.StandIn, line *schema.Line) (ways []schema.StandIn, err error) {
	kind := cmp.Or(a.As, kindOf(line))
	if key.ID != "" && a.As != ledger.Correction {
		if ways, err = a.endings(key, base, line, kind); err != nil {
			return nil, err
		}
	}
	switch {
	case line.Amount == 0 && ways == nil:
		return nil, Conflict.refuse("hold_not_open", "the books have no open hold %s to end; adopt the line that opened it first", key.ID)
	case line.Amount == 0:
		return ways, nil
	case kind != "":
	case line.Amount > 0 && (key.ID != "" || line.Reference != "" || says(line.Type+" "+line.Description, "pix")):
		kind = ledger.Payment
	case key.ID != "":
		kind = ledger.Withdrawal
	default:
		kind = ledger.Correction
	}

	own := key
	own.ID = base.Line.String()
	if kind != ledger.Correction {
		if key.ID != "" {
			named := asKind(kind, key, base, line)
			named.EndToEndID = line.EndToEndID
			ways = append(ways, named)
		}
		// Where its operation is already booked, the line is money besides that.
		ways = append(ways, asKind(kind, own, base, line))
	}
	if kind == ledger.Correction || a.As == "" {
		base.Operation, base.Step, base.Amount, base.Against = own, ledger.Completed, ledger.Given(line.Amount), cmp.Or(a.Against, accountOf(line))
		base.Operation.Kind = ledger.Correction
		ways = append(ways, base)
	}
	return ways, nil
}

func asKind(kind ledger.Kind, key ledger.Key, standIn schema.StandIn, line *schema.Line) schema.StandIn {
	key.Kind = kind
	standIn.Operation, standIn.Step = key, ledger.Completed
	standIn.Fee = line.Fee.Value
	if line.Amount > 0 && line.Gross.Given && !line.Fee.Given {
		standIn.Fee = max(line.Gross.Value-line.Amount, 0)
	}
	switch {
	case kind == ledger.Dispute:
		standIn.Step, standIn.Fee = ledger.Opened, 0
	case kind == ledger.Transfer && line.Amount > 0:
		standIn.Step, standIn.Fee = ledger.Received, 0
	case kind == ledger.Transfer:
		standIn.Step = ledger.Sent
	}
	if line.Amount < 0 {
		standIn.Fee = min(standIn.Fee, -line.Amount)
	}
	standIn.Amount = ledger.Given((line.Amount + standIn.Fee).Abs())
	return standIn
}

// endings lists the outcomes that a line could be of a withdrawal or dispute that it names and that is still open.
func (a *adopter) endings(key ledger.Key, base schema.StandIn, line *schema.Line, kind ledger.Kind) (ways []schema.StandIn, err error) {
	found, err := a.view.Find(key.ID)
	var keys []ledger.Key
	for _, operation := range found {
		keys = append(keys, operation.Key)
	}
	key.Kind = ledger.Dispute // this very decision may have opened it
	for _, named := range append(keys, key) {
		operation, err := a.operation(named)
		if err != nil {
			return nil, err
		}
		hold := ledger.Settle(operation, nil).Hold
		if !hold.Open || hold.Wallet != key.Wallet(base.Wallet) {
			continue
		}
		way, kept := base, hold.Amount-line.Amount
		way.Operation = named
		switch {
		case named.Kind == ledger.Withdrawal:
			way.Step = ledger.Failed
		case named.ID != key.ID && kind != ledger.Dispute, kept < 0:
			continue
		case hold.Amount == 0 && !says(line.Type, "settled released"):
			way.Step, way.Amount = ledger.Opened, ledger.Given(kept)
		case kept == line.Fee.Value || says(line.Type+" "+line.Description, "released desbloque liberad"):
			way.Step, way.Fee = ledger.Won, kept
		default:
			way.Step, way.Fee = ledger.Lost, min(line.Fee.Value, kept)
			way.Settled = ledger.Given(kept - way.Fee)
		}
		ways = append(ways, way)
	}
	return ways, err
}

func (a *adopter) operation(key ledger.Key) (ledger.Operation, error) {
	if operation, known := a.operations[key]; known {
		return operation, nil
	}
	return operationWithKey(a.view, key)
}

// operationWithKey returns an operation's standing events. It has none if the books do not know it.
func operationWithKey(view *books.View, key ledger.Key) (ledger.Operation, error) {
	found, err := view.Find(key.ID)
	if i := slices.IndexFunc(found, func(o books.Operation) bool { return o.Key == key }); i >= 0 {
		return found[i].Standing(), nil
	}
	return ledger.Operation{Key: key}, err
}

// available returns what an operation does to a wallet's available balance in all.
func available(operation ledger.Operation, wallet ledger.Wallet) (sum ledger.Money) {
	for _, entry := range ledger.Settle(operation, nil).Entries {
		sum += entry.EffectOn(wallet).Available
	}
	return sum
}
