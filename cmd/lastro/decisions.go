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
		RunE: a.showBooks(new(viewScope), func(_ *workspace, view *books.View) (sheet.Report, error) {
			decisions, err := view.Decisions()
			decisions = slices.DeleteFunc(slices.Clone(decisions), func(d books.Decision) bool { return kind != "" && string(d.Kind) != kind })
			return viewFacts(view).Report(sheet.List("decisions", decisions, func(row *sheet.Row, d *books.Decision) {
				row.Text("id", d.ID).Text("kind", string(d.Kind)).Instant("at", d.At).Text("author", d.Author)
				row.Text("what", d.Kind.Summarise(&d.Decision)).Text("reason", d.Reason).Text("undone_by", d.UndoneBy).Wide().Position(d.Position)
			}).IfEmpty("No decisions.")), err
		}),
	}
	command.Flags().StringVar(&kind, "kind", "", fmt.Sprintf("only one `kind`, of %v", schema.DecisionKinds()))
	return command
}
