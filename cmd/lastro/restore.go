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
			return a.print(restoredReport(&restored))
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.From, "from", "", "take what is sound from this old data `folder`, and its spool")
	flags.StringVar(&loss.Reason, "accept-loss", "", "go on where a frame has no copy, and record that with this `reason`")
	flags.BoolVar(&request.KeepDeliveries, "keep-deliveries", false, "the log holds deliveries that the backups do not: put them after the backups")
	authorFlag(command, &loss.Author)
	return command
}

func restoredReport(restored *backup.Restored) sheet.Report {
	report := backupReport(restored.Summary)
	report.Facts = append(report.Facts,
		sheet.Fact{Key: "frames_not_in_backups", Value: sheet.Count(restored.Salvaged)},
		lostFact(restored.Losses),
		sheet.Fact{Key: "deliveries_to_follow", Value: sheet.Count(restored.Carried)},
		sheet.Fact{Key: "old_log", Value: sheet.Text(restored.Kept)})
	report.Tables = lossTables(restored.Losses)
	return report
}

func lostFact(losses []schema.Loss) sheet.Fact {
	var frames uint64
	for _, loss := range losses {
		frames += loss.Last - loss.First + 1
	}
	return sheet.Fact{Key: "frames_lost", Value: sheet.Count(int64(frames))}
}

// lossTables has no table where nothing was lost.
func lossTables(losses []schema.Loss) []sheet.Table {
	if len(losses) == 0 {
		return nil
	}
	return []sheet.Table{{
		Key:     "losses",
		Title:   "Frames of the log that are lost",
		Columns: sheet.Columns("first_frame", "last_frame", "after", "before", "author", "reason"),
		Rows: sheet.RowsOf(losses, func(l *schema.Loss) []sheet.Cell {
			return []sheet.Cell{sheet.Count(int64(l.First)), sheet.Count(int64(l.Last)), sheet.Instant(l.From), sheet.Instant(l.To), sheet.Text(l.Author), sheet.Text(l.Reason)}
		}),
	}}
}
