package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

// Kind names a report.
type Kind string

// The reports.
const (
	RollForwardReport    Kind = "roll-forward"
	DailyReport          Kind = "daily"
	ItemsReport          Kind = "items"
	LateReport           Kind = "late"
	TrialBalanceReport   Kind = "trial-balance"
	FeesReport           Kind = "fees"
	FeeDifferencesReport Kind = "fee-differences"
	AgingReport          Kind = "aging"
	SplitsReport         Kind = "splits"
	HoldsReport          Kind = "holds"
	CompareReport        Kind = "compare"
	OverriddenReport     Kind = "overridden"
)

// Sheet returns a report for sheet.Write. Its rows may read the view as they are written.
// Only ItemsReport uses the filter.
func (r *Reporter) Sheet(kind Kind, filter ItemFilter) (sheet.Report, error) {
	tables, err := r.tables(kind, filter)
	if err != nil {
		return sheet.Report{}, err
	}
	report, err := r.stamp(tables)
	if kind == CompareReport {
		report.Facts = append(report.Facts, sheet.Fact{Key: "position_now", Value: sheet.Text(r.latest.Position.String())})
	}
	return report, err
}

// WriteWorkbook streams the month-end workbook: every report but the comparison, which changes after a close.
// It leaves out the aging where that is not known, and what the close overrode where that is nothing.
func (r *Reporter) WriteWorkbook(to io.Writer, language Language, showCPFs bool) error {
	var tables []sheet.Table
	for _, kind := range []Kind{
		RollForwardReport, DailyReport, LateReport, TrialBalanceReport, FeesReport, SplitsReport, HoldsReport, AgingReport, OverriddenReport, ItemsReport,
	} {
		more, err := r.tables(kind, ItemFilter{})
		if errors.Is(err, ErrNoAging) || kind == OverriddenReport && (r.Close == nil || !r.Close.Close.NamesOverridden() || r.Close.Close.OpenExceptions+r.Close.Close.UncheckedDays == 0) {
			continue
		}
		if err != nil {
			return err
		}
		tables = append(tables, more...)
	}
	report, err := r.stamp(tables)
	if err != nil {
		return err
	}
	return sheet.WriteWorkbook(to, report, sheet.WorkbookOptions{Word: language.Word, DateFormat: language.dateFormat(), ShowCPFs: showCPFs})
}

func (r *Reporter) tables(kind Kind, filter ItemFilter) ([]sheet.Table, error) {
	switch kind {
	case RollForwardReport:
		return r.rollForwardTables()
	case DailyReport:
		return r.dailyTables()
	case ItemsReport:
		return []sheet.Table{r.itemTable("items", filter)}, nil
	case LateReport:
		return []sheet.Table{r.itemTable("late_items", ItemFilter{Timing: Late})}, nil
	case TrialBalanceReport:
		return r.trialBalanceTables()
	case FeesReport:
		return r.feeTables()
	case FeeDifferencesReport:
		return []sheet.Table{r.feeDifferenceTable()}, nil
	case AgingReport:
		return r.agingTables()
	case SplitsReport:
		return r.splitTables()
	case HoldsReport:
		return r.holdTables()
	case OverriddenReport:
		return r.overriddenTables()
	case CompareReport:
		comparison, err := r.Compare()
		return comparison.tables(), err
	default:
		return nil, fmt.Errorf("there is no report named %q", kind)
	}
}

// stamp adds what every report states about itself.
func (r *Reporter) stamp(tables []sheet.Table) (sheet.Report, error) {
	var only sheet.Cell
	if r.Wallets.Source != "" || r.Wallets.Name != "" {
		only = sheet.Text(cmp.Or(r.Wallets.Source, "*") + "/" + cmp.Or(r.Wallets.Name, "*"))
	}
	coverage, coverageErr := r.Coverage()
	lost, err := r.latest.DaysWithLosses(r.Period)
	report := sheet.Report{Stamped: true, Tables: append(tables, coverage.table()), Facts: []sheet.Fact{
		{Key: "environment", Value: sheet.Term(r.Wallets.Environment)},
		{Key: "only", Value: only},
		{Key: "from", Value: sheet.Day(r.Period.From)},
		{Key: "to", Value: sheet.Day(r.Period.To)},
		{Key: "closed", Value: sheet.Flag(r.Close != nil)},
		{Key: "position", Value: sheet.Text(r.View.Position.String())},
		{Key: "time_zone", Value: sheet.Text(ledger.ZoneName)},
		{Key: "statements_cover", Value: coverage.summary()},
	}}
	if len(lost) > 0 {
		report.Facts = append(report.Facts, sheet.Fact{Key: "records_lost_on", Value: sheet.Text(strings.Trim(fmt.Sprint(lost), "[]"))})
	}
	return report, cmp.Or(coverageErr, err)
}
