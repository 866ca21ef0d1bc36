package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ingest/quarantine"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) quarantineCommand() *cobra.Command {
	return parent("quarantine", "See and recover deliveries that failed their authentication",
		a.quarantineListCommand(), a.quarantineRecheckCommand(), a.quarantineDiscardCommand())
}

// withQuarantine prints the report that use returns.
func (a *app) withQuarantine(use func(*quarantine.Quarantine) (sheet.Report, error)) error {
	if _, err := a.openFolder(); err != nil { // a mistyped folder must not look like an empty quarantine
		return err
	}
	store, err := quarantine.Open(a.dataDir, a.logger)
	if err != nil {
		return err
	}
	return errors.Join(a.show(use(store)), store.Close())
}

func (a *app) quarantineListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the deliveries in quarantine",
		Long: `List the deliveries whose signature, token or certificate was wrong, oldest first. Anyone could have sent them,
so nothing of their content is shown. A network is trusted if verified deliveries have come from it.`,
		Example: "  lastro quarantine list",
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withQuarantine(func(store *quarantine.Quarantine) (sheet.Report, error) {
				all, err := store.List(command.Context())
				return sheet.List("deliveries", all, func(row *sheet.Row, held *quarantine.Held) {
					row.Count("id", int(held.ID)).Instant("received", held.Delivery.At).Text("source", held.Delivery.Source)
					row.Text("network", held.Network).Flag("trusted", held.Trusted).Count("bytes", len(held.Delivery.Body))
				}).IfEmpty("The quarantine is empty.").Report(), err
			})
		},
	}
}

func (a *app) quarantineRecheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "recheck",
		Short: "Append the deliveries that the current secrets verify",
		Long: `Check every delivery in quarantine against its source's current secrets. Those that verify go
into the log with the time they were first received; the others stay. It is safe to repeat.`,
		Example: "  lastro quarantine recheck",
		RunE: a.inWorkspace(func(ctx context.Context, w *workspace, _ []string) error {
			// A source whose secrets cannot be read fails the recheck only if it has something held.
			sourceNamed := func(name string) (ingest.Source, error) {
				if source, configured := w.config.Sources[name]; configured {
					return source.Resolve()
				}
				return ingest.Source{}, nil
			}
			return a.withQuarantine(func(store *quarantine.Quarantine) (sheet.Report, error) {
				outcome, err := store.Recheck(ctx, sourceNamed, w.log.AppendAll)
				return sheet.Facts().Count("recovered", outcome.Recovered).Count("remaining", outcome.Remaining).Report(), err
			})
		}),
	}
}

func (a *app) quarantineDiscardCommand() *cobra.Command {
	var through ledger.Instant
	command := &cobra.Command{
		Use:   "discard",
		Short: "Delete old deliveries from the quarantine",
		Long: `Delete what was received up to a time, to make room. This cannot be undone:
recheck first, with every secret that the provider may have used.`,
		Example: "  lastro quarantine discard --through 2026-09-30",
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withQuarantine(func(store *quarantine.Quarantine) (sheet.Report, error) {
				discarded, err := store.Discard(command.Context(), through)
				return sheet.Facts().Count("discarded", int(discarded)).Report(), err
			})
		},
	}
	textFlag(command, &through, "through", "the last `time` or day to delete")
	required(command, "through")
	return command
}
