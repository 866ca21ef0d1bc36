package main

import (
	"cmp"
	"context"
	"iter"
	"math"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/explain"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) replayCommand() *cobra.Command {
	var from, to string
	var fromLog bool
	command := &cobra.Command{
		Use:   "replay",
		Short: "Step through the log: each record, its entries and the running balance",
		Long: `Step through the log, showing each record, what its entries did to each wallet, and that
wallet's balance just after. The entries are the books'. With --log-only they are made again from the log's start,
which takes as long as a rebuild, and the books are neither read nor changed.

--from and --to are inclusive. Each is a position, or a time or date at which records were appended.`,
		Example: "  lastro replay --from 1040:0 --to 1042:7\n  lastro replay --from 2026-09-30 --to 2026-09-30 --format csv",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace, _ []string) error {
			first, last, err := replayBounds(ctx, w.log, from, to)
			if err != nil {
				return err
			}
			show := func(view *books.View) error {
				return a.print(sheet.Facts().Zone().Report(stepsTable(explain.Replay(ctx, w.log, view, first, last))))
			}
			if !fromLog {
				return w.reconciler(0).WithView(ctx, show)
			}
			end, err := w.log.End(ctx)
			if err != nil {
				return err
			}
			return projector.Scratch{Log: w.log, End: min(end, last.Sequence()), Progress: a.progressBar("replaying")}.With(ctx, show)
		}),
	}
	command.Flags().StringVar(&from, "from", "", "the first `position` or time (default the log's start)")
	command.Flags().StringVar(&to, "to", "", "the last `position` or time (default the log's end)")
	command.Flags().BoolVar(&fromLog, "log-only", false, "work from the log alone, and not from the books")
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

// stepsTable has a row for each change to a wallet, and one for a record that made none.
func stepsTable(steps iter.Seq2[explain.Replayed, error]) sheet.Table {
	type line struct {
		explain.Replayed
		explain.WalletChange
	}
	lines := func(yield func(line, error) bool) {
		for step, err := range steps {
			if step.Changes == nil && !yield(line{Replayed: step}, err) {
				return
			}
			for _, change := range step.Changes {
				if !yield(line{step, change}, err) {
					return
				}
			}
		}
	}
	noRecord, noEntry := new(schema.StoredRecord), new(books.Entry)
	return sheet.Stream("steps", lines, func(row *sheet.Row, l *line) {
		record, entry := cmp.Or(l.StoredRecord, noRecord), cmp.Or(l.Entry, noEntry)
		what, id := string(record.Kind), record.ID
		if record.Kind == schema.KindDelivery {
			what, id = string(l.Key.Kind)+" "+string(l.Event.Step), l.Key.ID
		}
		row.Position(record.Position).Instant("appended", record.Appended).Text("record", what).Text("id", id)
		row.When(l.Entry != nil).Text("movement", string(entry.Movement)).Wallet(l.Balance.Wallet)
		row.Money("available_change", l.Effect.Available).Money("held_change", l.Effect.Held)
		row.Money("available", l.Balance.Available).Money("held", l.Balance.Held)
		row.Wide().Text("entry", entry.ID()).Flag("reversal", entry.Reversal).Instant("at", entry.At)
		row.Money("gross", l.Effect.Gross).Money("fee", l.Effect.Fee).Money("split", l.Effect.Split).Always().Text("author", record.Author)
	}).IfEmpty("No records there.")
}
