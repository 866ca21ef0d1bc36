package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// Kind is a report's name, in commands and in the API.
type Kind string

// Compared is the one report of a closed period that goes on changing.
const Compared Kind = "compare"

// Definition declares a report. Its command, its download in the console and the API, and its worksheets follow from it.
type Definition struct {
	Kind Kind
	// Summary is the command's help.
	Summary string
	// OfAClose is set if it needs a closed period, and Filtered if it heeds the scope's Filter.
	OfAClose, Filtered bool

	// Table is the key of its first table. Its word in the catalogue, reconcile/text, names the worksheet and the console's link.
	Table  string
	tables func(*Reporter) ([]sheet.Table, error)
	// facts adds any that it states besides those of every report.
	facts func(*Reporter, *sheet.Row)
	// applies, if set, says whether the console and the workbook have anything to show of it.
	applies       func(*Reporter) bool
	notInWorkbook bool
}

// catalogue is in the workbook's order, which has the longest last.
var catalogue = []Definition{{
	Kind: "roll-forward", Summary: "Lead from each wallet's opening balance to its closing one",
	Table: "roll_forward", tables: (*Reporter).rollForwardTables,
}, {
	Kind: "daily", Summary: "Show the roll-forward day by day",
	Table: "daily", tables: (*Reporter).dailyTables,
}, {
	Kind: "late", Summary: "List what was booked in a later month than its own",
	Table: "late_items", tables: (*Reporter).lateTables,
}, {
	Kind: "trial-balance", Summary: "Show every account's opening, debits, credits and closing",
	Table: "trial_balance", tables: (*Reporter).trialBalanceTables,
}, {
	Kind: "result", Summary: "Show volume, our revenue, fees, refunds and losses, beside the period before",
	Table: "result", tables: (*Reporter).resultTables,
}, {
	Kind: "sellers", Summary: "Lead from each seller's opening balance to what we owe it, or it owes us",
	Table: "sellers", tables: (*Reporter).sellerTables, applies: (*Reporter).hasSellers,
}, {
	Kind: "fees", Summary: "Set the fees charged beside the contract's",
	Table: "fees", tables: (*Reporter).feeTables,
}, {
	Kind: "fee-differences", Summary: "List each fee that is not the contract's",
	Table: "fee_differences", tables: (*Reporter).feeDifferenceTables,
	notInWorkbook: true, // the report of fees has this table too
}, {
	Kind: "splits", Summary: "Sum the shares of split payments by recipient",
	Table: "splits", tables: (*Reporter).splitTables,
}, {
	Kind: "holds", Summary: "List what was held at the period's end, and the disputes that ended",
	Table: "holds", tables: (*Reporter).holdTables,
}, {
	Kind: "aging", Summary: "Sum the open exceptions and timing differences by age",
	Table: "aging", tables: (*Reporter).agingTables, applies: (*Reporter).KnowsAging,
}, {
	Kind: "overridden", Summary: "List what was open when a month was closed, with who closed it and why", OfAClose: true,
	Table: "overridden", tables: (*Reporter).overriddenTables, applies: (*Reporter).closeOverrode,
}, {
	Kind: Compared, Summary: "Compare a closed month with the same month as known now", OfAClose: true,
	Table: "changes", tables: (*Reporter).compareTables, facts: (*Reporter).compareFacts,
	notInWorkbook: true, // it changes after a close, and a closed month's workbook must not
}, {
	Kind: "items", Summary: "List gross, fee and net for each entry, with its ids", Filtered: true,
	Table: "items", tables: (*Reporter).itemTables,
}}

// Definitions lists every report.
func Definitions() []Definition { return slices.Clone(catalogue) }

// Kinds lists every report's name.
func Kinds() (kinds []Kind) {
	for _, definition := range catalogue {
		kinds = append(kinds, definition.Kind)
	}
	return kinds
}

// Applicable lists the reports that have something to say of the scope.
func (r *Reporter) Applicable() []Definition {
	return slices.DeleteFunc(Definitions(), func(d Definition) bool {
		return d.OfAClose && r.Close == nil || d.applies != nil && !d.applies(r)
	})
}

// Sheet returns a report for sheet.Write. Its rows may read the view as they are written.
func (r *Reporter) Sheet(kind Kind) (sheet.Report, error) {
	at := slices.Index(Kinds(), kind)
	if at < 0 {
		return sheet.Report{}, fmt.Errorf("there is no report named %q", kind)
	}
	report, err := r.combine(catalogue[at])
	if facts := catalogue[at].facts; facts != nil && err == nil {
		facts(r, report.Facts)
	}
	return report, err
}

