package importing

import (
	"cmp"
	"maps"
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

// saysNothing reports whether a line has no words or id that could show it to be a Pix.
func saysNothing(line schema.Line) bool {
	return line.Type+line.Description == "" && !narrative.IsPix(&line)
}

// pulledLines are the Pix that a bank's API has listed, and that no line of a file has yet been found to be.
type pulledLines struct {
	byID     map[string]*schema.Line
	byAmount map[ledger.Money][]*schema.Line
	// latest is each as the newest import has it, which may be a file.
	latest map[string]*schema.Line
	// restated counts the file's lines that give one of them another amount or fee.
	restated int
}

// takePulledNames makes each line of a bank's file that a pull already has the same line, with that one's ids and time.
// A bank may date a Pix on its next business day and give it no id, so the days that two imports share would not show that.
// Lines of one amount with no id cannot be told apart, and are paired oldest first. It returns how many it restates.
func takePulledNames(view *books.View, wallet ledger.Wallet, lines []schema.Line, days books.Period) (restated int, _ error) {
	settings, settingsErr := view.Settings()
	calendar := match.NewCalendar(settings.Window)
	pulled, err := readPulled(view, wallet, books.Period{From: calendar.WindowStart(days.From), To: days.To})
	var unnamed []*schema.Line
	for i := range lines {
		line := &lines[i]
		if _, isFee := narrative.PixFee(line); isFee {
			continue
		}
		// A refund's line may have the id of the Pix that it returns.
		switch same := pulled.byID[line.EndToEndID]; {
		case same != nil && (same.Amount > 0) == (line.Amount > 0):
			pulled.take(line, same)
		case line.EndToEndID == "" || narrative.PixKind(line) == ledger.Refund && !ledger.IsReturnID(line.EndToEndID):
			unnamed = append(unnamed, line)
		}
	}
	// Those of the line's own day go first, or a file that begins after the pulls would have its lines taken for the day before's.
	// Those that are net of a fee which they do not state go last.
	amounts := slices.Sorted(maps.Keys(pulled.byAmount))
	for _, pass := range [...]struct{ earlierDay, net bool }{{false, false}, {true, false}, {false, true}, {true, true}} {
		next := map[ledger.Money]int{}
		unnamed = slices.DeleteFunc(unnamed, func(line *schema.Line) bool {
			within := books.Period{From: line.Day, To: line.Day}
			if pass.earlierDay {
				within.From = calendar.WindowStart(line.Day)
			}
			if !pass.net {
				return pulled.takeOldest(line, cmp.Or(line.Gross.Value*ledger.Money(cmp.Compare(line.Amount, 0)), line.Amount), within, next)
			}
			n, _ := slices.BinarySearch(amounts, line.Amount+1)
			for ; line.Amount > 0 && n < len(amounts) && narrative.IsLikelyFee(amounts[n]-line.Amount, amounts[n]); n++ {
				if pulled.takeOldest(line, amounts[n], within, next) {
					return true
				}
			}
			return false
		})
	}
	return pulled.restated, cmp.Or(settingsErr, err)
}

func readPulled(view *books.View, wallet ledger.Wallet, days books.Period) (*pulledLines, error) {
	p := &pulledLines{byID: map[string]*schema.Line{}, byAmount: map[ledger.Money][]*schema.Line{}, latest: map[string]*schema.Line{}}
	imports, err := view.ActiveDecisions(schema.KindImport)
	for _, d := range imports {
		if d.Import.Wallet != wallet || d.Import.Through == 0 && len(p.byID) == 0 {
			continue
		}
		for line, err := range view.Lines(books.LineFilter{Import: d.ID, Days: days}) {
			if err != nil {
				return p, err
			}
			if p.latest[line.ID] = &line.Line; d.Import.Through != 0 && p.byID[line.ID] == nil {
				p.byID[line.ID], p.byAmount[line.Amount] = &line.Line, append(p.byAmount[line.Amount], &line.Line)
			}
		}
	}
	return p, err
}

// takeOldest makes a line the oldest Pix of an amount within some days. Next has, by amount, how many are past for good.
func (p *pulledLines) takeOldest(line *schema.Line, amount ledger.Money, within books.Period, next map[ledger.Money]int) bool {
	n, candidates := next[amount], p.byAmount[amount]
	for n < len(candidates) && (p.byID[candidates[n].ID] == nil || candidates[n].Day < within.From) {
		n++
	}
	if next[amount] = n; n == len(candidates) || candidates[n].Day > within.To {
		return false
	}
	p.take(line, candidates[n])
	return true
}

func (p *pulledLines) take(line, pulled *schema.Line) {
	delete(p.byID, pulled.ID)
	if latest := p.latest[pulled.ID]; latest.Amount != line.Amount || latest.Fee.Value != line.Fee.Value {
		p.restated++
	}
	line.ID, line.IDIsIdentity, line.OperationID, line.EndToEndID = pulled.ID, true, pulled.OperationID, pulled.EndToEndID
	line.Day, line.At, line.Kind, line.Reference = pulled.Day, pulled.At, pulled.Kind, pulled.Reference
}
