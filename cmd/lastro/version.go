package main

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

// release is set by the release script, through the linker.
var release string

func version() string {
	if info, known := debug.ReadBuildInfo(); release == "" && known {
		return info.Main.Version
	}
	return release
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Show the versions of the program and of its formats",
		Example: "  lastro version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.print(sheet.Report{Facts: []sheet.Fact{
				{Key: "version", Value: sheet.Text(version())},
				{Key: "log_format", Value: sheet.Count(schema.FormatVersion)},
				{Key: "books", Value: sheet.Text(books.Version())},
				{Key: "go", Value: sheet.Text(runtime.Version())},
			}})
		},
	}
}
