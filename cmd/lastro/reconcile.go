package main

import (
	"iter"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) reconcileCommand() *cobra.Command {
	var query reconcile.Query
	var window uint8
	var listMatches bool
	command := &cobra.Command{
		Use:   "reconcile",
		Short: "Prove the books against the statements, the bank and the orders",
		Long: `Tie orders to payments, the books to the providers' lines and balances, and payouts to the bank.

It records nothing. It exits 3 if the period has an open exception, or a day with movement that
nothing from the provider covers. The period runs by default from the first open day to today.
The exceptions are those of lastro exceptions; the first open day has what closed months left open.
Sandbox wallets are reconciled only with --environment sandbox.`,
		Example: "  lastro reconcile --from 2026-09-01 --to 2026-09-30\n  lastro reconcile --source loja --matches --format csv",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withView(command.Context(), query.Wallets, "", func(w *workspace, view *books.View) error {
				// Most of the heap holds no pointers, so collecting sooner costs little.
				defer debug.SetGCPercent(debug.SetGCPercent(50))
				reconciler := w.reconciler(window)
				query.Wallets = books.Selection(w.inSource(ledger.Wallet(query.Wallets)))
				result, err := reconciler.Reconcile(view, query)
				if err != nil {
					return asUsage(err)
				}
				report := a.reconciliationReport(&result)
				if listMatches {
					report.Tables = slices.Insert(report.Tables, 0, matchesTable(reconciler.Matches(view, query)))
				}
				if err = a.print(report); err == nil && !result.Clean() {
					return errDifferences
				}
				return err
			})
		},
	}
	periodFlags(command, &query.Period)
	walletFlags(command, &query.Wallets)
	windowFlag(command, &window)
	command.Flags().BoolVar(&listMatches, "matches", false, "also list every match, with its rule")
	return command
}

func (a *app) reconciliationReport(result *reconcile.Result) sheet.Report {
	exceptions := make([]ledger.Exception, len(result.Exceptions))
	for i := range exceptions {
		exceptions[i] = result.Exceptions[i].Exception
	}
	return sheet.Report{
		Facts: []sheet.Fact{
			{Key: "from", Value: sheet.Day(result.From)},
			{Key: "to", Value: sheet.Day(result.To)},
			{Key: "matched", Value: sheet.Count(result.Matched)},
			{Key: "open_exceptions", Value: sheet.Count(len(exceptions))},
			{Key: "unchecked_days", Value: sheet.Count(len(result.Unchecked))},
			{Key: "position", Value: sheet.Text(result.Position.String())},
			zoneFact(),
		},
		Tables: slices.Concat(a.exceptionTables(exceptions), []sheet.Table{
			rulesTable(result.Rules), timingTable(result.Timing), coverageTable(result.Coverage), uncheckedTable(result.Unchecked),
		}, bridgeTables(result.Bridges)),
	}
}

func rulesTable(rules []reconcile.RuleCount) sheet.Table {
	return sheet.Table{
		Key: "rules", Title: "Matches", Columns: sheet.Columns("against", "rule", "count"),
		Rows: sheet.RowsOf(rules, func(r *reconcile.RuleCount) []sheet.Cell {
			return []sheet.Cell{sheet.Text(r.Subject), sheet.Text(r.Rule), sheet.Count(r.Count)}
		}),
	}
}

func matchesTable(matches iter.Seq2[reconcile.Match, error]) sheet.Table {
	return sheet.Table{
		Key: "matches", Title: "Each match",
		Columns: slices.Concat(sheet.Columns("against", "rule"), sheet.WalletColumns(), sheet.Columns("at", "amount", "operations", "date", "lines")),
		Rows: sheet.RowsFrom(matches, func(m *reconcile.Match) []sheet.Cell {
			var amount ledger.Money
			var operations, lines []string
			for _, item := range m.Items {
				amount, operations = amount+item.Amount, append(operations, item.Operation.ID)
			}
			for _, line := range m.Lines {
				lines = append(lines, line.Key.String())
			}
			return slices.Concat([]sheet.Cell{sheet.Text(m.Subject), sheet.Text(m.Rule)}, sheet.Wallet(m.Items[0].Wallet), []sheet.Cell{
				sheet.Instant(m.Items[0].At), sheet.Money(amount), sheet.Text(strings.Join(operations, " ")),
				sheet.Day(m.Lines[0].Day), sheet.Text(strings.Join(lines, " ")),
			})
		}),
	}
}

