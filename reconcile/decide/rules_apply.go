package decide

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/narrative"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// ApplyRules has the standing rules take the open lines that fit them. It may record many uses, or none, so its answer has no id.
func (s *Service) ApplyRules(ctx context.Context, by By) (Decided, error) {
	return s.useRules(ctx, by, ruleScope{measured: true})
}

// ApplyRulesAfterImport is ApplyRules for some wallets, or all. The import stands whatever happens here, so a failure is part of the result.
// That is nil if the rules found nothing to take or to leave.
func (s *Service) ApplyRulesAfterImport(ctx context.Context, by By, wallets books.Selection) *RuleResult {
	by.Seen = ""
	used, err := s.useRules(ctx, by, ruleScope{wallets: wallets})
	return used.Rules.ended(err).OrNil()
}

// useRules plans and records the uses, and plans again for the rest if another decision comes between. With an error, it still says what was recorded.
func (s *Service) useRules(ctx context.Context, by By, scope ruleScope) (Decided, error) {
	// A use has its rule's reason, and needs no retry key: a line that is taken is no longer open.
	by.Reason, by.Retry = "", schema.RetryKey{}
	used := by.begin(schema.KindAdopt, "")
	used.Rules, used.Balances = new(rulePlan).result(), []projector.Change{}
	err := s.untilFresh(ctx, func(view *books.View) error {
		plan, err := s.planActiveRules(view, scope)
		if err == nil && scope.measured {
			err = s.tryUses(ctx, view, by, &plan)
		}
		if err != nil {
			return err
		}
		used.Rules.Left, used.Digest, used.LateOn = plan.result().Left, plan.effect.Digest, max(used.LateOn, plan.effect.LateOn)
		switch {
		case by.DryRun:
			used.Rules = plan.result()
		case by.Seen != "" && by.Seen != used.Digest && !used.Rules.Took():
			return reconcile.Conflict.Refuse(text.PreviewOutdated)
		default:
			err = s.recordUses(ctx, view, by, plan.uses, used.Rules)
		}
		if len(used.Balances) == 0 && used.Rules.Took() {
			used.Balances = plan.effect.Balances // the first plan of which anything is recorded has all the lines
		}
		return err
	})
	if err == nil && !by.DryRun && used.Rules.Took() {
		err = s.Reconciler.WithView(ctx, func(*books.View) error { return nil }) // so that the books have them
	}
	return used, err
}

// untilFresh lends one view after another for as long as other decisions overtake the work.
func (s *Service) untilFresh(ctx context.Context, work func(*books.View) error) error {
	for began, tries := time.Now(), 1; ; tries++ {
		err := s.Reconciler.WithView(ctx, work)
		if !errors.Is(err, schema.ErrStale) {
			return err
		}
		if tries >= leastTries && time.Since(began) >= s.patience() {
			return reconcile.Conflict.Refuse(text.Overtaken(tries))
		}
	}
}

// planActiveRules matches nothing in a ledger that has no rules, and no source that leaves anything to its statement.
func (s *Service) planActiveRules(view *books.View, scope ruleScope) (plan rulePlan, err error) {
	rules, rulesErr := activeRules(view)
	automatic, err := s.automaticSources(view)
	if err = cmp.Or(rulesErr, err); err != nil || len(rules)+len(automatic) == 0 {
		return plan, err
	}
	err = s.Reconciler.Review(view, func(r *reconcile.Review) (err error) {
		plan, err = s.planRules(r, rules, scope)
		return err
	})
	return plan, err
}

// tryUses gives a plan its effect. To the books, its uses are the same as one adoption of all their lines.
func (s *Service) tryUses(ctx context.Context, view *books.View, by By, plan *rulePlan) error {
	all := &plan.effect
	*all = by.begin(schema.KindAdopt, schema.NewID())
	all.At, all.Rules, all.Balances = s.Reconciler.Now(), plan.result(), []projector.Change{}
	for _, use := range plan.uses {
		all.ManualEvents = append(all.ManualEvents, use.events...)
	}
	if all.ManualEvents == nil {
		all.Digest = ledger.DeriveID()
		return nil
	}
	records, err := all.records()
	if err != nil {
		return err
	}
	return s.Reconciler.Books.Try(ctx, records, view.LastDecision, func(tried *books.View) error { return all.measure(tried, tried.Position) })
}

func (s *Service) recordUses(ctx context.Context, view *books.View, by By, uses []*ruleUse, result *RuleResult) error {
	if len(uses) == 0 {
		return nil
	}
	by.Reason = automaticReason
	if err := cmp.Or(by.check(schema.KindAdopt), s.checkWindow(view, by)); err != nil {
		return err
	}
	// These adoptions were decided with their rules, which are active for as long as the batch is not overtaken.
	batch := &Batch{service: s, kind: schema.KindAdopt, by: by, lastDecision: view.LastDecision}
	for _, use := range uses {
		id := schema.NewID()
		err := batch.Record(ctx, id, func(d *Decided) {
			if d.ManualEvents, d.Automatic = use.events, use.rule == nil; !d.Automatic {
				d.ByRule, d.Reason = use.rule.ID, use.rule.Reason
			}
		})
		if err != nil {
			return err
		}
		result.Automatic += use.automatic
		for _, line := range use.lines {
			line.Use = id
			result.Taken = append(result.Taken, line)
		}
	}
	return nil
}

// OpenToRules says what the rules would take from a view, and what they leave.
func (s *Service) OpenToRules(view *books.View) (*RuleResult, error) {
	plan, err := s.planActiveRules(view, ruleScope{})
	return plan.result(), err
}

// PlannedImports are those of a dry run. Records makes what would bring them into the log.
type PlannedImports struct {
	Statements []WalletLines
	Records    func(*books.View) ([]schema.Record, error)
}

// WalletLines are the lines of a wallet's statement.
type WalletLines struct {
	Wallet ledger.Wallet
	Lines  []schema.Line
}

// PreviewRulesAfterImport says what ApplyRulesAfterImport would, once the imports were recorded.
func (s *Service) PreviewRulesAfterImport(ctx context.Context, wallets books.Selection, planned PlannedImports) *RuleResult {
	var plan rulePlan
	look := func(view *books.View) (err error) {
		plan, err = s.planActiveRules(view, ruleScope{wallets: wallets})
		return err
	}
	err := s.untilFresh(ctx, func(view *books.View) error {
		rules, rulesErr := activeRules(view)
		automatic, err := s.automaticSources(view, planned.Statements...)
		if err = cmp.Or(rulesErr, err); err != nil {
			return err
		}
		// Booking waits while records are tried, so files that no rule describes are not.
		if !slices.ContainsFunc(planned.Statements, func(statement WalletLines) bool {
			return automatic[statement.Wallet.Source] != nil || statement.concern(rules)
		}) {
			return look(view)
		}
		records, err := planned.Records(view)
		if err != nil || records == nil {
			return cmp.Or(err, look(view))
		}
		return s.Reconciler.Books.Try(ctx, records, view.LastDecision, look)
	})
	return plan.result().ended(err).OrNil()
}

func (w WalletLines) concern(rules []StandingRule) bool {
	return slices.ContainsFunc(w.Lines, func(line schema.Line) bool {
		return slices.ContainsFunc(rules, func(rule StandingRule) bool {
			return rule.covers(w.Wallet, line.Amount) && rule.describes(w.Wallet, line.Amount, narrative.WholeWordingOf(&line))
		})
	})
}
