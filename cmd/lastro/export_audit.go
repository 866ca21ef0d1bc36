package main

import (
	"cmp"
	"os"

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
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			month, err := ledger.ParseMonth(args[0])
			if err != nil {
				return usageError{err}
			}
			output = cmp.Or(output, "lastro-"+month.String()+".audit")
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
		RunE: func(command *cobra.Command, args []string) error {
			keys, kept, err := given.read()
			if err != nil {
				return err
			}
			return a.checkAudit(command, args[0], keys, kept)
		},
	}
	trustFlags(command, &given)
	required(command, "key")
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
	report := sheet.Facts().Text("file", path).Report()
	if found.Month != 0 {
		addAuditFacts(report.Facts, &found)
		report.Tables = append(lossTables(found.Losses), auditTables(&found)...)
	}
	return a.printVerdict(report, found.Differences)
}

func addAuditFacts(facts *sheet.Row, found *audit.Audit) {
	opening := "none: this is the first close, and all before it is recomputed"
	if found.RestsOn != 0 {
		opening = "as recorded by the closes up to " + found.RestsOn.String() + ", and not recomputed here"
	}
	rules := books.Version()
	if found.WrittenUnder != "" {
		rules += "; the file was written under other rules: " + found.WrittenUnder
	}
	facts.Month("month", found.Month).Day("from", found.Days.From).Day("to", found.Days.To).Zone()
	facts.Text("opening_figures", opening).Text("recomputed_under", rules).Text("signer", found.Signer)
	addHead(facts, found.Head).Count("bodies_shown", found.Shown).Count("bodies_withheld", found.Withheld)
	facts.Count("deliveries_withheld_after_the_month", found.WithheldLater)
	addTally(facts, "checkpoints", found.Checkpoints)
}

func auditTables(found *audit.Audit) []sheet.Table {
	movements := sheet.List("movements", found.Movements, func(row *sheet.Row, m *audit.AuditedMovement) {
		row.Wallet(m.Wallet).Text("movement", string(m.Movement)).Money("gross", m.Gross).Money("fee", m.Fee).Money("split", m.Split)
		row.Money("available", m.Available).Money("held", m.Held)
	})
	wallets := sheet.List("wallets", found.Wallets, func(row *sheet.Row, w *audit.AuditedWallet) {
		row.Wallet(w.Opening.Wallet).Money("opening_available", w.Opening.Available).Money("opening_held", w.Opening.Held)
		row.Money("available", w.Closing.Available).Money("held", w.Closing.Held)
	})
	return []sheet.Table{movements.IfEmpty("No money moved."), wallets.IfEmpty("No wallets.")}
}
