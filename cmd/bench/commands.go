package main

import (
	"context"
	"io"
	"slices"
	"strings"
)

// The commands that no other section times, in the order of a month's work.
const (
	// readingCommands move no money, so the simulator's balances must hold after them.
	readingCommands = `version
status
project
balances
balances --known-at $POSITION
exceptions
journal --reference $ORDER
journal --wallet principal --from $DAY --to $DAY
journal --manual
feed --limit 1000
feed
wallet list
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
reconcile --from $FROM --to $TO
reconcile --from $FROM --to $TO --matches --format csv
report daily --month $MONTH
report items --month $MONTH --format csv
report late --month $MONTH
report trial-balance --month $MONTH
report result --month $MONTH
report sellers --month $MONTH
report fees --month $MONTH
report fee-differences --month $MONTH
report splits --month $MONTH
report holds --month $MONTH
report aging --month $MONTH
export journal --as hledger --month $MONTH
export journal --as csv-br --month $MONTH
export journal --as csv-br --month $MONTH --summed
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
rules apply --dry-run
resolve adopt --kind missing_in_books --dry-run
resolve adopt $EXCEPTION --dry-run
resolve adopt $EXCEPTION --reason test
adjust transfer --source loja --from principal --to loja-sul --amount 1 --at $DAY --reason test
adjust event payment test --amount 1 --fee 0.01 --source loja --wallet principal --at $DAY --reason test
adjust correction --source loja --wallet principal --amount -1 --against expenses:fees:other --at $DAY --reason test
adjust opening --source loja --wallet loja-centro --at $DAY --available 1 --reason test
wallet set --source loja --wallet loja-sul --owner seller --reason test
export seller $MONTH --source loja --wallet loja-sul
export sellers $MONTH --output $SELLERS
fees set refund --source loja --from $FROM --fixed 0.25
void $POSITION --dry-run
void $POSITION --reason test --format json > $DECIDED
undo $DECISION --reason test
decisions
decisions --month $MONTH --dates affected --format csv
close $MONTH --reason test --dry-run
close $MONTH --reason test
report overridden --month $MONTH
report compare --month $MONTH
export audit $MONTH --output $AUDIT
verify audit $AUDIT --key $KEY
requests
verify --checkpoint $CHECKPOINT`
)

func (b *bench) commands(ctx context.Context) {
	s := newSurvey("Command", readingCommands+"\n"+decidingCommands)
	for _, deliveries := range slices.Compact([]int{b.small(), b.base()}) {
		o := b.workbench(ctx, deliveries)
		b.surveyCommands(ctx, s, number(deliveries)+" deliveries", o)
		o.remove()
	}
	b.report.surveys = append(b.report.surveys, table(s.cells))
	b.report.note("The other commands run once each, in that order, on the year with its imports, decisions and eleven closes. " +
		"Each has its time and peak memory. Left out are `pull`, `resolve match`, `rules add`, approving, `quarantine discard`, and those that do not read a ledger.")
}

// surveyCommands checks the books after the commands that move no money.
func (b *bench) surveyCommands(ctx context.Context, s *survey, title string, o workbench) {
	execute(ctx, o.binary, "init", "--data", o.lookUp("EMPTY"))
	firstDecision, _, _ := strings.Cut(decidingCommands, "\n")
	b.survey(ctx, s, title, o, func(line string, stdout io.Writer) string {
		if line == firstDecision {
			during("after the commands that move no money", func() { o.check(ctx) })
		}
		return o.run(ctx, stdout, o.words(line)...).String()
	})
}
