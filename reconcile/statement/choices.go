package statement

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// Remembered is what was chosen at the last import of a layout.
type Remembered struct {
	schema.Choices
	// Elsewhere is set if that import was of another account, whose bank may share no more than the header.
	Elsewhere bool
}

const headerless = "no header, columns: "

// layoutID is what two files of one header have in common, in any separator, case or encoding.
func layoutID(header []string) string {
	names := make([]string, len(header))
	for i, cell := range header {
		names[i] = foldDamaged(cell)
	}
	return ledger.DeriveID(strings.TrimRight(strings.Join(names, ";"), ";"))
}

func headerlessID(first row) string { return headerless + strconv.Itoa(len(first.cells)) }

// recalling adds what was chosen before for a layout. What is chosen now comes first.
func (o Options) recalling(layout string) Options {
	earlier, found := o.Remembered[layout]
	if !found || earlier.Elsewhere && (strings.HasPrefix(layout, headerless) || layout == string(OFX)) {
		return o
	}
	now, moneyFields := o.Columns, []Field{Amount, Gross, Credit, Debit}
	moneyChosen := slices.ContainsFunc(moneyFields, func(field Field) bool { return now[field] != "" })
	o.Columns = map[Field]string{}
	for field, name := range earlier.Columns {
		reused := name != NoColumn && slices.Contains(slices.Collect(maps.Values(now)), name)
		// That one account's amounts need no signs says nothing of another's.
		unguarded := earlier.Elsewhere && name == NoColumn && (field == Direction || field == Type)
		if !reused && !unguarded && (!moneyChosen || !slices.Contains(moneyFields, field)) {
			o.Columns[field] = name
		}
	}
	maps.Copy(o.Columns, now)

	decided := slices.Concat(o.Paid, o.Unpaid)
	o.Paid, o.Unpaid = joinWords(o.Paid, earlier.Paid, decided), joinWords(o.Unpaid, earlier.Unpaid, decided)
	o.Ignore, o.Debit = joinWords(o.Ignore, earlier.Ignore, o.Ignore), joinWords(o.Debit, earlier.Debit, o.Debit)
	o.Separator, o.Tables, o.Items = cmp.Or(o.Separator, earlier.Separator), cmp.Or(o.Tables, earlier.Tables), cmp.Or(o.Items, earlier.Items)
	if !earlier.Elsewhere {
		o.Centavos, o.usualDecimal, o.usualDateOrder = o.Centavos || earlier.Centavos, earlier.Decimal, earlier.DateOrder
	}
	o.recalled = !earlier.Equal(schema.Choices{})
	return o
}

// joinWords adds the earlier words that have not been decided again.
func joinWords(now, earlier, decided []string) []string {
	return slices.Concat(now, slices.DeleteFunc(slices.Clone(earlier), func(word string) bool {
		return slices.ContainsFunc(decided, func(other string) bool { return fold(other) == fold(word) })
	}))
}

// choices returns what to remember of this reading.
func (o Options) choices() schema.Choices {
	o.Decimal, o.DateOrder = cmp.Or(o.Decimal, o.usualDecimal), cmp.Or(o.DateOrder, o.usualDateOrder)
	if len(o.Columns) == 0 {
		o.Columns = nil
	}
	return o.Choices
}

// separators returns the ones to try.
func (o Options) separators() string {
	if o.Separator != "" {
		return separatorNamed(o.Separator)
	}
	all := ";,\t|"
	for _, layout := range slices.Sorted(maps.Keys(o.Remembered)) {
		if separator := separatorNamed(o.Remembered[layout].Separator); !strings.Contains(all, separator) {
			all += separator
		}
	}
	return all
}

func separatorNamed(name string) string {
	if name == "tab" || name == `\t` {
		return "\t"
	}
	return name
}
