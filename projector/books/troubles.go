package books

import (
	"iter"

	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// DisputesAndRestrictions yields those, and the blocks, that records after a position have changed. After zero, it yields them all.
func (v FollowerView) DisputesAndRestrictions(after schema.Position) iter.Seq2[Operation, error] {
	if after == 0 {
		return v.operations("(kind = 'dispute' OR kind = 'restriction' OR kind = 'block')")
	}
	rows, err := v.ChangedAfter(after)
	if err != nil {
		return failed[Operation](err)
	}
	return v.operations("o.id IN (SELECT value FROM json_each(?)) AND +kind IN ('dispute', 'restriction', 'block')", sqlite.List(rows))
}
