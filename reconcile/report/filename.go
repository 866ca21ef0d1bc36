package report

import (
	"net/url"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
)

// FileName names the file of one report, or of the workbook if kind is empty. It has no extension. It spells
// out the scope, so that a file of test money, of some wallets or of other days does not replace a month's.
func (s Scope) FileName(kind Kind) string {
	from, to := s.Period.From.String(), s.Period.To.String()
	if month := s.Period.From.Month(); s.Period.From != 0 && s.Period == books.MonthPeriod(month) {
		from, to = month.String(), ""
	}
	name := "lastro"
	for _, part := range []string{string(kind), from, to, s.Wallets.Source, s.Wallets.Name} {
		if part != "" {
			name += "-" + url.PathEscape(part)
		}
	}
	if s.Wallets.Environment == ledger.Sandbox {
		name += "-sandbox"
	}
	return name
}
