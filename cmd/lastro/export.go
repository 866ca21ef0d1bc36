package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/reconcile/export"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/text"
)

func (a *app) exportCommand() *cobra.Command {
	return parent("export", "Write the books for an accountant or an auditor",
		a.exportJournalCommand(),
		a.exportWorkbookCommand(),
		a.exportSellersCommand(),
		a.exportSellerCommand(),
		a.exportAuditCommand(),
	)
}

func (a *app) exportJournalCommand() *cobra.Command {
	var scope reportScope
	var flagged export.Company
	asked := export.Journal{Options: export.Options{Language: text.Portuguese}}
	var forms []string
	for _, form := range export.Forms() {
		forms = append(forms, string(form))
	}
	command := &cobra.Command{
		Use:   "journal",
		Short: "Write the entries for hledger, an accounting package or as a wallet's OFX",
		Long: `Write the entries to stdout, by booking day.

  hledger      a plain-text journal, which ledger reads too
  csv, csv-br  a row for each debit and credit, in the [account_codes] of ` + config.FileName + `
  dominio      Domínio's import layout, which is assumed; it needs the CNPJ and every account's short code
  ofx          one wallet's available balance, as a bank statement`,
		Example: `  lastro export journal --as hledger > lastro.journal
  lastro export journal --as csv-br --month 2026-09 --language pt > lancamentos.csv
  lastro export journal --as dominio --month 2026-09 --summed > dominio.txt
  lastro export journal --as ofx --month 2026-09 --wallet principal > principal.ofx`,
		RunE: func(command *cobra.Command, _ []string) error {
			_, badCNPJ := export.ParseCNPJ(flagged.CNPJ)
			switch err := asked.Check(); {
			case !slices.Contains(export.Forms(), asked.Form):
				return usagef("--as must be one of %v", forms)
			case err != nil:
				return asUsage(err)
			case asked.Form == export.AsDominio && flagged.CNPJ != "" && badCNPJ != nil:
				return usagef("--cnpj: %w", badCNPJ)
			case asked.Form == export.AsCSV && a.output.Format == sheet.BrazilianCSV:
				asked.Form = export.AsBrazilianCSV
			}
			asked.ShowCPFs = a.output.ShowCPFs
			asked.TranslateHeadings = command.Flags().Changed("language") && asked.Language == text.Portuguese
			return a.withReporter(command, scope, func(w *workspace, reporter *report.Reporter) error {
				asked.Company = companyOf(w.config)
				asked.CNPJ = cmp.Or(flagged.CNPJ, asked.CNPJ)
				maps.Copy(asked.Codes, flagged.Codes)
				if isOrdinaryFile(a.stdout.to) { // a pipe may end on the terminal that has the bar
					reporter.Progress = a.progressBar("exporting")
				}
				return a.exportJournal(reporter, asked)
			})
		},
	}
	flags := command.Flags()
	flags.StringVar((*string)(&asked.Form), "as", "", "the file's `form`: hledger, csv, csv-br, dominio or ofx")
	_ = command.RegisterFlagCompletionFunc("as", cobra.FixedCompletions(forms, cobra.ShellCompDirectiveNoFileComp))
	flags.BoolVar(&asked.BroughtForward, "brought-forward", false, "start with the balances before the period")
	flags.BoolVar(&asked.Summed, "summed", false, "sum the entries by day and account")
	flags.StringVar(&flagged.CNPJ, "cnpj", "", "the company's `CNPJ`, for Domínio (default company.cnpj in "+config.FileName+")")
	flags.StringToStringVar((*map[string]string)(&flagged.Codes), "code", nil, "an `ACCOUNT=CODE` to add to [account_codes]; may be repeated")
	languageFlag(command, &asked.Language, "the narratives and, if given, of a CSV's headings")
	reportFlags(command, &scope)
	return command
}

// companyOf returns a copy, to which a command's flags may add.
func companyOf(settings *config.Config) export.Company {
	company := export.Company{CNPJ: settings.Company.CNPJ, Codes: export.Codes{}}
	maps.Copy(company.Codes, settings.AccountCodes)
	return company
}

func (a *app) exportJournal(reporter *report.Reporter, journal export.Journal) error {
	unmapped, err := journal.Write(a.stdout, reporter)
	if err == nil && len(unmapped) > 0 {
		list, _ := export.ListAccounts(unmapped)
		fmt.Fprintf(a.stderr, "These accounts have no code and kept their names. Add them under [account_codes] in %s:%s\n", config.FileName, list)
	}
	return err
}

func (a *app) exportWorkbookCommand() *cobra.Command {
	var scope reportScope
	language := text.Portuguese
	var output string
	command := &cobra.Command{
		Use:     "workbook [MONTH]",
		Short:   "Write a month's reports as one XLSX file",
		Example: "  lastro export workbook 2026-09\n  lastro export workbook --from 2026-07-01 --to 2026-09-30 --language en --output q3.xlsx",
		RunE: func(command *cobra.Command, args []string) error {
			if err := scope.takeMonth(args); err != nil {
				return err
			}
			defer debug.SetGCPercent(debug.SetGCPercent(50))
			return a.withReporter(command, scope, func(_ *workspace, reporter *report.Reporter) error {
				output, reporter.Progress = cmp.Or(output, reporter.FileName("")+".xlsx"), a.progressBar("exporting")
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