// WriteWorkbook streams the month-end workbook.
func (r *Reporter) WriteWorkbook(to io.Writer, language text.Language, showCPFs bool) error {
	report, err := r.combine(slices.DeleteFunc(r.Applicable(), func(d Definition) bool { return d.notInWorkbook })...)
	if err != nil {
		return err
	}
	return sheet.WriteWorkbook(to, report, sheet.WorkbookOptions{Word: language.InFile, DateFormat: language.Text("calendar.day_in_excel"), ShowCPFs: showCPFs})
}

// combine returns some reports' tables, with what every report states about itself.
func (r *Reporter) combine(reports ...Definition) (sheet.Report, error) {
	var tables []sheet.Table
	for _, definition := range reports {
		more, err := definition.tables(r)
		if err != nil {
			return sheet.Report{}, err
		}
		for _, table := range more {
			tables = append(tables, WithOwners(table, r.Owners, r.Scope))
		}
	}
	coverage, coverageErr := r.Coverage()
	lost, err := r.daysWithLosses()
	facts := sheet.Facts().Term("environment", string(r.Wallets.Environment))
	facts.When(r.Wallets.Source != "" || r.Wallets.Name != "").Text("only", cmp.Or(r.Wallets.Source, "*")+"/"+cmp.Or(r.Wallets.Name, "*"))
	facts.Always().Day("from", r.Period.From).Day("to", r.Period.To).Flag("closed", r.Close != nil).Position(r.View.Position).Zone()
	coverage.summarise(facts, "statements_cover")
	if len(lost) > 0 {
		facts.Text("records_lost_on", strings.Trim(fmt.Sprint(lost), "[]"))
	}
	NotePixOnly(facts, cmp.Or(r.Reconciler, new(reconcile.Reconciler)).PixOnlySources(r.View, r.Wallets))
	return sheet.Report{Facts: facts, Tables: append(tables, WithOwners(coverage.table(), r.Owners, r.Scope)), Stamped: true}, cmp.Or(coverageErr, err)
}

// NotePixOnly says of some sources, if there are any, that their wallets are not their banks' balances.
func NotePixOnly(facts *sheet.Row, sources []string) *sheet.Row {
	if sources != nil {
		facts.Text("pix_only_not_the_banks_balance", strings.Join(sources, " "))
	}
	return facts
}

// daysWithLosses returns, in order, the days of the period on which records may have been lost from the log. No acceptance takes one away.
func (r *Reporter) daysWithLosses() (days []ledger.Day, err error) {
	losses, err := r.latest.Raised(books.ExceptionFilter{Code: ledger.RecordsLost.Code})
	for _, loss := range losses {
		if day := loss.Since.Day(); r.Period.Has(day) {
			days = append(days, day)
		}
	}
	slices.Sort(days)
	return slices.Compact(days), err
}

// Known is the last record that the reports know of. Those of a closed period read the books only up to the close.
func (r *Reporter) Known() schema.Position { return r.latest.Position }

// CloseVersion counts the closes that have fixed the period, up to the one that stands: 1, unless it has been reopened.
func (r *Reporter) CloseVersion() (version int) {
	decisions, _ := r.latest.DecisionsInBrief() // New has read them, and the view keeps them
	for i := range decisions {
		if d := &decisions[i]; d.Close != nil && d.Close.Month >= r.Period.To.Month() && d.Position <= r.Close.Position {
			version++
		}
	}
	return version
}

// FileName names the file that a command writes for one report, or for the workbook if kind is empty. It has no extension.
// It spells out the scope, so that a file of test money, of some wallets or of other days does not replace a month's.
func (s Scope) FileName(kind Kind) string {
	name := "lastro"
	for _, part := range []string{string(kind), periodName(s.Period), s.Wallets.Source, s.Wallets.Name} {
		if part != "" {
			name += "-" + url.PathEscape(part)
		}
	}
	if s.Wallets.Environment == ledger.Sandbox {
		name += "-sandbox"
	}
	return name
}

func periodName(period books.Period) string {
	if month := period.From.Month(); period.From != 0 && period == books.MonthPeriod(month) {
		return month.String()
	}
	return strings.Trim(period.From.String()+"-"+period.To.String(), "-")
}
