package report

import (
	"iter"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

// feeTables returns the sums and, if there are any, the differences.
func (r *Reporter) feeTables() ([]sheet.Table, error) {
	lines, err := r.Fees()
	columns := walletColumns("kind", "count", "charged", "base", "due", "overcharged", "differing", "schedule_from", "fixed", "percent", "floor", "cap")
	differences := r.feeDifferenceTable()
	differences.Title = "Fees that are not the contract's"
	if !slices.ContainsFunc(lines, func(line FeeLine) bool { return line.Differing > 0 }) {
		differences = listed(nil, differences) // there is no need to read the entries again
	}
	return []sheet.Table{{
		Key: "fees", Empty: "No fees.", Columns: columns,
		Rows: sheet.RowsOf(lines, func(f *FeeLine) []sheet.Cell {
			row := walletCells(f.Wallet, sheet.Term(f.Kind), sheet.Count(f.Count), sheet.Money(f.Charged))
			if s := f.Schedule; s != nil {
				row = append(amounts(row, f.Base, f.Due, f.Charged-f.Due), sheet.Count(f.Differing),
					sheet.Day(s.From), sheet.Money(s.Fixed), sheet.Rate(s.Rate), sheet.Figure(s.Floor), sheet.Figure(s.CapFigure()))
			}
			return append(row, make([]sheet.Cell, len(columns)-len(row))...)
		}),
	}, differences}, err
}

func (r *Reporter) feeDifferenceTables() ([]sheet.Table, error) {
	return []sheet.Table{r.feeDifferenceTable()}, nil
}

func (r *Reporter) feeDifferenceTable() sheet.Table {
	return sheet.Table{
		Key: "fee_differences",
		Columns: slices.Concat(walletColumns("moved", "kind", "base", "charged", "due", "overcharged", "provider_id"),
			sheet.WideColumns("reference", "entry")),
		Rows: sheet.RowsFrom(r.FeeDifferences(), func(f *ChargedFee) []sheet.Cell {
			row := walletCells(f.Wallet, sheet.Instant(f.Entry.At), sheet.Term(f.Entry.Operation.Kind))
			return append(amounts(row, f.Base, f.Charged, f.Due, f.Charged-f.Due),
				sheet.Text(f.Entry.Operation.ID), sheet.Text(f.Entry.Reference), sheet.Text(f.Entry.ID()))
		}),
	}
}

func (r *Reporter) agingTables() ([]sheet.Table, error) {
	aging, err := r.Aging()
	return []sheet.Table{{
		Key: "aging", Empty: "Nothing is open.",
		Columns: walletColumns("nature", "kind", "age", "count", "amount", "oldest", "as_of"),
		Rows: sheet.RowsOf(aging.Items, func(items *schema.AgedItems) []sheet.Cell {
			nature := "exception"
			if items.Timing {
				nature = "timing"
			}
			return walletCells(items.Wallet, sheet.Term(nature), sheet.Text(items.Kind), sheet.Term(items.Age),
				sheet.Count(items.Count), sheet.Money(items.Amount), sheet.Instant(items.Oldest), sheet.Instant(aging.AsOf))
		}),
	}}, err
}

func (r *Reporter) closeOverrode() bool {
	return r.Close.Close.NamesOverridden() && r.Close.Close.OpenExceptions+r.Close.Close.UncheckedDays > 0
}

// overriddenTables names what was open when the period was closed, with who closed it and why.
func (r *Reporter) overriddenTables() ([]sheet.Table, error) {
	if r.Close == nil {
		return nil, ErrNotClosed
	}
	inScope := func(yield func(schema.Overridden, error) bool) {
		for item, err := range r.latest.Recorded(r.Close.Close).Overridden() {
			if (err != nil || r.Wallets.Has(item.Wallet)) && !yield(item, err) {
				return
			}
		}
	}
	table := OverriddenTable(inScope, r.Close)
	if closed := r.Close.Close; !closed.NamesOverridden() && closed.OpenExceptions+closed.UncheckedDays > 0 {
		table.Empty = "This close recorded only how many items were open. `lastro report aging` has their sums."
	}
	return []sheet.Table{table}, nil
}

// OverriddenTable lists what a close overrides.
func OverriddenTable(items iter.Seq2[schema.Overridden, error], closing *books.Decision) sheet.Table {
	return sheet.Table{
		Key: "overridden", Title: "Open at the close", Empty: "Nothing.",
		Columns: walletColumns("exception", "kind", "amount", "since", "until", "reference", "author", "reason"),
		Rows: sheet.RowsFrom(items, func(item *schema.Overridden) []sheet.Cell {
			return walletCells(item.Wallet, sheet.Text(item.ID), sheet.Term(item.Kind), sheet.Figure(item.Amount), sheet.Instant(item.Since), sheet.Day(item.To),
				sheet.Text(item.Reference), sheet.Text(closing.Author), sheet.Text(closing.Reason))
		}),
	}
}

func (c Coverage) table() sheet.Table {
	if !c.any() {
		c.Wallets = nil
	}
	return sheet.Table{
		Key: "coverage", Title: "Days that statements cover", Empty: "None. Import each wallet's with `lastro import statement`.",
		Columns: walletColumns("from", "to"),
		Rows: sheet.RowsOf(c.Wallets, func(run *CoveredDays) []sheet.Cell {
			return walletCells(run.Wallet, sheet.Day(run.From), sheet.Day(run.To))
		}),
	}
}

// summary names the days that are covered in every wallet.
func (c Coverage) summary() sheet.Cell {
	var runs []string
	for _, run := range c.All {
		runs = append(runs, run.From.String()+".."+run.To.String())
	}
	switch {
	case runs != nil:
		return sheet.Text(strings.Join(runs, " "))
	case c.any():
		return sheet.Term("some_wallets")
	default:
		return sheet.Term("none")
	}
}

func (c Coverage) any() bool {
	return slices.ContainsFunc(c.Wallets, func(run CoveredDays) bool { return run.To != 0 })
}
