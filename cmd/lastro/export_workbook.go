package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/text"
)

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
