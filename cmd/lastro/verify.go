package main

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/mod/sumdb/note"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/spool"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
)

// trust is what a checker holds from elsewhere: the values of --key and --checkpoint.
type trust struct{ keys, checkpoints []string }

func trustFlags(command *cobra.Command, t *trust) {
	command.Flags().StringArrayVar(&t.keys, "key", nil, "the ledger's public `key`, or a file that holds it (may be repeated)")
	command.Flags().StringArrayVar(&t.checkpoints, "checkpoint", nil, "a `file` from lastro checkpoint that was kept elsewhere (may be repeated)")
}

func (t trust) read() (keys []note.Verifier, kept []string, err error) {
	for _, given := range t.keys {
		key, err := audit.ReadPublicKey(given)
		if err != nil {
			return nil, nil, err
		}
		keys = append(keys, key)
	}
	for _, path := range t.checkpoints {
		text, err := audit.ReadNote(path)
		if err != nil {
			return nil, nil, err
		}
		kept = append(kept, text)
	}
	return keys, kept, nil
}

func (a *app) verifyCommand() *cobra.Command {
	var given trust
	command := &cobra.Command{
		Use:   "verify",
		Short: "Check the whole log, its signatures and the books",
		Long: `Read the whole log, check providers' signatures and the closes' checkpoints again, build
scratch books and matches, and compare every row with the stored ones. Nothing is repaired or changed.

With --checkpoint it also proves that the log still begins with that history.
It exits 3 if anything differs, and lists the first place first.`,
		Example: "  lastro verify\n  lastro verify --checkpoint 2026-10-01.checkpoint --key lastro.pub",
		RunE: func(command *cobra.Command, _ []string) error {
			keys, kept, err := given.read()
			if err == nil && keys == nil {
				keys, err = a.auditKeys().Verifiers()
			}
			if err != nil {
				return err
			}
			var found audit.Verification
			err = a.withLogToCheck(command.Context(), func(log schema.Log, secrets []schema.Secret) (err error) {
				found, err = audit.Verifier{
					Log: log, BooksDir: a.booksDir(), Secrets: secrets, Keys: keys, Kept: kept, Progress: a.progressBar("verifying"),
				}.Verify(command.Context())
				return err
			})
			// A log that refuses to open is a result too.
			if errors.Is(err, eventlog.ErrMarkDamaged) || errors.Is(err, eventlog.ErrUnsafe) {
				found.Differences, err = audit.Differences{{Place: audit.InLog, Detail: err.Error()}}, nil
			}
			if err := found.Differences.AddDamage(err); err != nil {
				return err
			}
			// Books that differ are no ground for judging the matches.
			var matchesCompared bool
			if found.Compared && len(found.Differences) == 0 {
				var rows []string
				if rows, matchesCompared, err = match.Verify(command.Context(), a.booksDir()); err != nil {
					return err
				}
				for _, row := range rows {
					found.Differences = append(found.Differences, audit.Difference{Place: audit.InMatches, Detail: row + "; run `lastro rebuild`"})
				}
			}
			return a.printVerdict(verificationReport(&found, matchesCompared), found.Differences)
		},
	}
	trustFlags(command, &given)
	command.AddCommand(a.verifyAuditCommand(), a.verifyProofCommand())
	return command
}

// withLogToCheck lends the ledger's log. That of a copy which cannot be written to is read straight from its files.
func (a *app) withLogToCheck(ctx context.Context, use func(schema.Log, []schema.Secret) error) error {
	settings, err := config.Load(a.dataDir)
	if err != nil {
		return err
	}
	if settings.Log != nil || !disk.ReadOnly(a.dataDir) && !disk.ReadOnly(filepath.Join(a.dataDir, "log")) {
		return a.withWorkspace(ctx, visiting, func(w *workspace) error { return use(w.log, auditSecrets(w.config)) })
	}
	if waiting, err := spool.Waiting(a.dataDir); err != nil || waiting > 0 {
		a.logger.Warn("this copy's spool may hold deliveries that its log does not; they are not checked", "deliveries", waiting, "cause", err)
	}
	log, err := eventlog.OpenReadOnly(ctx, a.dataDir)
	if err != nil {
		return err
	}
	return use(log, auditSecrets(settings))
}

func verificationReport(found *audit.Verification, matchesCompared bool) sheet.Report {
	facts, tables := sheet.Facts(), lossTables(found.Losses)
	if found.Head != (audit.Head{}) {
		addHead(facts, found.Head)
	}
	facts.Flag("books_compared", found.Compared).When(found.Compared).Text("books_position", found.BooksPosition.String())
	facts.Always().Flag("matches_compared", matchesCompared)
	addTally(facts, "signatures", found.Signatures)
	addTally(facts, "checkpoints", found.Checkpoints)
	if len(found.Missing) > 0 {
		tables = append(tables, sheet.List("missing_secrets", slices.Sorted(maps.Keys(found.Missing)), func(row *sheet.Row, id *string) {
			row.Text("secret", *id).Count("deliveries", found.Missing[*id])
		}).Titled("Not checked, for want of their secret. Add it to its source's retired_secrets."))
	}
	if len(found.Unsigned) > 0 {
		tables = append(tables, sheet.List("unsigned", slices.Sorted(maps.Keys(found.Unsigned)), func(row *sheet.Row, way *schema.Authentication) {
			row.Text("authentication", string(*way)).Count("deliveries", found.Unsigned[*way])
		}).Titled("Unsigned: their providers sign nothing, so only their records say how they were authenticated."))
	}
	return facts.Count("frames_lost", framesLost(found.Losses)).Report(tables...)
}

func addTally(facts *sheet.Row, of string, tally audit.Tally) {
	facts.Count(of+"_valid", tally.Valid).Count(of+"_invalid", tally.Invalid).Count(of+"_unchecked", tally.Unchecked)
}

// printVerdict prints a check's report, led by its differences, and returns errDifferences if there are any.
func (a *app) printVerdict(report sheet.Report, differences audit.Differences) error {
	report.Facts.Flag("verified", len(differences) == 0)
	report.Tables = slices.Insert(report.Tables, 0, sheet.List("differences", differences, func(row *sheet.Row, d *audit.Difference) {
		row.When(d.Position != 0).Position(d.Position).Always().Text("in", string(d.Place)).Text("difference", d.Detail)
	}).IfEmpty("No differences."))
	if err := a.print(report); err != nil || len(differences) == 0 {
		return err
	}
	return errDifferences
}
