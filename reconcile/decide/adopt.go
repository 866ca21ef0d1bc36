package decide

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/fees"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/reconcile/narrative"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// Adoption brings statement lines into the books.
type Adoption struct {
	// Exceptions are lines missing in the books, or lines whose difference from the books is to be booked.
	Exceptions []string
	// Filter picks them instead. One that cannot be adopted, or would go to suspense unasked, then stays open.
	Filter reconcile.Filter
	// As is the kind of operation, one of AdoptionKinds. By default the line's own words decide.
	As ledger.Kind
	// Against books the lines as corrections against one of ledger.CounterAccounts.
	Against ledger.Account
}

// AdoptionKinds lists what a line can be adopted as.
func AdoptionKinds() []ledger.Kind {
	return []ledger.Kind{
		ledger.Payment, ledger.Deposit, ledger.Refund, ledger.Withdrawal, ledger.Reversal, ledger.Transfer, ledger.Dispute, ledger.Block, ledger.Correction,
	}
}

// Adopt books lines as the events whose webhooks never came. Each moves its wallet's available
// balance by exactly the exception's amount, and gives way to its webhook if that comes.
func (s *Service) Adopt(ctx context.Context, by By, adoption Adoption) (Decided, error) {
	return s.Decide(ctx, schema.KindAdopt, by, s.reviewing(func(r *reconcile.Review, decided *Decided) error {
		if adoption.Against != "" {
			adoption.As = cmp.Or(adoption.As, ledger.Correction)
		}
		switch {
		case adoption.As != "" && !slices.Contains(AdoptionKinds(), adoption.As):
			return reconcile.Invalid.RefuseField("as", text.BadAdoptionKind(AdoptionKinds()))
		case adoption.Against != "" && adoption.As != ledger.Correction:
			return reconcile.Invalid.RefuseField("against", text.BadAdoptionKind(AdoptionKinds()))
		case adoption.Against != "" && !slices.Contains(ledger.CounterAccounts(), adoption.Against):
			return reconcile.Invalid.RefuseField("against", text.BadAccount(ledger.CounterAccounts()))
		}
		findings, err := decided.pick(r, adoption.Exceptions, adoption.Filter)
		if err != nil {
			return err
		}
		if findings, err = adoption.adoptable(r, decided, findings); err != nil {
			return err
		}
		// A line that stays open changes what the others may await, so they are adopted again without it.
		for before := 0; len(findings) != before && len(findings) > 0; {
			before = len(findings)
			if findings, err = s.adoptEach(r, adoption, decided, findings); err != nil {
				return err
			}
		}
		if len(findings) == 0 {
			return reconcile.Conflict.Refuse(text.NoneAdopted(len(decided.Skipped), decided.Skipped[0].Exception, decided.Skipped[0].Cause))
		}
		return decided.tally(findings)
	}))
}

func (a Adoption) isFiltered() bool { return a.Filter != reconcile.Filter{} }

// adoptable returns the findings that have lines to adopt, with those lines, in the order in which to adopt them.
func (a Adoption) adoptable(r *reconcile.Review, decided *Decided, findings []*reconcile.Difference) (chosen []*reconcile.Difference, err error) {
	if err := r.Detail(findings); err != nil {
		return nil, err
	}
	for _, f := range findings {
		switch {
		case f.Is(ledger.LineNotBooked) && a.isFiltered() && narrative.IsPending(f.Lines[0].Status):
			decided.skipException(f, text.NotSettled(f.Lines[0].Status))
		case f.CanAdopt() && len(f.Lines) > 0:
			chosen = append(chosen, f)
		case a.isFiltered():
			decided.skipException(f, text.NoLineToAdopt(f.Kind))
		default:
			return nil, reconcile.Conflict.RefuseField("exceptions", text.CannotAdopt(f.ID, f.Kind))
		}
	}
	if a.As == "" {
		chosen = withBlocks(r, chosen)
	}
	return chosen, r.Detail(chosen)
}

