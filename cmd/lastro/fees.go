package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) feesCommand() *cobra.Command {
	return parent("fees", "Enter and list what the contract says each operation costs", append(a.actionCommands("fees"), a.listFeesCommand())...)
}

func (a *app) listFeesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the fee schedules, the latest start first",
		Example: "  lastro fees list",
		RunE: a.showBooks(new(viewScope), func(_ *workspace, view *books.View) (sheet.Report, error) {
			decisions, err := view.FeeSchedules()
			return sheet.List("schedules", decisions, func(row *sheet.Row, d *books.Decision) {
				s := cmp.Or(d.Fees, new(schema.FeeSchedule))
				row.Text("source", s.Source).Text("kind", string(s.Kind)).Day("from", s.From).Money("fixed", s.Fixed).Rate("percent", s.Rate)
				row.Figure("floor", s.Floor).Figure("cap", s.CapFigure()).Text("decision", d.ID)
			}).IfEmpty("No fee schedules, so fees are not checked. See `lastro fees set --help`.").Report(), err
		}),
	}
}
