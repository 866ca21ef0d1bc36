package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) voidCommand() *cobra.Command {
	var void schema.Void
	var from string
	command := a.deciding(&cobra.Command{
		Use:   "void [POSITION...]",
		Short: "Disown deliveries: a test sent to production, or those of a leaked secret",
		Long: `Disown deliveries, by position or by the secret that signed them and the time they came.

They stay in the log as evidence, and their money leaves the books. A position stands for every copy
of its delivery so far. lastro explain shows positions and secrets' ids. lastro undo takes a void back.`,
		Example: `  lastro void 1042:7 --reason "a test sent to production"
  lastro void --secret 9f86d081 --from 2026-09-14T10:00:00-03:00 --to 2026-09-14 --reason "the secret leaked"`,
	}, func(ctx context.Context, w *workspace, by reconcile.By, args []string) (books.Decision, error) {
		for _, arg := range args {
			position, err := schema.ParsePosition(arg)
			if err != nil {
				return books.Decision{}, usageError{err}
			}
			void.Positions = append(void.Positions, position)
		}
		// A date starts the period at its beginning, not at its end.
		if day, err := ledger.ParseDay(from); err == nil {
			void.From = day.Start()
		} else if err := void.From.UnmarshalText([]byte(from)); err != nil {
			return books.Decision{}, usagef("--from: %w", err)
		}
		decision, covered, err := a.desk(w).Void(ctx, by, void)
		if err == nil {
			fmt.Fprintf(a.stderr, "Deliveries disowned: %d\n", covered)
		}
		return decision, err
	})
	command.Flags().StringVar(&void.SecretID, "secret", "", "the secret's `id`, never the secret itself")
	command.Flags().StringVar(&void.Source, "source", "", "only what came under this `source`")
	command.Flags().StringVar(&from, "from", "", "the first `time` of receipt: RFC 3339, or a date for its start")
	textFlag(command, &void.To, "to", "the last `time` of receipt: RFC 3339, or a date for its end (default now)")
	return command
}
