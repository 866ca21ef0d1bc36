package main

import (
	"bytes"
	"context"
	"time"

	"github.com/shopspring/decimal"
)

// repeats is how many runs of a quick question give its median.
const repeats = 5

// label names some work with the ledger's size.
func (f *folder) label(work string) string { return work + ", " + number(f.size) }

func (b *bench) rebuild(ctx context.Context) {
	peer := b.ledgerTime()
	var atBase time.Duration
	for _, deliveries := range b.sizes() {
		f := b.bare(ctx, deliveries)
		used := f.run(ctx, nil, "rebuild")
		f.check(ctx)
		if work := f.label("`rebuild`"); deliveries == b.base() {
			atBase = used.Wall
			b.add(timeRow(work, used.Wall, peer, 2), memoryRow(work, used, 512*megabyte))
		} else {
			b.add(growthRow(work, used.Wall, atBase, 1.2*float64(b.deliveries)/million), memoryRow(work, used, 512*megabyte))
		}
	}
}

func (b *bench) verify(ctx context.Context) {
	peer := b.ledgerTime()
	for _, deliveries := range b.sizes() {
		f := b.bare(ctx, deliveries)
		used := f.ask(ctx, f.want.checkVerified, "verify")
		if work := f.label("`verify`"); deliveries == b.base() {
			b.add(timeRow(work, used.Wall, peer, 1), memoryRow(work, used, 0))
		} else {
			b.add(row{work: work, figure: duration(used.Wall)}, memoryRow(work, used, gigabyte))
		}
	}
}

func (e expected) checkVerified(printed []byte) {
	answer := decode[struct {
		Verified   bool `json:"verified"`
		Compared   bool `json:"books_compared"`
		Signatures int  `json:"signatures_valid"`
	}](printed)
	if !answer.Verified || !answer.Compared || answer.Signatures != e.Deliveries {
		stopf("it did not check the books and %d signatures: %+v", e.Deliveries, answer)
	}
}

// queries times whole commands, from the start of the process and with no server running.
func (b *bench) queries(ctx context.Context) {
	b.report.note("A query is the median of %d runs of the whole command, with no server running.", repeats)
	peer := b.ledgerTime()
	for _, deliveries := range b.sizes() {
		f := b.bare(ctx, deliveries)
		query := func(work string, check func([]byte), args ...string) {
			took := median(func() time.Duration { return f.ask(ctx, check, args...).Wall })
			b.add(timeRow(f.label(work), took, peer, 100))
		}
		query("`balances --at`", f.want.Middle.checkBalances, "balances", "--at", middleDay+"T11:59:59.999-03:00")
		query("`explain`", f.want.checkExplained, "explain", f.want.Order)
		query("A month's roll-forward", f.want.Final.production().checkRollForward, "report", "roll-forward", "--month", lastMonth)
	}
}

func (e expected) checkExplained(printed []byte) {
	amount := decimal.New(e.OrderAmount, -2).StringFixed(2)
	if !bytes.Contains(printed, []byte(amount+`"`)) {
		stopf("the story of %s does not have its amount, %s", e.Order, amount)
	}
}

func median(run func() time.Duration) time.Duration {
	times := make([]time.Duration, repeats)
	for i := range times {
		times[i] = run()
	}
	return percentile(times, 50)
}
