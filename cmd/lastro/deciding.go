package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

// decider makes one decision from a command's arguments.
type decider func(ctx context.Context, w *workspace, by decide.By, args []string) (decide.Decided, error)

// deciding makes a command that records one decision, or tries it out, and prints what it does.
func (a *app) deciding(command *cobra.Command, run decider) *cobra.Command {
	var by decide.By
	authorFlag(command, &by.Author)
	command.Flags().StringVar(&by.Reason, "reason", "", "`why`, for whoever reads the log later")
	command.Flags().BoolVar(&by.DryRun, "dry-run", false, "show each balance before and after, and record nothing")
	command.RunE = func(command *cobra.Command, args []string) error {
		return a.withWorkspace(command.Context(), visiting, func(w *workspace) error {
			decided, err := run(command.Context(), w, by, args)
			if err != nil {
				return asUsage(err)
			}
			if err = a.print(a.decidedReport(&decided)); err != nil || !by.DryRun {
				return err
			}
			fmt.Fprintln(a.stderr, "This was a dry run. Nothing was recorded.")
			if decided.Overridden != nil && strings.TrimSpace(by.Reason) == "" {
				fmt.Fprintln(a.stderr, "The close would be refused: resolve what is open, or give a --reason.")
				return errDifferences
			}
			return nil
		})
	}
	return command
}

func (a *app) decidedReport(decided *decide.Decided) sheet.Report {
	var id, position sheet.Cell
	if !decided.DryRun {
		id, position = sheet.Text(decided.ID), sheet.Text(decided.Position.String())
	}
	result := sheet.Report{Facts: []sheet.Fact{
		{Key: "decision", Value: id},
		{Key: "kind", Value: sheet.Text(decided.Kind)},
		{Key: "what", Value: sheet.Text(summary(&decided.Decision))},
		{Key: "position", Value: position},
	}}
	if decided.LateOn != 0 {
		result.Facts = append(result.Facts, sheet.Fact{Key: "booked_late_on", Value: sheet.Day(decided.LateOn)})
	}
	if decided.Void != nil {
		result.Facts = append(result.Facts, sheet.Fact{Key: "deliveries_disowned", Value: sheet.Count(decided.Voided)})
	}
	// CSV holds one table, and of a decision that was recorded a script needs the id.
	if decided.DryRun || a.output.Format != sheet.CSV && a.output.Format != sheet.BrazilianCSV {
		result.Tables = decidedTables(decided)
	}
	return result
}

func decidedTables(decided *decide.Decided) []sheet.Table {
	if decided.Close == nil {
		changes := accountChangesTable(decided.Balances, "No balance changes.")
		changes.Key = "balances"
		return []sheet.Table{changes}
	}
	overridden := func(yield func(schema.Overridden, error) bool) {
		for _, item := range decided.Overridden {
			if !yield(item, nil) {
				return
			}
		}
	}
	return []sheet.Table{{
		Key: "balances", Title: "Balances before and after the days closed", Empty: "No wallets.",
		Columns: append(sheet.WalletColumns(), sheet.Columns("available_before", "held_before", "available_after", "held_after")...),
		Rows: sheet.RowsOf(decided.Closed, func(b *decide.ClosedBalance) []sheet.Cell {
			return append(sheet.Wallet(b.After.Wallet),
				sheet.Money(b.Before.Available), sheet.Money(b.Before.Held), sheet.Money(b.After.Available), sheet.Money(b.After.Held))
		}),
	}, report.OverriddenTable(overridden, &decided.Decision)}
}
