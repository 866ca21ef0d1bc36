package export

import (
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

// Codes maps an account's name, or its first segments, to the company's own code. The longest match wins.
type Codes map[string]string

func (c Codes) of(account string) string {
	for c[account] == "" {
		last := strings.LastIndexByte(account, ':')
		if last < 0 {
			return ""
		}
		account = account[:last]
	}
	return c[account]
}

// CSV writes a row for each debit and credit pair, in sheet.CSV or sheet.BrazilianCSV.
// An account with no code is written under its own name, and returned so that the caller can say so.
func CSV(to io.Writer, r *report.Reporter, codes Codes, format sheet.Format, options Options) (unmapped []string, err error) {
	if err := checkAccountsDiffer(r, codes, options); err != nil {
		return nil, err
	}
	missing := map[string]bool{}
	code := func(account string) sheet.Cell {
		if code := codes.of(account); code != "" {
			return sheet.Text(code)
		}
		missing[account] = true
		return sheet.Text(account)
	}
	table := sheet.Table{
		Columns: sheet.Columns("date", "debit", "credit", "narrative", "amount", "id", "reverses", "real_date"),
		Rows: func(yield func([]sheet.Cell, error) bool) {
			var row []sheet.Cell
			for entry, err := range journal(r, options) {
				if err != nil {
					yield(nil, err)
					return
				}
				narrative := sheet.Text(entry.narrative(options.Language))
				for pair := range pairs(entry.postings) {
					row = append(row[:0], sheet.Day(entry.booked), code(pair.debit), code(pair.credit), narrative,
						sheet.Money(pair.amount), sheet.Text(entry.id), sheet.Text(entry.reverses), sheet.Day(entry.moved.Day()))
					if !yield(row, nil) {
						return
					}
				}
			}
		},
	}
	err = sheet.Write(to, sheet.Report{Tables: []sheet.Table{table}}, sheet.Options{Format: format, ShowCPFs: options.ShowCPFs})
	return slices.Sorted(maps.Keys(missing)), err
}

type pair struct {
	debit, credit string
	amount        ledger.Money
}

// pairs sets debits against credits in order, using up the postings' amounts.
func pairs(postings []posting) iter.Seq[pair] {
	return func(yield func(pair) bool) {
		for d, c := 0, 0; d < len(postings) && c < len(postings); {
			switch debit, credit := &postings[d], &postings[c]; {
			case debit.amount <= 0:
				d++
			case credit.amount >= 0:
				c++
			default:
				amount := min(debit.amount, -credit.amount)
				debit.amount, credit.amount = debit.amount-amount, credit.amount+amount
				if !yield(pair{debit.account, credit.account, amount}) {
					return
				}
			}
		}
	}
}
