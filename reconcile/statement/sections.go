package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// sections follows the headings and the further headers in a table.
type sections struct {
	current section
	// These are the rows of the last heading and header, and start is the one that began a table of its own.
	headingAt, headerAt int
	start               row
	// pastPeriod is set where only its dates set that table apart.
	pastPeriod bool
	// footer is set once a total or a balance has ended the movements, until there is another.
	footer bool
	// described has the line that the row after describedAt may go on describing.
	described   *account
	describedAt int
	// firstScheduled is the earliest row that a heading gave as yet to happen.
	firstScheduled schema.Line
	// note is the first row since the last line that had only words, and debits the heading in force if it says "Saídas".
	note   row
	debits string
	// otherAccount is a note that names another account than the title.
	otherAccount row
	types        memo[label]
}

// readHeading takes a row that starts a section or a table, or repeats the header.
func (t *tableReader) readHeading(r row, day ledger.Day) bool {
	s := &t.sections
	// A list of scheduled movements at the top ends with its rows.
	if s.current == scheduled && t.count == 0 && s.firstScheduled.Day != 0 && day == 0 && !hasFigures(r.cells) {
		s.current = mainList
	}
	switch {
	case day == 0 && filled(r.cells) > 1 && !hasFigures(r.cells) && t.readHeader(r):
		s.headerAt = r.number
		t.result.leaveOut(NoteRow, r.number)
	case t.options.Purpose == ForOrders, !s.begin(t.headingIn(r, day), t.count == 0 && t.result.LeftOut == nil):
		return false
	default:
		s.headingAt, s.debits = r.number, debitsHeading(r)
		t.readNote(r)
	}
	t.carried.day, t.carried.dated = 0, 0
	return true
}

func debitsHeading(r row) string {
	if text := strings.Join(r.cells, ""); flowOf(text) == outward {
		return text
	}
	return ""
}

func (t *tableReader) readNote(r row) {
	t.result.leaveOut(NoteRow, r.number)
	s, note := &t.sections, row{r.number, []string{oneLine(strings.TrimSpace(strings.Join(r.cells, " ")))}}
	if s.note.cells == nil {
		s.note = note
	}
	if match := statedAccount.FindStringSubmatch(note.cells[0]); match != nil && t.form.Account != "" && accountNumber(match[1]) != t.form.Account {
		s.otherAccount = note
	}
}

// headingIn returns the section that a row starts. A heading has no other text beside it, and is no status.
func (t *tableReader) headingIn(r row, day ledger.Day) section {
	at := slices.IndexFunc(r.cells, isText)
	if at < 0 || r.cells[at] == t.filter.status.in(r) || t.amountCell(r) != "" && t.date.in(r) == "" && filled(r.cells) > 1 {
		return noSection
	}
	found := sectionOf(r.cells[at])
	// A payer's name, on the row under a line, may start with "Investimentos".
	mayDescribe := day != 0 || t.sections.describedAt == r.number-1 && t.wordingOf(r) == r.cells[at]
	if found == summary && mayDescribe || found != scheduled && isNumber(t.amountCell(r)) || slices.ContainsFunc(r.cells[at+1:], isText) && at != t.date.index {
		return noSection
	}
	return found
}

func (s *sections) begin(next section, atTop bool) bool {
	switch {
	case next == noSection:
		return false
	case next == latest && atTop:
		next = mainList
	case next == mainList && s.current == unknownTable:
		return true // it is the header that is in doubt
	}
	s.current, s.start, s.footer = next, row{}, false
	return true
}

func (t *tableReader) readHeader(r row) bool {
	s := &t.sections
	underHeading := s.headingAt != 0 && s.describedAt < s.headingAt
	if t.first.repeatedBy(r) {
		if t.use(t.first); s.current >= summary && underHeading && s.start.cells == nil && r.number-s.headingAt <= 2 {
			s.start = row{r.number, slices.Clone(r.cells)}
		} else if s.current >= summary {
			s.current, s.start = mainList, row{}
		}
		return true
	}
	r = row{r.number, slices.Clone(r.cells)}
	usual := t.options
	usual.Columns, usual.Ignore = nil, nil
	if other := headerOf(r, usual); other.missing() == nil {
		t.use(other)
	} else if !isText(t.date.in(r)) || !isText(t.amountCell(r)) && !isText(t.balance.in(r)) && other.columns[Date] == nil || t.options.Purpose == ForOrders {
		return false
	}
	if s.start = r; s.current <= mainList || !underHeading && s.current == latest {
		s.current = unknownTable
	}
	return true
}

// repeatedBy reports whether a row names the columns in use as the header does. It may lack some.
func (h header) repeatedBy(r row) bool {
	for field, c := range h.columns {
		if cell := c.in(r); foldDamaged(cell) != foldDamaged(c.name) && (cell != "" || field == Date) || c.name == "" {
			return false
		}
	}
	return true
}

