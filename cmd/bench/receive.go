package main

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

const (
	// pacedTime is how long the books' lag is watched, at most.
	pacedTime = 20 * time.Second
	// samplePause is how often. The lag is overstated by up to this much.
	samplePause = 50 * time.Millisecond
)

// intake is a history sent as fast as a server takes it.
type intake struct {
	elapsed, senderCPU time.Duration
	waited             []time.Duration
	server             usage
}

func (i *intake) rate() float64 { return float64(len(i.waited)) / i.elapsed.Seconds() }

// receive sends the folder's history. The clock runs from each round's first request
// until settled returns, and stands while the next round is signed.
func (i *intake) receive(ctx context.Context, f *folder, s server, settled func()) {
	for requests := range rounds(f.history, &f.want) {
		before := ownCPU()
		sent := send(ctx, s.webhooks, requests, 0)
		i.senderCPU += ownCPU() - before
		settled()
		i.elapsed, i.waited = i.elapsed+time.Since(sent.began), append(i.waited, sent.waited...)
	}
}

func ownCPU() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it fails only on bad arguments
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func (b *bench) ingest(ctx context.Context) {
	peers := b.peerRates()
	f := b.emptyFolder(monthOf(b.seed, b.base()))
	var result intake
	result.server = f.running(ctx, []string{"ingest"}, func(ctx context.Context, s server) { result.receive(ctx, f, s, func() {}) })
	f.check(ctx)
	p99, count := percentile(result.waited, 99), time.Duration(len(result.waited))
	b.add(
		inserting.row("`ingest`: synced acknowledgements", result.rate(), peers, 3),
		rateRow("`ingest`", result.rate(), "A bare PostgreSQL insert", peers.bareInsert, 0),
		storingNothing.row("`ingest`", result.rate(), peers, 0),
		row{work: "`ingest`: p99", figure: duration(p99), target: "under 10 ms", result: judge(p99 < 10*time.Millisecond)},
		memoryRow("`ingest`", result.server, 0),
	)
	b.report.note("Deliveries go one to a request over %d connections, from a sender on the same cores. For each, `ingest` took %s of CPU and the sender %s.",
		connections, duration(result.server.CPU/count), duration(result.senderCPU/count))
}

func (b *bench) serve(ctx context.Context) {
	peers := b.peerRates()
	f := b.emptyFolder(monthOf(b.seed, b.base()))
	var result intake
	var lag row
	result.server = f.running(ctx, serveAnywhere, func(ctx context.Context, s server) {
		result.receive(ctx, f, s, func() { f.watch(ctx, 0, f.want.Deliveries) })
		lag = f.pace(ctx, s, result.rate()/2)
	})
	f.check(ctx)
	b.add(
		booking.row("`serve`: acknowledged and booked", result.rate(), peers, 4),
		row{work: "`serve`: p99", figure: duration(percentile(result.waited, 99))},
		lag, memoryRow("The larger of `serve`'s two processes", result.server, 0), f.diskRow("after `serve`"),
	)
}

// pace sends the day after the folder's history at a steady rate, and measures how far behind the books fall.
func (f *folder) pace(ctx context.Context, s server, rate float64) row {
	_, end := f.history.Period()
	count := min(int(rate*pacedTime.Seconds()), f.history.Deliveries/2, roundSize/2)
	var more expected
	var sent load
	var samples []sample
	for requests := range rounds(simulator.Options{Seed: f.history.Seed + 1, Deliveries: count, Start: end, Days: 1}, &more) {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return attempt(func() { samples = f.watch(ctx, f.want.Deliveries, len(requests)) }) })
		group.Go(func() error { return attempt(func() { sent = send(ctx, s.webhooks, requests, rate) }) })
		stopOn(group.Wait())
	}
	f.want.Deliveries += more.Deliveries
	for key, balance := range more.Final {
		f.want.Final.add(key, balance)
	}

	// A server that slows the sender down has not kept up, however fresh its books are.
	lag, achieved := sent.worstLag(samples), float64(more.Deliveries)/sent.elapsed().Seconds()
	return row{
		work:   "`serve`: books behind at half that rate",
		figure: fmt.Sprintf("%s at worst, in %s at %s/s", duration(lag), duration(sent.elapsed()), number(int(achieved))),
		target: "under 1 s", result: judge(lag < time.Second && achieved > 0.95*rate),
	}
}

// watch samples the books until they have that many deliveries more than they had before.
func (f *folder) watch(ctx context.Context, before, more int) (samples []sample) {
	for last := (sample{at: time.Now()}); ; time.Sleep(samplePause) {
		booked := f.booked(ctx)
		switch now := (sample{time.Now(), booked - before}); {
		case now.booked >= more:
			return append(samples, now)
		case now.booked > last.booked:
			samples, last = append(samples, now), now
		case now.at.Sub(last.at) > 10*patience:
			stopf("the books stopped at %d deliveries of %d", booked, before+more)
		}
	}
}
