package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) auditKeys() audit.Keys { return audit.Keys(filepath.Join(a.dataDir, "keys")) }

// signer signs the workspace's log with the data folder's key.
func (a *app) signer(w *workspace) audit.Signer {
	return audit.Signer{Log: w.log, Keys: a.auditKeys(), View: w.projector.View}
}

// auditSecrets returns every current and retired secret that can be read.
func auditSecrets(settings *config.Config) (secrets []schema.Secret) {
	for _, source := range settings.Sources {
		secrets = append(secrets, source.AvailableSecrets()...)
	}
	return secrets
}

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

func (a *app) proveCommand() *cobra.Command {
	var at schema.Position
	command := &cobra.Command{
		Use:   "prove REF",
		Short: "Print a proof that one Pix is in the log",
		Long: `Print a proof that one Pix's deliveries are in the log. It holds their bodies, with the
payer's name and CPF, and only hashes of everything else. Where a provider sent the Pix only
together with others, the proof shows those too, and the command says so.

REF is a provider's id, an end-to-end id, an order reference or one delivery's position.
Whoever receives it runs lastro verify proof.`,
		Example: "  lastro prove pedido-12345 > pedido-12345.proof\n  lastro prove 1042:7 --at 2000:0 > one-delivery.proof",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace, args []string) error {
			others, err := a.signer(w).Prove(ctx, a.stdout, args[0], at)
			if others > 0 && err == nil {
				fmt.Fprintf(a.stderr, "This Pix came only in a delivery with other operations, and a body is proved whole. The proof also shows: %d. See them with lastro verify proof before you send it.\n", others)
			}
			return err
		}),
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
	required(command, "key")
	return command
}

func proofReport(proof *audit.Proof) sheet.Report {
	if proof.Deliveries == nil {
		return sheet.Facts().Report()
	}
	deliveries := sheet.List("deliveries", proof.Deliveries, func(row *sheet.Row, d *audit.ProvedDelivery) {
		record := cmp.Or(d.StoredRecord, new(schema.StoredRecord))
		row.Position(record.Position).Instant("received", record.At).Text("source", record.Source).Text("environment", string(d.Key.Environment))
		row.Text("kind", string(d.Key.Kind)).Text("id", d.Key.ID).Text("step", string(d.Event.Step)).Instant("at", d.Event.At)
		row.Figure("amount", d.Event.Amount).Text("end_to_end_id", d.Event.EndToEndID)
		row.Text("name", d.Counterpart.Name).Document("document", d.Counterpart.Document)
		row.Wide().Text("wallet", d.Event.Wallet).Text("reference", d.Event.Reference).Text("authentication", string(record.Authentication()))
	})
	return addHead(sheet.Facts(), proof.Head).Text("signer", proof.Signer).Zone().Report(deliveries)
}

func (a *app) exportAuditCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "audit MONTH",
		Short: "Write the file from which an auditor recomputes a closed month",
		Long: `Write the file from which an auditor recomputes a closed month, then check it as they will.

It holds the bodies that the month needs, with their payers' names and CPFs. Of every other
record it holds only the header and a digest. The auditor runs lastro verify audit.`,
		Example: "  lastro export audit 2026-09\n  lastro export audit 2026-09 --output /media/auditor/september.audit",
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			month, err := ledger.ParseMonth(args[0])
			if err != nil {
				return usageError{err}
			}
			output = cmp.Or(output, "lastro-"+month.String()+".audit")
			err = a.withWorkspace(ctx, visiting, func(w *workspace) error {
				signer := a.signer(w)
				signer.Progress = a.progressBar("writing")
				return writePrivately(output, func(file *os.File) error { return signer.Export(ctx, file, month) })
			})
			if err != nil {
				return err
			}
			keys, err := a.auditKeys().Verifiers()
			if err != nil {
				return err
			}
			return a.checkAudit(command, output, keys, nil, auditListing{})
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default lastro-MONTH.audit)")
	return command
}
