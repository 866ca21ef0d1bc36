package console

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

func (c *Console) ruleRoutes() []route {
	return []route{
		reads("/rules", "rules", c.rules).as("listRules", "The standing rules, newest first, and the open lines that have their wording",
			textParam("id", "Only this rule's uses"), countParam("page", "Of the uses")),
		decides("/rules/apply", c.applyRules).as("applyRules", "Have the standing rules take the open lines that fit them. Each use has its rule's reason"),
	}
}

type ruleList struct {
	Rules []decide.StandingRule `json:"rules"`
	Uses  paged[ruleUse]        `json:"uses"`
	Open  *decide.RuleResult    `json:"open" doc:"What applying the rules now would take, and leave"`
}

// ruleUse is one adoption by a rule.
type ruleUse struct {
	ID       string         `json:"id"`
	Rule     string         `json:"rule"`
	Author   string         `json:"author"`
	At       ledger.Instant `json:"at"`
	Wallet   ledger.Wallet  `json:"wallet"`
	Lines    int            `json:"lines"`
	Total    ledger.Money   `json:"total"`
	UndoneBy string         `json:"undone_by,omitempty"`

	Wording  string `json:"-"`
	position schema.Position
}

func (c *Console) rules(r *request) (list ruleList, err error) {
	if list.Rules, err = decide.Rules(r.view); err != nil {
		return list, err
	}
	slices.Reverse(list.Rules)
	uses, only := []ruleUse{}, r.text("id")
	for _, rule := range list.Rules {
		for i := 0; i < len(rule.Uses) && (only == "" || only == rule.ID); i++ {
			uses = append(uses, useOf(rule.Rule, rule.Uses[i]))
		}
	}
	slices.SortFunc(uses, func(a, b ruleUse) int { return cmp.Compare(b.position, a.position) })
	list.Uses = pageOf(&r.input, "page", uses)
	list.Open, err = c.Decisions.OpenToRules(r.view)
	return list, err
}

func useOf(rule *schema.Rule, d *books.Decision) ruleUse {
	use := ruleUse{ID: d.ID, Rule: d.ByRule, Author: d.Author, At: d.At, Lines: len(d.ManualEvents), Total: decide.TotalTaken(d), UndoneBy: d.UndoneBy, Wording: rule.Wording, position: d.Position}
	if wallets := d.Wallets(); len(wallets) > 0 {
		use.Wallet = wallets[0] // a use is of one import's lines
	}
	return use
}

func (c *Console) applyRules(r *request) (decided, error) {
	by := r.by()
	if err := r.check(); err != nil {
		return decided{}, err
	}
	used, err := c.Decisions.ApplyRules(r.ctx, by)
	return decided{used, summaryOf(&used.Decision)}, err
}

// ruleLines are as many of a list as a page shows.
type ruleLines struct {
	First []decide.RuleLine
	Count int
}

func someRuleLines(lines []decide.RuleLine) ruleLines {
	return ruleLines{lines[:min(len(lines), pageSize)], len(lines)}
}

// withRuleCounts makes the next page say what the standing rules did.
func withRuleCounts(address string, rules *decide.RuleResult) string {
	if rules == nil {
		return address
	}
	if rules.Failure != "" {
		address = link(address, "rules_failed", true)
	}
	if rules.Automatic > 0 {
		address = link(address, "automatic", rules.Automatic)
	}
	return link(address, "rules_took", len(rules.Taken), "rules_left", len(rules.Left))
}

// rulesNotice is what withRuleCounts put in a page's address.
type rulesNotice struct {
	Took, Left, Automatic int
	Failed                bool
}

func (p *page) RulesNotice() rulesNotice {
	number := func(name string) int {
		n, _ := strconv.Atoi(p.values.Get(name)) // a notice is not worth failing the page
		return n
	}
	return rulesNotice{number("rules_took"), number("rules_left"), number("automatic"), p.values.Has("rules_failed")}
}

// RuleForm returns the form that makes a rule from the exception, filled from its line, or nil if no rule can take it.
func (e exceptionDetail) RuleForm(on *page) (*form, error) {
	rule, possible := decide.RuleFor(&e.Finding)
	if !possible {
		return nil, nil
	}
	f, err := on.Form("rule", "exception", e.ID, "then", on.Worklist())
	if err != nil {
		return nil, err
	}
	initial := map[string]string{"wording": rule.Wording, "limit": text.Amount(rule.Limit)}
	for i, field := range f.fields {
		if value, has := initial[field.Name]; has {
			f.fields[i].Initial = func(*books.View) (string, error) { return value, nil }
		}
	}
	return f.AmongOthers(""), nil
}
