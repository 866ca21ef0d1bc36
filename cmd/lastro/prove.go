package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) proveCommand() *cobra.Command {
	var at schema.Position
	command := &cobra.Command{
		Use:   "prove REF",
		Short: "Print a proof that one Pix is in the log, revealing no other",
		Long: `Print a proof that one Pix's deliveries are in the log. It holds their bodies, with the
payer's name and CPF, and only hashes of everything else.

REF is a provider's id, an end-to-end id, an order reference or one delivery's position.
Whoever receives it runs lastro verify proof.`,
		Example: "  lastro prove pedido-12345 > pedido-12345.proof\n  lastro prove 1042:7 --at 2000:0 > one-delivery.proof",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.withWorkspace(command.Context(), visiting, func(w *workspace) error {
				return a.signer(w).Prove(command.Context(), a.stdout, args[0], at)
			})
		},
	}
	textFlag(command, &at, "at", "prove it against the checkpoint of this `position`; 0:0 is the log's end")
	return command
}

func (a *app) verifyProofCommand() *cobra.Command {
	var given trust
	command := &cobra.Command{
		Use:     "proof FILE",
		Short:   "Check a proof of one Pix, with no data folder",
		Long:    "Check a file from lastro prove against the ledger's public key, and show what it proves. It exits 3 if it proves nothing.",
		Example: "  lastro verify proof pedido-12345.proof --key lastro.pub",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			keys, kept, err := given.read()
			if err != nil {
				return err
			}
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			proof, err := audit.CheckProof(command.Context(), file, keys, kept)
			if err != nil {
				return err
			}
			return a.printVerdict(proofReport(&proof), proof.Differences)
		},
	}
	trustFlags(command, &given)
	_ = command.MarkFlagRequired("key")
	return command
}

func proofReport(proof *audit.Proof) sheet.Report {
	if proof.Deliveries == nil {
		return sheet.Report{}
	}
	return sheet.Report{
		Facts: append(headFacts(proof.Head), sheet.Fact{Key: "signer", Value: sheet.Text(proof.Signer)}, zoneFact()),
		Tables: []sheet.Table{{
			Key: "deliveries",
			Columns: slices.Concat(sheet.Columns("position", "received", "source", "environment", "kind", "id", "step", "at", "amount", "end_to_end_id", "name", "document"),
				sheet.WideColumns("wallet", "reference")),
			Rows: sheet.RowsOf(proof.Deliveries, func(d *audit.ProvedDelivery) []sheet.Cell {
				return []sheet.Cell{
					positionCell(d.Position), sheet.Instant(d.At), sheet.Text(d.Source), sheet.Text(d.Key.Environment), sheet.Text(d.Key.Kind), sheet.Text(d.Key.ID),
					sheet.Text(d.Event.Step), sheet.Instant(d.Event.At), sheet.Figure(d.Event.Amount), sheet.Text(d.Event.EndToEndID),
					sheet.Text(d.Counterpart.Name), sheet.Document(d.Counterpart.Document), sheet.Text(d.Event.Wallet), sheet.Text(d.Event.Reference),
				}
			}),
		}},
	}
}
