package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/decide"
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
of its event, on either channel, whenever it comes. lastro explain shows positions and secrets' ids.
lastro undo takes a void back.`,
		Example: `  lastro void 1042:7 --reason "a test sent to production"
  lastro void --secret 9f86d081 --from 2026-09-14T10:00:00-03:00 --to 2026-09-14 --reason "the secret leaked"`,
	}, func(ctx context.Context, w *workspace, by decide.By, args []string) (decide.Decided, error) {
		for _, arg := range args {
			position, err := schema.ParsePosition(arg)
			if err != nil {
				return decide.Decided{}, usageError{err}
			}
			void.Positions = append(void.Positions, position)
		}
		// A date starts the period at its beginning, not at its end.
		if day, err := ledger.ParseDay(from); err == nil {
			void.From = day.Start()
		} else if err := void.From.UnmarshalText([]byte(from)); err != nil {
			return decide.Decided{}, usagef("--from: %w", err)
		}
		decided, err := a.decisions(w, 0).Void(ctx, by, void)
		if err == nil && !by.DryRun {
			fmt.Fprintf(a.stderr, "Deliveries disowned: %d\n", decided.Voided)
		}
		if decided.StillBooked != nil {
			fmt.Fprintf(a.stderr, "Other deliveries keep money of the same operation in the books. If they are wrong too, void them: %s\n",
				strings.Trim(fmt.Sprint(decided.StillBooked), "[]"))
		}
		return decided, err
	})
	command.Flags().StringVar(&void.SecretID, "secret", "", "the secret's `id`, never the secret itself")
	command.Flags().StringVar(&void.Source, "source", "", "only what came under this `source`")
	command.Flags().StringVar(&from, "from", "", "the first `time` of receipt: RFC 3339, or a date for its start")
	textFlag(command, &void.To, "to", "the last `time` of receipt: RFC 3339, or a date for its end (default now)")
	return command
}
