package main

import (
	"fmt"
	"slices"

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
							sheet.Text(d.ID), sheet.Text(d.Kind), sheet.Instant(d.At), sheet.Text(d.Author), sheet.Text(d.Kind.Summarise(&d.Decision)),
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