// inMovements decides about a row with a date and an amount that is not in the file's first table.
func (t *tableReader) inMovements(r row, day ledger.Day) (bool, error) {
	s := &t.sections
	note, otherAccount := s.note, s.otherAccount
	s.footer, s.note, s.otherAccount = false, row{}, row{}
	if otherAccount.cells != nil && otherAccount.number < s.headerAt && t.options.Purpose == ForBank {
		return false, refuse(otherAccount.number, otherAccount.cells[0], "starts another account's statement; put each account in a file of its own")
	}
	// Rows past the stated period, under words that are not known, may be scheduled.
	if s.current <= mainList && note.cells != nil && t.count > 0 && t.to != 0 && day > t.to && t.options.Tables != AllTables {
		s.current, s.start, s.pastPeriod = unknownTable, note, true
	}
	switch {
	case s.current < summary:
		return true, nil
	case s.start.cells == nil, t.options.Tables == AllTables, t.options.Tables == "" && t.continuesBalance(r):
		s.current, s.start = mainList, row{}
		return true, nil
	case t.options.Tables == FirstTable, s.current == summary, t.to != 0 && (day < t.from || day > t.to) && !s.pastPeriod:
		t.result.leaveOut(OtherTable, r.number)
		return false, nil
	}
	return false, refuse(s.start.number, strings.Join(s.start.cells, " "),
		"starts another table, and nothing says what its rows are; give --tables first to leave them out, or --tables all if they are movements too")
}

// continuesBalance reports whether a row takes up the running balance of the last line.
func (t *tableReader) continuesBalance(r row) bool {
	var line schema.Line
	signs, last := t.signs, t.sections.described
	defer func() { t.signs = signs }()
	if last == nil || t.readMoney(r, &line) != nil {
		return false
	}
	forward, backward := stepsThatAgree([]schema.Line{last.lines[len(last.lines)-1], line}, exactly)
	return forward+backward > 0
}

func (t *tableReader) readScheduled(r row, day ledger.Day) {
	if day == 0 || t.amountCell(r) == "" || t.labelOf(r, day) != noLabel {
		t.result.leaveOut(NoteRow, r.number)
		return
	}
	t.result.leaveOut(ScheduledRow, r.number)
	if first := &t.sections.firstScheduled; first.Day == 0 || day < first.Day {
		first.Day, first.Number = day, r.number
	}
}

// checkSections holds a heading to the dates under it: what is yet to happen is not older than what has.
func (t *tableReader) checkSections() error {
	first := t.sections.firstScheduled
	if t.count == 0 && first.Day != 0 && first.Day <= cmp.Or(t.options.To, t.to) {
		return refuse(first.Number, first.Day.String(), "is under a heading of scheduled movements, as is every other row, yet it is within the period; if it has happened, remove that heading")
	}
	if first.Day == 0 || !slices.ContainsFunc(t.accounts, func(a *account) bool { return a.repeats == nil && a.lastDay > first.Day }) {
		return nil
	}
	return t.disagree(first.Number, first.Day.String(), "is under a heading of scheduled movements, so it is left out, yet later ones have happened")
}

// continueDescription takes a row with nothing but more of the description above it.
func (t *tableReader) continueDescription(r row) bool {
	s := &t.sections
	if s.described == nil || s.describedAt != r.number-1 || filled(r.cells) != 1 || t.options.Purpose == ForOrders {
		return false
	}
	more, line := t.wordingOf(r), &s.described.lines[len(s.described.lines)-1]
	if more == "" || r.number-line.Number > mostDescriptionRows {
		return false
	}
	line.Description, s.describedAt = describe(line.Description, more), r.number
	line.EndToEndID = cmp.Or(line.EndToEndID, endToEndIDIn(more))
	return true
}

const mostDescriptionRows = 8

// carriedDates follows a table that may write a date only on a day's first row.
type carriedDates struct {
	// day is the one to carry, dated the last that a row wrote, and heading is set if that row had nothing else.
	day, dated ledger.Day
	heading    bool
	// row is the last one seen, and gap how far it was from the one before.
	row, gap int
	// repeats is set if two rows in turn wrote the same day, which such a table would not.
	repeats bool
	// first is the first row that took a date from above. Unproved counts those that nothing else bears out.
	first    error
	unproved int
}

