package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"
)

const (
	// quickCommands may take four times as long as balances. A close signs as checkpoint does.
	quickCommands = `checkpoint
prove $ORDER
replay --from $POSITION --to $LATER
explain $CPF
report fees --month $MONTH
report splits --month $MONTH`

	// longCommands must be no slower than `ledger bal`, in 256 MB.
	longCommands = `export workbook $MONTH --output $WORKBOOK
export journal --as csv-br --month $MONTH
export audit $MONTH --output $AUDIT
verify audit $AUDIT --key $KEY
export journal --as hledger
export journal --as csv-br
export workbook --from $FROM --to $TO --output $YEAR`
)

// audit times what finance and auditors take from a year's work.
func (b *bench) audit(ctx context.Context) {
	peer := b.ledgerTime()
	o := b.workbench(ctx, b.base())
	run := func(line string) usage { return o.run(ctx, io.Discard, o.words(line)...) }
	b.add(row{work: "The first `explain CPF`, which makes its index", figure: run("explain $CPF").String()})
	balances := median(func() time.Duration { return run("balances").Wall })
	b.add(row{work: "`balances`, on a year's work", figure: duration(balances)})
	for line := range strings.SplitSeq(quickCommands, "\n") {
		b.add(besideBalances(quoted(line), median(func() time.Duration { return run(line).Wall }), balances))
	}

	o.figures["KEY"] = execute(ctx, o.binary, "--data", o.dir, "checkpoint", "--public-key")
	for _, line := range []string{"adjust openings-from-statements --dry-run", "close $MONTH --reason test"} {
		b.add(row{work: quoted(line), figure: run(line).String()})
	}
	for line := range strings.SplitSeq(longCommands, "\n") {
		used := run(line)
		b.add(timeRow(quoted(line), used.Wall, peer, 1), memoryRow(quoted(line), used, 256*megabyte))
	}
}

func (b *bench) restore(ctx context.Context) {
	o := b.workbench(ctx, b.base())
	rebuilt, backedUp := o.run(ctx, nil, "rebuild"), o.run(ctx, nil, o.words("backup $BACKUP")...)
	empty := b.emptyFolder(o.history)
	empty.want = o.want
	restored := empty.run(ctx, nil, o.words("restore $BACKUP")...)
	empty.check(ctx)
	b.add(row{work: "`rebuild`, on a year's work", figure: rebuilt.String()}, row{work: "`backup`", figure: backedUp.String()}, row{
		work: "`restore`", figure: fmt.Sprintf("%s, %.1f times `rebuild`", restored, restored.Wall.Seconds()/rebuilt.Wall.Seconds()),
		target: "3 times or less", result: judge(restored.Wall <= 3*rebuilt.Wall),
	})
}
