package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

func TestMain(m *testing.M) {
	launchIfAsked()
	beRivalIfAsked()
	os.Exit(m.Run())
}

func TestEverySectionRunsOnATinyLedger(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds and runs the real binary")
	}
	var printed bytes.Buffer
	command := newCommand()
	command.SetOut(&printed)
	command.SetErr(io.Discard)
	command.SetArgs([]string{"--deliveries", "1000", "--seed", "7", "--no-peers"})
	require.NoError(t, command.ExecuteContext(t.Context()))
	for _, text := range []string{
		"--seed 7", "in PostgreSQL |  | 4× or more | skipped |", "A receiver storing nothing, ", "books behind", "`rebuild`, 1,000", "`verify`, 1,000",
		"roll-forward", "statement lines", "times `rebuild`", "`export audit", "Console `/overview`", "`POST /close", "100 wallets, 10 openings", "50 wallets active",
	} {
		assert.Contains(t, printed.String(), text)
	}
}

func TestASectionStopsAtItsFirstErrorButASurveyCarriesOn(t *testing.T) {
	b := &bench{progress: io.Discard, scratch: t.TempDir()}
	s := newSurvey("Line", "bad\ngood")
	err := b.runSection(t.Context(), section{run: func(b *bench, ctx context.Context) {
		b.survey(ctx, s, "Figure", workbench{}, func(line string, _ io.Writer) string {
			if line == "bad" {
				stopf("passed over")
			}
			return "1 s"
		})
		during("a step", func() { stopf("broke") })
		t.Error("the section went on")
	}})
	assert.EqualError(t, err, "passed over\na step: broke")
	assert.Equal(t, [][]string{{"Line", "Figure"}, {"`bad`", string(failed)}, {"`good`", "1 s"}}, s.cells)
	assert.NoDirExists(t, b.scratch)
	assert.Panics(t, func() { _ = attempt(func() { panic("a bug") }) })
}

func TestPeakMemoryIsTheChildsOwn(t *testing.T) {
	ballast := bytes.Repeat([]byte{1}, 300*megabyte)
	light, err := measure(t.Context(), nil, "true")
	require.NoError(t, err)
	assert.Less(t, light.PeakBytes, int64(150*megabyte))
	runtime.KeepAlive(ballast)

	heavy, err := measure(t.Context(), nil, "dd", "if=/dev/zero", "of=/dev/null", "bs=200000000", "count=1")
	require.NoError(t, err)
	assert.InDelta(t, 210*megabyte, heavy.PeakBytes, 15*megabyte)
}

func TestSendPostsEachRequestOnceAndStopsAtARefusal(t *testing.T) {
	var received atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if received.Add(1); r.URL.Path != "/webhooks/loja" {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	address := netip.MustParseAddrPort(server.Listener.Addr().String())
	requests := make([][]byte, 300)
	for i := range requests {
		requests[i] = request(simulator.Delivery{Source: "loja", Body: []byte("{}")}, time.Now())
	}

	for _, rate := range []float64{0, 5000} {
		sent := send(t.Context(), address, requests, rate)
		assert.Len(t, sent.waited, 300)
		assert.EqualValues(t, 300, received.Swap(0))
	}
	requests[150] = request(simulator.Delivery{Source: "other"}, time.Now())
	err := attempt(func() { send(t.Context(), address, requests, 0) })
	assert.ErrorContains(t, err, "404")
}

func TestAnAnswerCountsOnlyWhenWhole(t *testing.T) {
	answer := []byte("HTTP/1.1 200 OK\r\nContent-Length: 7\r\nDate: now\r\n\r\nstored\n")
	for length := range len(answer) + 1 {
		assert.Equal(t, length == len(answer), acknowledged(answer[:length]), length)
	}
}

func TestPercentile(t *testing.T) {
	var values []time.Duration
	for value := time.Duration(200); value > 0; value-- {
		values = append(values, value)
	}
	assert.EqualValues(t, 198, percentile(values, 99))
	assert.EqualValues(t, 3, percentile([]time.Duration{9, 1, 3, 2, 8}, 50))
}

func TestLagIsThatOfTheOldestDeliveryInEachStep(t *testing.T) {
	began := time.Now()
	sent := load{began: began, answered: []time.Duration{10, 20, 30, 40}}
	assert.EqualValues(t, 70, sent.worstLag([]sample{{began.Add(25), 2}, {began.Add(100), 4}}))
}

func TestTargetsAreJudged(t *testing.T) {
	assert.Equal(t, met, rateRow("", 200, "", 100, 2).result)
	assert.Equal(t, missed, rateRow("", 199, "", 100, 2).result)
	assert.Equal(t, skipped, rateRow("", 200, "", 0, 2).result)
	assert.Equal(t, met, timeRow("", 7, 14, 2).result)
	assert.Equal(t, missed, timeRow("", 8, 14, 2).result)
	assert.Equal(t, missed, growthRow("", 13, 1, 12).result)
	assert.Equal(t, missed, memoryRow("", usage{PeakBytes: gigabyte}, gigabyte).result)
}

func TestBalancesMustAgreeBothWays(t *testing.T) {
	printed := []byte(`{"wallets": [{"source": "a", "environment": "production", "wallet": "b", "available": "-1.05", "held": "2.00"}]}`)
	right := simulator.Balance{Available: -105, Held: 200}
	check := func(want balances) error { return attempt(func() { want.checkBalances(printed) }) }
	assert.NoError(t, check(balances{"a/production/b": right, "a/sandbox/b": {}}))
	assert.Error(t, check(balances{"a/production/b": {Available: -105, Held: 201}}))
	assert.Error(t, check(balances{"a/production/b": right, "a/sandbox/b": right}))
	assert.Error(t, check(balances{}))
}

func TestLedgerGetsBareEntries(t *testing.T) {
	var bare strings.Builder
	entries, err := bareEntries(&bare, strings.NewReader(`; a comment
commodity BRL
    format 1000.00 BRL

2026-09-01 (11f7) payment pay_1  ; tag: one
    ; reference: pedido-1
    assets:loja:principal:available       1.50 BRL
    income:receipts  -1.50 BRL
`))
	require.NoError(t, err)
	assert.Equal(t, 1, entries)
	assert.Equal(t, "2026-09-01 (11f7) payment pay_1\n assets:loja:principal:available  1.50 BRL\n income:receipts  -1.50 BRL\n", bare.String())
}

func TestLedgersHoldsAreSummed(t *testing.T) {
	got := ledgerBalances("assets:a:b:available\t1.5\nassets:a:b:held:med\t2\nassets:a:b:held:withdrawal\t0.01\nincome:receipts\t-3.51\n")
	assert.Equal(t, balances{"a/production/b": {Available: 150, Held: 201}}, got)
}

func TestAYearHasAboutItsSizeAndEndsWithTheLastMonth(t *testing.T) {
	history := yearOf(1, 20_000)
	start, end := history.Period()
	assert.Equal(t, "2025-10-01", start.Format(time.DateOnly))
	assert.Equal(t, lastDay, end.AddDate(0, 0, -1).Format(time.DateOnly))
	assert.InEpsilon(t, 20_000, len(simulator.Simulate(history).Deliveries), 0.03)
}
