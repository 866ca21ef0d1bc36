package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ingest/eventlog/backup"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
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

func (a *app) restoreCommand() *cobra.Command {
	var request backup.Request
	var loss backup.Acceptance
	command := &cobra.Command{
		Use:   "restore [FILE...]",
		Short: "Bring the log back from backups, mend a damaged one, or move it to a cluster",
		Long: `Fill the ledger's log from a whole backup and those made since it, joined with all that is sound in the
data folder's own log/. Positions and checkpoints stay valid. Leave serve running: it takes deliveries throughout.

It works in a new data folder, in one whose log is damaged, and in one whose lastro.toml now names a cluster.
Everything is checked before anything is written, and the old log/ is kept. After an interruption the
ledger refuses to open until the same restore is run again, which carries on where it stopped.`,
		Example: `  lastro restore monday.backup tuesday.backup
  lastro restore --data recovered --from /mnt/old-disk/ledger monday.backup
  lastro restore monday.backup --accept-loss "the disk failed before Tuesday's backup"`,
		RunE: func(command *cobra.Command, paths []string) error {
			if command.Flags().Changed("accept-loss") {
				request.Loss = &loss
				if strings.TrimSpace(loss.Reason) == "" || strings.TrimSpace(loss.Author) == "" ||
					len(loss.Reason) > decide.MaxReasonBytes || len(loss.Author) > decide.MaxAuthorBytes {
					return usagef("--accept-loss takes a reason of up to %d bytes, and an author: both are recorded", decide.MaxReasonBytes)
				}
			}
			settings, err := a.openFolder()
			if err != nil {
				return err
			}
			if request.Options, err = a.logOptions(settings); err != nil {
				return err
			}
			if request.Chain, err = backup.CheckChain(paths...); err != nil {
				return err
			}
			// Books that are missing or unreadable only have nothing to tell.
			path, _ := books.Current(filepath.Join(cmp.Or(request.From, a.dataDir), "books"))
			booked, _ := books.ReadSummary(command.Context(), path)
			request.BooksDir, request.Booked = a.booksDir(), booked.Position.Sequence()

			restored, err := backup.Restore(command.Context(), request)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stderr, "The log is restored. See that %s are in place, then run lastro verify.\n", besideTheLog)
			if restored.Losses != nil {
				fmt.Fprintln(a.stderr, "Each day of the loss now has an exception: `lastro exceptions --kind records_lost`.")
			}
			facts := backupFacts(restored.Summary).Count("frames_not_in_backups", restored.Salvaged).Count("frames_lost", framesLost(restored.Losses))
			facts.Count("deliveries_to_follow", restored.Carried).Text("old_log", restored.Kept)
			return a.print(facts.Report(lossTables(restored.Losses)...))
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.From, "from", "", "take what is sound from this old data `folder`, and its spool")
	flags.StringVar(&loss.Reason, "accept-loss", "", "go on where a frame has no copy, and record that with this `reason`")
	flags.BoolVar(&request.KeepDeliveries, "keep-deliveries", false, "the log holds deliveries that the backups do not: put them after the backups")
	authorFlag(command, &loss.Author)
	return command
}

func framesLost(losses []schema.Loss) (frames int) {
	for _, loss := range losses {
		frames += int(loss.Last - loss.First + 1)
	}
	return frames
}

// lossTables has no table where nothing was lost.
func lossTables(losses []schema.Loss) []sheet.Table {
	if len(losses) == 0 {
		return nil
	}
	return []sheet.Table{sheet.List("losses", losses, func(row *sheet.Row, l *schema.Loss) {
		row.Count("first_frame", int(l.First)).Count("last_frame", int(l.Last)).Instant("after", l.From).Instant("before", l.To)
		row.Text("author", l.Author).Text("reason", l.Reason)
	}).Titled("Frames of the log that are lost")}
}
