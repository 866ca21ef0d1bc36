package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

func (a *app) settingsCommand() *cobra.Command {
	return parent("settings", "Show and change what reconciliation goes by", a.showSettingsCommand(), a.setSettingsCommand())
}

func (a *app) showSettingsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show",
		Short:   "Show the settings in force",
		Example: "  lastro settings show",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withView(command.Context(), books.Selection{}, "", func(_ *workspace, view *books.View) error {
				settings, err := view.Settings()
				if err != nil {
					return err
				}
				return a.print(sheet.Report{Facts: []sheet.Fact{{Key: "window", Value: sheet.Count(settings.Window)}}})
			})
		},
	}
}

func (a *app) setSettingsCommand() *cobra.Command {
	var settings schema.Settings
	command := a.deciding(&cobra.Command{
		Use:     "set",
		Short:   "Record the settings that every command, page and close goes by",
		Example: `  lastro settings set --window 3 --reason "the bank posts up to three days late"`,
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, w *workspace, by decide.By, _ []string) (decide.Decided, error) {
		return a.decisions(w, 0).Configure(ctx, by, settings)
	})
	command.Flags().IntVar(&settings.Window, "window", 0, "how many business `days` after its movement a line may be dated")
	required(command, "window")
	return command
}
