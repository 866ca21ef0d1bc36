package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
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
func (b *bench) growth(ctx context.Context) error {
	commands := newSurvey("Command", "rebuild\nverify\nexplain $SHARED\n"+readingCommands+"\n"+decidingCommands)
	routes := newSurvey("API route", apiRoutes())
	for _, m := range b.marketplaces() {
		title := fmt.Sprintf("%s wallets, %s openings, %s decisions, %s closes", number(m.wallets), number(m.openings), number(m.decisions), number(m.closes))
		err := b.withMarketplace(ctx, m, func(o workbench) error {
			return cmp.Or(b.surveyCopy(ctx, m, o, func(copied workbench) error {
				_, err := copied.visit(ctx, func(ctx context.Context, v *visitor) error { return b.surveyRoutes(ctx, routes, title, v) })
				return err
			}), b.surveyCommands(ctx, commands, title, o, func() error { return o.check(ctx) }))
		})
		if err != nil {
			return errors.Join(commands.failures, routes.failures, err)
		}
	}
	b.report.surveys = append(b.report.surveys, table(commands.cells), table(routes.cells))
	b.report.note("In a marketplace each wallet has a payment, a refund and a withdrawal on each of three days, and a statement of its own.")
	return errors.Join(commands.failures, routes.failures)
}

// surveyCopy lends a copy of a workbench, since the API's script makes the same decisions as the commands'.
func (b *bench) surveyCopy(ctx context.Context, m marketplace, o workbench, use func(workbench) error) error {
	f := *o.folder
	f.dir += "-copy"
	defer os.RemoveAll(f.dir)
	defer os.RemoveAll(f.dir + "-files")
	copied, err := m.workbench(&f)
	if _, copyErr := output(exec.CommandContext(ctx, "cp", "-a", o.dir, f.dir)); cmp.Or(err, copyErr) != nil {
		return cmp.Or(err, copyErr)
	}
	copied.figures = o.figures
	return use(copied)
}

func (b *bench) withMarketplace(ctx context.Context, m marketplace, use func(workbench) error) error {
	f, err := b.emptyFolder(0)
	if err != nil {
		return err
	}
	defer os.RemoveAll(f.dir)
	defer os.RemoveAll(f.dir + "-files")
	began := time.Now()
	if err := m.fill(ctx, f.dir); err != nil {
		return err
	}
	b.say("  made %+v in %s", m, duration(time.Since(began)))
	o, err := m.workbench(f)
	if err == nil && m.statements {
		err = o.noteException(ctx)
	}
	if err != nil {
		return err
	}
	return use(o)
}

// wallets closes a whole month of fifty thousand.
func (b *bench) wallets(ctx context.Context) error {
	m := marketplace{wallets: max(10, b.base()/20), days: 30}
	return b.withMarketplace(ctx, m, func(o workbench) error {
		for line := range strings.SplitSeq("project\nclose $MONTH --reason test\nbalances\nreport trial-balance --month $MONTH\nverify", "\n") {
			used, err := o.run(ctx, io.Discard, o.words(line)...)
			if err != nil {
				return err
			}
			b.add(row{work: fmt.Sprintf("%s, %s wallets active every day", quoted(line), number(m.wallets)), figure: duration(used.Wall) + ", " + size(used.PeakBytes)})
		}
		return o.check(ctx)
	})
}
