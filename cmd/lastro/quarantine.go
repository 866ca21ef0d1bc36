package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ingest/quarantine"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) quarantineCommand() *cobra.Command {
	return parent("quarantine", "See and recover deliveries that failed their signature",
		a.quarantineListCommand(), a.quarantineRecheckCommand(), a.quarantineDiscardCommand())
}

func (a *app) withQuarantine(use func(*quarantine.Quarantine) error) error {
	if _, err := a.openFolder(); err != nil { // a mistyped folder must not look like an empty quarantine
		return err
	}
	store, err := quarantine.Open(a.dataDir, a.logger)
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}

func (a *app) quarantineListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the deliveries in quarantine",
		Long: `List the deliveries whose signature matched no secret, oldest first. Anyone could have sent them,
so nothing of their content is shown. A network is trusted if verified deliveries have come from it.`,
		Example: "  lastro quarantine list",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withQuarantine(func(store *quarantine.Quarantine) error {
				all, err := store.List(command.Context())
				if err != nil {
					return err
				}
				return a.print(sheet.Report{Tables: []sheet.Table{{
					Key:     "deliveries",
					Empty:   "The quarantine is empty.",
					Columns: sheet.Columns("id", "received", "source", "network", "trusted", "bytes"),
					Rows: sheet.RowsOf(all, func(held *quarantine.Held) []sheet.Cell {
						return []sheet.Cell{
							sheet.Count(held.ID), sheet.Instant(held.Delivery.At), sheet.Text(held.Delivery.Source),
							sheet.Text(held.Network), sheet.Flag(held.Trusted), sheet.Count(len(held.Delivery.Body)),
						}
					}),
				}}})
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
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			return a.withWorkspace(ctx, visiting, func(w *workspace) error {
				// A source whose secrets cannot be read fails the recheck only if it has something held.
				sourceNamed := func(name string) (ingest.Source, error) {
					if source, configured := w.config.Sources[name]; configured {
						return source.Resolve()
					}
					return ingest.Source{}, nil
				}
				return a.withQuarantine(func(store *quarantine.Quarantine) error {
					outcome, err := store.Recheck(ctx, sourceNamed, w.log.AppendAll)
					if err != nil {
						return err
					}
					return a.print(sheet.Report{Facts: []sheet.Fact{
						{Key: "recovered", Value: sheet.Count(outcome.Recovered)},
						{Key: "remaining", Value: sheet.Count(outcome.Remaining)},
					}})
				})
			})
		},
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
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withQuarantine(func(store *quarantine.Quarantine) error {
				discarded, err := store.Discard(command.Context(), through)
				if err != nil {
					return err
				}
				return a.print(sheet.Report{Facts: []sheet.Fact{{Key: "discarded", Value: sheet.Count(discarded)}}})
			})
		},
	}
	textFlag(command, &through, "through", "the last `time` or day to delete")
	_ = command.MarkFlagRequired("through")
	return command
}
