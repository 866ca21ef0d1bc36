package reconcile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

// importedLines is one import's share of a check.
type importedLines struct {
	*books.Decision
	// first and end bound its lines in the pool.
	first, end int
	// idForm is that of its id column, unless it has none or the ids are known to be the lines' own.
	idForm string
	// providerIDs is set once that column is known to hold the provider's ids.
	providerIDs bool
	days        []statementDay
}

// statementDay is what one import says of one day.
type statementDay struct {
	day     ledger.Day
	lines   int
	closing ledger.Figure
}

func (i *importedLines) sightings() bool { return i.Import.From == 0 }

// readLines fills a check with its imports' lines, each once. It calls include with the days that matter.
func (s *surveyor) readLines(c *check, from evidence, include func(ledger.Day)) error {
	named, total := c.named, 0
	for _, imported := range c.imports {
		total += imported.Import.Lines
	}
	c.Lines = make([]match.Member, 0, min(total, from.mostLines))

	// The newest import is read first, since it has a line's latest status and an order's latest amount.
	slices.Reverse(c.imports)
	seen := map[string]map[schema.LineKey]struct{}{}
	orders := map[match.Name]struct{}{}
	for n := range c.imports {
		imported := &c.imports[n]
		record, last := imported.Import, n == len(c.imports)-1
		if seen[record.Account] == nil {
			seen[record.Account] = map[schema.LineKey]struct{}{}
		}
		keys := seen[record.Account]
		imported.first = len(c.Lines)
		var cancelled []match.Name
		for line, err := range from.lines(imported.ID) {
			if err != nil {
				return err
			}
			include(line.Day)
			imported.count(&line.Line)
			member := c.member(imported, &line)
			_, repeated := keys[line.Key]
			_, restated := orders[member.Names[match.Reference]]
			if line.Amount == 0 && c.subject == schema.Orders {
				cancelled = append(cancelled, member.Names[match.Reference])
				continue
			}
			if repeated || restated || line.Amount == 0 && !imported.sightings() {
				continue
			}
			if !last {
				keys[line.Key] = struct{}{}
			}
			if indexes, wanted := named[line.Key]; wanted {
				named[line.Key] = append(indexes, int32(len(c.Lines)))
			}
			c.Lines = append(c.Lines, member)
		}
		imported.end = len(c.Lines)
		for _, reference := range cancelled {
			orders[reference] = struct{}{}
		}
		for i := imported.first; i < imported.end && c.subject == schema.Orders && !last; i++ {
			orders[c.Lines[i].Names[match.Reference]] = struct{}{}
		}
		delete(orders, 0)
		if !imported.sightings() {
			include(record.From)
			include(record.To)
		}
		for _, balance := range record.Balances {
			include(balance.At.Day())
		}
	}
	return nil
}

// count keeps the day's number of lines and its closing balance.
func (i *importedLines) count(line *schema.Line) {
	if i.Import.Through != 0 && !(span{i.Import.Since, i.Import.Through}).has(line.At) {
		return
	}
	if len(i.days) == 0 || i.days[len(i.days)-1].day != line.Day {
		i.days = append(i.days, statementDay{day: line.Day})
	}
	day := &i.days[len(i.days)-1]
	day.lines++
	if line.BalanceAfter.Given {
		day.closing = line.BalanceAfter
	} else {
		day.closing.Value += line.Amount
	}
	if i.idForm == "" && line.ID != "" && !line.IDIsIdentity {
		i.idForm = formOf(line.ID)
	}
}

func (c *check) member(imported *importedLines, line *books.Line) match.Member {
	member := match.Member{
		Names:  [4]match.Name{match.NameOf(line.OperationID), match.NameOf(line.EndToEndID), match.NameOf(line.Reference), match.NameOf(line.ID)},
		Amount: line.Amount, At: imported.timeOf(&line.Line), From: line.Day, To: line.Day, Row: int32(line.Row),
	}
	member.Vouches = vouches(&member)
	if c.subject == schema.BankStatement {
		// A bank's ids and document numbers are its own.
		member.Vouches &= match.Sorts(0).With(match.EndToEndID)
	}
	if imported.sightings() {
		member.Tie = match.Aside
	}
	return member
}

// timeOf returns when a line is taken to have moved the balance.
func (i *importedLines) timeOf(line *schema.Line) ledger.Instant {
	if line.At != 0 {
		return line.At
	}
	return i.known(line.Day.End())
}

// known moves the end of the day on which a file was imported back to the time of the import.
func (i *importedLines) known(at ledger.Instant) ledger.Instant {
	if taken := cmp.Or(i.Import.Through, i.At); at > taken && at == taken.Day().End() {
		return taken
	}
	return at
}

func vouches(member *match.Member) (sorts match.Sorts) {
	for _, sort := range [...]match.Sort{match.ProviderID, match.EndToEndID, match.Reference} {
		if member.Names[sort] != 0 {
			sorts = sorts.With(sort)
		}
	}
	return sorts
}

// formSample is how many operations go by for each whose id's form is noted.
const formSample = 64

// formOf returns what ids of one series have in common: a word that leads them, or else their length.
func formOf(id string) string {
	const uuidLength = 36
	if end := strings.IndexAny(id, "-_"); end > 0 && len(id) != uuidLength && strings.TrimFunc(id[:end], unicode.IsLetter) == "" {
		return id[:end+1]
	}
	return strconv.Itoa(len(id))
}

// vouchForIDs decides, once names have been matched, whether each statement's id column holds the provider's ids.
// It does if one of them is in the books. Failing that, it does if they look like the provider's and nothing says otherwise.
func (s *surveyor) vouchForIDs(c *check) {
	for n := range c.imports {
		imported := &c.imports[n]
		if imported.idForm == "" {
			continue
		}
		lines := c.Lines[imported.first:imported.end]
		foreign := false
		for i := 0; i < len(lines) && !imported.providerIDs; i++ {
			if line := &lines[i]; line.Tie > 0 && line.Names[match.Other] != 0 {
				tie := &c.Ties[line.Tie-1]
				if _, items := c.Members(tie); tie.Rule < match.ByHand && len(items) > 0 {
					imported.providerIDs, foreign = c.Items[items[0]].Names[match.ProviderID] == line.Names[match.Other], true
				}
			}
		}
		imported.providerIDs = imported.providerIDs || !foreign && s.idForms[imported.idForm]
		for i := 0; i < len(lines) && imported.providerIDs; i++ {
			if lines[i].Names[match.Other] != 0 {
				lines[i].Vouches = lines[i].Vouches.With(match.ProviderID)
			}
		}
	}
}

// nameOf returns the best name that a line has.
func nameOf(line *books.Line) string {
	id := line.ID
	if line.IDIsIdentity {
		id = ""
	}
	return cmp.Or(line.OperationID, id, line.EndToEndID, line.Reference, line.ID, line.Key.String())
}
