package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) decisionsCommand() *cobra.Command {
	var kind string
	command := &cobra.Command{
		Use:     "decisions",
		Short:   "List every import and decision, with its author and reason",
		Example: "  lastro decisions\n  lastro decisions --kind import --format json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withView(command.Context(), books.Selection{}, "", func(_ *workspace, view *books.View) error {
				decisions, err := view.Decisions()
				if err != nil {
					return err
				}
				decisions = slices.DeleteFunc(slices.Clone(decisions), func(d books.Decision) bool { return kind != "" && string(d.Kind) != kind })
				return a.print(sheet.Report{Facts: []sheet.Fact{positionFact(view), zoneFact()}, Tables: []sheet.Table{{
					Key: "decisions", Empty: "No decisions.",
					Columns: append(sheet.Columns("id", "kind", "at", "author", "what", "reason", "undone_by"), sheet.WideColumns("position")...),
					Rows: sheet.RowsOf(decisions, func(d *books.Decision) []sheet.Cell {
						return []sheet.Cell{
							sheet.Text(d.ID), sheet.Text(d.Kind), sheet.Instant(d.At), sheet.Text(d.Author), sheet.Text(summary(d)),
							sheet.Text(d.Reason), sheet.Text(d.UndoneBy), sheet.Text(d.Position.String()),
						}
					}),
				}}})
			})
		},
	}
	command.Flags().StringVar(&kind, "kind", "", fmt.Sprintf("only one `kind`, of %v", schema.DecisionKinds()))
	return command
}

// summary says in a line what a decision did.
func summary(d *books.Decision) string {
	switch {
	case d.Import != nil:
		about := d.Import.Account
		if d.Import.Wallet.Source != "" {
			about = strings.TrimSuffix(d.Import.Wallet.String(), "/")
		}
		return fmt.Sprintf("%s from %s, lines: %d", strings.TrimSpace(string(d.Import.Subject)+" "+about), d.Import.File, d.Import.Lines)
	case len(d.Accepted) > 0 && d.Accepted[0].Reopens:
		return "reopens " + firstOf(d.Accepted, func(a schema.Acceptance) string { return a.Exception })
	case d.Accepted != nil:
		return "accepts " + firstOf(d.Accepted, func(a schema.Acceptance) string { return a.Exception })
	case d.Match != nil:
		return fmt.Sprintf("lines: %d, operations: %d, decisions replaced: %d", len(d.Match.Lines), len(d.Match.Operations), len(d.Match.Replaces))
	case d.ManualEvents != nil:
		return firstOf(d.ManualEvents, func(s schema.ManualEvent) string {
			return strings.TrimSpace(fmt.Sprintf("%s %s in %s: %s %s", s.Operation.Kind, s.Operation.ID, s.Operation.Wallet(s.Wallet), s.Step, s.Amount))
		})
	case d.Opening != nil:
		return fmt.Sprintf("%s had %s available at %s, holds: %d", d.Opening.Wallet, d.Opening.Available, d.Opening.At, len(d.Opening.Holds))
	case d.Void != nil && d.Void.SecretID != "":
		return fmt.Sprintf("secret %s from %s to %s", d.Void.SecretID, d.Void.From, d.Void.To)
	case d.Void != nil:
		return firstOf(d.Void.Positions, schema.Position.String)
	case d.Fees != nil:
		return fmt.Sprintf("%s %s from %s: %s + %s%%", d.Fees.Source, d.Fees.Kind, d.Fees.From, d.Fees.Fixed, d.Fees.Rate)
	case d.Close != nil:
		return fmt.Sprintf("%s at position %s, open exceptions: %d, unchecked days: %d", d.Close.Month, d.Close.Position, d.Close.OpenExceptions, d.Close.UncheckedDays)
	case d.Settings != nil:
		return fmt.Sprintf("window of %d business days", d.Settings.Window)
	default:
		return "undoes " + strings.Join(d.Undone(), ", ")
	}
}

// firstOf describes the first few of a list.
func firstOf[T any](list []T, describe func(T) string) string {
	const shown = 3
	var parts []string
	for _, item := range list[:min(len(list), shown)] {
		parts = append(parts, describe(item))
	}
	if len(list) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(list)-shown))
	}
	return strings.Join(parts, ", ")
}
