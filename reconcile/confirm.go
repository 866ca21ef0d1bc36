package reconcile

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
)

func misdatedDays(view *books.View, doubted []int64) (days []ledger.Day, err error) {
	exceptions, err := view.ExceptionsOf(doubted)
	for _, e := range exceptions {
		if e.Is(ledger.TimeUnread) {
			days = append(days, e.Since.Day())
		}
	}
	return days, err
}

// confirm finds which of these operations' exceptions the statements settle.
func (s *surveyor) confirm(rows ...int64) error {
	if len(rows) == 0 || len(s.checks) == 0 {
		return nil
	}
	type place struct {
		check *check
		row   int32
	}
	wanted, items := map[int32]bool{}, map[place][]int32{}
	for _, row := range rows {
		wanted[int32(row)] = true
	}
	for _, c := range s.checks {
		for i := range c.Items {
			if row := c.Items[i].Row; wanted[row] {
				items[place{c, row}] = append(items[place{c, row}], int32(i))
			}
		}
	}
	operations, err := s.view.Operations(rows)
	if err != nil {
		return err
	}
	for _, operation := range operations {
		exceptions, err := s.view.ExceptionsOf([]int64{operation.Row})
		if err != nil {
			return err
		}
		for _, e := range exceptions {
			if c := s.statementsOf(e.Wallet); c != nil && operation.Standing().CanConfirm(&e) {
				s.confirmed[e.ID] = s.agrees(c, &e, operation.Kind, items[place{c, int32(operation.Row)}])
			}
		}
	}
	return nil
}

// agrees reports whether a statement has a line for each of an operation's movements, and so for the event in doubt.
// Where that event is taken to move nothing, it takes a statement that covers its time.
func (s *surveyor) agrees(c *check, doubt *ledger.Exception, kind ledger.Kind, items []int32) bool {
	var own []int32
	for _, i := range items {
		item := &c.Items[i]
		if item.Tie <= 0 || c.Ties[item.Tie-1].Verdict != match.Matched {
			return false
		}
		if item.At == doubt.Since {
			own, _ = c.Members(&c.Ties[item.Tie-1])
		}
	}
	if doubt.Is(ledger.TimeUnread) {
		if own != nil {
			s.shownAt[doubt.ID] = c.Lines[own[0]].At
		}
		return slices.ContainsFunc(own, func(l int32) bool { return c.Lines[l].From == doubt.Since.Day() })
	}
	unbooked := func(f *finding) bool { return f.check == c && f.Is(LineNotBooked) && f.Reference == doubt.Reference }
	return own != nil ||
		c.covered.contain(span{after(doubt.Since, -s.lags(doubt.Source, kind).Queue), doubt.Since}) && !slices.ContainsFunc(s.findings, unbooked)
}
