package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/text"
)

// Sheet returns a report for sheet.Write. Its rows may read the view as they are written.
func (r *Reporter) Sheet(kind Kind) (sheet.Report, error) {
	at := slices.Index(Kinds(), kind)
	if at < 0 {
		return sheet.Report{}, fmt.Errorf("there is no report named %q", kind)
	}
	report, err := r.combine(catalogue[at])
	if facts := catalogue[at].facts; facts != nil {
		report.Facts = append(report.Facts, facts(r)...)
	}
	return report, err
}

// WriteWorkbook streams the month-end workbook.
func (r *Reporter) WriteWorkbook(to io.Writer, language text.Language, showCPFs bool) error {
	report, err := r.combine(slices.DeleteFunc(r.Applicable(), func(d Definition) bool { return d.notInWorkbook })...)
	if err != nil {
		return err
	}
	return sheet.WriteWorkbook(to, report, sheet.WorkbookOptions{Word: language.Word, DateFormat: language.Text("calendar.day_in_excel"), ShowCPFs: showCPFs})
}

// combine returns some reports' tables, with what every report states about itself.
func (r *Reporter) combine(reports ...Definition) (sheet.Report, error) {
	var tables []sheet.Table
	for _, definition := range reports {
		more, err := definition.tables(r)
		if err != nil {
			return sheet.Report{}, err
		}
		tables = append(tables, more...)
	}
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
