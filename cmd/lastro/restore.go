package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/eventlog/backup"
)

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE...",
		Short: "Bring backups into an empty ledger",
		Long: `Bring a whole backup, and those made since it, into an empty ledger: a data folder with
only lastro.toml, which may name a cluster. Positions and checkpoints stay valid.

Every file is checked before anything is written. After an interruption the ledger refuses
to open until the same restore is run again, which carries on where it stopped.`,
		Example: "  lastro restore --data recovered monday.backup tuesday.backup",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			settings, err := config.Load(a.dataDir)
			if err != nil {
				return err
			}
			external, err := settings.ExternalLog()
			if err != nil {
				return err
			}
			chain, err := backup.CheckChain(paths...)
			if err != nil {
				return err
			}
			options := eventlog.Options{DataDir: a.dataDir, External: external, Logger: a.logger}
			if err := chain.Restore(command.Context(), options); err != nil {
				return err
			}
			fmt.Fprintf(a.stderr, "The log is restored. See that %s are in place, then run lastro verify.\n", besideTheLog)
			return a.printBackup(chain.Summary())
		},
	}
}
