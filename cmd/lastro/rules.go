package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) rulesCommand() *cobra.Command {
	return parent("rules", "Book the lines that come every month by standing rules", append(a.actionCommands("rules"), a.listRulesCommand(), a.applyRulesCommand())...)
}

func (a *app) listRulesCommand() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the standing rules, with what each has taken",
		Example: "  lastro rules list\n  lastro rules list --all --format csv",
		RunE: a.showBooks(new(viewScope), func(_ *workspace, view *books.View) (sheet.Report, error) {
			rules, err := decide.Rules(view)
			rules = slices.DeleteFunc(rules, func(rule decide.StandingRule) bool { return !all && rule.UndoneBy != "" })
			return sheet.List("rules", rules, func(row *sheet.Row, r *decide.StandingRule) {
				made := &books.Decision{Decision: schema.Decision{Rule: new(schema.Rule)}}
				if r.Decision != nil {
					made = r.Decision
				}
				rule := made.Rule
				row.Text("id", made.ID).Wallet(rule.Wallet).Flag("every_wallet", rule.Name == "").Text("wording", rule.Wording).Text("sign", string(rule.Sign))
				row.Money("limit", rule.Limit).Text("against", string(rule.Against)).Count("lines", r.Lines).Money("total", r.Total)
				row.WideIf(!all).Text("undone_by", made.UndoneBy).Wide().Text("author", made.Author).Instant("at", made.At).Text("reason", made.Reason)
			}).IfEmpty("No standing rules. See `lastro rules add --help`.").Report(), err
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "also those that were undone")
	return command
}

func (a *app) applyRulesCommand() *cobra.Command {
	var by decide.By
	command := &cobra.Command{
		Use:   "apply",
		Short: "Have the rules take the open lines that fit them, and say why they leave others",
		Long: `Have the rules take the open lines that fit them, and say why they leave others.

Every import and pull does this by itself. Use it after one was cut short, or once a line has become an exception in another way.`,
		Example: "  lastro rules apply --dry-run\n  lastro rules apply",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace, _ []string) error {
			used, err := a.decisions(w, 0).ApplyRules(ctx, by)
			if err != nil && len(used.Rules.Taken) == 0 {
				return asUsage(err)
			}
			facts := sheet.Facts()
			addRuleCounts(facts, used.Rules)
			if used.LateOn != 0 {
				facts.Day("booked_late_on", used.LateOn)
			}
			err = errors.Join(err, a.print(facts.Report(decidedTables(&used)...)))
			if by.DryRun {
				fmt.Fprintln(a.stderr, "This was a dry run. Nothing was recorded.")
			}
			return err
		}),
	}
	byFlags(command, &by)
	command.Flags().BoolVar(&by.DryRun, "dry-run", false, "show the lines and each balance before and after, and record nothing")
	return command
}

func addRuleCounts(row *sheet.Row, rules *decide.RuleResult) {
	if rules != nil && !rules.IsOnlyAutomatic() {
		row.Count("lines_taken_by_rules", len(rules.Taken)).Count("lines_left_by_rules", len(rules.Left))
	}
	if rules != nil && rules.Automatic > 0 {
		row.Count("lines_booked_automatically", rules.Automatic)
	}
}

// ruleTables lists what the standing rules took or would take, and what they left.
func ruleTables(rules *decide.RuleResult, dryRun bool) []sheet.Table {
	if rules == nil || rules.IsOnlyAutomatic() {
		return nil
	}
	addLine := func(row *sheet.Row, l *decide.RuleLine) *sheet.Row {
		return row.Wallet(l.Wallet).Day("date", l.Day).Money("amount", l.Amount).Text("description", l.Description)
	}
	title := "Taken by standing rules"
	if dryRun {
		title = "Standing rules would take"
	}
	return []sheet.Table{
		sheet.List("taken_by_rules", rules.Taken, func(row *sheet.Row, l *decide.RuleLine) {
			addLine(row, l).Text("against", string(l.Against)).Text("rule", l.Rule).WideIf(dryRun).Text("use", l.Use).Wide().Text("exception", l.Exception)
		}).Titled(title),
		sheet.List("left_by_rules", rules.Left, func(row *sheet.Row, l *decide.RuleLine) {
			addLine(row, l).Text("exception", l.Exception).Text("why", l.Message).Wide().Text("code", l.Code).Text("rule", l.Rule)
		}).Titled("Left as exceptions"),
	}
}

// rulesFailure is the error of rules that did not finish after what was asked had been recorded.
func rulesFailure(rules *decide.RuleResult) error {
	if rules == nil || rules.Failure == "" {
		return nil
	}
	return rules.Why
}
