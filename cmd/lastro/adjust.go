package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
)

func (a *app) adjustCommand() *cobra.Command {
	return parent("adjust", "Book what no webhook announced",
		a.openingCommand(), a.transferCommand(), a.correctionCommand(), a.eventCommand())
}

// adjusting is deciding for a decision that names a wallet.
func (a *app) adjusting(command *cobra.Command, run decider) *cobra.Command {
	var isNew bool
	newWalletFlag(command, &isNew)
	return a.deciding(command, func(ctx context.Context, w *workspace, by decide.By, args []string) (decide.Decided, error) {
		by.NewWallet = isNew
		return run(ctx, w, by, args)
	})
}

func newWalletFlag(command *cobra.Command, isNew *bool) {
	command.Flags().BoolVar(isNew, "new-wallet", false, "add the wallet, which no webhook or pull has named")
}

func atFlag(command *cobra.Command, at *ledger.Instant) {
	textFlag(command, at, "at", "the `time`: RFC 3339, or a date for its end")
	required(command, "at")
}

func (a *app) openingCommand() *cobra.Command {
	var opening ledger.Opening
	command := a.adjusting(&cobra.Command{
		Use:   "opening",
		Short: "State what a wallet had when its books begin",
		Long: `State what a wallet had at an instant. That replaces everything dated earlier, so an old webhook
that comes later changes no balance after it, and refunds of older payments raise nothing.`,
		Example: `  lastro adjust opening --source loja --wallet principal --at 2026-08-31 --available 5230.10 --reason "August's statement"
  lastro adjust opening --source loja --wallet filial --at 2026-08-31 --available 0 --hold med:blk_81:150.00 --reason "the dashboard"`,
		Args: cobra.NoArgs,
	}, func(ctx context.Context, w *workspace, by decide.By, _ []string) (decide.Decided, error) {
		opening.Wallet = w.inSource(opening.Wallet)
		return a.decisions(w, 0).SetOpeningBalance(ctx, by, opening)
	})
	oneWalletFlags(command, &opening.Wallet)
	atFlag(command, &opening.At)
	moneyFlag(command, &opening.Available, "available", "the `amount` that was available")
	required(command, "available")
	usage := fmt.Sprintf("an open hold as `CAUSE:ID:AMOUNT`, where CAUSE is withdrawal or one of %v; may be repeated", decide.DisputeCauses())
	command.Flags().Func("hold", usage, func(text string) error {
		cause, rest, _ := strings.Cut(text, ":")
		last := strings.LastIndex(rest, ":")
		if last < 0 {
			return errors.New("write CAUSE:ID:AMOUNT, such as med:blk_81:150.00")
		}
		amount, err := parseTyped(rest[last+1:])
		opening.Holds = append(opening.Holds, ledger.NewOpenedHold(ledger.Cause(cause), rest[:last], amount))
		return err
	})
	return command
}

func (a *app) transferCommand() *cobra.Command {
	var transfer decide.Transfer
	command := a.adjusting(&cobra.Command{
		Use:     "transfer",
		Short:   "Book a transfer between two of your wallets",
		Example: `  lastro adjust transfer --source loja --from principal --to filial --amount 300.00 --at 2026-09-14 --reason "made on the dashboard"`,
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, w *workspace, by decide.By, _ []string) (decide.Decided, error) {
		transfer.To.Source, transfer.To.Environment = cmp.Or(transfer.To.Source, transfer.From.Source), transfer.From.Environment
		transfer.From, transfer.To = w.inSource(transfer.From), w.inSource(transfer.To)
		return a.decisions(w, 0).Transfer(ctx, by, transfer)
	})
	flags := command.Flags()
	flags.StringVar(&transfer.From.Source, "source", "", "the source's `name`")
	flags.StringVar(&transfer.From.Name, "from", "", "the `wallet` that sent it")
	flags.StringVar(&transfer.To.Name, "to", "", "the `wallet` that received it")
	flags.StringVar(&transfer.To.Source, "to-source", "", "that wallet's `source`, if it is another")
	flags.StringVar(&transfer.ID, "id", "", "the provider's `id` for the transfer, if it has one")
	textFlag(command, &transfer.From.Environment, "environment", "`production` or sandbox")
	moneyFlag(command, &transfer.Amount, "amount", "the `amount` received")
	moneyFlag(command, &transfer.Fee, "fee", "the `amount` that the sender paid on top")
	atFlag(command, &transfer.At)
	required(command, "source", "from", "to", "amount")
	return command
}

