package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/find"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) findCommand() *cobra.Command {
	request := find.Request{By: find.Searcher{SystemUser: systemUser()}}
	command := &cobra.Command{
		Use:   "find TEXT...",
		Short: "Find a Pix by its amount, day, payer or part of an id",
		Long: `Find operations by any mix of an amount, a day, a time, a payer's names, a CPF or CNPJ, and
an id, reference or case number, whole or in part. Letter case and accents do not matter.
The likeliest comes first; lastro explain tells its story.

A search by name or document is logged in searches.log, with who made it and without what was typed.`,
		Example: "  lastro find 150,00 05/10 maria\n  lastro find ontem 20:13\n  lastro find '#9307' --format json",
		RunE: func(command *cobra.Command, args []string) error {
			if request.Text = strings.Join(args, " "); strings.TrimSpace(request.Text) == "" || request.Page < 1 {
				return usagef("give something to find, and a --page of 1 or more")
			}
			return a.withView(command.Context(), viewScope{}, func(w *workspace, view *books.View) error {
				finder := find.New(a.dataDir, w.log, nil)
				finder.Index.Progress = a.progressBar("indexing")
				request.Now, request.ShowCPFs = ledger.InstantOf(time.Now()), a.output.ShowCPFs
				// A search reads tens of megabytes and keeps almost none, so it would collect dozens of times. The limit is for indexing.
				defer collectLazily(256 << 20)()
				result, err := finder.Find(command.Context(), view, request)
				switch {
				case err != nil:
					return asUsage(err)
				case a.output.Format == sheet.JSON:
					return printJSON(a, result)
				}
				return a.print(viewFacts(view).Count("found", result.Total).Report(foundTable(&result)))
			})
		},
	}
	command.Flags().IntVar(&request.Page, "page", 1, fmt.Sprintf("which `page` of %d to show", find.PageSize))
	authorFlag(command, &request.By.Name)
	return command
}

func foundTable(result *find.Result) sheet.Table {
	table := sheet.List("operations", result.Operations, func(row *sheet.Row, o *find.Operation) {
		row.Instant("at", o.At).Text("kind", string(o.Kind)).Text("state", string(o.State)).Money("amount", o.Amount)
		row.Text("name", o.Counterpart.Name).Wide().Document("document", o.Counterpart.Document).Narrow()
		row.Wallet(o.Key.Wallet(o.Wallet)).Text("reference", o.Reference).Text("id", o.ID)
		row.Wide().Text("end_to_end_id", o.EndToEndID).Text("case", o.Case).Flag("unnamed", o.Unnamed)
	}).IfEmpty("Nothing fits all of that. Leave out what is least certain: the payer may be someone else.")
	var notes []string
	if result.Nearby {
		notes = append(notes, "Nothing fits that day or time. These are the nearest.")
	}
	if result.Partial {
		notes = append(notes, "Nothing fits every word. These fit some.")
	}
	if slices.ContainsFunc(result.Operations, func(o find.Operation) bool { return o.Unnamed }) {
		notes = append(notes, "Those with no name may be anyone's: their provider gives none.")
	}
	if result.Pages > 1 {
		notes = append(notes, fmt.Sprintf("Page %d of %d; --page shows another.", result.Page, result.Pages))
	}
	return table.Titled(strings.Join(notes, " "))
}

// keepIndexed brings the search index up to the books until ctx ends, so that a search finds little to do.
func (a *app) keepIndexed(ctx context.Context, w *workspace, reconciler *reconcile.Reconciler) {
	index := find.New(a.dataDir, w.log, nil).Index
	reconciler.KeepUp(ctx, w.log, func(view *books.View) error { return index.CatchUp(ctx, view) })
}
