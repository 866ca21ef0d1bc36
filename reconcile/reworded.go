package reconcile

import (
	"slices"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// mostRivals bounds how many earlier lines a new one is compared with, on a day of many equal amounts.
const mostRivals = 64

// earlierLine is a standing line, as each import that has it words it.
type earlierLine struct {
	key      schema.LineKey
	wordings []schema.Line
	claimed  bool
}

// shelf is where earlier lines are looked up: under each of their names, and under none.
type shelf struct {
	day    ledger.Day
	amount ledger.Money
	name   string
}

func shelvesOf(line *schema.Line) (shelves []shelf) {
	for _, name := range line.Names() {
		if name != "" {
			shelves = append(shelves, shelf{line.Day, line.Amount, name})
		}
	}
	return append(shelves, shelf{line.Day, line.Amount, ""})
}

// recognise gives a line that was imported before with other columns the key that it had then.
// Known has the keys that the earlier imports have on the file's days.
func (p *pending) recognise(view *books.View, earlier []string, known map[schema.LineKey]struct{}, lines []schema.Line) error {
	if len(known) == 0 {
		return nil
	}
	var fresh []int
	repeated := map[schema.LineKey]struct{}{}
	for i := range lines {
		if _, found := known[p.keys[i]]; found {
			repeated[p.keys[i]] = struct{}{}
		} else {
			fresh = append(fresh, i)
		}
	}
	if fresh == nil || len(repeated) == len(known) {
		return nil
	}

	byKey, shelves := map[schema.LineKey]*earlierLine{}, map[shelf][]*earlierLine{}
	for _, id := range earlier {
		for line, err := range view.Lines(id, p.lineDays) {
			if err != nil {
				return err
			}
			if _, found := repeated[line.Key]; found {
				continue
			}
			if byKey[line.Key] == nil {
				byKey[line.Key] = &earlierLine{key: line.Key}
			}
			old := byKey[line.Key]
			old.wordings = append(old.wordings, line.Line)
			for _, s := range shelvesOf(&line.Line) {
				shelves[s] = append(shelves[s], old)
			}
		}
	}
	for _, i := range fresh {
		if old := claim(shelves, &lines[i]); old != nil {
			p.keys[i] = old.key
			p.addsNames = p.addsNames || !slices.ContainsFunc(old.wordings, func(w schema.Line) bool { return within(lines[i].Names(), w.Names()) })
		}
	}
	return nil
}

// claim takes the first earlier line that nothing tells from this one.
func claim(shelves map[shelf][]*earlierLine, line *schema.Line) *earlierLine {
	for _, s := range shelvesOf(line) {
		rivals := shelves[s]
		for len(rivals) > 0 && rivals[0].claimed {
			rivals = rivals[1:]
			shelves[s] = rivals
		}
		for _, old := range rivals[:min(len(rivals), mostRivals)] {
			if !old.claimed && !slices.ContainsFunc(old.wordings, func(w schema.Line) bool { return toldApart(line, &w) }) {
				old.claimed = true
				return old
			}
		}
	}
	return nil
}

// toldApart reports whether two lines of one day and amount differ in something that both give.
// A shared name outweighs their times and descriptions.
func toldApart(a, b *schema.Line) bool {
	ours, theirs := a.Names(), b.Names()
	shared := false
	for sort, name := range ours {
		found := name != "" && slices.Contains(theirs, name)
		if name != "" && theirs[sort] != "" && !found && !slices.Contains(ours, theirs[sort]) {
			return true
		}
		shared = shared || found
	}
	if shared {
		return false
	}
	if a.At != 0 && b.At != 0 && a.At.Time().Sub(b.At.Time()).Abs() >= time.Minute {
		return true
	}
	ours, theirs = strings.Fields(strings.ToLower(a.Description)), strings.Fields(strings.ToLower(b.Description))
	return !within(ours, theirs) && !within(theirs, ours)
}

// within reports whether every word of some, blanks aside, is among all.
func within(some, all []string) bool {
	set := make(map[string]bool, len(all))
	for _, word := range all {
		set[word] = true
	}
	return !slices.ContainsFunc(some, func(word string) bool { return word != "" && !set[word] })
}
