package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// small is the size beside which a survey shows what grows with the ledger.
func (b *bench) small() int { return max(1000, b.base()/100) }

// workbench is a copy of a ledger on which to do a month's work.
type workbench struct {
	*folder
	figures map[string]string
}

// newWorkbench gives the scripts the figures of a ledger whose history begins on that day.
func newWorkbench(f *folder, from string) workbench {
	stopOn(os.Mkdir(f.files(), 0o700))
	return workbench{f, map[string]string{
		"ORDER": f.want.Order, "PAYMENT": f.want.Payment, "CPF": f.want.CPF,
		"DAY": middleDay, "MONTH": lastMonth, "FROM": from, "TO": lastDay,
	}}
}

// workbench has been worked on up to the base size; a larger one's files would be past the limit on lines.
func (b *bench) workbench(ctx context.Context, deliveries int) workbench {
	original := b.bare
	if deliveries <= b.base() {
		original = b.worked
	}
	f := b.copyOf(ctx, original(ctx, deliveries))
	o := newWorkbench(f, f.firstDay())
	o.figures["POSITION"] = fmt.Sprint(f.want.Deliveries*23/24, ":0") // a delivery of the open month
	o.figures["LATER"] = fmt.Sprint(f.want.Deliveries*23/24+min(1000, deliveries/100), ":0")
	o.figures["STATEMENT"] = filepath.Join(f.dir, statementFile)
	o.noteException(ctx)
	return o
}

func (o workbench) noteException(ctx context.Context) {
	exceptions := o.answer(ctx, "exceptions")
	// Only a line that the books lack can be adopted.
	const ofKind = `"id": *"(\w+)",\s*"kind": *"`
	o.figures["EXCEPTION"] = cmp.Or(find(ofKind+"missing_in_books", exceptions), find(ofKind, exceptions))
}

// lookUp gives a $NAME its value: a figure of the ledger, an id from an earlier answer, or else a scratch file.
func (o workbench) lookUp(name string) string {
	switch name {
	case "DECISION":
		return findIn(o.lookUp("DECIDED"), `"(?:decision|id)": *"(\w+)"`)
	case "UPLOAD":
		return findIn(o.lookUp("UPLOADED"), `"upload": *"([^"]+)"`)
	default:
		return cmp.Or(o.figures[name], filepath.Join(o.files(), name))
	}
}

// words splits a line, and gives each $NAME in it its value.
func (o workbench) words(line string) []string {
	words := strings.Fields(line)
	for i := range words {
		words[i] = os.Expand(words[i], o.lookUp)
	}
	return words
}

// survey is a table of work that has no target: a row for each line of a script, and a column for each size.
// A line that ends in "> $NAME" keeps its output in that file.
type survey struct {
	lines []string
	cells [][]string
}

func newSurvey(title, script string) *survey {
	s := &survey{lines: strings.Split(script, "\n"), cells: [][]string{{title}}}
	for _, line := range s.lines {
		s.cells = append(s.cells, []string{quoted(line)})
	}
	return s
}

func quoted(line string) string {
	line, _, _ = strings.Cut(line, " > ")
	return "`" + strings.ReplaceAll(line, "$", "") + "`"
}

// survey adds a column. It carries on past a line that fails, since the others' figures are still of use.
// The output given to run is nil if it is not wanted.
func (b *bench) survey(ctx context.Context, s *survey, title string, o workbench, run func(line string, output io.Writer) string) {
	s.cells[0] = append(s.cells[0], title)
	for i := range s.lines {
		line, name, keeps := strings.Cut(s.lines[i], " > $")
		var figure string
		err := attempt(func() {
			if !keeps {
				figure = run(line, nil)
				return
			}
			var kept bytes.Buffer
			figure = run(line, &kept)
			stopOn(os.WriteFile(o.lookUp(name), kept.Bytes(), 0o600))
		})
		if err != nil {
			figure, b.passedOver = string(failed), errors.Join(b.passedOver, err)
		}
		b.say("  %s: %s", quoted(line), figure)
		s.cells[i+1] = append(s.cells[i+1], figure)
		stopOn(ctx.Err())
	}
}
