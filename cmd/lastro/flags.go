package main

import (
	"cmp"
	"encoding"
	"os"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
)

// textValue is a flag's target that reads and writes itself: a day, an instant, a month, a position.
type textValue interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

// textFlag adds a flag whose default is what its target holds now.
func textFlag(command *cobra.Command, target textValue, name, usage string) {
	command.Flags().TextVar(target, name, target, usage)
}

// amountFlag adds a flag for an amount as a person types it.
func amountFlag(command *cobra.Command, target *ledger.Figure, name, usage string) {
	command.Flags().Func(name, usage, func(typed string) error {
		amount, err := decide.ParseAmount(typed)
		*target = ledger.Given(amount)
		return err
	})
}

// walletFlags adds the flags that narrow a command to some wallets.
func walletFlags(command *cobra.Command, selection *books.Selection) {
	command.Flags().StringVar(&selection.Source, "source", "", "the source's `name`")
	command.Flags().StringVar(&selection.Name, "wallet", "", "the wallet's `name`: a sub-account, principal, or the provider's account id")
	textFlag(command, &selection.Environment, "environment", "`production` or sandbox")
}

// periodFlags adds --from and --to, and refuses a period that ends before it starts.
func periodFlags(command *cobra.Command, period *books.Period) {
	textFlag(command, &period.From, "from", "the first `day`, such as 2026-09-01")
	textFlag(command, &period.To, "to", "the last `day`, inclusive")
	command.PreRunE = func(*cobra.Command, []string) error {
		if period.To != 0 && period.To < period.From {
			return usagef("--to %s is before --from %s", period.To, period.From)
		}
		return nil
	}
}

// applyMonth makes a period the days of --month, if that was given.
func applyMonth(month ledger.Month, period *books.Period) error {
	switch {
	case month == 0:
	case *period != books.Period{}:
		return usagef("give a month, or --from and --to, but not both")
	default:
		*period = books.MonthPeriod(month)
	}
	return nil
}

// knownAt is the value of --known-at.
type knownAt string

func knownAtFlag(command *cobra.Command, known *knownAt) {
	command.Flags().StringVar((*string)(known), "known-at", "", "use only what the log held at this `position` or time")
}

// rewind returns the view as it stood then.
func (k knownAt) rewind(view *books.View) (*books.View, error) {
	if k == "" {
		return view, nil
	}
	position, err := view.ParsePosition(string(k))
	if err != nil {
		return nil, usagef("--known-at: %w", err)
	}
	return view.KnownAt(position)
}

// authorFlag adds --author, for commands that record a decision.
func authorFlag(command *cobra.Command, author *string) {
	command.Flags().StringVar(author, "author", cmp.Or(os.Getenv("LASTRO_AUTHOR"), systemUser()), "the `name` to record (or LASTRO_AUTHOR)")
}

func required(command *cobra.Command, flags ...string) {
	for _, name := range flags {
		_ = command.MarkFlagRequired(name) // it fails only for a flag that does not exist
	}
}

// windowFlag adds --window, for commands that match.
func windowFlag(command *cobra.Command, days *uint8) {
	command.Flags().Uint8Var(days, "window", 0, "for a look, other business `days` than lastro settings has for how late a line may be dated")
}

func newWalletFlag(command *cobra.Command, isNew *bool) {
	command.Flags().BoolVar(isNew, "new-wallet", false, "add the wallet, which no webhook or pull has named")
}
