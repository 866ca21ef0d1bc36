package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ingest/eventlog/backup"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

const besideTheLog = "lastro.toml, keys/ and the secret files that lastro.toml names"

func (a *app) backupCommand() *cobra.Command {
	var since string
	var check bool
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the log to a file that verifies itself",
		Long: `Copy the log to a new file, whole or since an earlier backup. Deliveries carry on meanwhile.

The file holds payers' names and CPFs, unencrypted. It holds only the log: also keep
` + besideTheLog + `. The books are rebuilt from the log.`,
		Example: `  lastro backup monday.backup
  lastro backup tuesday.backup --since monday.backup
  lastro backup --check monday.backup tuesday.backup`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			switch {
			case check && since != "":
				return usagef("--check takes the whole chain of files, and no --since")
			case check:
				chain, err := backup.CheckChain(paths...)
				if err != nil {
					return err
				}
				return a.print(backupFacts(chain.Summary()).Report())
			case len(paths) > 1:
				return usagef("backup writes one file; name the earlier one with --since")
			}
			var previous backup.File
			if command.Flags().Changed("since") {
				var err error
				if previous, err = backup.CheckFile(since); err != nil {
					return err
				}
			}
			return a.withWorkspace(command.Context(), visiting, func(w *workspace) error {
				file, err := backup.WriteFile(command.Context(), paths[0], w.log, previous.Through)
				if err != nil {
					return err
				}
				fmt.Fprintf(a.stderr, "The backup holds only the log. Also keep %s.\n", besideTheLog)
				file.Position = max(file.Position, previous.Position)
				return a.print(backupFacts(file.Summary).Report())
			})
		},
	}
	command.Flags().StringVar(&since, "since", "", "copy only what came after this backup `file`")
	command.Flags().BoolVar(&check, "check", false, "write nothing: check that the files would restore")
	return command
}

func backupFacts(summary backup.Summary) *sheet.Row {
	return sheet.Facts().Count("records", summary.Records).Position(summary.Position)
}
