package statement

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// maxTitleRows is how far down a header is looked for, and maxColumns how wide a table may be.
const (
	maxTitleRows = 100
	maxColumns   = 1000
	sampleRows   = 5
)

// table is a CSV file under one separator, or one sheet.
type table struct {
	// name is the separator, or the sheet's name.
	name string
	// rows can be read any number of times. It skips blank rows, and reuses the cells' slice.
	rows iter.Seq2[row, error]
	// size is about how many rows there are, or zero.
	size int
	// workbook is set where numbers and dates may be real cells, written in the file's own notation.
	workbook, dates1904 bool
}

type row struct {
	number int
	cells  []string
}

// newRow trims the cells, and reports whether any is left.
func newRow(number int, cells []string) (r row, filled bool) {
	for i, cell := range cells {
		cells[i] = trim(cell)
		filled = filled || cells[i] != ""
	}
	return row{number, cells}, filled
}

// column is a column in use. A nil column has only blank cells.
type column struct {
	index int
	name  string
	rank  int
	// twin is set when another column has the same name, and chosen when the user named this one.
	twin, chosen bool
	// centavos and utc are what the name says, as in "amount_cents" and "Date (UTC)".
	centavos, utc bool
	// mark is the decimal mark, once known, and markRow the row that showed it.
	mark    byte
	markRow int
}

func (c *column) in(r row) string {
	if c == nil || c.index >= len(r.cells) {
		return ""
	}
	return r.cells[c.index]
}

// header is a row understood as column names.
type header struct {
	// row has no cells in a file without a header; its number is then the last before the data.
	row          row
	titles       []row
	columns      map[Field]*column
	descriptions []*column
	// hasRows is set when something follows the header.
	hasRows bool
}

// findHeader returns the first row that names the columns needed, or a ColumnsError.
func findHeader(t table, options Options) (header, error) {
	var top []row
	var readErr error
	for r, err := range t.rows {
		if readErr = err; err != nil || len(top) == maxTitleRows+sampleRows {
			break
		}
		top = append(top, row{r.number, slices.Clone(r.cells[:min(len(r.cells), maxColumns)])})
	}

	best := &ColumnsError{Missing: header{}.missing(options)}
	for i, r := range top[:min(len(top), maxTitleRows)] {
		h := headerOf(r, options)
		missing := h.missing(options)
		// Where the date's column is given by number, titles would pass for a header. The data shows where it starts.
		_, err := strconv.Atoi(options.Columns[Date])
		if numbered := err == nil; numbered && len(missing) == 0 {
			switch {
			case t.holdsDate(h.columns[Date].in(r)):
				h = headerOf(row{number: r.number - 1}, options)
				missing = h.missing(options)
			case !h.namesColumns() && (i+1 == len(top) || !t.holdsDate(h.columns[Date].in(top[i+1]))):
				missing = []Field{Date}
			}
		}
		if len(missing) == 0 {
			h.titles, h.hasRows = top[:i], i+1 < len(top) || h.row.cells == nil
			return h, h.checkTwins()
		}
		candidate := &ColumnsError{Missing: missing, HeaderRow: r.number, Header: r.cells, Found: h.found()}
		// A line described as "Tarifa" names a column too, but no header has a date in it.
		isData := len(r.cells) <= len(best.Header) && slices.ContainsFunc(r.cells, t.holdsDate)
		if !isData && candidate.likelierThan(best) {
			for _, sample := range top[i+1 : min(i+1+sampleRows, len(top))] {
				candidate.Samples = append(candidate.Samples, sample.cells)
			}
			best = candidate
		}
	}
	if readErr != nil {
		return header{}, readErr
	}
	return header{}, best
}

func (e *ColumnsError) likelierThan(other *ColumnsError) bool {
	return cmp.Or(cmp.Compare(len(e.Found), len(other.Found)), cmp.Compare(len(e.Header), len(other.Header))) > 0
}

// likelier returns the better explanation of why no table had a header.
func likelier(known, err error) error {
	var old, fresh *ColumnsError
	if known == nil || errors.As(known, &old) && (!errors.As(err, &fresh) || fresh.likelierThan(old)) {
		return err
	}
	return known
}