func (t *tableReader) carryDate(r row, line *schema.Line) (err error) {
	c := &t.carried
	gap := r.number - c.row
	parted := gap > c.gap
	c.row, c.gap = r.number, gap
	switch {
	case t.options.Purpose == ForOrders:
	case line.Day != 0:
		c.repeats = c.repeats || line.Day == c.dated && !c.heading
		c.day, c.dated, c.heading = line.Day, line.Day, filled(r.cells) == 1
		if t.dates.timed {
			c.day = 0 // a time is one row's
		}
	case c.day != 0 && t.date.in(r) == "" && isNumber(t.amountCell(r)) && t.sections.current < summary && !t.isBareTotal(r):
		proved := c.heading || isNumber(t.balance.in(r))
		if !isNumber(t.balance.in(r)) && parted && gap > 1 && !c.heading || !proved && t.count > 1 && t.addsUpAbove(r) {
			c.day = 0
			return nil // a footer, or a total in other words
		}
		if c.first == nil {
			c.first = t.noDate(r)
		}
		if !proved {
			c.unproved++
		}
		line.Day, line.At, err = t.timeOn(r, c.day, clock{})
	}
	return err
}

// checkCarriedDates tells a table that writes each date once from one with a date left out.
func (t *tableReader) checkCarriedDates() error {
	if c := t.carried; c.repeats || c.unproved == 1 && t.balance == nil {
		return c.first
	}
	return nil
}

const writtenDate = `(\d{1,2}[-/.]\d{1,2}[-/.](?:\d{4}|\d\d)|\d{4}-\d\d-\d\d)`

var (
	statedPeriod  = regexp.MustCompile(`(?i)(?:per\S{1,2}od|extrato|statement|entre|\bde\b|from|between)\D*` + writtenDate + `\s*(?:a|à|at\S{1,2}|e|to|and|-|–|\s)[:\s]*` + writtenDate)
	statedEnds    = regexp.MustCompile(`(?is)(?:data inicial|in\S{1,2}cio|start date)\W*` + writtenDate + `\W*(?:data final|fim|end date)\W*` + writtenDate)
	statedAccount = regexp.MustCompile(`(?i)\b(?:conta(?: corrente)?|account)\W{0,4}(\d[\d.-]{3,})`)
)

// readTitles finds what the rows above the header say: the period, the account, and the balances at either end.
func (t *tableReader) readTitles() {
	const longestTitle = 1 << 10
	titles := t.header.titles
	for i, title := range titles {
		text := strings.Join(title.cells, " ")
		if len(t.result.Title)+len(text) < longestTitle {
			t.result.Title += text + "\n"
		}
		if match := statedPeriod.FindStringSubmatch(text); match != nil && t.from == 0 {
			t.readPeriod(match[1], match[2])
		}
		if match := statedAccount.FindStringSubmatch(text); match != nil {
			t.form.Account = accountNumber(match[1])
		}
		for index, cell := range title.cells {
			beside, below := column{index: index + 1}, column{index: index}
			if amount, err := ParseTyped(beside.in(title)); err == nil && amount != 0 && labelOf(cell) == total && t.inReais() {
				t.totals = append(t.totals, totalRow{title.number, []ledger.Money{amount.Abs()}})
			}
			if label := labelOf(cell); label != openingBalance && label != closingBalance || len(fold(cell)) <= len("balance") {
				continue // a bare "Saldo" up here is that of the day of the download
			} else if isNumber(beside.in(title)) {
				t.readTitleBalance(label, title.number, beside.in(title))
			} else if i+1 < len(titles) && !hasFigures(title.cells) {
				t.readTitleBalance(label, titles[i+1].number, below.in(titles[i+1]))
			}
		}
	}
	if match := statedEnds.FindStringSubmatch(t.result.Title); match != nil && t.from == 0 {
		t.readPeriod(match[1], match[2])
	}
	if len(titles) > 0 && t.options.Purpose != ForOrders {
		last := titles[len(titles)-1]
		if t.sections.debits = debitsHeading(last); sectionOf(last.cells[0]) == scheduled {
			t.sections.current = scheduled
		}
	}
}

func (t *tableReader) inReais() bool {
	return !t.options.Centavos && !cmp.Or(t.amount, t.credit, t.debit, t.gross).centavos
}

func (t *tableReader) readTitleBalance(label label, row int, cell string) {
	if amount, err := ParseTyped(cell); err == nil && t.filter.wallet == nil && t.inReais() {
		t.account("").addBalance(balanceRow{label: label, row: row, amount: amount, inTitle: true})
	}
}

// readPeriod takes the dates of "Período: 01/09/2026 a 30/09/2026". They can prove the column's order.
func (t *tableReader) readPeriod(first, last string) {
	from, _ := scanDate(first)
	to, _ := scanDate(last)
	order := t.options.DateOrder
	if to.order == "" && order == "" {
		order = cmp.Or(to.provenOrder(), from.provenOrder())
		t.dates.fallback = order
	}
	order = cmp.Or(order, t.options.usualDateOrder, "dmy")
	t.from, t.to = from.day(order), to.day(order)
}

// accountNumber keeps what every export writes alike.
func accountNumber(text string) string {
	const longest = 40
	digits := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
	return strings.TrimLeft(digits[:min(len(digits), longest)], "0")
}