func (a *app) correctionCommand() *cobra.Command {
	var correction reconcile.Correction
	command := a.adjusting(&cobra.Command{
		Use:     "correction",
		Short:   "Move a wallet's available balance up or down",
		Example: `  lastro adjust correction --source loja --wallet principal --amount -29.90 --against expenses:fees:other --at 2026-09-30 --reason "monthly plan"`,
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, w *workspace, by decide.By, _ []string) (decide.Decided, error) {
		correction.Wallet = w.inSource(correction.Wallet)
		return a.decisions(w, 0).Correct(ctx, by, correction)
	})
	oneWalletFlags(command, &correction.Wallet)
	atFlag(command, &correction.At)
	moneyFlag(command, &correction.Amount, "amount", "the `amount`, negative to take money out")
	required(command, "amount")
	command.Flags().StringVar((*string)(&correction.Against), "against", string(ledger.Suspense), "the `account` on the other side")
	command.Flags().StringVar(&correction.Reference, "reference", "", "the `id` of what is corrected, so that explain finds this too")
	return command
}

func (a *app) eventCommand() *cobra.Command {
	var event decide.MissingEvent
	command := a.adjusting(&cobra.Command{
		Use:   "event KIND ID",
		Short: "Supply an operation's event whose webhook never came",
		Long: `Supply an event whose webhook never came, under the provider's id. If the webhook does come, it replaces this.
It also takes the place of an adopted line, and gives a delivered event the time, fee or loss that it lacks.

KIND is payment, deposit, refund, reversal, withdrawal (completed, failed or open),
dispute (open, won, lost or cancelled) or transfer (sent or received).`,
		Example: `  lastro adjust event dispute blk_81 --step lost --source loja --wallet principal --at 2026-09-20 --reason "the dashboard"
  lastro adjust event payment pay_7Hq2 --amount 100.00 --fee 0.99 --share filial:88.00 --source loja --wallet principal --at 2026-09-20 --reason "the dashboard"`,
		Args: cobra.ExactArgs(2),
	}, func(ctx context.Context, w *workspace, by decide.By, args []string) (decide.Decided, error) {
		event.Kind, event.ID, event.Wallet = ledger.Kind(args[0]), args[1], w.inSource(event.Wallet)
		return a.decisions(w, 0).BookEvent(ctx, by, event)
	})
	oneWalletFlags(command, &event.Wallet)
	atFlag(command, &event.At)
	figureFlag(command, &event.Amount, "amount", "the `amount`: with the fee where money comes in, without it where money goes out")
	figureFlag(command, &event.Fee, "fee", "the fee's `amount`")
	flags := command.Flags()
	flags.StringVar((*string)(&event.Step), "step", "", "`what` happened, where the kind has several steps")
	flags.Func("share", "what a payment's split sent to another wallet, as `WALLET:AMOUNT`; may be repeated", func(text string) error {
		last := strings.LastIndex(text, ":")
		if last < 1 {
			return errors.New("write WALLET:AMOUNT, such as filial:88.00")
		}
		amount, err := parseTyped(text[last+1:])
		event.Shares = append(event.Shares, ledger.Share{Wallet: text[:last], Amount: amount})
		return err
	})
	flags.StringVar(&event.Original, "original", "", "the `id` of what a refund, reversal or dispute takes from")
	flags.StringVar(&event.Reference, "reference", "", "your own `reference`, such as the order's")
	return command
}
