package main

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/explain"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) replayCommand() *cobra.Command {
	var from, to string
	command := &cobra.Command{
		Use:   "replay",
		Short: "Step through the log: each record, its entries and the running balance",
		Long: `Step through the log, showing each record, what its entries did to each wallet, and that
wallet's balance just after. It works from the log alone, and neither reads nor changes the books.

--from and --to are inclusive. Each is a position, or a time or date at which records were appended.`,
		Example: "  lastro replay --from 1040:0 --to 1042:7\n  lastro replay --from 2026-09-30 --to 2026-09-30 --format csv",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			return a.withWorkspace(ctx, visiting, func(w *workspace) error {
				first, last, err := replayBounds(ctx, w.log, from, to)
				if err != nil {
					return err
				}
				return explain.Replay(ctx, w.log, first, last, a.progressBar("replaying"), func(steps iter.Seq2[explain.Replayed, error]) error {
					return a.print(sheet.Report{Facts: []sheet.Fact{zoneFact()}, Tables: []sheet.Table{stepsTable(steps)}})
				})
			})
		},
	}
	command.Flags().StringVar(&from, "from", "", "the first `position` or time (default the log's start)")
	command.Flags().StringVar(&to, "to", "", "the last `position` or time (default the log's end)")
	return command
}

func replayBounds(ctx context.Context, log schema.Log, from, to string) (first, last schema.Position, err error) {
	if day, notDay := ledger.ParseDay(from); notDay == nil {
		from = day.Start().String()
	}
	// A time leads to the first record appended at or after it; one step on, to the first that is past it.
	bound := func(flag, text string, fallback schema.Position, step int) (schema.Position, error) {
		if text == "" {
			return fallback, nil
		}
		if position, notPosition := schema.ParsePosition(text); notPosition == nil {
			return position, nil
		}
		instant, err := ledger.ParseInstant(text)
		if err != nil {
			return 0, usagef("%s: %w, nor a log position such as 1042:7", flag, err)
		}
		position, err := explain.FirstAppended(ctx, log, instant+ledger.Instant(step))
		return position - schema.Position(step), err
	}
	if first, err = bound("--from", from, 0, 0); err != nil {
		return 0, 0, err
	}
	// Times with no record between them leave last just short of first.
	if last, err = bound("--to", to, math.MaxInt64, 1); err == nil && last+1 < first {
		err = usagef("--to %s is before --from %s", to, from)
	}
	return first, last, err
}

func stepsTable(steps iter.Seq2[explain.Replayed, error]) sheet.Table {
	columns := slices.Concat(
		sheet.Columns("position", "appended", "record", "id", "movement"), sheet.WalletColumns(),
		sheet.Columns("available_change", "held_change", "available", "held"),
		sheet.WideColumns("entry", "reversal", "at", "gross", "fee", "split", "author"),
	)
	return sheet.Table{Key: "steps", Empty: "No records there.", Columns: columns, Rows: func(yield func([]sheet.Cell, error) bool) {
		for step, err := range steps {
			if err != nil {
				yield(nil, err)
				return
			}
			what, id := string(step.Kind), step.ID
			if step.Kind == schema.KindDelivery {
				what, id = string(step.Key.Kind)+" "+string(step.Event.Step), step.Key.ID
			}
			row := make([]sheet.Cell, len(columns))
			filled := copy(row, []sheet.Cell{positionCell(step.Position), sheet.Instant(step.Appended), sheet.Text(what), sheet.Text(id)})
			row[len(row)-1] = sheet.Text(step.Author)
			if step.Changes == nil && !yield(row, nil) {
				return
			}
			for _, m := range step.Changes {
				copy(row[filled:], slices.Concat([]sheet.Cell{sheet.Text(m.Entry.Movement)}, sheet.Wallet(m.Balance.Wallet), []sheet.Cell{
					sheet.Money(m.Effect.Available), sheet.Money(m.Effect.Held), sheet.Money(m.Balance.Available), sheet.Money(m.Balance.Held),
					sheet.Text(m.Entry.ID()), sheet.Flag(m.Entry.Reversal), sheet.Instant(m.Entry.At),
					sheet.Money(m.Effect.Gross), sheet.Money(m.Effect.Fee), sheet.Money(m.Effect.Split),
				}))
				if !yield(row, nil) {
					return
				}
			}
		}
	}}
}
