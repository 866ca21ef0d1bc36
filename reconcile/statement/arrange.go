package statement

import (
	"cmp"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// balanceRow is a balance written among the movements.
type balanceRow struct {
	label  label
	day    ledger.Day
	amount ledger.Money
	// after is how many lines come before it in the file.
	after int
}

// arrange puts the lines oldest first, and gives each balance row its instant.
func arrange(statement *schema.Statement, balances []balanceRow) {
	lines := statement.Lines
	forward, backward := stepsThatAgree(lines, exactly)
	newestFirst := backward > forward || backward == forward && datesFall(lines)
	if !newestFirst {
		dateDailyBalances(lines, balances)
	}

	// Within a day, the running balance knows the order better than the clock does.
	byClock := forward+backward == 0 && !slices.ContainsFunc(lines, func(line schema.Line) bool { return line.At == 0 })
	direction := 1
	if newestFirst {
		direction = -1
		slices.Reverse(lines)
	}
	slices.SortFunc(lines, func(a, b schema.Line) int {
		switch {
		case a.Day != b.Day:
			return cmp.Compare(a.Day, b.Day)
		case byClock && a.At != b.At:
			return cmp.Compare(a.At, b.At)
		}
		return direction * cmp.Compare(a.Number, b.Number)
	})

	opened := false
	for _, balance := range balances {
		if at := balance.instant(lines); at != 0 && (balance.label != openingBalance || !opened) {
			statement.Balances = append(statement.Balances, schema.StatedBalance{At: at, Available: balance.amount})
		}
		opened = opened || balance.label == openingBalance
	}
	slices.SortStableFunc(statement.Balances, func(a, b schema.StatedBalance) int { return cmp.Compare(a.At, b.At) })
	statement.Balances = slices.Compact(statement.Balances)
}

// dateDailyBalances gives a balance with no date the day of the line above it.
// One with more of its day's lines below it is not that day's closing balance.
func dateDailyBalances(lines []schema.Line, balances []balanceRow) {
	for i := range balances {
		balance := &balances[i]
		if balance.label == openingBalance {
			continue
		}
		if balance.day == 0 && balance.after > 0 {
			balance.day = lines[balance.after-1].Day
		}
		if balance.after < len(lines) && lines[balance.after].Day == balance.day {
			balance.day = 0
		}
	}
}

// instant returns when the balance stood, given the lines in order, or zero if the file does not say.
func (b balanceRow) instant(lines []schema.Line) ledger.Instant {
	switch {
	case b.label == openingBalance && len(lines) > 0 && (b.day == 0 || b.day == lines[0].Day):
		return lines[0].Day.Start() - 1
	case b.day == 0, b.label == openingBalance && len(lines) > 0 && b.day > lines[0].Day:
		return 0
	}
	return b.day.End()
}

func datesFall(lines []schema.Line) bool {
	if len(lines) == 0 {
		return false
	}
	first, last := lines[0], lines[len(lines)-1]
	return first.Day > last.Day || first.Day == last.Day && last.At != 0 && first.At > last.At
}

// stepsThatAgree counts the lines that explain the change in the running balance, reading down and reading up.
func stepsThatAgree(lines []schema.Line, explains func(*schema.Line, ledger.Money) bool) (forward, backward int) {
	for i := 1; i < len(lines); i++ {
		above, below := &lines[i-1], &lines[i]
		if !above.BalanceAfter.Given || !below.BalanceAfter.Given {
			continue
		}
		change := below.BalanceAfter.Value - above.BalanceAfter.Value
		if explains(below, change) {
			forward++
		}
		if explains(above, -change) {
			backward++
		}
	}
	return forward, backward
}

func exactly(line *schema.Line, change ledger.Money) bool { return line.Amount == change }
func bySize(line *schema.Line, change ledger.Money) bool  { return line.Amount == change.Abs() }
