package decide

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/narrative"
	"github.com/lastro-ledger/lastro/schema"
)

// What a provider tells only on its statement is adopted as it comes in: the fees of one whose webhooks give
// none, and every Pix of one that has no webhooks. A standing rule that describes a line goes first.

const automaticReason = "the provider gives this only on its statement"

// automaticSources returns, by name, the providers of the sources that have statements and leave something to them.
func (s *Service) automaticSources(view *books.View, also ...WalletLines) (map[string]schema.Provider, error) {
	imports, err := view.ActiveDecisions(schema.KindImport)
	for _, d := range imports {
		if d.Import.Subject == schema.WalletStatement {
			also = append(also, WalletLines{Wallet: d.Import.Wallet})
		}
	}
	sources, seen := map[string]schema.Provider{}, map[string]bool{}
	for _, statement := range also {
		if name := statement.Wallet.Source; !seen[name] {
			seen[name] = true
			// One that is gone from the configuration, and never delivered, has no provider.
			if provider, err := s.Reconciler.Provider(view, name); err == nil && provider.Profile().FeesOnStatement {
				sources[name] = provider
			}
		}
	}
	return sources, err
}

// planAutomatic adds to a plan the lines that are adopted by themselves. Described are those that are the rules' to take or to leave.
func (s *Service) planAutomatic(r *reconcile.Review, plan *rulePlan, wallets books.Selection, described map[*reconcile.Difference]bool, undone map[walletLine]*books.Decision) error {
	sources, sourcesErr := s.automaticSources(r.View)
	accepted, acceptedErr := r.View.Accepted()
	control, err := controlOf(r.View, By{})
	if err = cmp.Or(sourcesErr, acceptedErr, err); err != nil || len(sources) == 0 {
		return err
	}
	// With approvals on, whoever may import must not thereby book what would wait for a second person.
	open := slices.DeleteFunc(r.Due(), func(f *reconcile.Difference) bool {
		return !f.Is(ledger.LineNotBooked, ledger.LineDiffers) || sources[f.Source] == nil || !wallets.Has(f.Wallet) || described[f] ||
			accepted.Cover(&f.Exception) || control.above.Given && f.Amount.Abs() > control.above.Value
	})
	slices.SortStableFunc(open, func(a, b *reconcile.Difference) int { return cmp.Compare(a.Since, b.Since) })
	if err := r.Detail(open); err != nil {
		return err
	}
	open = slices.DeleteFunc(open, func(f *reconcile.Difference) bool {
		return undone[walletLine{f.Wallet, f.Lines[0].Key}] != nil || narrative.IsPending(f.Lines[0].Status) || !isRoutine(f, sources[f.Source])
	})
	if len(open) == 0 {
		return nil
	}
	a, err := s.newAdopter(r, Adoption{}, open)
	if err = cmp.Or(err, a.noteUnused(open)); err != nil {
		return err
	}
	uses := map[string]*ruleUse{}
	for _, f := range open {
		before := len(a.made)
		err := a.adoptRoutine(f)
		if _, refused := errors.AsType[*reconcile.Refusal](err); err != nil && !refused {
			return err
		}
		made, imported := a.made[before:], f.Lines[0].Import
		if err != nil || len(made) == 0 || slices.ContainsFunc(made, goesToSuspense) {
			continue
		}
		if uses[imported] == nil {
			uses[imported] = new(ruleUse)
			plan.uses = append(plan.uses, uses[imported])
		}
		uses[imported].automatic, uses[imported].events = uses[imported].automatic+len(f.Lines), append(uses[imported].events, made...)
	}
	return nil
}

// isRoutine reports whether a finding is a fee, or a line of a source with no webhooks that says what it is.
func isRoutine(f *reconcile.Difference, provider schema.Provider) bool {
	line := &f.Lines[0].Line
	if f.Is(ledger.LineDiffers) {
		if len(f.Items) != 1 || f.Amount > 0 {
			return false
		}
		stated := narrative.MovementsIn(f.Lines)[0]
		if fee := stated.Fee.Or(stated.Gross.Value - stated.Amount); stated.Fee.Given || stated.Gross.Given && stated.Amount > 0 {
			return fee == -f.Amount
		}
		return len(f.Lines) == 1 && schema.SignOf(line.Amount) == schema.SignOf(f.Items[0].Amount) && narrative.IsLikelyFee(-f.Amount, f.Items[0].Amount.Abs())
	}
	if _, isFee := narrative.PixFee(line); isFee && len(f.Lines) == 1 {
		return true
	}
	if schema.HasWebhooks(provider) {
		return false
	}
	switch main := narrative.MovementsIn(f.Lines)[0]; cmp.Or(narrative.PixKind(&main.Line), main.Kind) {
	case "", ledger.Correction:
		return false
	case ledger.Dispute:
		return main.Amount < 0 && main.EndsHold() // a block leaves a hold open, which a person must follow
	default:
		return true
	}
}

// adoptRoutine books a difference only as the fee of an operation that has none.
func (a *adopter) adoptRoutine(f *reconcile.Difference) error {
	a.Adoption = Adoption{}
	if f.Is(ledger.LineDiffers) {
		operation, err := a.operation(f.Items[0].Operation)
		settled := ledger.Settle(operation, nil)
		if err != nil || slices.ContainsFunc(settled.Entries, func(e ledger.Entry) bool { return e.EffectOn(f.Wallet).Fee != 0 }) ||
			!settled.Manual && !slices.ContainsFunc(operation.Events, func(e ledger.Event) bool { return e.FeeOnStatement }) {
			return err // the books have its fee, so the difference is something else
		}
		a.Against = ledger.FeeAccount(operation.Kind)
	}
	return a.adopt(f)
}
