package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/reconcile/export"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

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
