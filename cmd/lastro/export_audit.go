package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/mod/sumdb/note"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) exportAuditCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "audit MONTH",
		Short: "Write the file from which an auditor recomputes a closed month",
		Long: `Write the file from which an auditor recomputes a closed month, then check it as they will.

It holds the bodies that the month needs, with their payers' names and CPFs. Of every other
record it holds only the header and a digest. The auditor runs lastro verify audit.`,
		Example: "  lastro export audit 2026-09\n  lastro export audit 2026-09 --output /media/auditor/september.audit",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			month, err := ledger.ParseMonth(args[0])
			if err != nil {
				return usageError{err}
			}
			if output == "" {
				output = "lastro-" + month.String() + ".audit"
			}
			err = a.withWorkspace(ctx, visiting, func(w *workspace) error {
				return writePrivately(output, func(file *os.File) error { return a.signer(w).Export(ctx, file, month) })
			})
			if err != nil {
				return err
			}
			keys, err := a.auditKeys().Verifiers()
			if err != nil {
				return err
			}
			return a.checkAudit(command, output, keys, nil)
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default lastro-MONTH.audit)")
	return command
}

func (a *app) verifyAuditCommand() *cobra.Command {
	var given trust
	command := &cobra.Command{
		Use:   "audit FILE",
		Short: "Check an audit file and recompute its month, with no data folder",
		Long: `Check a file from lastro export audit against the ledger's public key, recompute its month
from the bodies in it, and compare every total with the close's. It exits 3 if anything differs.`,
		Example: "  lastro verify audit lastro-2026-09.audit --key lastro.pub",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			keys, kept, err := given.read()
			if err != nil {
				return err
			}
			return a.checkAudit(command, args[0], keys, kept)
		},
	}
	trustFlags(command, &given)
	_ = command.MarkFlagRequired("key")
	return command
}

func (a *app) checkAudit(command *cobra.Command, path string, keys []note.Verifier, kept []string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	found, err := audit.CheckExport(command.Context(), file, keys, kept, a.progressBar("recomputing"))
	if err != nil {
		return err
	}
	report := sheet.Report{Facts: []sheet.Fact{{Key: "file", Value: sheet.Text(path)}}}
	if found.Month != 0 {
		report.Facts, report.Tables = append(report.Facts, auditFacts(&found)...), append(lossTables(found.Losses), auditTables(&found)...)
	}
	return a.printVerdict(report, found.Differences)
}

func auditFacts(found *audit.Audit) []sheet.Fact {
	opening := "none: this is the first close, and all before it is recomputed"
	if found.RestsOn != 0 {
		opening = "as recorded by the closes up to " + found.RestsOn.String() + ", and not recomputed here"
	}
	rules := books.Version()
	if found.WrittenUnder != "" {
		rules += "; the file was written under other rules: " + found.WrittenUnder
	}
	return slices.Concat([]sheet.Fact{
		{Key: "month", Value: sheet.Month(found.Month)},
		{Key: "from", Value: sheet.Day(found.Days.From)},
		{Key: "to", Value: sheet.Day(found.Days.To)},
		zoneFact(),
		{Key: "opening_figures", Value: sheet.Text(opening)},
		{Key: "recomputed_under", Value: sheet.Text(rules)},
		{Key: "signer", Value: sheet.Text(found.Signer)},
	}, headFacts(found.Head), []sheet.Fact{
		{Key: "bodies_shown", Value: sheet.Count(found.Shown)},
		{Key: "bodies_withheld", Value: sheet.Count(found.Withheld)},
		{Key: "deliveries_withheld_after_the_month", Value: sheet.Count(found.WithheldLater)},
	}, tallyFacts("checkpoints", found.Checkpoints))
}

func auditTables(found *audit.Audit) []sheet.Table {
	return []sheet.Table{{
		Key:     "movements",
		Empty:   "No money moved.",
		Columns: append(sheet.WalletColumns(), sheet.Columns("movement", "gross", "fee", "split", "available", "held")...),
		Rows: sheet.RowsOf(found.Movements, func(m *audit.AuditedMovement) []sheet.Cell {
			return append(sheet.Wallet(m.Wallet), sheet.Text(m.Movement),
				sheet.Money(m.Gross), sheet.Money(m.Fee), sheet.Money(m.Split), sheet.Money(m.Available), sheet.Money(m.Held))
		}),
	}, {
		Key:     "wallets",
		Empty:   "No wallets.",
		Columns: append(sheet.WalletColumns(), sheet.Columns("opening_available", "opening_held", "available", "held")...),
		Rows: sheet.RowsOf(found.Wallets, func(w *audit.AuditedWallet) []sheet.Cell {
			return append(sheet.Wallet(w.Opening.Wallet),
				sheet.Money(w.Opening.Available), sheet.Money(w.Opening.Held), sheet.Money(w.Closing.Available), sheet.Money(w.Closing.Held))
		}),
	}}
}
