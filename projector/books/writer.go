package books

import (
	"context"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// WriterView adds the queries that only the projector's writer needs.
type WriterView struct{ FollowerView }

// ForWriter is Over for the writer, which knows the chart and how far the books have come.
func ForWriter(ctx context.Context, querier sqlite.Querier, chart *Chart, position schema.Position, lastDecision uint64, lastEntry int64) WriterView {
	return WriterView{FollowerView{&View{
		Position: position, LastDecision: lastDecision, Chart: chart,
		ctx: ctx, sql: querier, lastEntry: lastEntry, shared: new(shared),
	}}}
}

// OriginalsAndClaims is Related by name alone, for checking claims. It also finds those
// of other sources and those that no longer give the name, whose exceptions may have to go.
func (v WriterView) OriginalsAndClaims(targets []string) (originals, claims []Operation, err error) {
	return v.originalsAndClaims(targets, nil)
}

// AllTargets returns, in order, every name that some claim gives as its original's, and each end-to-end id
// that a withdrawal may share with another operation. It is for a build, which leaves no recent names.
func (v WriterView) AllTargets() ([]string, error) {
	return column[string](v.View, `SELECT DISTINCT target FROM claims WHERE payout = 0 OR EXISTS (
		SELECT 1 FROM names WHERE key BETWEEN payout >> 32 << 32 AND payout | 4294967295 AND key != payout) ORDER BY target`)
}

// Targets returns, in order, those of the names that some claim gives as its original's.
func (v WriterView) Targets(names []string) ([]string, error) {
	return column[string](v.View, "SELECT DISTINCT target FROM json_each(?) CROSS JOIN claims ON target = value ORDER BY target", sqlite.List(names))
}

// HasFigures reports whether any month has a total for the wallet with that id.
func (v WriterView) HasFigures(wallet int64) (bool, error) {
	return one[bool](v.View, "SELECT EXISTS (SELECT 1 FROM monthly_totals WHERE wallet = ? AND (high OR low))", wallet)
}

// Parts returns the bodies of the parts of one kind with that id, in order.
func (v WriterView) Parts(id string, kind schema.Kind) ([][]byte, error) {
	return column[[]byte](v.View, "SELECT body FROM parts WHERE list = ? AND kind = ? ORDER BY day, id", id, kind)
}

// HasParts reports whether every one of a decision's parts is there. Only a loss in the log takes one away.
func (v WriterView) HasParts(parts schema.Parts) (bool, error) {
	return one[bool](v.View, "SELECT count(*) >= ? FROM parts WHERE list = ?", parts.Count, parts.ID)
}

// EachWalletPosted visits the wallet's id and the operation's row of each posting booked from a day on, in the entries after one.
func (v WriterView) EachWalletPosted(from ledger.Day, afterEntry int64, visit func(wallet, row int64)) error {
	var row int64
	for entry, err := range each(v.View, rawScanner(&row), "SELECT "+entryColumns+", operation FROM entries e WHERE id > ? AND booked >= ?", afterEntry, from) {
		if err != nil {
			return err
		}
		for _, p := range entry.postings {
			visit(p.Wallet, row)
		}
	}
	return nil
}

// TimedPosting is a posting with its entry's time and movement.
type TimedPosting struct {
	RawPosting
	At       ledger.Instant
	Movement ledger.Movement
}

// PostingsOn returns the postings dated on a day, by their wallet's id.
func (v WriterView) PostingsOn(day ledger.Day) (map[int64][]TimedPosting, error) {
	byWallet := map[int64][]TimedPosting{}
	for entry, err := range v.rawEntries("at BETWEEN ? AND ? AND +id <= ?", day.Start(), day.End(), v.lastEntry) {
		if err != nil {
			return nil, err
		}
		for _, p := range entry.postings {
			byWallet[p.Wallet] = append(byWallet[p.Wallet], TimedPosting{p, entry.At, entry.Movement})
		}
	}
	return byWallet, nil
}
