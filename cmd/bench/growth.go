package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/reconcile/decide"
)

// marketplaces are a usual one, one with ten times its wallets, and one with also ten times its openings, decisions and closes.
func (b *bench) marketplaces() []marketplace {
	scale := func(atAMillion int) int { return max(1, atAMillion*b.base()/million) }
	usual := marketplace{wallets: max(10, scale(500)), days: 3, statements: true, openings: scale(150), decisions: scale(300), closes: scale(12)}
	wide := usual
	wide.wallets *= 10
	old := wide
	old.openings, old.decisions, old.closes = 10*usual.openings, 10*usual.decisions, 10*usual.closes
	return []marketplace{usual, wide, old}
}

// growth runs the commands and the API on marketplaces.
func (b *bench) growth(ctx context.Context) {
	commands := newSurvey("Command", "rebuild\nverify\nexplain $SHARED\n"+readingCommands+"\n"+decidingCommands)
	routes := newSurvey("API route", apiRoutes())
	for _, m := range b.marketplaces() {
		title := fmt.Sprintf("%s wallets, %s openings, %s decisions, %s closes", number(m.wallets), number(m.openings), number(m.decisions), number(m.closes))
		o := b.marketplace(ctx, m)
		// The API's script makes the same decisions as the commands', so it gets a copy.
		copied := m.workbench(b.copyOf(ctx, o.folder))
		copied.figures = o.figures
		copied.visit(ctx, func(ctx context.Context, v *visitor) { b.surveyRoutes(ctx, routes, title, v) })
		copied.remove()
		b.surveyCommands(ctx, commands, title, o)
		o.remove()
	}
	b.report.surveys = append(b.report.surveys, table(commands.cells), table(routes.cells))
	b.report.note("In a marketplace each wallet has a payment, a refund and a withdrawal on each of three days, and a statement of its own.")
}

func (b *bench) marketplace(ctx context.Context, m marketplace) workbench {
	f, began := b.emptyFolder(monthOf(b.seed, 0)), time.Now()
	deciding(ctx, f.dir, func(decisions *decide.Service, log *eventlog.Log) { m.fill(ctx, decisions, log) })
	b.say("  made %+v in %s", m, duration(time.Since(began)))
	o := m.workbench(f)
	if m.statements {
		o.noteException(ctx)
	}
	return o
}

// wallets closes a whole month of fifty thousand.
func (b *bench) wallets(ctx context.Context) {
	m := marketplace{wallets: max(10, b.base()/20), days: 30}
	o := b.marketplace(ctx, m)
	for _, line := range []string{"project", "close $MONTH --reason test", "balances", "report trial-balance --month $MONTH", "verify"} {
		used := o.run(ctx, io.Discard, o.words(line)...)
		b.add(row{work: fmt.Sprintf("%s, %s wallets active every day", quoted(line), number(m.wallets)), figure: used.String()})
	}
	o.check(ctx)
}
