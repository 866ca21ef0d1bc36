package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) checkpointCommand() *cobra.Command {
	var publicKey bool
	command := &cobra.Command{
		Use:   "checkpoint",
		Short: "Print a signed root of the log, to keep elsewhere",
		Long: `Print a signed root of the log, to keep where this machine's operators cannot change it.

With it, verify --checkpoint later proves that the log still begins with today's history.
The signing key is made on first use, in the data folder's keys/.`,
		Example: "  lastro checkpoint > 2026-10-01.checkpoint\n  lastro checkpoint --public-key > lastro.pub",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			if publicKey {
				return a.withWorkspace(ctx, visiting, func(*workspace) error {
					key, err := a.auditKeys().Public()
					if err != nil {
						return err
					}
					return a.printNote(key+"\n", sheet.Fact{Key: "public_key", Value: sheet.Text(key)})
				})
			}
			return a.withView(ctx, books.Selection{}, "", func(w *workspace, view *books.View) error {
				text, err := a.signer(w).Checkpoint(ctx, view.Position)
				if err != nil {
					return err
				}
				signed, err := audit.OpenCheckpoint(text, nil)
				if err != nil {
					return err
				}
				return a.printNote(text, append(headFacts(signed.Head), sheet.Fact{Key: "checkpoint", Value: sheet.Text(text)})...)
			})
		},
	}
	command.Flags().BoolVar(&publicKey, "public-key", false, "print the public key instead, for an auditor")
	return command
}

// printNote prints text that is kept exactly as it is. Other formats get it among facts.
func (a *app) printNote(text string, facts ...sheet.Fact) error {
	if a.output.Format != sheet.Terminal {
		return a.print(sheet.Report{Facts: facts})
	}
	_, err := fmt.Fprint(a.stdout, text)
	return err
}

func headFacts(head audit.Head) []sheet.Fact {
	return []sheet.Fact{
		{Key: "position", Value: sheet.Text(head.Position.String())},
		{Key: "records", Value: sheet.Count(head.Records)},
		{Key: "root", Value: sheet.Text(head.Root.String())},
	}
}
