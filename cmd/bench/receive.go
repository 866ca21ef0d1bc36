package main

import (
	"context"
	"fmt"
	"os"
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
func (i *intake) receive(ctx context.Context, f *folder, s server, settled func() error) error {
	for requests := range rounds(f.history, &f.want) {
		before := ownCPU()
		sent, err := send(ctx, s.webhooks, requests, 0)
		i.senderCPU += ownCPU() - before
		if err == nil {
			err = settled()
		}
		if err != nil {
			return err
		}
		i.elapsed, i.waited = i.elapsed+time.Since(sent.began), append(i.waited, sent.waited...)
	}
	return nil
}

func ownCPU() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it fails only on bad arguments
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func (b *bench) ingest(ctx context.Context) error {
	peer, err := b.insertRate()
	if err != nil {
		return err
	}
	result, err := b.fill(ctx, b.deliveries)
	if err != nil {
		return err
	}
	p99, count := percentile(result.waited, 99), time.Duration(len(result.waited))
	b.add(
		rateRow("`ingest`: synced acknowledgements", result.rate(), peer, 2),
		row{work: "`ingest`: p99", figure: duration(p99), target: "under 10 ms", result: judge(p99 < 10*time.Millisecond)},
		memoryRow("`ingest`", result.server, 0),
	)
	b.report.note("Deliveries go one to a request over %d connections, from a sender on the same cores. For each, `ingest` took %s of CPU and the sender %s.",
		connections, duration(result.server.CPU/count), duration(result.senderCPU/count))
	return nil
}

func (b *bench) serve(ctx context.Context) error {
	peer, err := b.insertRate()
	if err != nil {
		return err
	}
	f, err := b.emptyFolder(b.deliveries)
	if err != nil {
		return err
	}
	defer os.RemoveAll(f.dir)

	var result intake
	var lag row
	result.server, err = f.running(ctx, serveAnywhere, func(ctx context.Context, s server) error {
		err := result.receive(ctx, f, s, func() error {
			_, err := f.watch(ctx, 0, f.want.Deliveries)
			return err
		})
		if err == nil {
			lag, err = f.pace(ctx, s, result.rate()/2)
		}
		return err
	})
	if err == nil {
		err = f.check(ctx)
	}
	if err != nil {
		return err
	}
	disk, err := f.diskRow("after `serve`")
	b.add(
		rateRow("`serve`: acknowledged and booked", result.rate(), peer, 1),
		row{work: "`serve`: p99", figure: duration(percentile(result.waited, 99))},
		lag, memoryRow("The larger of `serve`'s two processes", result.server, 0), disk,
	)
	return err
}

// pace sends the day after the folder's history at a steady rate, and measures how far behind the books fall.
func (f *folder) pace(ctx context.Context, s server, rate float64) (row, error) {
	_, end := f.history.Period()
	count := min(int(rate*pacedTime.Seconds()), f.history.Deliveries/2, roundSize/2)
	var more expected
	var sent load
	var samples []sample
	for requests := range rounds(simulator.Options{Seed: f.history.Seed + 1, Deliveries: count, Start: end, Days: 1}, &more) {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() (err error) {
			samples, err = f.watch(ctx, f.want.Deliveries, len(requests))
			return err
		})
		group.Go(func() (err error) {
			sent, err = send(ctx, s.webhooks, requests, rate)
			return err
		})
		if err := group.Wait(); err != nil {
			return row{}, err
		}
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
	}, nil
}

// watch samples the books until they have that many deliveries more than they had before.
func (f *folder) watch(ctx context.Context, before, more int) (samples []sample, err error) {
	for last := (sample{at: time.Now()}); ; time.Sleep(samplePause) {
		booked, err := f.booked(ctx)
		switch now := (sample{time.Now(), booked - before}); {
		case err != nil:
			return nil, err
		case now.booked >= more:
			return append(samples, now), nil
		case now.booked > last.booked:
			samples, last = append(samples, now), now
		case now.at.Sub(last.at) > 10*patience:
			return nil, fmt.Errorf("the books stopped at %d deliveries of %d", booked, before+more)
		}
	}
}
