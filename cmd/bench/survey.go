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
	"slices"
	"strconv"
	"strings"
)

// small is the size beside which a survey shows what grows with the ledger.
func (b *bench) small() int { return max(1000, b.base()/100) }

// workbench is a copy of a ledger on which to do a month's work.
type workbench struct {
	*folder
	// files is a scratch folder.
	files   string
	figures map[string]string
}

// withWorkbench keeps one for as long as use runs. Up to the base size it has its papers imported;
// larger ones would be past the limit on a file's lines.
func (b *bench) withWorkbench(ctx context.Context, deliveries int, use func(workbench) error) error {
	f, err := b.copyOf(ctx, deliveries)
	if err != nil {
		return err
	}
	defer os.RemoveAll(f.dir)
	o := workbench{folder: f, files: f.dir + "-files", figures: map[string]string{
		"ORDER": f.want.Order, "PAYMENT": f.want.Payment, "CPF": f.want.CPF,
		"DAY": middleDay, "MONTH": lastMonth, "FROM": f.firstDay(), "TO": lastDay,
	}}
	if err := os.Mkdir(o.files, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(o.files)

	b.say("  preparing a copy of %s deliveries", number(deliveries))
	if _, err := f.ask(ctx, o.notePosition, "status"); err != nil {
		return err
	}
	setUp := f.feeSchedules()
	if deliveries <= b.base() {
		p, err := f.writePapers(o.files)
		if err != nil {
			return err
		}
		o.figures["STATEMENT"], setUp = p.Statements[0].Path, slices.Concat(setUp, p.statementImports(), p.otherImports())
	}
	if _, _, err := f.record(ctx, setUp); err != nil {
		return err
	}
	if err := o.noteException(ctx); err != nil {
		return err
	}
	return use(o)
}

func (o workbench) noteException(ctx context.Context) error {
	var exceptions bytes.Buffer
	if _, err := o.run(ctx, &exceptions, "exceptions", "--format", "json"); err != nil {
		return err
	}
	// Only a line that the books lack can be adopted.
	const ofKind = `"id": *"(\w+)",\s*"kind": *"`
	o.figures["EXCEPTION"] = cmp.Or(find(ofKind+"missing_in_books", exceptions.Bytes()), find(ofKind, exceptions.Bytes()))
	return nil
}

// notePosition picks a delivery in the middle of the log.
func (o workbench) notePosition(status []byte) error {
	end, err := strconv.Atoi(find(`"position": *"(\d+):`, status))
	o.figures["POSITION"] = fmt.Sprint(1+end/2, ":0")
	return err
}

// lookUp gives a $NAME its value: a figure of the ledger, an id from an earlier answer, or else a scratch file.
func (o workbench) lookUp(name string) string {
	switch name {
	case "DECISION":
		return findIn(o.lookUp("DECIDED"), `"(?:decision|id)": *"(\w+)"`)
	case "UPLOAD":
		return findIn(o.lookUp("UPLOADED"), `"upload": *"([^"]+)"`)
	default:
		return cmp.Or(o.figures[name], filepath.Join(o.files, name))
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
	lines    []string
	cells    [][]string
	failures error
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
func (b *bench) survey(ctx context.Context, s *survey, title string, o workbench, run func(line string, output io.Writer) (string, error)) error {
	s.cells[0] = append(s.cells[0], title)
	for i := 0; i < len(s.lines) && ctx.Err() == nil; i++ {
		line, name, keeps := strings.Cut(s.lines[i], " > $")
		var kept bytes.Buffer
		var output io.Writer
		if keeps {
			output = &kept
		}
		figure, err := run(line, output)
		if keeps && err == nil {
			err = os.WriteFile(o.lookUp(name), kept.Bytes(), 0o600)
		}
		if err != nil {
			figure, s.failures = string(failed), errors.Join(s.failures, err)
		}
		b.say("  %s: %s", quoted(line), figure)
		s.cells[i+1] = append(s.cells[i+1], figure)
	}
	return ctx.Err()
}
