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
	code := func(account string) string {
		if code := codes.of(account); code != "" {
			return code
		}
		missing[account] = true
		return account
	}
	type line struct {
		entry
		pair
		narrative string
	}
	lines := func(yield func(line, error) bool) {
		for entry, err := range journal(r, options) {
			if err != nil {
				yield(line{}, err)
				return
			}
			narrative := entry.narrative(options.Language)
			for pair := range pairs(entry.postings) {
				if pair.debit, pair.credit = code(pair.debit), code(pair.credit); !yield(line{entry, pair, narrative}, nil) {
					return
				}
			}
		}
	}
	table := sheet.Stream("journal", lines, func(row *sheet.Row, l *line) {
		row.Day("date", l.booked).Text("debit", l.debit).Text("credit", l.credit).Text("narrative", l.narrative).Money("amount", l.amount)
		row.Text("id", l.id).Text("reverses", l.reverses).Day("real_date", l.moved.Day())
	})
	err = sheet.Write(to, table.Report(), sheet.Options{Format: format, ShowCPFs: options.ShowCPFs})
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
