package main

import (
	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) settingsCommand() *cobra.Command {
	return parent("settings", "Show and change what reconciliation goes by", append([]*cobra.Command{a.showSettingsCommand()}, a.actionCommands("settings")...)...)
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
