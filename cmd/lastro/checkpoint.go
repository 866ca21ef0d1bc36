package main

import (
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
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			if publicKey {
				return a.withWorkspace(ctx, visiting, func(*workspace) error {
					key, err := a.auditKeys().Public()
					if err != nil {
						return err
					}
					return a.printNote(key+"\n", sheet.Facts().Text("public_key", key))
				})
			}
			return a.withView(ctx, viewScope{}, func(w *workspace, view *books.View) error {
				text, err := a.signer(w).Checkpoint(ctx, view.Position)
				if err != nil {
					return err
				}
				signed, err := audit.OpenCheckpoint(text, nil)
				if err != nil {
					return err
				}
				return a.printNote(text, addHead(sheet.Facts(), signed.Head).Text("checkpoint", text))
			})
		},
	}
	command.Flags().BoolVar(&publicKey, "public-key", false, "print the public key instead, for an auditor")
	return command
}

func addHead(facts *sheet.Row, head audit.Head) *sheet.Row {
	return facts.Position(head.Position).Count("records", int(head.Records)).Text("root", head.Root.String())
}
