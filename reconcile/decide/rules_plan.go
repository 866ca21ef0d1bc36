package decide

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/narrative"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// RuleResult says what the standing rules took, or would take.
type RuleResult struct {
	Taken     []RuleLine `json:"taken" doc:"The lines that standing rules took, or would take"`
	Left      []RuleLine `json:"left" doc:"The lines with a rule's wording that stay exceptions"`
	Automatic int        `json:"automatic" doc:"How many lines were booked, or would be, because the provider gives them only on its statement"`
	// Failure is Why, in a command's words.
	Failure string       `json:"failure,omitempty" doc:"Why the rules did not finish. What they did not take is still an exception"`
	Why     text.Message `json:"-"`
}

// RuleLine is a statement's line that has a rule's wallet, sign and wording.
type RuleLine struct {
	ledger.Wallet
	Day         ledger.Day     `json:"date"`
	Amount      ledger.Money   `json:"amount"`
	Description string         `json:"description"`
	Exception   string         `json:"exception"`
	Rule        string         `json:"rule,omitempty"`
	Against     ledger.Account `json:"against"`
	Use         string         `json:"use,omitempty" doc:"The adoption that took it, once that is recorded"`
	// Code and Message are Why, for a program.
	Code    string       `json:"code,omitempty"`
	Message string       `json:"message,omitempty" doc:"Why it was left"`
	Why     text.Message `json:"-"`
}

// ended notes the error with which the rules ended, if any.
func (r *RuleResult) ended(err error) *RuleResult {
	if err != nil {
		r.Why = text.RulesFailed(err.Error())
		r.Failure = r.Why.String()
	}
	return r
}

// Took reports whether any line was booked, or would be.
func (r *RuleResult) Took() bool { return len(r.Taken)+r.Automatic > 0 }

// IsOnlyAutomatic reports whether lines were booked, and no rule had a part in it.
func (r *RuleResult) IsOnlyAutomatic() bool { return r.Automatic > 0 && len(r.Taken)+len(r.Left) == 0 }

// OrNil returns nil for a result that has nothing to say.
func (r *RuleResult) OrNil() *RuleResult {
	if len(r.Taken)+len(r.Left)+r.Automatic == 0 && r.Failure == "" {
		return nil
	}
	return r
}

// digestParts stands for the lines taken, so that a preview is outdated even if the balances come to the same.
func (r *RuleResult) digestParts() (parts []string) {
	for i := 0; r != nil && i < len(r.Taken); i++ {
		parts = append(parts, r.Taken[i].Exception, string(r.Taken[i].Against))
	}
	return parts
}

// ruleScope narrows a run of the rules to one of them, or to some wallets.
type ruleScope struct {
	rule    string
	wallets books.Selection
	// measured asks for the balances too.
	measured bool
}

// rulePlan is what the rules would do with one review's exceptions.
type rulePlan struct {
	uses []*ruleUse
	left []RuleLine
	// effect has the balances, once the uses have been tried.
	effect Decided
}

// ruleUse is what one rule takes of one import, so that withdrawing an import takes back no other's lines.
// An automatic one has no rule, and only counts its lines.
type ruleUse struct {
	rule      *StandingRule
	lines     []RuleLine
	automatic int
	events    []schema.ManualEvent
}

func (p *rulePlan) result() *RuleResult {
	result := &RuleResult{Taken: []RuleLine{}, Left: append([]RuleLine{}, p.left...)}
	for _, use := range p.uses {
		result.Taken, result.Automatic = append(result.Taken, use.lines...), result.Automatic+use.automatic
	}
	return result
}

func (p *rulePlan) leave(f *reconcile.Difference, rule *StandingRule, why text.Message) {
	line := ruleLine(f, rule)
	line.Code, line.Message, line.Why = why.Code, why.String(), why
	p.left = append(p.left, line)
}

func ruleLine(f *reconcile.Difference, rule *StandingRule) RuleLine {
	line := &f.Lines[0]
	return RuleLine{Wallet: f.Wallet, Day: line.Day, Amount: f.Amount, Description: cmp.Or(line.Description, line.Type), Exception: f.ID, Rule: rule.ID, Against: rule.Rule.Against}
}

// planRules decides which rule takes each open line, and makes the adoptions. The rules are oldest first.
func (s *Service) planRules(r *reconcile.Review, rules []StandingRule, scope ruleScope) (plan rulePlan, err error) {
	open, err := openLines(r, rules, scope.wallets)
	if err != nil {
		return plan, err
	}
	undone, err := linesUndone(r.View)
	if err != nil {
		return plan, err
	}
	var chosen []*reconcile.Difference
	ruleOf, isDescribed := map[*reconcile.Difference]*StandingRule{}, map[*reconcile.Difference]bool{}
	for _, f := range open {
		described := describing(rules, f)
		if isDescribed[f] = described != nil; !slices.ContainsFunc(described, func(rule *StandingRule) bool { return scope.rule == "" || rule.ID == scope.rule }) {
			continue
		}
		switch rule, why := chooseRule(described, f, undone[walletLine{f.Wallet, f.Lines[0].Key}]); {
		case rule == nil:
			plan.leave(f, widest(described), why)
		case scope.rule == "" || rule.ID == scope.rule:
			chosen, ruleOf[f] = append(chosen, f), rule
		}
	}
	if chosen != nil {
		err = s.adoptByRules(r, &plan, chosen, ruleOf)
	}
	if err == nil && scope.rule == "" {
		err = s.planAutomatic(r, &plan, scope.wallets, isDescribed, undone)
	}
	return plan, err
}

