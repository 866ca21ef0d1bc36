package statement

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// tableReader turns the rows under a header into lines, one row at a time.
type tableReader struct {
	table   table
	header  header
	options Options
	result  Result

	date, time, amount, gross, fee, credit, debit, direction, balance *column
	id, transaction, endToEnd, reference, kind                        *column

	dates    dateColumn
	filter   filter
	signs    signs
	flows    memo[flow]
	balances []balanceRow
	// sum is the lines' total so far, and width the number of cells in the first one.
	sum   ledger.Money
	width int
}

func readTable(table table, h header, options Options, result Result) (Result, error) {
	c := h.columns
	t := &tableReader{
		table: table, header: h, options: options, result: result,
		date: c[Date], time: c[Time], amount: c[Amount], gross: c[Gross], fee: c[Fee],
		credit: c[Credit], debit: c[Debit], direction: c[Direction], balance: c[Balance],
		id: c[ID], transaction: c[Transaction], endToEnd: c[EndToEnd], reference: c[Reference], kind: c[Type],
		dates: dateColumn{order: options.DateOrder}, filter: newFilter(h, options), flows: memo[flow]{},
	}
	if t.result.Columns = h.found(); h.row.cells != nil {
		t.result.HeaderRow = h.row.number
	}
	t.result.Statement.Lines = make([]schema.Line, 0, table.size)
	t.readPeriod()

	for r, err := range t.body() {
		if err == nil {
			err = t.readRow(r)
		}
		if err != nil {
			return Result{}, err
		}
	}
	if err := cmp.Or(t.filter.check(), t.checkDateOrder(), t.settleFees(), t.settleSigns()); err != nil {
		return Result{}, err
	}
	arrange(&t.result.Statement, t.balances)
	return t.result, nil
}

// body gives the rows under the header.
func (t *tableReader) body() iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		for r, err := range t.table.rows {
			if (err != nil || r.number > t.header.row.number) && !yield(r, err) {
				return
			}
		}
	}
}

func (t *tableReader) readRow(r row) error {
	day, at, err := t.when(r)
	if err != nil {
		return err
	}
	if day != 0 {
		if err := t.checkWidth(r); err != nil {
			return err
		}
	}
	line := schema.Line{Number: r.number, Day: day, At: at, Type: oneLine(t.kind.in(r)), Status: oneLine(t.filter.status.in(r))}
	for _, c := range t.header.descriptions {
		line.Description = describe(line.Description, c.in(r))
	}
	label := t.labelOf(r, &line)
	if reason := t.filter.exclude(r, label != noLabel); reason != "" {
		t.result.leaveOut(reason, r.number)
		return t.readUnpaid(r, reason, line.Status)
	}
	switch {
	case label != noLabel:
		return t.readLabelled(r, label, day)
	case day == 0:
		return t.readUndated(r)
	case t.amountCell(r) == "":
		return t.readWithoutAmount(r, &line)
	}

	if err := cmp.Or(t.filter.admit(r), t.readMoney(r, &line), t.readIDs(r, &line)); err != nil {
		return err
	}
	lines := &t.result.Statement.Lines
	if len(*lines) == MaxLines {
		return errTooManyLines
	}
	*lines, t.sum = append(*lines, line), t.sum+line.Amount
	return nil
}

// readUnpaid keeps an order that is not paid, since an earlier file may have had it as paid.
func (t *tableReader) readUnpaid(r row, reason Reason, status string) error {
	if reason != UnpaidRow || t.options.Purpose != ForOrders {
		return nil
	}
	reference, err := t.identifier(Reference, t.reference, r)
	if unpaid := &t.result.Statement.Unpaid; !noFigure(reference) {
		*unpaid = append(*unpaid, schema.Line{Number: r.number, Reference: reference, Status: status})
	}
	return err
}

// checkWidth catches a separator inside an unquoted cell, which shifts every cell after it.
func (t *tableReader) checkWidth(r row) error {
	t.width = cmp.Or(t.width, len(r.cells))
	named := cmp.Or(len(t.header.row.cells), t.width)
	if t.table.workbook || len(r.cells) <= named {
		return nil
	}
	// Blank cells past the last column are harmless, unless a decimal comma may have made them.
	if filled(r.cells[named:]) == 0 && (t.table.name != "," || len(r.cells) == t.width) {
		return nil
	}
	return refuse(r.number, strings.Join(r.cells, t.table.name),
		"has %d cells where the header has %d; put quotes around a cell that holds %q, or check --separator", len(r.cells), named, t.table.name)
}

func filled(cells []string) (count int) {
	for _, cell := range cells {
		if cell != "" {
			count++
		}
	}
	return count
}

// amountCell returns the first cell that says how much moved.
func (t *tableReader) amountCell(r row) string {
	for _, c := range [...]*column{t.amount, t.credit, t.debit, t.gross} {
		if cell := c.in(r); !noFigure(cell) {
			return cell
		}
	}
	return ""
}