func timingTable(timing []reconcile.Timing) sheet.Table {
	return sheet.Table{
		Key: "timing", Title: "Timing differences, which are not exceptions",
		Columns: slices.Concat(sheet.Columns("kind", "against"), sheet.WalletColumns(), sheet.Columns("amount", "since", "reference")),
		Rows: sheet.RowsOf(timing, func(t *reconcile.Timing) []sheet.Cell {
			return slices.Concat([]sheet.Cell{sheet.Text(t.Lag), sheet.Text(t.Subject)}, sheet.Wallet(t.Wallet),
				[]sheet.Cell{sheet.Money(t.Amount), sheet.Instant(t.Since), sheet.Text(t.Reference)})
		}),
	}
}

func coverageTable(coverage []reconcile.Coverage) sheet.Table {
	return sheet.Table{
		Key: "coverage", Title: "Days covered", Empty: "Nothing imported covers this period. See `lastro import --help`.",
		Columns: slices.Concat(sheet.Columns("by"), sheet.WalletColumns(), sheet.Columns("account", "from", "to")),
		Rows: sheet.RowsOf(coverage, func(c *reconcile.Coverage) []sheet.Cell {
			by := sheet.Text(c.Subject)
			if c.ByBalances {
				by = sheet.Text("balances")
			}
			return slices.Concat([]sheet.Cell{by}, sheet.Wallet(c.Wallet), []sheet.Cell{sheet.Text(c.Account), sheet.Day(c.From), sheet.Day(c.To)})
		}),
	}
}

// uncheckedTable lists runs of days.
func uncheckedTable(days []reconcile.WalletDay) sheet.Table {
	return sheet.Table{
		Key: "unchecked", Title: "Unchecked: money moved, and no statement or agreeing balances cover the day",
		Columns: append(sheet.WalletColumns(), sheet.Columns("from", "to")...),
		Rows: sheet.RowsOf(reconcile.Runs(days), func(run *reconcile.WalletDays) []sheet.Cell {
			return append(sheet.Wallet(run.Wallet), sheet.Day(run.From), sheet.Day(run.To))
		}),
	}
}

func bridgeTables(bridges []reconcile.Bridge) []sheet.Table {
	steps := func(yield func([]sheet.Cell, error) bool) {
		for _, bridge := range bridges {
			items := bridge.Items
			if bridge.Earlier != 0 {
				items = append([]reconcile.OpenItem{{Kind: "earlier_periods", Amount: bridge.Earlier}}, items...)
			}
			for _, item := range items {
				if !yield(append(sheet.Wallet(bridge.Wallet),
					sheet.Text(item.Kind), sheet.Money(item.Amount), sheet.Instant(item.Since), sheet.Text(item.Reference), sheet.Text(item.Exception)), nil) {
					return
				}
			}
		}
	}
	return []sheet.Table{{
		Key: "open_items", Title: "Open items: what the provider has and the books do not",
		Columns: append(sheet.WalletColumns(), sheet.Columns("kind", "amount", "since", "reference", "exception")...),
		Rows:    steps,
	}, {
		Key: "bridges", Title: "Bridge: books + open items + unexplained = the provider's available balance",
		Columns: append(sheet.WalletColumns(), sheet.Columns("at", "books", "open_items", "unexplained", "provider")...),
		Rows: sheet.RowsOf(bridges, func(b *reconcile.Bridge) []sheet.Cell {
			open := b.Earlier
			for _, item := range b.Items {
				open += item.Amount
			}
			return append(sheet.Wallet(b.Wallet),
				sheet.Instant(b.At), sheet.Money(b.Books), sheet.Money(open), sheet.Figure(b.Unexplained), sheet.Figure(b.Provider))
		}),
	}}
}
