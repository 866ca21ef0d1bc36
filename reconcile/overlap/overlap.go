// Package overlap decides which of a file's lines an account already has, however earlier files worded them.
//
// A line's key settles most. For the rest it compares the days that both files cover:
// two statements of one day list the same amounts, or one lists some of the other's.
package overlap

import (
	"iter"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// Answer is a person's word on lines that may or may not be ones already imported.
type Answer string

// The answers. The zero Answer leaves it to the evidence.
const (
	Same     Answer = "same"
	Separate Answer = "separate"
)

// Earlier is an import of the same wallet, account or shop that stands.
type Earlier struct {
	ID string
	*schema.Import
	// Keys and Lines yield those of some days, of which zero means all.
	Keys  func(from, to ledger.Day) iter.Seq2[schema.LineKey, error]
	Lines func(from, to ledger.Day) iter.Seq2[schema.KeyedLine, error]
}

// File is what is about to be imported.
type File struct {
	*schema.Import
	// Without Lines, only the keys are compared.
	Lines []schema.Line
	// Keys start as the lines' own.
	Keys []schema.LineKey
	// First and Last are the days of its oldest line and its newest.
	First, Last ledger.Day
	// LeftOut, if set, reports whether a line of another reading of the file is a row that this one left out.
	LeftOut func(*schema.Line) bool
}

// Outcome is how a file stands to the earlier ones.
type Outcome struct {
	// Known counts the lines that are already in.
	Known int
	// AddsNames is set when it gives ids to some of those.
	AddsNames bool
	// Separated is the row of the first line that only its words tell from one that is in.
	Separated int
	// Misread is the import of this same file, if any, that a version with no Form read otherwise.
	// Corrected counts the lines that it got wrong.
	Misread   string
	Corrected int
}

// Question is the error for lines that the evidence does not decide.
type Question struct {
	// Count is how many there are. Line is the first, and Earlier the line of File that it may be.
	Count         int
	Line, Earlier schema.Line
	File          string
}

func (q *Question) Error() string { return q.Unwrap().Error() }

func (q *Question) Unwrap() error {
	return text.OverlapUndecided(text.Line{Line: q.Line}, text.Line{Line: q.Earlier}, q.File, q.Count)
}

// mostDaysMoved is how far a bank may move a line: to the next business day, past a carnival.
const mostDaysMoved = 7

// Recognise gives each line that is already in the key that it has there. One that has since been moved to another day gets its first day too.
func Recognise(file File, earlier []Earlier, answer Answer) (outcome Outcome, err error) {
	if len(file.Keys) == 0 || len(earlier) == 0 {
		return outcome, nil
	}
	from, to := file.First, file.Last
	if file.From != 0 && file.Through == 0 {
		from, to = min(from, file.From), max(to, file.To)
	}
	if file.Subject == schema.BankStatement {
		from -= mostDaysMoved
	} else if file.Form.Layout != "" && slices.ContainsFunc(earlier, func(e Earlier) bool { return e.Form.Layout == "" && e.Through == 0 && e.To == from-1 }) {
		from-- // where version 0.1 may have put its first day
	}
	// known says of each key whether an import with a Form has it.
	known := map[schema.LineKey]bool{}
	var statements []Earlier
	for _, e := range earlier {
		had := false
		for key, err := range e.Keys(from, to) {
			if err != nil {
				return outcome, err
			}
			known[key], had = known[key] || e.Form.Layout != "", true
		}
		if had && e.From != 0 && file.From != 0 && file.Lines != nil { // a partial line is no statement's line
			statements = append(statements, e)
		}
	}
	if outcome, err = correct(file, earlier, known); err != nil || outcome.Known > 0 {
		return outcome, err
	}

	continued, err := continueDay(file, statements)
	if err != nil {
		return outcome, err
	}
	c := comparison{File: file, repeated: map[schema.LineKey]struct{}{}}
	for i, key := range file.Keys {
		if _, found := known[key]; found {
			c.repeated[key] = struct{}{}
		} else if statements != nil && i >= continued {
			c.fresh = append(c.fresh, i)
		}
	}
	if outcome.Known = len(c.repeated); c.fresh == nil || len(c.repeated) == len(known) {
		return outcome, nil
	}
	if err := c.index(statements, from, to); err != nil {
		return outcome, err
	}
	pairs, separated, err := c.decide(c.pair(), answer)
	if separated != nil {
		outcome.Separated = file.Lines[separated[0].line].Number
	}
	for _, p := range pairs {
		line := &file.Lines[p.line]
		if file.Keys[p.line] = p.old.key; p.moved {
			line.Day, line.At, line.BalanceAfter = p.as.Day, p.as.At, ledger.Figure{}
		} else if p.misread {
			outcome.Corrected++
		}
		outcome.Known, outcome.AddsNames = outcome.Known+1, outcome.AddsNames || p.old.lacksNamesOf(line)
	}
	return outcome, err
}
