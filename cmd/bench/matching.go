package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

var serveAnywhere = []string{"serve", "--console", "127.0.0.1:0"}

// afterOneDelivery times the commands that need the matches, each after a payment that the statements lack.
func (b *bench) afterOneDelivery(ctx context.Context, f *folder) error {
	var payments int
	pay := func(ctx context.Context, s server) error {
		payments++
		source := simulator.Sources()[0]
		body := fmt.Appendf(nil, `{"event":"payment_completed","timestamp":"%sT15:00:00Z","data":{"transactionId":"late-%d","amount":29.9,"feeAmount":0.3}}`, middleDay, payments)
		delivery := simulator.Delivery{Source: source.Name, Provider: source.Provider, Secret: source.Secrets[0], Event: "payment_completed", Body: body}
		_, err := send(ctx, s.webhooks, [][]byte{request(delivery, time.Now())}, 0)
		return err
	}
	timeAll := func(how string, deliver func() error) error {
		var balances time.Duration
		for _, command := range []string{"balances", "exceptions", "reconcile", "report aging", "resolve accept"} {
			took, err := median(func() (time.Duration, error) {
				args := strings.Fields(command)
				if command == "resolve accept" {
					var listed struct{ Exceptions []struct{ ID string } }
					if _, err := f.ask(ctx, func(printed []byte) error { return json.Unmarshal(printed, &listed) }, "exceptions"); err != nil || listed.Exceptions == nil {
						return 0, cmp.Or(err, errors.New("the late payments raised no exception"))
					}
					args = append(args, listed.Exceptions[0].ID, "--reason", "benchmark")
				}
				if err := deliver(); err != nil {
					return 0, err
				}
				used, err := f.run(ctx, io.Discard, args...)
				if foundDifferences(err) {
					err = nil
				}
				return used.Wall, err
			})
			if err != nil {
				return err
			}
			r := row{work: "`" + command + "` after one delivery, " + how, figure: duration(took)}
			if balances == 0 {
				balances = took
			} else {
				r.figure += fmt.Sprintf(", %.1f times `balances`", took.Seconds()/balances.Seconds())
				r.target, r.result = "4 times or less", judge(took <= 4*balances)
			}
			b.add(r)
		}
		return nil
	}
	err := timeAll("no server", func() error {
		_, err := f.running(ctx, []string{"ingest"}, pay)
		return err
	})
	if err == nil {
		_, err = f.running(ctx, serveAnywhere, func(ctx context.Context, s server) error {
			return timeAll("with `serve`", func() error { return pay(ctx, s) })
		})
	}
	return err
}

// bookingBesideMatching sends the next days' deliveries in turn to a ledger that has imports and to one that has none.
func (b *bench) bookingBesideMatching(ctx context.Context, imported *folder) error {
	bare, err := b.copyOf(ctx, imported.history.Deliveries)
	if err != nil {
		return err
	}
	defer os.RemoveAll(bare.dir)
	var results [2]intake
	_, end := imported.history.Period()
	for day := range 3 {
		for i, f := range []folder{*bare, *imported} {
			f.history = simulator.Options{Seed: f.history.Seed + 1 + uint64(day), Deliveries: b.base() / 5, Start: end.AddDate(0, 0, day), Days: 1}
			before, err := f.booked(ctx)
			if err == nil {
				_, err = f.running(ctx, serveAnywhere, func(ctx context.Context, s server) error {
					return results[i].receive(ctx, &f, s, func() error {
						_, err := f.watch(ctx, before, f.want.Deliveries)
						return err
					})
				})
			}
			if err != nil {
				return err
			}
		}
	}
	with, without := results[1].rate(), results[0].rate()
	b.add(row{work: "`serve`: booked while it keeps the matches", figure: number(int(with)) + "/s"}.against("with no imports", number(int(without))+"/s", with/without, 0.9, false))
	return nil
}
