//go:build linux

package faults

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ingest/eventlog/clustertest"
)

// A ledger moves from one machine to a cluster, where two people then work on it, each with a data folder of their own.
func TestMovingToAClusterAndDecidingAtOnce(t *testing.T) {
	begin(t)
	o := newOriginal(t)
	cluster := clustertest.Start(t)
	first, second := o.heir(t, &cluster.External, "keys"), o.heir(t, &cluster.External, "keys", "books")
	first.expect(0, "restore", o.backup)
	o.requireSameLedger(first)
	o.requireSameLedger(second)

	const lines, centavos = 6, 1000
	source := simulator.Sources()[0]
	wallet := simulator.Wallet{Source: source.Name, Environment: simulator.Production, Name: source.Wallets[0]}
	statement := "date,id,type,amount\n"
	for line := range lines {
		statement += fmt.Sprintf("2026-10-%02d,lost-%[1]d,payment,10.00\n", line+13)
	}
	require.NoError(t, os.WriteFile(first.path("statement.csv"), []byte(statement), 0o600))
	first.expect(0, "import", "statement", first.path("statement.csv"), "--source", wallet.Source, "--wallet", wallet.Name)
	type exception struct{ ID, Kind string }
	missing := slices.DeleteFunc(ask[struct{ Exceptions []exception }](second, 3, "reconcile", "--from", "2026-10-13", "--to", "2026-10-31").Exceptions,
		func(e exception) bool { return e.Kind != "missing_in_books" })
	require.Len(t, missing, lines)

	for _, line := range missing {
		race(t, "there is no exception", first, second, "resolve", "adopt", line.ID, "--reason", "the webhook was lost")
	}
	for _, month := range []string{"2026-09", "2026-10", "2026-11"} {
		race(t, month+" is already closed", first, second, "close", month, "--reason", "no statements")
	}

	expected := o.history.Balances[wallet]
	expected.Available += lines * centavos
	for _, m := range []*machine{first, second} {
		_, balances := m.balances()
		assert.Equal(t, expected, balances[wallet])
		m.expect(0, "verify", "--checkpoint", o.checkpoint)
		// The log's own records, since the books would leave out a second close of one month.
		records := map[string]int{}
		type step struct{ Position, Record string }
		for _, step := range slices.Compact(ask[struct{ Steps []step }](m, 0, "replay").Steps) {
			records[step.Record]++
		}
		assert.Equal(t, []int{lines, 3}, []int{records["adopt"], records["close"]})
	}
}

// race runs one command on two machines at once. One must succeed, and the other be told why not.
func race(t *testing.T, refusal string, first, second *machine, args ...string) {
	var results [2]outcome
	var people sync.WaitGroup
	for i, m := range []*machine{first, second} {
		people.Go(func() { results[i] = m.try(args...) })
	}
	people.Wait()
	require.ElementsMatch(t, []int{0, 1}, []int{results[0].status, results[1].status}, "lastro %v: %v", args, results)
	require.Contains(t, results[0].stderr+results[1].stderr, refusal)
}
