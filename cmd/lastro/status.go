package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show each source's deliveries and how the books stand",
		Long:    "Show each source's deliveries and how the books stand. It reconciles nothing: lastro exceptions has the whole list.",
		Example: "  lastro status",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withView(command.Context(), books.Selection{}, "", func(w *workspace, view *books.View) error {
				var configured []books.Source
				for name, source := range w.config.Sources {
					configured = append(configured, books.Source{Name: name, Provider: source.ProviderName})
				}
				sources, sourcesErr := view.Sources(configured...)
				exceptions, exceptionsErr := w.reconciler(0).DeliveryExceptions(view)
				closed, closedErr := view.ClosedThrough()
				blocked, blockedErr := view.Blocked()
				if err := cmp.Or(sourcesErr, exceptionsErr, closedErr, blockedErr); err != nil {
					return err
				}
				report := sheet.Report{
					Facts: []sheet.Fact{
						positionFact(view), zoneFact(),
						{Key: "delivery_exceptions", Value: sheet.Count(exceptions)},
						{Key: "closed_through", Value: sheet.Month(closed)},
					},
					Tables: []sheet.Table{sourcesTable(sources)},
				}
				if len(blocked) > 0 || a.output.Format == sheet.JSON {
					report.Tables = append(report.Tables, blockedTable(blocked))
				}
				return a.print(report)
			})
		},
	}
}

func sourcesTable(sources []books.Source) sheet.Table {
	return sheet.Table{
		Key:     "sources",
		Empty:   "No sources yet. Add one to lastro.toml.",
		Columns: sheet.Columns("source", "provider", "deliveries", "last_delivery"),
		Rows: sheet.RowsOf(sources, func(s *books.Source) []sheet.Cell {
			return []sheet.Cell{sheet.Text(s.Name), sheet.Text(s.Provider), sheet.Count(s.Deliveries), sheet.Instant(s.LastReceived)}
		}),
	}
}

func blockedTable(blocked map[ledger.Wallet]ledger.Instant) sheet.Table {
	return sheet.Table{
		Key:     "blocked",
		Title:   "Accounts that their provider has blocked",
		Columns: append(sheet.WalletColumns(), sheet.Columns("since")...),
		Rows: sheet.RowsOf(slices.SortedFunc(maps.Keys(blocked), ledger.Wallet.Compare), func(wallet *ledger.Wallet) []sheet.Cell {
			return append(sheet.Wallet(*wallet), sheet.Instant(blocked[*wallet]))
		}),
	}
}
