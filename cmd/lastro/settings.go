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
		RunE: a.showBooks(new(viewScope), func(_ *workspace, view *books.View) (sheet.Report, error) {
			settings, err := view.Settings()
			return sheet.Facts().Count("window", settings.Window).Report(), err
		}),
	}
}
