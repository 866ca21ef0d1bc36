package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

// measureLedger returns how long `ledger bal` takes on the entries of the base size.
func (b *bench) measureLedger(ctx context.Context) time.Duration {
	if _, missing := exec.LookPath("ledger"); b.noPeers || missing != nil {
		b.report.note("ledger was skipped: it is not installed, or --no-peers was given.")
		return 0
	}
	f := b.bare(ctx, b.base())
	b.say("  exporting the entries and running ledger")
	journal := filepath.Join(b.scratch, "bare.journal")
	defer os.Remove(journal)
	entries := f.exportBare(ctx, journal)

	var printed bytes.Buffer
	used := must(measure(ctx, &printed, "ledger", "--args-only", "--file", journal,
		"bal", "--flat", "--no-total", "--format", `%(account)\t%(quantity(scrub(amount)))\n`))
	during("ledger bal", func() { f.want.Final.production().check(ledgerBalances(printed.String())) })
	version, _, _ := strings.Cut(execute(ctx, "ledger", "--version"), ",")
	b.report.note("%s: `ledger bal` took %s and %s on the %s production entries of %s deliveries, exported without comments, tags or directives.",
		version, duration(used.Wall), size(used.PeakBytes), number(entries), number(f.want.Deliveries))
	return used.Wall
}

// exportBare writes the ledger's entries to a file, and counts them.
func (f *folder) exportBare(ctx context.Context, path string) int {
	file := must(os.Create(path))
	exported, exporting := io.Pipe()
	defer exported.Close()
	go func() {
		exporting.CloseWithError(attempt(func() { f.run(ctx, exporting, "export", "journal", "--as", "hledger") }))
	}()
	entries, err := bareEntries(file, exported)
	stopOn(errors.Join(err, file.Sync(), file.Close()))
	return entries
}

// bareEntries copies a journal's entries without what would only slow ledger down:
// comments, tags, directives and the padding that aligns amounts.
func bareEntries(to io.Writer, journal io.Reader) (entries int, err error) {
	out, lines := bufio.NewWriter(to), bufio.NewScanner(journal)
	for inEntry := false; lines.Scan(); {
		line, _, _ := strings.Cut(lines.Text(), ";")
		switch text := strings.TrimSpace(line); {
		case text == "":
		case line[0] != ' ' && line[0] != '\t':
			if inEntry = line[0] >= '0' && line[0] <= '9'; inEntry {
				entries++
				fmt.Fprintln(out, text)
			}
		case inEntry:
			account, amount, _ := strings.Cut(text, "  ")
			fmt.Fprintf(out, " %s  %s\n", account, strings.TrimSpace(amount))
		}
	}
	return entries, errors.Join(lines.Err(), out.Flush())
}

// ledgerBalances reads the wallets out of lines of an account, a tab and an amount.
func ledgerBalances(printed string) balances {
	got := balances{}
	for line := range strings.Lines(printed) {
		account, text, _ := strings.Cut(strings.TrimSpace(line), "\t")
		parts := strings.Split(account, ":")
		if len(parts) < 4 || parts[0] != "assets" {
			continue
		}
		amount := must(decimal.NewFromString(text))
		switch key := keyOf(simulator.Wallet{Source: parts[1], Environment: simulator.Production, Name: parts[2]}); parts[3] {
		case "available":
			got.add(key, simulator.Balance{Available: centavos(amount)})
		case "held":
			got.add(key, simulator.Balance{Held: centavos(amount)})
		}
	}
	return got
}
