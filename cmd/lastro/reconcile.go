package main

import (
	"cmp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) reconcileCommand() *cobra.Command {
	var query reconcile.Query
	var window uint8
	var listMatches bool
	command := &cobra.Command{
		Use:   "reconcile",
		Short: "Prove the books against the statements, the bank and the orders",
		Long: `Compare orders with payments, the books with the providers' lines and balances, and payouts with the bank.

It records nothing. It exits 3 if the period has an open exception, or a day with movement that
nothing from the provider covers. The period runs by default from the first open day to today.
The exceptions are those of lastro exceptions; the first open day has what closed months left open.
Sandbox wallets are reconciled only with --environment sandbox.`,
		Example: "  lastro reconcile --from 2026-09-01 --to 2026-09-30\n  lastro reconcile --source loja --matches --format csv",
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withView(command.Context(), viewScope{wallets: query.Wallets}, func(w *workspace, view *books.View) error {
				// Most of the heap holds no pointers, so collecting sooner costs little.
				defer debug.SetGCPercent(debug.SetGCPercent(50))
				reconciler := w.reconciler(window)
				query.Wallets = books.Selection(w.inSource(ledger.Wallet(query.Wallets)))
				result, err := reconciler.Reconcile(view, query)
				if err != nil {
					return asUsage(err)
				}
				shown := a.reconciliationReport(&result)
				if report.NotePixOnly(shown.Facts, reconciler.PixOnlySources(view, query.Wallets)); listMatches {
					shown.Tables = slices.Insert(shown.Tables, 0, sheet.Stream("matches", reconciler.Matches(view, query), addMatch).Titled("Each match"))
				}
				if err = a.print(shown); err == nil && !result.Clean() {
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
	facts := sheet.Facts().Day("from", result.From).Day("to", result.To).Count("matched", result.Matched)
	facts.Count("open_exceptions", len(exceptions)).Count("unchecked_days", len(result.Unchecked)).Position(result.Position).Zone()
	return facts.Report(append(a.exceptionTables(exceptions),
		sheet.List("rules", result.Rules, addRule).Titled("Matches"),
		sheet.List("timing", result.Timing, addTiming).Titled("Timing differences, which are not exceptions"),
		sheet.List("coverage", result.Coverage, addCoverage).Titled("Days covered").
			IfEmpty("Nothing imported covers this period. See `lastro import --help`."),
		sheet.List("unchecked", reconcile.Runs(result.Unchecked), addDays).
			Titled("Unchecked: money moved, and no statement or agreeing balances cover the day"),
		sheet.Nested("open_items", result.Bridges, openItems, addOpenItem).Titled("Open items: what the provider has and the books do not"),
		sheet.Nested("earlier_items", result.Bridges, earlierItems, addOpenItem).Titled("What makes up earlier_periods"),
		sheet.List("bridges", result.Bridges, addBridge).Titled("Bridge: books + open items + unexplained = the provider's available balance"),
	)...)
}

func addRule(row *sheet.Row, r *reconcile.RuleCount) {
	row.Text("against", string(r.Subject)).Text("rule", string(r.Rule)).Count("count", r.Count)
}

func addMatch(row *sheet.Row, m *reconcile.Match) {
	var first reconcile.Item
	var day ledger.Day
	if m.Items != nil {
		first, day = m.Items[0], m.Lines[0].Day
	}
	var amount ledger.Money
	var operations, lines []string
	for _, item := range m.Items {
		amount, operations = amount+item.Amount, append(operations, item.Operation.ID)
	}
	for _, line := range m.Lines {
		lines = append(lines, line.Key.String())
	}
	row.Text("against", string(m.Subject)).Text("rule", string(m.Rule)).Wallet(first.Wallet).Instant("at", first.At).Money("amount", amount)
	row.Text("operations", strings.Join(operations, " ")).Day("date", day).Text("lines", strings.Join(lines, " "))
}

func addTiming(row *sheet.Row, t *reconcile.Timing) {
	row.Text("kind", string(t.Lag)).Text("against", string(t.Subject)).Wallet(t.Wallet)
	row.Money("amount", t.Amount).Instant("since", t.Since).Text("reference", t.Reference)
}

func addCoverage(row *sheet.Row, c *reconcile.Coverage) {
	by := string(c.Subject)
	if c.ByBalances {
		by = "balances"
	}
	row.Text("by", by).Wallet(c.Wallet).Text("account", c.Account).Day("from", c.From).Day("to", c.To)
}

func addDays(row *sheet.Row, run *reconcile.WalletDays) {
	row.Wallet(run.Wallet).Day("from", run.From).Day("to", run.To)
}

func openItems(b *reconcile.Bridge) []reconcile.OpenItem {
	if b.Earlier == 0 {
		return b.Items
	}
	return append([]reconcile.OpenItem{{Kind: "earlier_periods", Amount: b.Earlier}}, b.Items...)
}

func earlierItems(b *reconcile.Bridge) []reconcile.OpenItem { return b.EarlierItems }

func addOpenItem(row *sheet.Row, b *reconcile.Bridge, item *reconcile.OpenItem) {
	row.Wallet(b.Wallet).Text("kind", item.Kind).Money("amount", item.Amount).Instant("since", item.Since)
	row.Text("reference", item.Reference).Text("exception", item.Exception)
	row.Text("accepted_by", cmp.Or(item.Accepted, new(books.Decider)).Author).Day("booked", cmp.Or(item.Late, new(reconcile.LateEntry)).Booked)
}

func addBridge(row *sheet.Row, b *reconcile.Bridge) {
	row.Wallet(b.Wallet).Instant("at", b.At).Money("books", b.Books).Money("open_items", reconcile.SumOf(openItems(b)))
	row.Figure("unexplained", b.Unexplained).Figure("provider", b.Provider)
	late := reconcile.SumOf(b.Steps(reconcile.PartLate))
	row.Figure("of_which_late", ledger.Figure{Value: late, Given: late != 0})
}
