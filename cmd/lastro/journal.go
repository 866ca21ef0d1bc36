package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) journalCommand() *cobra.Command {
	var filter books.EntryFilter
	var reference string
	var known knownAt
	command := &cobra.Command{
		Use:   "journal",
		Short: "List entries, a posting to a row",
		Long: `List entries in the order in which the money moved, a posting to a row.

A debit is positive, so money coming into a wallet is positive, and each entry sums to zero.
A correction is a new entry that names the one it reverses.`,
		Example: "  lastro journal --wallet principal --from 2026-09-01 --to 2026-09-30\n  lastro journal --reference pedido-12345",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withView(command.Context(), filter.Wallets, known, func(_ *workspace, view *books.View) (err error) {
				if reference != "" {
					if filter.Operations, err = relatedRows(view, reference); err != nil {
						return err
					}
				}
				return a.print(sheet.Report{
					Facts:  []sheet.Fact{positionFact(view), zoneFact()},
					Tables: []sheet.Table{journalTable(view, filter)},
				})
			})
		},
	}
	walletFlags(command, &filter.Wallets)
	periodFlags(command, &filter.Days)
	command.Flags().StringVar(&reference, "reference", "", "only this provider's `id`, end-to-end id or order reference, with its refunds and disputes")
	knownAtFlag(command, &known)
	return command
}

// relatedRows returns the operations that a reference names, and the claims on them.
func relatedRows(view *books.View, reference string) (rows []int64, err error) {
	named, err := view.Resolve(reference)
	if err != nil {
		return nil, err
	}
	if len(named.All) == 0 {
		return nil, fmt.Errorf("nothing in the books has the id or reference %q", reference)
	}
	_, claims, err := view.Related(slices.DeleteFunc(slices.Clone(named.All), func(o books.Operation) bool { return o.Kind.IsClaim() }))
	for _, operation := range append(named.All, claims...) {
		rows = append(rows, operation.Row)
	}
	return rows, err
}

func journalTable(view *books.View, filter books.EntryFilter) sheet.Table {
	return sheet.Table{
		Key:   "postings",
		Empty: "No entries.",
		Columns: slices.Concat(
			sheet.Columns("at", "entry", "movement", "operation", "environment", "account", "amount", "reverses"),
			sheet.WideColumns("source", "wallet", "reference", "end_to_end_id", "booked", "position", "known"),
		),
		Rows: func(yield func([]sheet.Cell, error) bool) {
			var row []sheet.Cell
			for entry, err := range view.Entries(filter) {
				var reverses string
				if err == nil && entry.Reversal {
					reverses, err = view.Reverses(&entry)
				}
				if err != nil {
					yield(nil, err)
					return
				}
				id, position := entry.ID(), entry.Position.String()
				for _, p := range entry.Postings {
					row = append(row[:0],
						sheet.Instant(entry.At), sheet.Text(id), sheet.Text(entry.Movement), sheet.Text(entry.Operation.ID),
						sheet.Text(p.Wallet.Environment), sheet.Text(p.Account.FullName(p.Wallet)), sheet.Money(p.Amount), sheet.Text(reverses),
						sheet.Text(p.Wallet.Source), sheet.Text(p.Wallet.Name), sheet.Text(entry.Reference), sheet.Text(entry.EndToEndID),
						sheet.Day(entry.Booked), sheet.Text(position), sheet.Instant(entry.Known),
					)
					if !yield(row, nil) {
						return
					}
				}
			}
		},
	}
}