// adoptEach gives the decision the findings' manual events, and returns the findings that it did not skip.
func (s *Service) adoptEach(r *reconcile.Review, adoption Adoption, decided *Decided, findings []*reconcile.Difference) (taken []*reconcile.Difference, err error) {
	a, err := s.newAdopter(r, adoption, findings)
	if err = cmp.Or(err, a.noteUnused(findings)); err != nil {
		return nil, err
	}
	for _, f := range findings {
		before := len(a.made)
		err := a.adopt(f)
		switch refusal, refused := errors.AsType[*reconcile.Refusal](err); {
		case refused && adoption.isFiltered():
			decided.skipException(f, refusal.Message)
		case err != nil:
			return nil, err
		case adoption.isFiltered() && adoption.As == "" && slices.ContainsFunc(a.made[before:], goesToSuspense):
			decided.skipException(f, text.Unidentified)
		default:
			taken = append(taken, f)
		}
	}
	decided.ManualEvents = a.made
	return taken, nil
}

func goesToSuspense(event schema.ManualEvent) bool { return event.Against == ledger.Suspense }

// withBlocks adds, to the line of a dispute's outcome, the earlier lines of that dispute: what the outcome cost depends on what was held.
func withBlocks(r *reconcile.Review, findings []*reconcile.Difference) []*reconcile.Difference {
	type dispute struct {
		wallet ledger.Wallet
		id     string
	}
	chosen, ends := map[*reconcile.Difference]bool{}, map[dispute]ledger.Instant{}
	for _, f := range findings {
		if chosen[f] = true; f.Is(ledger.LineNotBooked) && narrative.KindOf(&f.Lines[0].Line) == ledger.Dispute {
			ends[dispute{f.Wallet, f.Reference}] = f.Since
		}
	}
	findings = slices.DeleteFunc(slices.Clone(r.Differences), func(f *reconcile.Difference) bool {
		return !chosen[f] && (!f.Is(ledger.LineNotBooked) || f.Since > ends[dispute{f.Wallet, f.Reference}])
	})
	// Where times are equal, the review has the file's order.
	slices.SortStableFunc(findings, func(a, b *reconcile.Difference) int { return cmp.Compare(a.Since, b.Since) })
	return findings
}

// adopter makes the manual events of one decision.
type adopter struct {
	Adoption
	*related
	reconciler *reconcile.Reconciler
	calendar   *match.Calendar
	contract   fees.Contract
	// charged has the sources that have had fees, as wallets with no name.
	charged map[ledger.Wallet]bool
	// rivals are the lines that the books lack and that stay unadopted, by wallet and amount, oldest first.
	rivals map[ledger.Line][]*reconcile.Difference
	// splits are the payments whose id unbooked lines give in more than one wallet.
	splits map[ledger.Key]bool
	// days are those of the lines that are being adopted. Payouts around them are read when first needed.
	days    books.Period
	payouts map[ledger.Money][]payout
	made    []schema.ManualEvent
}

func (s *Service) newAdopter(r *reconcile.Review, adoption Adoption, chosen []*reconcile.Difference) (*adopter, error) {
	view := r.View
	contract, contractErr := fees.ContractOf(view)
	balances, err := view.AccountBalances(books.Selection{}, 0)
	a := &adopter{
		Adoption: adoption, related: newRelated(view), reconciler: s.Reconciler, calendar: r.Calendar, contract: contract,
		charged: map[ledger.Wallet]bool{}, rivals: map[ledger.Line][]*reconcile.Difference{}, splits: splitsIn(r.Differences),
	}
	for _, balance := range balances {
		if balance.Wallet.Name = ""; balance.Account.IsFee() && balance.Account != ledger.OtherFees && balance.Amount != 0 {
			a.charged[balance.Wallet] = true
		}
	}
	adopting := map[string]bool{}
	for _, f := range chosen {
		adopting[f.ID] = true
		a.days = books.Period{From: min(cmp.Or(a.days.From, f.Since.Day()), f.Since.Day()), To: max(a.days.To, f.Since.Day())}
	}
	for _, f := range r.Differences {
		if line := (ledger.Line{Wallet: f.Wallet, Amount: f.Amount}); f.Is(ledger.LineNotBooked) && !adopting[f.ID] {
			a.rivals[line] = append(a.rivals[line], f)
		}
	}
	for _, rivals := range a.rivals {
		slices.SortStableFunc(rivals, func(x, y *reconcile.Difference) int { return cmp.Compare(x.Since, y.Since) })
	}
	return a, cmp.Or(contractErr, err)
}

func splitsIn(differences []*reconcile.Difference) map[ledger.Key]bool {
	splits, seenIn := map[ledger.Key]bool{}, map[ledger.Key]string{}
	for _, f := range differences {
		if key := paymentIn(f.Wallet, f.Reference); f.Is(ledger.LineNotBooked) {
			if seenIn[key] = cmp.Or(seenIn[key], f.Name); seenIn[key] != f.Name {
				splits[key] = true
			}
		}
	}
	return splits
}

