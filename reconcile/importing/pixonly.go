package importing

import (
	"cmp"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/reconcile/narrative"
	"github.com/lastro-ledger/lastro/schema"
)

// keepPix takes out of a bank account's statement all that is not Pix, and its balances, which are of more than the wallet.
// None of that reaches the log. It returns how many lines went.
func keepPix(statement *schema.Statement) (leftOut int) {
	all := len(statement.Lines)
	statement.Lines = slices.DeleteFunc(slices.Clone(statement.Lines), func(line schema.Line) bool { return !narrative.IsPix(&line) })
	for i := range statement.Lines {
		statement.Lines[i].BalanceAfter = ledger.Figure{}
	}
	statement.Balances = nil
	return all - len(statement.Lines)
}

// takePulledNames makes each line of a bank's file that a pull already has the same line, with that one's ids and time.
// A bank may date a Pix on its next business day and give it no id, so the days that two imports share would not show that.
// Lines of one amount with no id cannot be told apart, and are paired oldest first.
func takePulledNames(view *books.View, wallet ledger.Wallet, lines []schema.Line, days books.Period) error {
	settings, settingsErr := view.Settings()
	imports, err := view.ActiveDecisions(schema.KindImport)
	calendar := match.NewCalendar(settings.Window)
	byID, byAmount := map[string]*schema.Line{}, map[ledger.Money][]*schema.Line{}
	for _, d := range imports {
		if d.Import.Wallet != wallet || d.Import.Through == 0 {
			continue
		}
		for line, err := range view.Lines(books.LineFilter{Import: d.ID, Days: books.Period{From: calendar.WindowStart(days.From), To: days.To}}) {
			if err != nil {
				return err
			}
			if byID[line.ID] == nil {
				byID[line.ID], byAmount[line.Amount] = &line.Line, append(byAmount[line.Amount], &line.Line)
			}
		}
	}
	take := func(line, pulled *schema.Line) {
		delete(byID, pulled.ID)
		line.ID, line.IDIsIdentity, line.OperationID, line.EndToEndID = pulled.ID, true, pulled.OperationID, pulled.EndToEndID
		line.Day, line.At, line.Kind, line.Reference = pulled.Day, pulled.At, pulled.Kind, pulled.Reference
	}
	var unnamed []*schema.Line
	for i := range lines {
		line := &lines[i]
		if _, isFee := narrative.PixFee(line); isFee {
			continue
		}
		// A refund's line may have the id of the Pix that it returns.
		switch pulled := byID[line.EndToEndID]; {
		case pulled != nil && (pulled.Amount > 0) == (line.Amount > 0):
			take(line, pulled)
		case line.EndToEndID == "" || narrative.PixKind(line) == ledger.Refund && !ledger.IsReturnID(line.EndToEndID):
			unnamed = append(unnamed, line)
		}
	}
	// Those of the line's own day go first, or a file that begins after the pulls would have its lines taken for the day before's.
	for _, sameDay := range [...]bool{true, false} {
		next := map[ledger.Money]int{}
		unnamed = slices.DeleteFunc(unnamed, func(line *schema.Line) bool {
			from, candidates := line.Day, byAmount[cmp.Or(line.Gross.Value*ledger.Money(cmp.Compare(line.Amount, 0)), line.Amount)]
			if !sameDay {
				from = calendar.WindowStart(line.Day)
			}
			n := next[line.Amount]
			for n < len(candidates) && (byID[candidates[n].ID] == nil || candidates[n].Day < from) {
				n++
			}
			if next[line.Amount] = n; n == len(candidates) || candidates[n].Day > line.Day {
				return false
			}
			take(line, candidates[n])
			return true
		})
	}
	return cmp.Or(settingsErr, err)
}
