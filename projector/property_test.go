package projector_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

func recordsOf(history *simulator.History) []schema.Record {
	records := make([]schema.Record, len(history.Deliveries))
	for i, d := range history.Deliveries {
		records[i] = delivery(d.Source, d.Provider, string(d.Body))
		records[i].At = ledger.InstantOf(d.Arrival)
	}
	return records
}

func requireBalances(t *testing.T, want map[simulator.Wallet]simulator.Balance, view *books.View, at ledger.Instant) {
	t.Helper()
	balances, err := view.Balances(books.Selection{}, at)
	require.NoError(t, err)
	got := map[simulator.Wallet]simulator.Balance{}
	for _, b := range balances {
		wallet := simulator.Wallet{Source: b.Source, Environment: string(b.Environment), Name: b.Name}
		if _, expected := want[wallet]; expected || b.Available != 0 || b.Held != 0 {
			got[wallet] = simulator.Balance{Available: int64(b.Available), Held: int64(b.Held)}
		}
	}
	require.Equal(t, want, got, "at %s", at)
}

// database opens the books in service, once they have reached the log's end.
func (r *rig) database() *sql.DB {
	r.t.Helper()
	r.view().Close()
	db, err := books.OpenDatabase(r.current(), "_query_only=1")
	require.NoError(r.t, err)
	r.t.Cleanup(func() { require.NoError(r.t, db.Close()) })
	return db
}

// dump returns every row of the books as text.
func (r *rig) dump() (lines []string) {
	t, db := r.t, r.database()
	t.Helper()
	for _, table := range []string{
		"progress", "frames", "sources", "wallets", "accounts", "operations", "duplicates", "claims", "entries", "totals", "monthly_totals", "parts", "surplus",
		"tree", "tree_edge", "delays", "unbooked_changes", "exceptions", "decisions", "adoption_names", "lines", "line_names", "(SELECT * FROM names UNION SELECT * FROM recent_names)",
	} {
		rows, err := db.QueryContext(t.Context(), "SELECT * FROM "+table)
		require.NoError(t, err)
		columns, err := rows.Columns()
		require.NoError(t, err)
		values, targets := make([]sql.RawBytes, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		for rows.Next() {
			require.NoError(t, rows.Scan(targets...))
			lines = append(lines, fmt.Sprintf("%s %q", table, values))
		}
		require.NoError(t, rows.Err())
	}
	return lines
}

func (r *rig) requireRebuildEqualsLive() {
	r.t.Helper()
	live := r.dump()
	rebuilt, err := r.Rebuild(r.t.Context())
	require.NoError(r.t, err)
	assert.Empty(r.t, rebuilt.Changes)
	require.Equal(r.t, live, r.dump())
}

func TestAnyOrderAndDuplicationGivesTheSimulatorsBalances(t *testing.T) {
	seeds := uint64(16)
	if testing.Short() {
		seeds = 2
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			history := simulator.Simulate(simulator.Options{Seed: seed, Mix: simulator.Rich, Operations: 100})
			var records []schema.Record
			for _, record := range recordsOf(history) {
				records = append(records, slices.Repeat([]schema.Record{record}, 1+random.IntN(3))...)
			}
			random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })

			// Two projectors take turns on the same books, as a server and a command do.
			r := newRig(t)
			other := r.projectorIn(r.Dir)
			for len(records) > 0 {
				count := min(len(records), 1+random.IntN(40))
				r.append(records[:count]...)
				records = records[count:]
				if random.IntN(3) == 0 {
					view, err := other.View(t.Context())
					require.NoError(t, err)
					view.Close()
				}
				r.view().Close()
			}

			view := r.view()
			for _, instant := range history.Instants {
				requireBalances(t, history.BalancesAt(instant), view, ledger.InstantOf(instant))
				requireBalances(t, history.BalancesAt(instant.Add(-1000)), view, ledger.InstantOf(instant)-1)
			}
			exceptions, err := view.Exceptions()
			require.NoError(t, err)
			for _, e := range exceptions {
				assert.Equal(t, ledger.FiguresAssumed.Kind, e.Kind, "only a statement could settle what PayZu leaves open")
			}

			var entries, unbalanced int
			require.NoError(t, r.database().QueryRowContext(t.Context(), `SELECT count(*), count(*) FILTER (WHERE total != 0)
				FROM (SELECT sum(amount) AS total FROM postings GROUP BY entry, environment)`).Scan(&entries, &unbalanced))
			assert.Greater(t, entries, 50)
			assert.Zero(t, unbalanced)
			r.requireRebuildEqualsLive()
		})
	}
}

// This one is long enough for operations to leave memory, for names to move to the large table, and for several blocks of totals.
func TestALongShuffledHistory(t *testing.T) {
	if testing.Short() {
		t.Skip("long")
	}
	t.Parallel()
	history := simulator.Simulate(simulator.Options{Seed: 7, Deliveries: 90_000})
	records := recordsOf(history)
	rand.New(rand.NewPCG(7, 1)).Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })

	r := newRig(t)
	middle := ledger.InstantOf(history.Instants[len(history.Instants)/2])
	type belief struct {
		position schema.Position
		balances string
		totals   []books.Total
	}
	believe := func(view *books.View) belief {
		totals, err := books.Collect(view.EachTotal(books.Selection{}, books.Period{}))
		require.NoError(t, err)
		return belief{view.Position, balances(t, view, middle), totals}
	}
	var beliefs []belief
	for part := range slices.Chunk(records, 13_000) {
		view := r.view()
		beliefs = append(beliefs, believe(view))
		view.Close()
		r.append(part...)
	}

	view := r.view()
	requireBalances(t, history.Balances, view, 0)
	requireBalances(t, history.BalancesAt(middle.Time()), view, middle)
	for _, then := range beliefs {
		rewound, err := view.KnownAt(then.position)
		require.NoError(t, err)
		assert.Equal(t, then, believe(rewound))
	}
	r.requireRebuildEqualsLive()
}
