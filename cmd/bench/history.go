package main

import (
	"bytes"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

// Every history ends with this month. Questions about the past ask about the middle of it.
const (
	lastMonth = "2026-09"
	middleDay = "2026-09-15"
	lastDay   = "2026-09-30"
)

// roundSize bounds the benchmark's memory to about a gigabyte of requests. It also keeps
// each round within the five minutes for which a PayZu signature is fresh.
const roundSize = 1 << 20

// monthOf returns a busy shop's month, with a few differences to find.
func monthOf(seed uint64, deliveries int) simulator.Options {
	return simulator.Options{Seed: seed, Deliveries: deliveries, Plant: true, Start: time.Date(2026, time.September, 1, 0, 0, 0, 0, time.UTC), Days: 30}
}

// yearOf returns twelve months of a shop and of a marketplace, which gets about two deliveries in five. A million have 5,000 sellers.
func yearOf(seed uint64, deliveries int) simulator.Options {
	history := monthOf(seed, deliveries*3/5)
	history.Start, history.Days = history.Start.AddDate(0, -11, 0), 365
	history.Marketplace = simulator.Marketplace{Sellers: min(deliveries, million) / 200, Operations: deliveries * 22 / 100}
	return history
}

// expected is what the simulator says of a history.
type expected struct {
	Deliveries int
	// Final and Middle are the balances at the end of lastDay and just before noon on middleDay.
	Final, Middle balances
	// Order and OrderAmount are a sale of middleDay or shortly before.
	Order       string
	OrderAmount int64
	// Payment is the id of an early payment at BrazilPix in production.
	Payment string
	// CPF is an early payer's.
	CPF string
}

// deliveries yields a history's, and fills in want as it goes.
func deliveries(history simulator.Options, want *expected) iter.Seq[simulator.Delivery] {
	_, end := history.Period()
	afterMiddle := end.AddDate(0, 0, -15).Add(-12 * time.Hour) // noon is the slowest time to ask about
	*want = expected{Final: balances{}, Middle: balances{}}
	run := simulator.Start(history, simulator.Observer{
		Balance: func(at time.Time, wallet simulator.Wallet, balance simulator.Balance) {
			if at.Before(afterMiddle) {
				want.Middle[keyOf(wallet)] = balance
			}
		},
		Transaction: func(t simulator.Transaction) {
			if want.Payment == "" && t.Type == "payment" && t.Status == "completed" && t.Wallet.Source == "loja" && t.Wallet.Environment == "production" {
				want.Payment = t.ID
			}
		},
		Order: func(order simulator.Order) {
			if order.PaidAt.Before(afterMiddle) {
				want.Order, want.OrderAmount = order.Reference, order.Amount
			}
		},
	})
	return func(yield func(simulator.Delivery) bool) {
		for delivery := range run.Deliveries() {
			if want.Deliveries++; want.CPF == "" {
				want.CPF = find(`"counterpartDocument":"(\d{11})"`, delivery.Body)
			}
			if !yield(delivery) {
				return
			}
		}
		for wallet, balance := range run.Finish().Balances {
			want.Final[keyOf(wallet)] = balance
		}
	}
}

// rounds yields a history as signed requests.
func rounds(history simulator.Options, want *expected) iter.Seq[[][]byte] {
	return func(yield func([][]byte) bool) {
		var requests [][]byte
		flush := func() bool {
			runtime.GC() // now, rather than while the clock runs
			round := requests
			requests = nil
			return len(round) == 0 || yield(round)
		}
		for delivery := range deliveries(history, want) {
			if requests = append(requests, request(delivery, time.Now())); len(requests) == roundSize && !flush() {
				return
			}
		}
		flush()
	}
}

// request returns a delivery as it would come through a proxy.
func request(delivery simulator.Delivery, now time.Time) []byte {
	text := bytes.NewBuffer(make([]byte, 0, 2048))
	fmt.Fprintf(text, "POST /webhooks/%s HTTP/1.1\r\nHost: lastro.example\r\nContent-Length: %d\r\n", delivery.Source, len(delivery.Body))
	text.WriteString("User-Agent: Webhooks/1.0\r\nAccept: */*\r\nAccept-Encoding: gzip, deflate\r\n" +
		"X-Forwarded-For: 203.0.113.7\r\nX-Forwarded-Proto: https\r\n")
	_ = delivery.Header(now).Write(text) // a buffer takes everything
	text.WriteString("\r\n")
	text.Write(delivery.Body)
	return bytes.Clone(text.Bytes())
}

// typicalBody returns the body whose size is nearest to the mean.
func typicalBody(seed uint64) []byte {
	deliveries := simulator.Simulate(monthOf(seed, 10_000)).Deliveries
	total := 0
	for _, d := range deliveries {
		total += len(d.Body)
	}
	mean := total / len(deliveries)
	distance := func(d simulator.Delivery) int { return max(len(d.Body)-mean, mean-len(d.Body)) }
	return slices.MinFunc(deliveries, func(a, b simulator.Delivery) int { return distance(a) - distance(b) }).Body
}
