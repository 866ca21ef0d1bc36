package main

import "github.com/spf13/cobra"

func (a *app) exportCommand() *cobra.Command {
	return parent("export", "Write the books for an accountant or an auditor",
		a.exportJournalCommand(),
		a.exportWorkbookCommand(),
		a.exportAuditCommand(),
	)
}
