package projector

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// rows are the tables' unwritten rows.
type rows struct {
	progress, frames, sources, wallets, accounts, operations, duplicates, claims, names        sqlite.Batch
	entries, totals, monthlyTotals, clearedExceptions, exceptions, decisions, lines, lineNames sqlite.Batch
	parts, unbookedChanges, adoptionNames, delays, tree, treeEdge                              sqlite.Batch
}

func newRows() rows {
	return rows{
		progress: sqlite.Batch{Statement: "UPDATE progress SET (position, last_decision) = (ROWS)"},
		frames:   sqlite.Batch{Statement: "INSERT OR FAIL INTO frames ROWS"},
		sources: sqlite.Batch{Statement: `INSERT INTO sources ROWS ON CONFLICT DO UPDATE SET provider = excluded.provider,
			deliveries = deliveries + excluded.deliveries, last_received = max(last_received, excluded.last_received)`},
		delays: sqlite.Batch{Statement: `INSERT INTO delays ROWS ON CONFLICT DO UPDATE SET
			count = count + excluded.count, first = min(first, excluded.first), last = max(last, excluded.last)`},
		wallets:    sqlite.Batch{Statement: "INSERT OR REPLACE INTO wallets ROWS"},
		accounts:   sqlite.Batch{Statement: "INSERT OR FAIL INTO accounts ROWS"},
		operations: sqlite.Batch{Statement: "INSERT OR REPLACE INTO operations ROWS"},
		duplicates: sqlite.Batch{Statement: "INSERT OR IGNORE INTO duplicates ROWS"},
		claims:     sqlite.Batch{Statement: "INSERT OR IGNORE INTO claims ROWS"},
		names:      sqlite.Batch{Statement: "INSERT OR IGNORE INTO recent_names ROWS"},
		entries:    sqlite.Batch{Statement: "INSERT OR FAIL INTO entries ROWS"},
		totals: sqlite.Batch{Statement: `INSERT INTO totals ROWS ON CONFLICT DO UPDATE SET
			amount = amount + excluded.amount, entries = entries + excluded.entries`},
		monthlyTotals: sqlite.Batch{Statement: `INSERT INTO monthly_totals ROWS ON CONFLICT DO UPDATE SET
			high = high + excluded.high + ((low + excluded.low) >> 32), low = (low + excluded.low) & 4294967295`},
		tree:              sqlite.Batch{Statement: "INSERT OR FAIL INTO tree ROWS"},
		treeEdge:          sqlite.Batch{Statement: "UPDATE tree_edge SET (records, hashes) = (ROWS)"},
		clearedExceptions: sqlite.Batch{Statement: "DELETE FROM exceptions WHERE (operation, across) IN (SELECT * FROM (ROWS))"},
		exceptions:        sqlite.Batch{Statement: "INSERT OR REPLACE INTO exceptions ROWS"},
		decisions:         sqlite.Batch{Statement: "INSERT OR FAIL INTO decisions ROWS"},
		adoptionNames:     sqlite.Batch{Statement: "INSERT OR FAIL INTO adoption_names ROWS"},
		parts:             sqlite.Batch{Statement: "INSERT OR FAIL INTO parts (list, kind, day, body) ROWS"},
		unbookedChanges:   sqlite.Batch{Statement: "INSERT OR IGNORE INTO unbooked_changes ROWS"},
		lines:             sqlite.Batch{Statement: "INSERT OR FAIL INTO lines ROWS"},
		lineNames:         sqlite.Batch{Statement: "INSERT OR IGNORE INTO line_names ROWS"},
	}
}

// flush starts writing all that has been gathered.
func (w *writer) flush() {
	r := &w.rows
	w.addChangedOperations()
	if w.addTotals(); len(w.months) > mostMonthlySums {
		w.months.moveTo(&r.monthlyTotals)
	}
	for name, source := range w.sources {
		r.sources.Add(name, source.Provider, source.Deliveries, int64(source.LastReceived))
	}
	for key, seen := range w.delays {
		r.delays.Add(key.Source, int64(key.Day), int64(key.Delay), seen.Count, int64(seen.First), int64(seen.Last))
	}
	clear(w.delays)
	clear(w.sources)
	r.progress.Add(int64(w.position), int64(w.lastDecision))
	w.db.write(&r.progress, &r.frames, &r.tree, &r.treeEdge, &r.sources, &r.delays, &r.wallets, &r.accounts, &r.operations, &r.duplicates, &r.claims,
		&r.names, &r.entries, &r.unbookedChanges, &r.totals, &r.monthlyTotals, &r.clearedExceptions, &r.exceptions, &r.decisions, &r.adoptionNames, &r.parts, &r.lines, &r.lineNames)
}

// flushAll is flush with all that it leaves to gather.
func (w *writer) flushAll() {
	w.rows.treeEdge.Add(w.edge.Size, w.edge.Pack())
	w.addTotals()
	w.months.moveTo(&w.rows.monthlyTotals)
	addSorted(&w.rows.names, &w.recentNames)
	addSorted(&w.rows.lineNames, &w.lineNames)
	w.flush()
}

// addTotals gives the tally to the daily totals, and to the months'.
func (w *writer) addTotals() {
	for key, sum := range w.tally {
		w.rows.totals.Add(int64(key.Booked), int64(key.Day), key.Wallet, string(key.Movement), key.Account, key.Block, int64(sum.Amount), sum.Entries)
		month := monthKey{int32(key.Wallet), int32(key.Account), key.Booked.Month().First(), key.Day.Month().First()}
		halves := w.months[month]
		w.months[month] = [2]int64{halves[0] + int64(sum.Amount>>32), halves[1] + int64(sum.Amount&math.MaxUint32)}
	}
	clear(w.tally)
}

// monthlySums are what is to be added to the monthly totals, as its high and low halves.
type monthlySums map[monthKey][2]int64

type monthKey struct {
	wallet, account int32
	booked, day     ledger.Day
}

// mostMonthlySums is about two months of 5,000 wallets.
const mostMonthlySums = 50_000

// moveTo adds them in the table's order, which makes them far quicker to write.
func (m monthlySums) moveTo(rows *sqlite.Batch) {
	for _, key := range slices.SortedFunc(maps.Keys(m), func(a, b monthKey) int {
		return cmp.Or(cmp.Compare(a.wallet, b.wallet), cmp.Compare(a.account, b.account))
	}) {
		high, low := m[key][0], m[key][1]
		rows.Add(int64(key.booked), int64(key.day), int64(key.wallet), int64(key.account), high+low>>32, low&math.MaxUint32)
	}
	clear(m)
}
