package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/export"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/text"
)

func (a *app) exportCommand() *cobra.Command {
	return parent("export", "Write the books for an accountant or an auditor",
		a.exportJournalCommand(),
		a.exportWorkbookCommand(),
		a.exportAuditCommand(),
	)
}

func (a *app) exportJournalCommand() *cobra.Command {
	var scope reportScope
	var options export.Options
	var as string
	forms := []string{"hledger", string(sheet.CSV), string(sheet.BrazilianCSV), "ofx"}
	command := &cobra.Command{
		Use:   "journal",
		Short: "Write the entries for hledger, an accounting package or as a wallet's OFX",
		Long: `Write the entries to stdout, by booking day.

  hledger      a plain-text journal, which ledger reads too
  csv, csv-br  a row for each debit and credit, in the [account_codes] of ` + config.FileName + `
  ofx          one wallet's available balance, as a bank statement`,
		Example: `  lastro export journal --as hledger > lastro.journal
  lastro export journal --as csv-br --month 2026-09 > lancamentos.csv
  lastro export journal --as ofx --month 2026-09 --wallet principal > principal.ofx`,
		RunE: func(command *cobra.Command, _ []string) error {
			if !slices.Contains(forms, as) {
				return usagef("--as must be one of %v", forms)
			}
			if as == string(sheet.CSV) && a.output.Format == sheet.BrazilianCSV {
				as = string(sheet.BrazilianCSV)
			}
			options.ShowCPFs = a.output.ShowCPFs
			return a.withReporter(command, scope, func(w *workspace, reporter *report.Reporter) error {
				switch as {
				case "hledger":
					return export.Hledger(a.stdout, reporter, options)
				case "ofx":
					return export.OFX(a.stdout, reporter, options)
				}
				unmapped, err := export.CSV(a.stdout, reporter, w.config.AccountCodes, sheet.Format(as), options)
				if err == nil && len(unmapped) > 0 {
					fmt.Fprintf(a.stderr, "These accounts have no code and kept their names. Add them under [account_codes] in %s:\n", config.FileName)
					for _, account := range unmapped {
						fmt.Fprintf(a.stderr, "  %q\n", account)
					}
				}
				return err
			})
		},
	}
	command.Flags().StringVar(&as, "as", "", "the file's `form`: hledger, csv, csv-br or ofx")
	_ = command.RegisterFlagCompletionFunc("as", cobra.FixedCompletions(forms, cobra.ShellCompDirectiveNoFileComp))
	command.Flags().BoolVar(&options.BroughtForward, "brought-forward", false, "start with the balances before the period")
	languageFlag(command, &options.Language, "the narratives in CSV and OFX")
	reportFlags(command, &scope)
	return command
}

func (a *app) exportWorkbookCommand() *cobra.Command {
	var scope reportScope
	var language text.Language
	var output string
	command := &cobra.Command{
		Use:     "workbook [MONTH]",
		Short:   "Write a month's reports as one XLSX file",
		Example: "  lastro export workbook 2026-09\n  lastro export workbook --from 2026-07-01 --to 2026-09-30 --language en --output q3.xlsx",
		RunE: func(command *cobra.Command, args []string) (err error) {
			if len(args) > 0 {
				if scope.month != 0 {
					return usagef("give the month once")
				}
				if scope.month, err = ledger.ParseMonth(args[0]); err != nil {
					return usageError{err}
				}
			}
			return a.withReporter(command, scope, func(_ *workspace, reporter *report.Reporter) error {
				output = cmp.Or(output, reporter.FileName("")+".xlsx")
				err := writePrivately(output, func(file *os.File) error { return reporter.WriteWorkbook(file, language, a.output.ShowCPFs) })
				return a.show(sheet.Facts().Text("file", output).Flag("closed", reporter.Close != nil).Position(reporter.View.Position).Report(), err)
			})
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default lastro-MONTH.xlsx)")
	languageFlag(command, &language, "the headings")
	reportFlags(command, &scope)
	return command
}
