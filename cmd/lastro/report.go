package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/report"
)

func (a *app) reportCommand() *cobra.Command {
	command := parent("report", "Show the roll-forward, its items and the other month-end reports",
		a.oneReport(report.RollForwardReport, "Lead from each wallet's opening balance to its closing one"),
		a.oneReport(report.DailyReport, "Show the roll-forward day by day"),
		a.oneReport(report.ItemsReport, "List gross, fee and net for each entry, with its ids"),
		a.oneReport(report.LateReport, "List what was booked in a later month than its own"),
		a.oneReport(report.TrialBalanceReport, "Show every account's opening, debits, credits and closing"),
		a.oneReport(report.FeesReport, "Set the fees charged beside the contract's"),
		a.oneReport(report.FeeDifferencesReport, "List each fee that is not the contract's"),
		a.oneReport(report.SplitsReport, "Sum the shares of split payments by recipient"),
		a.oneReport(report.HoldsReport, "List what was held at the period's end, and the disputes that ended"),
		a.oneReport(report.AgingReport, "Sum the open exceptions and timing differences by age"),
		a.oneReport(report.OverriddenReport, "List what was open when a month was closed, with who closed it and why"),
		a.oneReport(report.CompareReport, "Compare a closed month with the same month as known now"),
	)
	command.Long = command.Short + `.

Reports go by booking day, so each month opens where the last one closed, and a closed month's
never change. With no period they cover everything. They are of production unless asked.`
	return command
}

func (a *app) oneReport(kind report.Kind, short string) *cobra.Command {
	var scope reportScope
	var filter report.ItemFilter
	command := &cobra.Command{
		Use:     string(kind),
		Short:   short,
		Example: fmt.Sprintf("  lastro report %s --month 2026-09\n  lastro report %[1]s --month 2026-09 --wallet principal --format csv-br", kind),
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if filter.Movement != "" && !slices.Contains(ledger.Movements(), filter.Movement) {
				return usagef("--movement: the movements are %v", ledger.Movements())
			}
			if (kind == report.CompareReport || kind == report.OverriddenReport) && scope.month == 0 && scope.Period.To == 0 {
				return usagef("name the closed month with --month")
			}
			return a.withReporter(command, scope, func(_ *workspace, reporter *report.Reporter) error {
				result, err := reporter.Sheet(kind, filter)
				if err != nil {
					return err
				}
				return a.print(result)
			})
		},
	}
	reportFlags(command, &scope)
	if kind == report.ItemsReport {
		command.Flags().StringVar((*string)(&filter.Movement), "movement", "", "only this `line` of the roll-forward, such as refund")
	}
	return command
}

// reportScope is what the flags of a report or an export ask for.
type reportScope struct {
	report.Scope
	month ledger.Month
	known knownAt
}

func reportFlags(command *cobra.Command, scope *reportScope) {
	scope.Wallets.Environment = ledger.Production
	textFlag(command, &scope.month, "month", "the `month`, such as 2026-09")
	periodFlags(command, &scope.Period)
	walletFlags(command, &scope.Wallets)
	knownAtFlag(command, &scope.known)
}

func (a *app) withReporter(command *cobra.Command, scope reportScope, use func(*workspace, *report.Reporter) error) error {
	if scope.month != 0 {
		if scope.Period != (books.Period{}) {
			return usagef("give a month, or --from and --to, but not both")
		}
		scope.Period = books.MonthPeriod(scope.month)
	}
	return a.withView(command.Context(), scope.Wallets, scope.known, func(w *workspace, view *books.View) error {
		reporter, err := report.New(view, scope.Scope)
		if err != nil {
			return err
		}
		reporter.Desk = a.desk(w)
		return use(w, reporter)
	})
}

func languageFlag(command *cobra.Command, language *report.Language, of string) {
	*language = report.Portuguese
	textFlag(command, language, "language", "the `language` of "+of+": pt or en")
}