func headerOf(r row, options Options) header {
	h := header{row: r, columns: map[Field]*column{}}
	taken := map[int]bool{}
	for field, choice := range options.Columns {
		if index := indexOf(r.cells, choice); index >= 0 {
			c, _ := newColumn(r, index, options.Purpose)
			c.chosen = true
			h.columns[field], taken[index] = c, true
		}
	}
	if c := h.columns[Description]; c != nil {
		h.descriptions = []*column{c}
	}

	var plainAmount *column
	for index := range min(len(r.cells), maxColumns) {
		c, field := newColumn(r, index, options.Purpose)
		if field == "" || taken[index] || options.Columns[field] != "" {
			continue
		}
		if field == Description {
			h.descriptions = append(h.descriptions, c)
		}
		if field == Amount && !c.isNet() && plainAmount == nil {
			plainAmount = c
		}
		if rival := h.columns[field]; rival == nil || c.rank < rival.rank {
			h.columns[field] = c
		} else if c.rank == rival.rank {
			rival.twin = true
		}
	}
	slices.SortStableFunc(h.descriptions, func(a, b *column) int { return cmp.Compare(a.rank, b.rank) })

	amount := h.columns[Amount]
	if options.Purpose != ForOrders && plainAmount != nil && amount.isNet() && h.columns[Gross] == nil && options.Columns[Gross] == "" {
		h.columns[Gross] = plainAmount // beside a net, "Valor" is the gross
	}
	// A credit and debit pair gives signs that an amount beside it may lack. Half a pair gives nothing.
	credit, debit := h.columns[Credit], h.columns[Debit]
	pairChosen := credit != nil && credit.chosen || debit != nil && debit.chosen
	if pairChosen || credit != nil && debit != nil && options.Columns[Amount] == "" {
		delete(h.columns, Amount)
	} else if amount != nil || credit == nil || debit == nil {
		delete(h.columns, Credit)
		delete(h.columns, Debit)
	}
	return h
}

// indexOf finds the column that a user chose.
func indexOf(cells []string, choice string) int {
	if number, err := strconv.Atoi(choice); err == nil && number <= maxColumns {
		return number - 1
	}
	if index := slices.Index(cells, choice); index >= 0 || choice == NoColumn || fold(choice) == "" {
		return index
	}
	return slices.IndexFunc(cells, func(cell string) bool { return fold(cell) == fold(choice) })
}

func newColumn(r row, index int, purpose Purpose) (*column, Field) {
	names := statementColumns
	if purpose == ForOrders {
		names = orderColumns
	}
	c := &column{index: index}
	c.name = c.in(r)
	meaning, folded := names.meaning(c.name), fold(c.name)
	for _, suffix := range []string{"emcentavos", "centavos", "incents", "cents", "utc", "brt", "emreais", "reais", "em"} {
		if base, ok := strings.CutSuffix(folded, suffix); ok && meaning.field == "" {
			meaning = names[base]
			c.centavos, c.utc = strings.Contains(suffix, "cent"), suffix == "utc"
		}
	}
	if purpose == ForBank && meaning.field == Transaction {
		meaning = columnName{ID, meaning.rank + len(names)} // a bank's id for a transaction is not the provider's
	}
	c.rank = meaning.rank
	return c, meaning.field
}

func (c *column) isNet() bool { return c.rank <= strings.Count(netNames, ",") }

func (h header) missing(options Options) []Field {
	var missing []Field
	for _, field := range Fields() {
		needed := field == Date || field == Reference && options.Purpose == ForOrders ||
			field == Amount && cmp.Or(h.columns[Credit], h.columns[Debit], h.columns[Gross]) == nil
		if choice := options.Columns[field]; h.columns[field] == nil && (needed || choice != "" && choice != NoColumn) {
			missing = append(missing, field)
		}
	}
	return missing
}

// namesColumns reports whether the row has a cell for each chosen column, and a known name besides.
func (h header) namesColumns() bool {
	known := false
	for _, c := range h.columns {
		if c.name == "" {
			return false
		}
		known = known || !c.chosen
	}
	return known
}

func (h header) checkTwins() error {
	for _, field := range Fields() {
		if c := h.columns[field]; c != nil && c.twin && field != Description {
			return refuse(h.row.number, c.name, "names two columns; choose one with --column %s=NUMBER", field)
		}
	}
	return nil
}

func (h header) found() []Column {
	var found []Column
	for _, field := range Fields() {
		columns := []*column{h.columns[field]}
		if field == Description {
			columns = h.descriptions
		}
		for _, c := range columns {
			if c != nil {
				found = append(found, Column{Field: field, Name: c.name, Number: c.index + 1})
			}
		}
	}
	return found
}

// title names a column in a message.
func (c *column) title() string {
	if c.name == "" {
		return fmt.Sprintf("column %d", c.index+1)
	}
	return fmt.Sprintf("column %.40q", c.name)
}