func paymentIn(wallet ledger.Wallet, id string) ledger.Key {
	return ledger.Key{Source: wallet.Source, Environment: wallet.Environment, Kind: ledger.Payment, ID: id}
}

// placed is a movement, with the wallet and the id under which it is to be booked.
type placed struct {
	narrative.Movement
	wallet   ledger.Wallet
	provider schema.Provider
	// base is a manual event with all but its operation, step and figures.
	base schema.ManualEvent
	// id is the provider's id for the operation, if the lines may give one, and trusted says that they do.
	id      string
	trusted bool
	// own is an id made of the line's key, for want of a better one.
	own string
}

func (p *placed) key(kind ledger.Kind, id string) ledger.Key {
	return keyIn(p.wallet, p.provider, kind, id)
}

// isAtBank reports whether the account is a bank's, or may be.
func (p *placed) isAtBank() bool {
	return p.provider.Profile().BankAccount || !schema.HasWebhooks(p.provider)
}

func (p *placed) ownKey(kind ledger.Kind) ledger.Key { return p.key(kind, p.own) }

func (a *adopter) adopt(f *reconcile.Difference) error {
	provider, err := a.reconciler.Provider(a.view, f.Source)
	if err != nil {
		return err
	}
	trusted := f.Group.Lines[0].Trusted.Has(match.ProviderID)
	for n, movements := 0, narrative.MovementsIn(f.Lines); n < len(movements); n++ {
		m := movements[n]
		p := &placed{Movement: m, wallet: f.Wallet, provider: provider, id: m.OperationID, trusted: trusted}
		p.base = schema.ManualEvent{Wallet: f.Name, At: cmp.Or(m.At, min(m.Day.End(), max(a.reconciler.Now(), m.Day.Start()))), Line: m.Keys[0], With: m.Keys[1:], Part: true}
		// An id of unknown origin is still worth a try where there is no better: if it is the provider's, the webhook finds it.
		if trusted || m.EndToEndID == "" && !m.IDIsIdentity {
			p.id = cmp.Or(p.id, m.ID)
		}
		if p.Line.Kind == "" && p.isAtBank() {
			p.Kind = cmp.Or(narrative.PixKind(&p.Line), p.Kind)
		}
		if n == 0 {
			p.Kind = cmp.Or(a.As, p.Kind)
		}

		if p.own = m.Keys[0].String(); f.Is(ledger.LineDiffers) {
			p.own = schema.DifferencePrefix + p.own
		}
		if p.own, err = a.unusedElsewhere(p.own, p.wallet); err != nil {
			return err
		}

		var ways []schema.ManualEvent
		amount := m.Amount
		if f.Is(ledger.LineDiffers) {
			amount = f.Amount
			ways, err = a.differenceWays(p, f)
		} else {
			ways, err = a.ways(p, n == 0 && a.As != "")
		}
		if err != nil {
			return err
		}
		switch taken, err := a.take(ways, p.wallet, amount); {
		case err == nil && !taken && m.Apart != nil && !f.Is(ledger.LineDiffers):
			movements = slices.Insert(movements, n+1, m.Apart...)
		case err != nil || !taken:
			return cmp.Or(err, reconcile.Conflict.RefuseField("as", text.WrongKind(f.ID, amount, p.Kind)))
		case f.Is(ledger.LineDiffers):
			return nil
		}
	}
	return nil
}

// take books the first way that the posting rules turn into exactly the amount.
func (a *adopter) take(ways []schema.ManualEvent, wallet ledger.Wallet, amount ledger.Money) (bool, error) {
	for _, way := range ways {
		operation, err := a.operation(way.Operation)
		if err != nil {
			return false, err
		}
		with := ledger.Operation{Key: operation.Key, Events: append(slices.Clone(operation.Events), way.Event())}
		had, has := ledger.Settle(operation, nil).Entries, ledger.Settle(with, nil).Entries
		if !slices.EqualFunc(had, has, ledger.Entry.Equal) && ledger.AvailableIn(has, wallet)-ledger.AvailableIn(had, wallet) == amount {
			a.made = append(a.made, way)
			a.note(with, way)
			return true, nil
		}
	}
	return false, nil
}
