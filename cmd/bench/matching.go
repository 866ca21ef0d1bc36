package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

// afterOneDelivery times the commands that need the matches, each after a payment that the statements lack.
func (b *bench) afterOneDelivery(ctx context.Context, f *folder) {
	const payment = `{"event":"payment_completed","timestamp":"%sT15:00:00Z","data":{"transactionId":"late-%d","amount":29.9,"feeAmount":0.3}}`
	var payments int
	pay := func(ctx context.Context, s server) {
		payments++
		s.post(ctx, "payment_completed", fmt.Sprintf(payment, middleDay, payments))
	}
	b.timeAfter(ctx, f, "no server", func() { f.running(ctx, []string{"ingest"}, pay) })
	f.running(ctx, serveAnywhere, func(ctx context.Context, s server) {
		b.timeAfter(ctx, f, "with `serve`", func() { pay(ctx, s) })
	})
}

func (b *bench) timeAfter(ctx context.Context, f *folder, how string, deliver func()) {
	var balances time.Duration
	for _, command := range []string{"balances", "exceptions", "reconcile", "report aging", "resolve accept"} {
		took := median(func() time.Duration {
			args := strings.Fields(command)
			if command == "resolve accept" {
				open := decode[struct{ Exceptions []struct{ ID string } }](f.answer(ctx, "exceptions")).Exceptions
				if len(open) == 0 {
					stopf("the late payments raised no exception")
				}
				args = append(args, open[0].ID, "--reason", "benchmark")
			}
			deliver()
			return f.run(ctx, io.Discard, args...).Wall
		})
		if work := "`" + command + "` after one delivery, " + how; balances == 0 {
			balances = took
			b.add(row{work: work, figure: duration(took)})
		} else {
			b.add(besideBalances(work, took, balances))
		}
	}
}

// besideBalances is the row of an everyday command, which may take four times as long as balances.
func besideBalances(work string, took, balances time.Duration) row {
	return row{
		work: work, figure: fmt.Sprintf("%s, %.1f times `balances`", duration(took), took.Seconds()/balances.Seconds()),
		target: "4 times or less", result: judge(took <= 4*balances),
	}
}

// bookingBesideMatching sends the next days' deliveries in turn to a ledger that has imports and to one that has none.
func (b *bench) bookingBesideMatching(ctx context.Context, imported *folder) {
	bare := b.copyOf(ctx, b.busyMonth(ctx))
	var results [2]intake
	var catchingUp time.Duration
	_, end := imported.history.Period()
	for day := range 3 {
		for i, f := range []folder{*bare, *imported} {
			f.history = simulator.Options{Seed: f.history.Seed + 1 + uint64(day), Deliveries: b.base() / 5, Start: end.AddDate(0, 0, day), Days: 1}
			before := f.booked(ctx)
			f.running(ctx, serveAnywhere, func(ctx context.Context, s server) {
				results[i].receive(ctx, &f, s, func() { f.watch(ctx, before, f.want.Deliveries) })
			})
		}
		catchingUp = imported.run(ctx, io.Discard, "exceptions").Wall
	}
	with, without := results[1].rate(), results[0].rate()
	b.add(row{work: "`serve`: booked while it keeps the matches", figure: number(int(with)) + "/s"}.against("with no imports", number(int(without))+"/s", with/without, 0.9, false))
	b.add(row{work: "`exceptions` straight after that burst of " + number(b.base()/5), figure: duration(catchingUp)})
}
