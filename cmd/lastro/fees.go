package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) feesCommand() *cobra.Command {
	return parent("fees", "Enter and list what the contract says each operation costs", a.setFeesCommand(), a.listFeesCommand())
}

func (a *app) setFeesCommand() *cobra.Command {
	var schedule schema.FeeSchedule
	command := a.deciding(&cobra.Command{
		Use:   "set KIND",
		Short: "Enter what one kind of operation costs from a day on",
		Long: fmt.Sprintf(`Enter what one kind of operation costs from a day on. KIND is one of %v.

The fee is the fixed part plus the percentage, rounded either way, within the floor and the cap.
reconcile raises fee_mismatch for any other. It holds until a schedule with a later day.`, decide.FeeKinds()),
		Example: "  lastro fees set payment --source loja --from 2026-09-01 --percent 0.99 --floor 0.50\n" +
			"  lastro fees set withdrawal --source loja --from 2026-09-01 --fixed 2.50",
		Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, w *workspace, by decide.By, args []string) (decide.Decided, error) {
		schedule.Kind = ledger.Kind(args[0])
		return a.decisions(w, 0).SetFees(ctx, by, schedule)
	})
	command.Flags().StringVar(&schedule.Source, "source", "", "the source's `name`")
	textFlag(command, &schedule.From, "from", "the first `day` on which it holds")
	moneyFlag(command, &schedule.Fixed, "fixed", "the fixed `amount`")
	figureFlag(command, &schedule.Floor, "floor", "the least `amount` charged")
	moneyFlag(command, &schedule.Cap, "cap", "the greatest `amount` charged; 0 means no cap")
	command.Flags().Func("percent", "the `percentage` of the amount, with up to four decimals, such as 0.995", func(text string) (err error) {
		schedule.Rate, err = ledger.ParsePercent(text)
		return err
	})
	required(command, "source", "from")
	command.MarkFlagsOneRequired("fixed", "percent")
	return command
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
