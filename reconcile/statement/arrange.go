package statement

import (
	"cmp"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// balanceRow is a balance written among the movements, or around them.
type balanceRow struct {
	label  label
	row    int
	day    ledger.Day
	amount ledger.Money
	// at is set where the file says exactly when it stood.
	at          ledger.Instant
	utcMidnight bool
	// after is how many lines come before it in the file.
	after int
	// inTitle is set for one above the header. It has no day, so it only checks the lines.
	inTitle bool
	// apart is set for one that has an element of its own, whose place says nothing of its day.
	apart bool
}

// arrange puts the lines oldest first.
func (a *account) arrange() {
	lines := a.lines
	forward, backward := stepsThatAgree(lines, exactly)
	newestFirst := isNewestFirst(lines, forward, backward)
	if !newestFirst {
		dateDailyBalances(lines, a.balances)
	}

	// Within a day, the running balance knows the order better than the clock does.
	byClock := forward+backward == 0 && !slices.ContainsFunc(lines, func(line schema.Line) bool { return line.At == 0 })
	direction := 1
	if newestFirst {
		direction = -1
		slices.Reverse(lines)
	}
	slices.SortStableFunc(lines, func(a, b schema.Line) int {
		switch {
		case a.Day != b.Day:
			return cmp.Compare(a.Day, b.Day)
		case byClock && a.At != b.At:
			return cmp.Compare(a.At, b.At)
		}
		return direction * cmp.Compare(a.Number, b.Number)
	})
}

// statedBalances gives each balance row its instant, once the lines are arranged.
func (a *account) statedBalances() (stated []schema.StatedBalance) {
	opened := false
	for _, balance := range a.balances {
		if at := balance.instant(a.lines); at != 0 && !balance.inTitle && (balance.label != openingBalance || !opened) {
			stated = append(stated, schema.StatedBalance{At: at, Available: balance.amount})
			opened = opened || balance.label == openingBalance
		}
	}
	slices.SortStableFunc(stated, func(a, b schema.StatedBalance) int { return cmp.Compare(a.At, b.At) })
	return slices.Compact(stated)
}

// dateDailyBalances gives a balance with no date the day of the line above it.
// One with more of its day's lines below it is not that day's closing balance.
func dateDailyBalances(lines []schema.Line, balances []balanceRow) {
	for i := range balances {
		balance := &balances[i]
		if balance.label == openingBalance || balance.apart || balance.inTitle {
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
	case b.at != 0:
		return b.at
	case b.label == openingBalance && len(lines) > 0 && (b.day == 0 || b.day == lines[0].Day):
		return lines[0].Day.Start() - 1
	case b.day == 0, b.label == openingBalance && len(lines) > 0 && b.day > lines[0].Day:
		return 0
	}
	return b.day.End()
}

// checkedAt returns when to hold the lines to the balance, or zero for never. Lines are checked a day at a time.
func (b balanceRow) checkedAt(lines []schema.Line) ledger.Instant {
	if len(lines) == 0 {
		return 0
	}
	last := lines[len(lines)-1]
	switch at := b.instant(lines); {
	case b.label == closingBalance && b.inTitle:
		return last.Day.End()
	case b.at != 0 && b.at < max(last.At, last.Day.Start()):
		return 0
	default:
		return at
	}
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

// isNewestFirst goes by the steps of the running balance that agree each way, and where those are level by the dates.
func isNewestFirst(lines []schema.Line, forward, backward int) bool {
	return backward > forward || backward == forward && datesFall(lines)
}
