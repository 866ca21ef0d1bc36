package books

import "github.com/lastro-ledger/lastro/ledger"

// Rewound reports whether the view is of the past, of which Holding and Exceptions know nothing.
func (v *View) Rewound() bool { return v.rewound }

// HeldThrough returns the rows of the operations whose entries, up to a booking day, place a hold and do not end it.
// It reads every entry; for the present, Holding is quicker.
func (v *View) HeldThrough(booked ledger.Day) ([]int64, error) {
	return column[int64](v, `
		SELECT operation FROM entries WHERE id <= ?1 AND booked <= ?2 AND movement IN (?3, ?4, ?5, ?6)
		GROUP BY +operation HAVING sum(iif(movement = ?3, 1, -1) * iif(reversal, -1, 1)) > 0`,
		v.lastEntry, Period{To: booked}.last(), ledger.HoldPlaced, ledger.HoldReleased, ledger.WithdrawalPaid, ledger.DisputeLost)
}
