package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) resolveCommand() *cobra.Command {
	window := new(uint8)
	commands := []*cobra.Command{a.showCommand(window), a.acceptCommand(window), a.matchCommand(window), a.adoptCommand(window)}
	for _, command := range commands {
		windowFlag(command, window)
	}
	return parent("resolve", "Look into an exception, then accept, match, adopt or reopen it", append(commands, a.reopenCommand())...)
}

func (a *app) showCommand(window *uint8) *cobra.Command {
	return &cobra.Command{
		Use:     "show EXCEPTION",
		Short:   "Show an exception's lines and movements, and what it might be matched with",
		Example: "  lastro resolve show 3f9a1c0be27d4a58",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.withView(command.Context(), books.Selection{}, "", func(w *workspace, view *books.View) error {
				found, candidates, err := w.reconciler(*window).Find(view, args[0])
				if err != nil {
					return err
				}
				return a.print(sheet.Report{Tables: append(a.exceptionTables([]ledger.Exception{found.Exception}),
					linesTable("lines", "Its lines", found.Lines), movementsTable("items", "Its movements in the books", found.Items),
					linesTable("candidate_lines", "Unmatched lines near it", candidates.Lines),
					movementsTable("candidate_items", "Unmatched movements near it", candidates.Items),
				)})
			})
		},
	}
}

func linesTable(key, title string, lines []books.Line) sheet.Table {
	return sheet.Table{
		Key: key, Title: title, Columns: sheet.Columns("key", "date", "amount", "description", "reference", "import", "line"),
		Rows: sheet.RowsOf(lines, func(l *books.Line) []sheet.Cell {
			return []sheet.Cell{
				sheet.Text(l.Key.String()), sheet.Day(l.Day), sheet.Money(l.Amount), sheet.Text(l.Description),
				sheet.Text(l.Reference), sheet.Text(l.Import), sheet.Count(l.Number),
			}
		}),
	}
}

func movementsTable(key, title string, items []reconcile.Item) sheet.Table {
	return sheet.Table{
		Key: key, Title: title,
		Columns: slices.Concat(sheet.Columns("operation", "kind", "movement", "at", "amount", "reference", "stand_in"), sheet.WalletColumns()),
		Rows: sheet.RowsOf(items, func(i *reconcile.Item) []sheet.Cell {
			return append([]sheet.Cell{
				sheet.Text(i.Operation.ID), sheet.Text(i.Operation.Kind), sheet.Text(i.Movement), sheet.Instant(i.At),
				sheet.Money(i.Amount), sheet.Text(i.Reference), sheet.Flag(i.Manual),
			}, sheet.Wallet(i.Wallet)...)
		}),
	}
}

func (a *app) acceptCommand(window *uint8) *cobra.Command {
	return a.deciding(&cobra.Command{
		Use:     "accept EXCEPTION...",
		Short:   "Close exceptions as they are, while their causes last and their amounts do not grow",
		Example: `  lastro resolve accept 3f9a1c0be27d4a58 --reason "claimed from the provider, ticket 812"`,
		Args:    cobra.MinimumNArgs(1),
	}, func(ctx context.Context, w *workspace, by decide.By, ids []string) (decide.Decided, error) {
		return a.decisions(w, *window).Accept(ctx, by, ids...)
	})
}

func (a *app) reopenCommand() *cobra.Command {
	return a.deciding(&cobra.Command{
		Use:     "reopen EXCEPTION...",
		Short:   "Open accepted exceptions again",
		Long:    "Open accepted exceptions again. A match or an adoption is taken back with lastro undo.",
		Example: `  lastro resolve reopen 3f9a1c0be27d4a58 --reason "the provider refused the claim"`,
		Args:    cobra.MinimumNArgs(1),
	}, func(ctx context.Context, w *workspace, by decide.By, ids []string) (decide.Decided, error) {
		return a.decisions(w, 0).Reopen(ctx, by, ids...)
	})
}

func (a *app) matchCommand(window *uint8) *cobra.Command {
	var pairing decide.Pairing
	var operations []string
	command := a.deciding(&cobra.Command{
		Use:   "match [EXCEPTION...]",
		Short: "Say that lines and operations are the same money",
		Long: `Say that lines and operations are the same money.

The exceptions give their lines unless --line is used, and their operations unless --operation is.
If the amounts differ, an amount_mismatch follows. A line that was adopted gives way to the operation.`,
		Example: `  lastro resolve match 3f9a1c0be27d4a58 81be44d09c1f7e23 --reason "posted three days late"
  lastro resolve match --line 5d41402abc4b2a76b9719d911017c592 --operation pay_7Hq2 --reason "the payer's receipt"`,
	}, func(ctx context.Context, w *workspace, by decide.By, ids []string) (decide.Decided, error) {
		pairing.Operations = operations
		pairing.Exceptions = ids
		return a.decisions(w, *window).Match(ctx, by, pairing)
	})
	command.Flags().Func("line", "a line's `key`, from resolve show; may be repeated", func(text string) error {
		pairing.Lines = append(pairing.Lines, schema.LineKey{})
		return pairing.Lines[len(pairing.Lines)-1].UnmarshalText([]byte(text))
	})
	command.Flags().StringArrayVar(&operations, "operation", nil, "an operation's `id`, or KIND:ID; may be repeated")
	command.Flags().StringArrayVar(&pairing.Replaces, "replaces", nil, "an adjustment's `decision` that the operations make redundant")
	return command
}

func (a *app) adoptCommand(window *uint8) *cobra.Command {
	var adoption decide.Adoption
	command := a.deciding(&cobra.Command{
		Use:   "adopt EXCEPTION...",
		Short: "Book statement lines that the books lack, or their difference from the books",
		Long: `Book the lines of missing_in_books exceptions, or the difference of a statement's amount_mismatch.

Lines with one id are one operation, across wallets. If a line's webhook comes later, it replaces
the adoption. Where it fits several, reconcile raises counted_twice, and resolve match settles that.`,
		Example: `  lastro resolve adopt 3f9a1c0be27d4a58 --reason "webhook lost in the outage"
  lastro resolve adopt 81be44d09c1f7e23 --against income:other --reason "referral commission"`,
		Args: cobra.MinimumNArgs(1),
	}, func(ctx context.Context, w *workspace, by decide.By, ids []string) (decide.Decided, error) {
		adoption.Exceptions = ids
		return a.decisions(w, *window).Adopt(ctx, by, adoption)
	})
	command.Flags().StringVar((*string)(&adoption.As), "as", "", fmt.Sprintf("the `kind`, one of %v; by default the line's words decide", decide.AdoptionKinds()))
	command.Flags().StringVar((*string)(&adoption.Against), "against", "", "book it as a correction against this `account`")
	return command
}