func (t *tableReader) readIDs(r row, line *schema.Line) error {
	var errs [3]error
	line.ID, errs[0] = t.identifier(ID, t.id, r)
	line.OperationID, errs[1] = t.identifier(Transaction, t.transaction, r)
	line.Reference, errs[2] = t.identifier(Reference, t.reference, r)
	line.EndToEndID = oneLine(t.endToEnd.in(r))
	for _, id := range [...]*string{&line.ID, &line.OperationID, &line.Reference, &line.EndToEndID} {
		if noFigure(*id) {
			*id = ""
		}
	}
	if line.EndToEndID == "" {
		line.EndToEndID = cmp.Or(endToEndIDIn(line.Description), endToEndIDIn(line.ID))
	}
	if t.options.Purpose == ForOrders && line.Reference == "" {
		return refuse(r.number, t.amountCell(r), "is an order with nothing in %s; fill it in, or choose another with --column reference=NAME", t.reference.title())
	}
	return cmp.Or(errs[:]...)
}

// labelOf says whether a row calls itself a balance or a total.
func (t *tableReader) labelOf(r row, line *schema.Line) label {
	if line.Day == 0 {
		for _, cell := range r.cells {
			// A repeated header has a "Saldo" or a "Total" too.
			if label := labelOf(cell); label != noLabel && t.hasFigures(r) {
				return label
			}
		}
		if folded := fold(t.date.in(r)); strings.HasPrefix(folded, "total") {
			return total
		} else if strings.HasPrefix(folded, "saldo") {
			return otherBalance
		}
		return noLabel
	}

	// A payer can write "saldo" too. A row with an id, or one that changed the running balance, is money.
	label := labelOf(cmp.Or(line.Description, line.Type))
	amount, balance := t.amountCell(r), t.balance.in(r)
	if label == noLabel || label == dailyBalance || !strings.ContainsAny(amount, "123456789") {
		return label
	}
	if hasID(cmp.Or(t.transaction.in(r), t.endToEnd.in(r), t.reference.in(r), t.id.in(r))) || !noFigure(balance) && balance != amount {
		return noLabel
	}
	return label
}

func (t *tableReader) hasFigures(r row) bool {
	return slices.ContainsFunc(r.cells, func(cell string) bool { _, ok := scanNumber(cell); return ok })
}

func (t *tableReader) readLabelled(r row, label label, day ledger.Day) error {
	if label == total {
		t.result.leaveOut(TotalRow, r.number)
		return nil
	}
	t.result.leaveOut(BalanceRow, r.number)
	for _, c := range [...]*column{t.balance, t.amount} {
		if _, ok := scanNumber(c.in(r)); !ok || label == otherBalance {
			continue
		}
		figure, sign, err := t.figure(c, r)
		if c == t.amount && sign == 0 && t.flowOf(r) == outward {
			figure.Value = -figure.Value
		}
		t.balances = append(t.balances, balanceRow{label, day, figure.Value, len(t.result.Statement.Lines)})
		return err
	}
	return nil
}

var dateStart = regexp.MustCompile(`^\d{1,4}[-/.]\d`)

// readUndated lets a row go only if it cannot be a movement.
func (t *tableReader) readUndated(r row) error {
	cell, whole := t.date.in(r), strings.Join(r.cells, "\t")
	_, hasAmount := scanNumber(t.amountCell(r))
	if hasAmount && cell == "" && t.isBareTotal(r) {
		t.result.leaveOut(TotalRow, r.number)
		return nil
	}
	switch {
	case hasAmount && cell == "":
		return refuse(r.number, t.amountCell(r), "has no date in %s; fill it in, or choose another with --column date=NAME", t.date.title())
	case looksLikeMovement(whole) && !hasAmount:
		return refuse(r.number, whole, "does not line up with the header; correct its separators or quotes")
	case hasAmount || dateStart.MatchString(cell):
		return refuse(r.number, cell, "in %s is not a date such as 30/09/2026; correct it, or choose another with --column date=NAME", t.date.title())
	}
	if other := headerOf(r, t.options); !t.date.chosen && other.missing(t.options) == nil && !slices.EqualFunc(other.found(), t.result.Columns, sameColumn) {
		return refuse(r.number, whole, "starts another table with other columns; put each table in a file of its own")
	}
	t.result.leaveOut(NoteRow, r.number)
	return nil
}

func sameColumn(a, b Column) bool { return a.Field == b.Field && a.Number == b.Number }

// isBareTotal recognises a total with no label: nothing but figures, which add up the lines above.
func (t *tableReader) isBareTotal(r row) bool {
	figures := 0
	for _, c := range [...]*column{t.amount, t.credit, t.debit, t.gross, t.fee, t.balance} {
		if c.in(r) != "" {
			figures++
		}
	}
	var line schema.Line
	signs := t.signs
	defer func() { t.signs = signs }() // a total is no evidence of how lines are signed
	return figures == filled(r.cells) && t.readMoney(r, &line) == nil && line.Amount == t.sum
}

// readWithoutAmount takes a date alone as a heading, and a date with a balance as that day's.
func (t *tableReader) readWithoutAmount(r row, line *schema.Line) error {
	switch {
	case filled(r.cells) == 1:
		t.result.leaveOut(NoteRow, r.number)
		return nil
	case filled(r.cells) == 2 && !noFigure(t.balance.in(r)):
		return t.readLabelled(r, dailyBalance, line.Day)
	case strings.HasPrefix(fold(line.Description), "saldo"):
		return t.readLabelled(r, otherBalance, line.Day)
	}
	return refuse(r.number, strings.Join(r.cells, " "), "has no amount in %s; fill it in, remove the row, or choose another with --column amount=NAME",
		cmp.Or(t.amount, t.credit, t.debit, t.gross).title())
}
