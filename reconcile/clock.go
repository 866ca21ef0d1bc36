package reconcile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// leastSteady is how many deliveries must agree before a source's clock is doubted.
const leastSteady = 3

// raiseClocks raises each stretch in which a source's times were steadily three hours off, after any redating.
func (r *Review) raiseClocks() error {
	decisions, err := r.View.ActiveDecisions(schema.KindRedate)
	var redates schema.Redates
	var redated []string
	for _, d := range decisions {
		redates, redated = append(redates, d.Redate), append(redated, d.Redate.Source)
	}
	all, delaysErr := r.View.Delays(redated)
	steady := steadyDelays(all)
	for start, end := 0, 0; start < len(steady); start = end {
		for end < len(steady) && steady[end].Source == steady[start].Source && steady[end].Delay == steady[start].Delay {
			end++
		}
		off := slices.DeleteFunc(slices.Clone(steady[start:end]), func(d books.Delays) bool {
			return redates.Hours(d.Source, d.First) == int(d.Delay) && redates.Hours(d.Source, d.Last) == int(d.Delay)
		})
		var count int64
		for _, d := range off {
			count += d.Count
		}
		if count < leastSteady {
			continue
		}
		remedy := schema.Redate{Source: off[0].Source, From: off[0].Day.Start(), Hours: int(off[0].Delay)}
		if start > 0 && steady[start-1].Source == remedy.Source && steady[start-1].Last >= remedy.From {
			remedy.From = off[0].First
		}
		if end < len(steady) && steady[end].Source == remedy.Source {
			remedy.To = min(steady[end-1].Day.End(), steady[end].First-1)
		}
		r.raiseClock(remedy, off[0].First, count)
	}
	return cmp.Or(err, delaysErr)
}

// steadyDelays keeps the deliveries that outnumber all the others of their time. A backlog has some of every delay, three hours included.
func steadyDelays(all []books.Delays) (steady []books.Delays) {
	const sortsOfDelay = 4
	for i, d := range all {
		var others int64
		for _, other := range all[max(i-sortsOfDelay, 0):min(i+sortsOfDelay, len(all))] {
			if other != d && other.Source == d.Source && other.First <= d.Last && d.First <= other.Last {
				others += other.Count
			}
		}
		if d.Delay != schema.OtherDelay && d.Count > others {
			steady = append(steady, d)
		}
	}
	return steady
}

func (r *Review) raiseClock(remedy schema.Redate, since ledger.Instant, count int64) {
	spelt := func(at, wholeDay ledger.Instant) string {
		if at == wholeDay {
			return at.Day().String()
		}
		return at.String()
	}
	from, to := spelt(remedy.From, remedy.From.Day().Start()), ""
	if remedy.To != 0 {
		to = " --to " + spelt(remedy.To, remedy.To.Day().End())
	}
	problem := ledger.ClockOff
	problem.Advice = fmt.Sprintf("Compare one Pix with its receipt. If the time is wrong, run `lastro redate --source %s --from %s%s --hours=%d --reason WHY`; if not, accept this.",
		remedy.Source, from, to, remedy.Hours)
	in := ledger.Wallet{Source: remedy.Source, Environment: ledger.Production}
	if wallets := r.View.Wallets(books.Selection{Source: remedy.Source}); len(wallets) > 0 {
		in = wallets[0]
	}
	f := r.raise(ledger.Between(since, ledger.Never), Finding{Sides: noSides(), Remedy: &Remedy{Redate: &remedy}, Exception: ledger.Exception{
		ID: ledger.DeriveID(problem.Code, remedy.Source, since.Day().String(), strconv.Itoa(remedy.Hours)), Problem: problem, Wallet: in, Reference: remedy.Source, Since: since,
	}})
	f.Describe(text.ClockOff(int(count), text.Redated(&remedy)))
}
