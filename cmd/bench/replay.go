package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/shopspring/decimal"
)

// repeats is how many runs of a quick question give its median.
const repeats = 5

// eachSize gives use the filled ledger of each size, and the time of `ledger bal` at the base size.
func (b *bench) eachSize(ctx context.Context, use func(f *folder, peer time.Duration) error) error {
	peer, err := b.ledgerTime()
	if err != nil {
		return err
	}
	for _, deliveries := range b.sizes() {
		f, err := b.filled(ctx, deliveries)
		if err == nil {
			err = use(f, peer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// label names some work with the ledger's size.
func (f *folder) label(work string) string { return work + ", " + number(f.history.Deliveries) }

func (b *bench) rebuild(ctx context.Context) error {
	var atBase time.Duration
	return b.eachSize(ctx, func(f *folder, peer time.Duration) error {
		used, err := f.run(ctx, nil, "rebuild")
		if err == nil {
			err = f.check(ctx)
		}
		if err != nil {
			return err
		}
		if work := f.label("`rebuild`"); f.history.Deliveries == b.base() {
			atBase = used.Wall
			b.add(timeRow(work, used.Wall, peer, 2), memoryRow(work, used, 512*megabyte))
		} else {
			b.add(growthRow(work, used.Wall, atBase, 1.2*float64(b.deliveries)/million), memoryRow(work, used, gigabyte))
		}
		disk, err := f.diskRow(f.label("after `rebuild`"))
		b.add(disk)
		return err
	})
}

func (b *bench) verify(ctx context.Context) error {
	return b.eachSize(ctx, func(f *folder, peer time.Duration) error {
		used, err := f.ask(ctx, f.want.checkVerified, "verify")
		if err != nil {
			return err
		}
		if work := f.label("`verify`"); f.history.Deliveries == b.base() {
			b.add(timeRow(work, used.Wall, peer, 1), memoryRow(work, used, 0))
		} else {
			b.add(row{work: work, figure: duration(used.Wall)}, memoryRow(work, used, gigabyte))
		}
		return nil
	})
}

func (e expected) checkVerified(printed []byte) error {
	var answer struct {
		Verified   bool `json:"verified"`
		Compared   bool `json:"books_compared"`
		Signatures int  `json:"signatures_valid"`
	}
	err := json.Unmarshal(printed, &answer)
	if err == nil && (!answer.Verified || !answer.Compared || answer.Signatures != e.Deliveries) {
		err = fmt.Errorf("verify did not check the books and %d signatures: %+v", e.Deliveries, answer)
	}
	return err
}

// queries times whole commands, from the start of the process and with no server running.
func (b *bench) queries(ctx context.Context) error {
	b.report.note("A query is the median of %d runs of the whole command, with no server running.", repeats)
	return b.eachSize(ctx, func(f *folder, peer time.Duration) error {
		for _, query := range []struct {
			work  string
			check func([]byte) error
			args  []string
		}{
			{"`balances --at`", f.want.Middle.checkBalances, []string{"balances", "--at", middleDay + "T11:59:59.999-03:00"}},
			{"`explain`", f.want.checkExplained, []string{"explain", f.want.Order}},
			{"A month's roll-forward", f.want.Final.production().checkRollForward, []string{"report", "roll-forward", "--month", lastMonth}},
		} {
			took, err := median(func() (time.Duration, error) {
				used, err := f.ask(ctx, query.check, query.args...)
				return used.Wall, err
			})
			if err != nil {
				return fmt.Errorf("%s: %w", query.work, err)
			}
			b.add(timeRow(f.label(query.work), took, peer, 100))
		}
		return nil
	})
}

func (e expected) checkExplained(printed []byte) error {
	amount := decimal.New(e.OrderAmount, -2).StringFixed(2)
	if !bytes.Contains(printed, []byte(amount+`"`)) {
		return fmt.Errorf("the story of %s does not have its amount, %s", e.Order, amount)
	}
	return nil
}

func median(run func() (time.Duration, error)) (_ time.Duration, err error) {
	times := make([]time.Duration, repeats)
	for i := range times {
		if times[i], err = run(); err != nil {
			return 0, err
		}
	}
	return percentile(times, 50), nil
}
