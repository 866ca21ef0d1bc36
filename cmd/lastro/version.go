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
		RunE: func(*cobra.Command, []string) error {
			facts := sheet.Facts().Text("version", version()).Count("log_format", schema.FormatVersion)
			return a.print(facts.Text("books", books.Version()).Text("go", runtime.Version()).Report())
		},
	}
}
