package main

import (
	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) resolveCommand() *cobra.Command {
	return parent("resolve", "Look into an exception, then accept, match, adopt or reopen it", append([]*cobra.Command{a.showCommand()}, a.actionCommands("resolve")...)...)
}

func (a *app) showCommand() *cobra.Command {
	var window uint8
	command := &cobra.Command{
		Use:     "show EXCEPTION",
		Short:   "Show an exception's lines and movements, and what it might be matched with",
		Example: "  lastro resolve show 3f9a1c0be27d4a58",
		RunE: func(command *cobra.Command, args []string) error {
			return a.withView(command.Context(), viewScope{}, func(w *workspace, view *books.View) error {
				found, candidates, err := w.reconciler(window).Find(view, args[0])
				if err != nil {
					return err
				}
				return a.print(sheet.Report{Tables: append(a.exceptionTables([]ledger.Exception{found.Exception}),
					sheet.List("lines", found.Lines, addLine).Titled("Its lines"),
					sheet.List("items", found.Items, addMovement).Titled("Its movements in the books"),
					sheet.List("candidate_lines", candidates.Lines, addLine).Titled("Unmatched lines near it"),
					sheet.List("candidate_items", candidates.Items, addMovement).Titled("Unmatched movements near it"),
				)})
			})
		},
	}
	windowFlag(command, &window)
	return command
}

func addLine(row *sheet.Row, l *books.Line) {
	row.Text("key", l.Key.String()).Day("date", l.Day).Money("amount", l.Amount).Text("description", l.Description)
	row.Text("reference", l.Reference).Text("import", l.Import).Count("line", l.Number)
}

func addMovement(row *sheet.Row, i *reconcile.Item) {
	row.Text("operation", i.Operation.ID).Text("kind", string(i.Operation.Kind)).Text("movement", string(i.Movement)).Instant("at", i.At)
	row.Money("amount", i.Amount).Text("reference", i.Reference).Flag("stand_in", i.Manual).Wallet(i.Wallet)
}
