package main

import (
	"context"
	"slices"
	"syscall"
	"time"

	"github.com/shopspring/decimal"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

// deliveriesPer100Lines makes a history long enough: not every delivery is a line on a statement.
const deliveriesPer100Lines = 141

// papers are the files that go with a ledger's history.
type papers struct{ simulator.Files }

func (f *folder) writePapers() papers {
	defer syscall.Sync()
	return papers{must(simulator.WriteFiles(f.files(), f.history))}
}

func (p papers) statementImports() (commands [][]string) {
	for _, file := range p.Statements {
		commands = append(commands, []string{"import", "statement", file.Path, "--source", file.Wallet.Source, "--wallet", file.Wallet.Name})
	}
	return commands
}

func (p papers) otherImports() [][]string {
	return [][]string{{"import", "bank", p.BankOFX, "--account", "bank"}, {"import", "orders", p.Orders}}
}

// feeSchedules enter the simulator's contracts.
func (f *folder) feeSchedules() (commands [][]string) {
	for _, source := range f.history.Sources() {
		for kind, fee := range map[string]simulator.Fee{"payment": source.Fees.Payment, "withdrawal": source.Fees.Withdrawal} {
			commands = append(commands, []string{
				"fees", "set", kind, "--source", source.Name, "--from", f.firstDay(),
				"--fixed", decimal.New(fee.Fixed, -2).String(), "--percent", decimal.New(fee.BasisPoints, -2).String(),
			})
		}
	}
	return commands
}

// record runs commands that add to the log, and counts the lines that they import.
// The cost includes bringing the books up to date.
func (f *folder) record(ctx context.Context, commands [][]string) (total usage, lines int) {
	count := func(printed []byte) { lines += decode[struct{ Added int }](printed).Added }
	for _, args := range append(commands, []string{"project"}) {
		total = total.plus(f.ask(ctx, count, args...))
	}
	return total, lines
}

// busyMonth is a ledger of few wallets, whose statements have as many lines as the base has deliveries.
func (b *bench) busyMonth(ctx context.Context) *folder {
	size := b.base() * deliveriesPer100Lines / 100
	return b.delivered(ctx, "month", monthOf(b.seed, size), size)
}

func (b *bench) reconcile(ctx context.Context) {
	peer := b.ledgerTime()
	f := b.copyOf(ctx, b.busyMonth(ctx))
	p := f.writePapers()
	period := []string{"reconcile", "--from", p.From, "--to", p.To}

	imported, lines := f.record(ctx, p.statementImports())
	matched := f.ask(ctx, p.checkReconciled(lines, false), period...)
	importedRest, more := f.record(ctx, slices.Concat(p.otherImports(), f.feeSchedules()))
	matchedAll := f.ask(ctx, p.checkReconciled(lines+more, true), period...)
	f.check(ctx)

	importing, matching := "`import` of "+number(lines)+" statement lines", "`reconcile` of those lines"
	const matchingAll = "`reconcile` of all the lines"
	b.add(
		timeRow(importing, imported.Wall, peer, 1), memoryRow("`import`", imported, gigabyte),
		timeRow(matching, matched.Wall, peer, 1), memoryRow("`reconcile`", matched, gigabyte),
		row{work: "`import` of " + number(more) + " orders and bank lines, and the fee schedules", figure: duration(importedRest.Wall)},
		row{work: matchingAll, figure: duration(matchedAll.Wall)}, memoryRow(matchingAll, matchedAll, 0),
	)
	b.report.note("The statements are %d wallets' CSV and JSON files, for a ledger of %s deliveries. `ledger bal` has the smaller ledger's entries.",
		len(p.Statements), number(f.want.Deliveries))
	b.afterOneDelivery(ctx, f)
	b.bookingBesideMatching(ctx, f)
}

// checkReconciled wants the lines matched, and no exception but the planted ones.
// Once everything is imported, it wants all of those.
func (p papers) checkReconciled(lines int, everything bool) func([]byte) {
	return func(printed []byte) {
		answer := decode[struct {
			Matched    int
			Unchecked  int `json:"unchecked_days"`
			Exceptions []struct{ Kind simulator.Kind }
		}](printed)
		if answer.Matched < lines*85/100 || answer.Unchecked > 0 { // one match may take several lines
			stopf("it made %d matches of %d lines, and left %d days unchecked", answer.Matched, lines, answer.Unchecked)
		}
		unfound := map[simulator.Kind]int{}
		for _, planted := range p.PlantedBy(time.Now()) {
			unfound[planted.Kind]++
		}
		for _, exception := range answer.Exceptions {
			unfound[exception.Kind]--
		}
		for kind, count := range unfound {
			if count < 0 || count > 0 && everything {
				stopf("it raised %+d of %s against what the simulator planted", -count, kind)
			}
		}
	}
}
