package main

import (
	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) feesCommand() *cobra.Command {
	return parent("fees", "Enter and list what the contract says each operation costs", append(a.actionCommands("fees"), a.listFeesCommand())...)
}

func (a *app) listFeesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the fee schedules, the latest start first",
		Example: "  lastro fees list",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withView(command.Context(), books.Selection{}, "", func(_ *workspace, view *books.View) error {
				decisions, err := view.FeeSchedules()
				if err != nil {
					return err
				}
				return a.print(sheet.Report{Tables: []sheet.Table{{
					Key: "schedules", Empty: "No fee schedules, so fees are not checked. See `lastro fees set --help`.",
					Columns: sheet.Columns("source", "kind", "from", "fixed", "percent", "floor", "cap", "decision"),
					Rows: sheet.RowsOf(decisions, func(d *books.Decision) []sheet.Cell {
						s := d.Fees
						return []sheet.Cell{
							sheet.Text(s.Source), sheet.Text(s.Kind), sheet.Day(s.From), sheet.Money(s.Fixed), sheet.Rate(s.Rate),
							sheet.Figure(s.Floor), sheet.Figure(s.CapFigure()), sheet.Text(d.ID),
						}
					}),
				}}})
			})
		},
	}
}