// openLines returns, oldest first, the exceptions of lines that the books lack, where some rule has their wallet and sign.
func openLines(r *reconcile.Review, rules []StandingRule, wallets books.Selection) ([]*reconcile.Difference, error) {
	accepted, err := r.View.Accepted()
	open := slices.DeleteFunc(r.Due(), func(f *reconcile.Difference) bool {
		return !f.Is(ledger.LineNotBooked) || !wallets.Has(f.Wallet) || accepted.Cover(&f.Exception) ||
			!slices.ContainsFunc(rules, func(rule StandingRule) bool { return rule.covers(f.Wallet, f.Amount) })
	})
	slices.SortStableFunc(open, func(a, b *reconcile.Difference) int { return cmp.Compare(a.Since, b.Since) })
	return open, cmp.Or(err, r.Detail(open))
}

// describing returns, newest first, the rules that one of a finding's lines fits in all but the limit.
func describing(rules []StandingRule, f *reconcile.Difference) (found []*StandingRule) {
	for n := range f.Lines {
		line := &f.Lines[n].Line
		wording := narrative.WholeWordingOf(line)
		for i := range slices.Backward(rules) {
			if rules[i].describes(f.Wallet, line.Amount, wording) {
				found = append(found, &rules[i])
			}
		}
	}
	return found
}

// chooseRule returns the newest rule that may take a line, or else why none does. Undo is the one that took back its use, if any.
func chooseRule(described []*StandingRule, f *reconcile.Difference, undo *books.Decision) (_ *StandingRule, why text.Message) {
	if !isPlainLine(&f.Finding) {
		return nil, text.LeftNotPlain
	}
	fitting := slices.DeleteFunc(slices.Clone(described), func(rule *StandingRule) bool { return f.Amount.Abs() > rule.Rule.Limit })
	if len(fitting) == 0 {
		return nil, text.LeftOverLimit(widest(described).Rule.Limit)
	}
	if undo != nil {
		// Whoever makes a rule after the undo is shown this line. One that is being made has no position yet.
		fitting = slices.DeleteFunc(fitting, func(rule *StandingRule) bool { return rule.Position != 0 && rule.Position < undo.Position })
		if len(fitting) == 0 {
			return nil, text.LeftUndone(undo.ID)
		}
	}
	newest := fitting[0]
	for _, other := range fitting[1:] {
		if other.Rule.Against != newest.Rule.Against {
			return nil, text.LeftDisputed(newest.Rule.Against, other.ID, other.Rule.Against)
		}
	}
	return newest, why
}

func widest(rules []*StandingRule) *StandingRule {
	return slices.MaxFunc(rules, func(a, b *StandingRule) int { return cmp.Compare(a.Rule.Limit, b.Rule.Limit) })
}

// walletLine names a line, whose key is unique only in its wallet.
type walletLine struct {
	wallet ledger.Wallet
	key    schema.LineKey
}

// linesUndone returns the latest undo of each line whose use a person took back.
// A use that went with its import or its rule says nothing against its lines.
func linesUndone(view *books.View) (map[walletLine]*books.Decision, error) {
	decisions, err := view.DecisionsInBrief()
	uses, undone := map[string][]schema.ManualEvent{}, map[walletLine]*books.Decision{}
	for i := range decisions {
		d := &decisions[i]
		if use := *d; d.IsRoutine() && d.UndoneBy != "" {
			err = cmp.Or(err, view.Complete(&use))
			uses[d.ID] = use.ManualEvents
		}
		for _, event := range uses[d.Undoes] {
			undone[walletLine{event.InWallet(), event.Line}] = d
		}
	}
	return undone, err
}

// adoptByRules books each line as a correction against its rule's account. A line that is refused holds up no other.
func (s *Service) adoptByRules(r *reconcile.Review, plan *rulePlan, chosen []*reconcile.Difference, ruleOf map[*reconcile.Difference]*StandingRule) error {
	a, err := s.newAdopter(r, Adoption{As: ledger.Correction}, chosen)
	if err != nil {
		return err
	}
	type useKey struct{ rule, imported string }
	uses := map[useKey]*ruleUse{}
	for _, f := range chosen {
		rule, before := ruleOf[f], len(a.made)
		a.Against = rule.Rule.Against
		err := a.adopt(f)
		if refusal, refused := errors.AsType[*reconcile.Refusal](err); refused {
			plan.leave(f, rule, refusal.Message)
			continue
		} else if err != nil {
			return err
		}
		key := useKey{rule.ID, f.Lines[0].Import}
		if uses[key] == nil {
			uses[key] = &ruleUse{rule: rule}
			plan.uses = append(plan.uses, uses[key])
		}
		use := uses[key]
		use.lines, use.events = append(use.lines, ruleLine(f, rule)), append(use.events, a.made[before:]...)
	}
	return nil
}
