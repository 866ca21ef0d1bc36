package pull_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/reconcile/pull"
	"github.com/lastro-ledger/lastro/schema"
)

var scheduled = pull.Options{Scheduled: true}

func TestAScheduleRecordsLittle(t *testing.T) {
	w := newWorld(t, "matriz", "loja")
	const pulls = 2 * 24 * 2
	for n := range pulls {
		w.wait(15 * time.Minute)
		w.deliver(w.pay(matriz, fmt.Sprint("a", n), 10), w.pay(principal, fmt.Sprint("b", n), 10))
		w.wait(15 * time.Minute)
		w.pullWith(scheduled)
	}
	w.pull()
	records, lines := map[string]int{}, 0
	for _, decision := range must(w.view().ActiveDecisions(schema.KindImport)) {
		records[decision.Import.Wallet.Name]++
		lines += decision.Import.Lines
	}
	assert.Equal(t, map[string]int{matriz.Name: 9, "principal": 9, "loja-centro": 3, "loja-sul": 3}, records)
	assert.Equal(t, pulls, lines, "each line is logged once")
	assert.Empty(t, w.state())
	assert.Len(t, w.reconciled().Unchecked, 2, "the first and last days of principal")
}

func TestAScheduleSoonRecordsADifference(t *testing.T) {
	w := paidAtPayZu(t)
	w.wait(time.Minute)
	w.pullWith(scheduled)
	w.wait(time.Minute)
	w.pay(matriz, "2", 51)
	var recorded []bool
	for range 5 {
		w.wait(5 * time.Minute)
		recorded = append(recorded, w.pullWith(scheduled)[0].Decision != "")
	}
	assert.Equal(t, []bool{false, true, true, false, false}, recorded)
	assert.Equal(t, []string{"missing_in_books 50.00"}, w.state())
}

func TestAStalledSourceDelaysNeitherTheOthersNorTheEnd(t *testing.T) {
	w := paidAtPayZu(t, "loja")
	var stalled atomic.Int32
	w.answer(balancePath, func(_ http.ResponseWriter, r *http.Request) {
		stalled.Add(1)
		<-r.Context().Done()
	})
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { w.puller.Every(ctx, time.Millisecond, finance, slog.New(slog.DiscardHandler)) })
	require.Eventually(t, func() bool { return stalled.Load() > 0 && w.requests("loja", "/sub-accounts") > 2 }, time.Minute, time.Millisecond)
	stop()
	running.Wait()
	assert.Len(t, must(w.view().ActiveDecisions(schema.KindImport)), 3)
}
