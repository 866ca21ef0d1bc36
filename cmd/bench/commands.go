package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The commands that no other section times, in the order of a month's work.
// A $NAME is a figure of the ledger or else a scratch file, and "> $NAME" keeps what is printed.
const (
	// readingCommands move no money, so the simulator's balances must hold after them.
	readingCommands = `version
status --format json > $STATUS
project
balances
balances --known-at $POSITION
exceptions
journal --reference $ORDER
journal --wallet principal --from $DAY --to $DAY
explain $POSITION
explain $CPF
replay --from $POSITION --to $POSITION
checkpoint > $CHECKPOINT
checkpoint --public-key > $KEY
prove $ORDER > $PROOF
verify proof $PROOF --key $KEY
rebuild --dry-run
import statement $STATEMENT --source loja --wallet principal --dry-run
import statement $STATEMENT --source loja --wallet principal
fees list
reconcile --from $DAY --to $DAY
reconcile --from $FROM --to $TO --format json > $RECONCILED
reconcile --from $FROM --to $TO --matches --format csv
report daily --month $MONTH
report items --month $MONTH --format csv
report late --month $MONTH
report trial-balance --month $MONTH
report fees --month $MONTH
report fee-differences --month $MONTH
report splits --month $MONTH
report holds --month $MONTH
report aging --month $MONTH
export journal --as hledger --month $MONTH
export journal --as csv-br --month $MONTH
export journal --as ofx --month $MONTH --source loja --wallet principal
export workbook $MONTH --output $WORKBOOK
quarantine list
quarantine recheck
backup $BACKUP
backup --check $BACKUP
restore $BACKUP --data $EMPTY`

	// decidingCommands end with verify, which stands in for the simulator.
	decidingCommands = `resolve show $EXCEPTION
resolve accept $EXCEPTION --reason test
resolve reopen $EXCEPTION --reason test
resolve adopt $EXCEPTION --reason test
adjust transfer --source loja --from principal --to loja-sul --amount 1 --at $DAY --reason test
adjust event payment test --amount 1 --fee 0.01 --source loja --wallet principal --at $DAY --reason test
adjust correction --source loja --wallet principal --amount -1 --against expenses:fees:other --at $DAY --reason test
adjust opening --source loja --wallet loja-centro --at $DAY --available 1 --reason test
fees set refund --source loja --from $FROM --fixed 0.25
void $POSITION --reason test --format json > $VOIDED
undo $DECISION --reason test
decisions
close $MONTH --reason test
report compare --month $MONTH
export audit $MONTH --output $AUDIT
verify audit $AUDIT --key $KEY
verify --checkpoint $CHECKPOINT`
)

// small is the size beside which a survey shows what grows with the ledger.
func (b *bench) small() int { return max(1000, b.base()/100) }

// office is a copy of a ledger with all its papers imported.
type office struct {
	*folder
	papers papers
}

// withOffice keeps one for as long as use runs.
func (b *bench) withOffice(ctx context.Context, deliveries int, use func(office) error) error {
	f, err := b.copyOf(ctx, deliveries)
	if err != nil {
		return err
	}
	defer os.RemoveAll(f.dir)
	p, err := b.writePapers(f)
	if err != nil {
		return err
	}
	defer os.RemoveAll(p.dir)
	b.say("  importing the papers of %s deliveries", number(deliveries))
	if _, _, err := f.record(ctx, slices.Concat(p.statementImports(), p.otherImports(), p.feeSchedules())); err != nil {
		return err
	}
	return use(office{f, p})
}

// lookUp gives a $NAME its value.
func (o office) lookUp(name string) string {
	file := func(name string) string { return filepath.Join(o.papers.dir, name) }
	switch name {
	case "POSITION":
		end, _ := strconv.Atoi(findIn(file("STATUS"), `"position": "(\d+):`))
		return fmt.Sprint(max(1, end/3), ":0") // the imports are at the end
	case "EXCEPTION":
		return findIn(file("RECONCILED"), `"id": "(\w+)", "kind": "missing_in_books"`)
	case "DECISION":
		return findIn(file("VOIDED"), `"decision": "(\w+)"`)
	}
	figures := map[string]string{
		"ORDER": o.want.Order, "CPF": o.want.CPF, "STATEMENT": o.papers.Statements[0].Path, "DAY": middleDay,
		"FROM": o.papers.From, "TO": o.papers.To, "MONTH": lastMonth,
	}
	return cmp.Or(figures[name], file(name))
}

// runLine runs one line of a list of commands.
func (o office) runLine(ctx context.Context, line string) (usage, error) {
	line, kept, keeps := strings.Cut(line, " > $")
	var stdout io.Writer
	if keeps {
		file, err := os.Create(o.lookUp(kept))
		if err != nil {
			return usage{}, err
		}
		defer file.Close()
		stdout = file
	}
	args := strings.Fields(line)
	for i := range args {
		args[i] = os.Expand(args[i], o.lookUp)
	}
	used, err := o.run(ctx, stdout, args...)
	if args[0] == "reconcile" && foundDifferences(err) { // the planted ones
		err = nil
	}
	return used, err
}

// commands carries on past one that fails, since the others' figures are still of use.
func (b *bench) commands(ctx context.Context) (failures error) {
	reading := strings.Split(readingCommands, "\n")
	lines := slices.Concat(reading, strings.Split(decidingCommands, "\n"))
	survey := [][]string{{"Command"}}
	for _, line := range lines {
		command, _, _ := strings.Cut(line, " > ")
		survey = append(survey, []string{"`" + strings.ReplaceAll(command, "$", "") + "`"})
	}

	for _, deliveries := range []int{b.small(), b.base()} {
		survey[0] = append(survey[0], number(deliveries)+" deliveries", "Peak memory")
		err := b.withOffice(ctx, deliveries, func(o office) error {
			if _, err := measure(ctx, nil, o.binary, "init", "--data", o.lookUp("EMPTY")); err != nil {
				return err
			}
			for i, line := range lines {
				if i == len(reading) || ctx.Err() != nil {
					if err := o.check(ctx); err != nil {
						return err
					}
				}
				used, err := o.runLine(ctx, line)
				cells := []string{duration(used.Wall), size(used.PeakBytes)}
				if err != nil {
					cells, failures = []string{string(failed), ""}, errors.Join(failures, err)
				}
				b.say("  %s: %s", survey[i+1][0], cells[0])
				survey[i+1] = append(survey[i+1], cells...)
			}
			return nil
		})
		if err != nil {
			return errors.Join(failures, err)
		}
	}
	b.report.surveys = append(b.report.surveys, table(survey))
	b.report.note("The other commands run once each, in that order, with the statements, the bank and the orders already imported.")
	return failures
}
