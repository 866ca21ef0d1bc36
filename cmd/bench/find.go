package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// foundOperation is what the benchmark reads of find's answer.
type foundOperation struct {
	ID, Amount  string
	At          time.Time
	Counterpart struct{ Name string }
}

// find times searches, from the narrowest to those that fit most of the ledger, beside balances.
func (b *bench) find(ctx context.Context) {
	f := b.copyOf(ctx, b.bare(ctx, b.base()))
	var sought foundOperation
	first := f.ask(ctx, func(printed []byte) {
		sought = decode[struct{ Operations []foundOperation }](printed).Operations[0]
	}, "find", f.want.Payment)
	var size int64
	for _, path := range must(filepath.Glob(filepath.Join(f.dir, "books", "*-search-*"))) {
		size += must(os.Stat(path)).Size()
	}
	b.add(row{work: f.label("The first `find`, which makes the index"), figure: fmt.Sprintf("%s, %d MB; %d bytes a delivery on disk",
		duration(first.Wall), first.PeakBytes/megabyte, size/int64(f.want.Deliveries))})
	f.run(ctx, nil, "explain", f.want.CPF)
	b.add(f.diskRow(f.label("with both search indexes")))

	const payment = `{"event":"payment_completed","timestamp":"%sT15:00:00Z","data":{"transactionId":"late","amount":29.9,"feeAmount":0.3}}`
	f.running(ctx, []string{"ingest"}, func(ctx context.Context, s server) { s.post(ctx, "payment_completed", fmt.Sprintf(payment, middleDay)) })
	balances := median(func() time.Duration { return f.run(ctx, io.Discard, "balances").Wall })
	b.add(row{work: f.label("`balances`"), figure: duration(balances)})

	firstName, _, _ := strings.Cut(sought.Counterpart.Name, " ")
	amount, day := strings.Replace(sought.Amount, ".", ",", 1), sought.At.Format("02/01")
	for _, search := range []struct{ by, text, has string }{
		{"amount, day, time and first name", strings.Join([]string{amount, day, sought.At.Format("15:04"), firstName}, " "), sought.ID},
		{"amount", amount, `"` + sought.Amount},
		{"day", day, sought.At.Format("-01-02T")},
		{"first name", firstName, firstName},
		{"whole name", sought.Counterpart.Name, sought.Counterpart.Name},
		{"CPF", f.want.CPF, f.want.CPF[3:6] + "." + f.want.CPF[6:9]},
		{"a reference with a space in it", strings.ToUpper(strings.ReplaceAll(f.want.Order, "-", " ")), f.want.Order},
		{"a word of every reference", strings.Split(f.want.Order, "-")[0], `"reference"`},
		{"the middle of an id", sought.ID[4:23], sought.ID},
	} {
		took := median(func() time.Duration {
			return f.ask(ctx, func(printed []byte) {
				if !bytes.Contains(printed, []byte(search.has)) {
					stopf("%q does not find %s", search.text, search.has)
				}
			}, "find", search.text).Wall
		})
		b.add(besideBalances(f.label("`find` by "+search.by), took, balances))
	}
}
