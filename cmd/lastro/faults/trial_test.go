//go:build linux

package faults

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

// slowRounds is how often the long form has the faults that take seconds, or that read the whole log.
const slowRounds = 4

// fault breaks something and mends it.
type fault struct {
	name string
	// times is how often it comes in a round.
	times                       int
	fillsDisk, needsUsers, slow bool
	inflict                     func()
}

// trial is one run of faults under load.
type trial struct {
	*load
	random  *rand.Rand
	history *simulator.History
	// projectors keep books, and may also be among the receivers.
	projectors []*process
	kills      map[string]int
}

// newTrial takes the number of deliveries for each form.
func newTrial(t *testing.T, short, lengthy int, receivers, projectors []*process) *trial {
	options := simulator.Options{Seed: *seed, Mix: simulator.Rich, Deliveries: short}
	if *long {
		options.Deliveries = lengthy
	}
	history := simulator.Simulate(options)
	return &trial{startLoad(t, history.Deliveries, receivers...), rand.New(rand.NewPCG(*seed, 0)), history, projectors, map[string]int{}}
}

func pick[T any](r *trial, among []T) T { return among[r.random.IntN(len(among))] }

// linger lets up to that long pass, so that faults land at varying points of the work.
func (r *trial) linger(most time.Duration) { time.Sleep(time.Duration(r.random.Int64N(int64(most)))) }

func (r *trial) kill(p *process) {
	r.t.Helper()
	p.kill()
	r.kills[p.args[0]]++
}

// crash kills a process and starts it again. One time in three, it is killed once more as it recovers.
func (r *trial) crash(p *process) {
	r.t.Helper()
	r.kill(p)
	r.linger(200 * time.Millisecond)
	p.start()
	if r.random.IntN(3) == 0 {
		r.linger(150 * time.Millisecond)
		r.kill(p)
		p.start()
	}
}

// awaitService waits until every receiver is acknowledging deliveries.
func (r *trial) awaitService() {
	r.t.Helper()
	for _, receiver := range r.receivers {
		r.awaitMore(receiver, http.StatusOK)
	}
	for _, projector := range r.projectors {
		projector.requireAlive()
	}
}

// unnoticed runs a fault that the providers must not see.
func (r *trial) unnoticed(inflict func()) {
	r.t.Helper()
	r.watch()
	inflict()
	r.awaitService()
	for _, receiver := range r.receivers {
		require.Zero(r.t, r.seen(receiver, http.StatusServiceUnavailable), "deliveries answered 503")
		require.Zero(r.t, r.seen(receiver, noAnswer), "deliveries not answered")
	}
}

// run inflicts the faults in rounds, each in a seeded order: one round, or in the long form as many as make that many faults.
func (r *trial) run(lengthy int, faults ...fault) {
	var round []fault
	for _, f := range faults {
		switch {
		case f.fillsDisk && !isolated():
			r.t.Run(f.name, func(t *testing.T) { t.Skip(noNamespaces) })
		case f.needsUsers && !hasUsers():
			r.t.Run(f.name, func(t *testing.T) { t.Skip(noUsers) })
		default:
			round = append(round, slices.Repeat([]fault{f}, f.times)...)
		}
	}
	start, inflicted, count := time.Now(), map[string]int{}, 0
	r.awaitService()
	for rounds := 0; rounds == 0 || *long && count < lengthy; rounds++ {
		r.random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		for _, f := range round {
			if f.slow && rounds%slowRounds != 0 {
				continue
			}
			r.t.Logf("%6.1fs %s", time.Since(start).Seconds(), f.name)
			f.inflict()
			r.awaitService()
			inflicted[f.name]++
			count++
		}
	}
	r.t.Logf("seed %d, %s: %d faults %v, kills %v", *seed, time.Since(start).Round(time.Second), count, inflicted, r.kills)
}

// judge demands that every acknowledged delivery is in the log and booked once. The load must have finished.
func (r *trial) judge() {
	last, records := r.requireStored(r.receivers[0].machine)
	for _, projector := range r.projectors {
		// Unlike other commands, verify leaves the books where they are: the process itself must bring them to the end.
		await(r.t, "the books to reach the log's end", func() bool {
			projector.requireAlive()
			found := ask[struct {
				BooksPosition   string `json:"books_position"`
				SignaturesValid int    `json:"signatures_valid"`
			}](projector.machine, 0, "verify")
			require.Equal(r.t, records, found.SignaturesValid)
			return found.BooksPosition == last.String()
		})
		_, balances := projector.balances()
		assert.Equal(r.t, r.history.Balances, balances)
		assert.Contains(r.t, projector.expect(0, "exceptions", "--kind", "conflict").stdout, "No open exceptions")
	}
	r.t.Logf("%d deliveries; requests by status %v; %d deliveries in the log, through %s", len(r.history.Deliveries), r.statuses, records, last)
}
