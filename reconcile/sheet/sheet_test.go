package sheet_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

// lateEvening is already the next day in UTC.
var lateEvening = ledger.InstantOf(time.Date(2026, time.September, 30, 23, 30, 15, 0, ledger.Brasilia))

func table[T any](items []T, fill func(*sheet.Row, *T)) sheet.Report {
	return sheet.Facts().Text("time_zone", "BRT").Instant("at", 0).Report(sheet.List("rows", items, fill).IfEmpty("Nothing."))
}

// column is a table of one column, whose cells a method of sheet.Row adds.
func column[T any](key string, add func(*sheet.Row, string, T) *sheet.Row, values ...T) sheet.Report {
	return table(values, func(row *sheet.Row, value *T) { add(row, key, *value) })
}

func everyType() sheet.Report {
	type item struct {
		name, note string
		amount     ledger.Money
		count      int
		day        ledger.Day
		moved      ledger.Instant
		late       bool
	}
	items := []item{{"João", "CPF 123.456.789-09", -1499_20, 1200, lateEvening.Day(), lateEvening, true}, {name: "007", amount: 5}}
	return table(items, func(row *sheet.Row, i *item) {
		row.Text("the_name", i.name).Money("amount", i.amount).Count("count", i.count).Day("day", i.day).Instant("moved", i.moved)
		row.Flag("late", i.late).Wide().When(i.note != "").Text("note", i.note)
	})
}

func written(t *testing.T, report sheet.Report, format sheet.Format) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, sheet.Write(&out, report, sheet.Options{Format: format}))
	return out.String()
}

func TestEveryTypeInEveryFormat(t *testing.T) {
	assert.Equal(t, `THE NAME    AMOUNT  COUNT  DAY         MOVED                LATE
João      -1499.20   1200  2026-09-30  2026-09-30 23:30:15  yes
007           0.05      0                                   no

time zone: BRT
`, written(t, everyType(), sheet.Terminal))

	assert.Equal(t, `the_name,amount,count,day,moved,late,note
João,-1499.20,1200,2026-09-30,2026-09-30T23:30:15-03:00,true,CPF ***.456.789-**
007,0.05,0,,,false,
`, written(t, everyType(), sheet.CSV))

	assert.Equal(t, "\uFEFFthe_name;amount;count;day;moved;late;note\r\n"+
		"João;-1499,20;1200;30/09/2026;30/09/2026 23:30:15;true;CPF ***.456.789-**\r\n007;0,05;0;;;false;\r\n",
		written(t, everyType(), sheet.BrazilianCSV))

	assert.JSONEq(t, `{"time_zone": "BRT", "at": null, "rows": [
		{"the_name": "João", "amount": "-1499.20", "count": 1200, "day": "2026-09-30", "moved": "2026-09-30T23:30:15-03:00", "late": true, "note": "CPF ***.456.789-**"},
		{"the_name": "007", "amount": "0.05", "count": 0, "day": null, "moved": null, "late": false, "note": null}]}`,
		written(t, everyType(), sheet.JSON))

	var shown strings.Builder
	require.NoError(t, sheet.Write(&shown, everyType(), sheet.Options{Format: sheet.CSV, ShowCPFs: true}))
	assert.Contains(t, shown.String(), "123.456.789-09")
}

func TestEmptyTablesAndFacts(t *testing.T) {
	empty := column("name", (*sheet.Row).Text)
	assert.Equal(t, "Nothing.\n\ntime zone: BRT\n", written(t, empty, sheet.Terminal))
	assert.Equal(t, "name\n", written(t, empty, sheet.CSV))
	assert.JSONEq(t, `{"time_zone": "BRT", "at": null, "rows": []}`, written(t, empty, sheet.JSON))
	assert.Equal(t, "time_zone,at\nBRT,\n", written(t, sheet.Report{Facts: empty.Facts}, sheet.CSV))
	assert.JSONEq(t, `{}`, written(t, sheet.Report{}, sheet.JSON))

	stamped := column("name", (*sheet.Row).Text, "a", "b")
	stamped.Stamped = true
	assert.Equal(t, "name,time_zone,at\na,BRT,\nb,BRT,\n", written(t, stamped, sheet.CSV))
}

var awkward = []string{"=1+1", "+55 11", "-2", "@SUM(A1)", " =1", "\t=1", "a;=1", "a,=1", `a;"=1`, "a\n=1", "a\r\x1b[2Jb", "<b>&_x000A_", "a\u202eb"}

func TestTextStaysText(t *testing.T) {
	for _, text := range awkward {
		report := column("note", (*sheet.Row).Text, text)
		for _, format := range []sheet.Format{sheet.CSV, sheet.BrazilianCSV} {
			// A spreadsheet splits on its own locale's separator, whichever the file has.
			for _, separator := range ",;" {
				reader := csv.NewReader(strings.NewReader(written(t, report, format)))
				reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
				records, err := reader.ReadAll()
				require.NoError(t, err)
				require.Len(t, records, 2)
				for _, field := range records[1] {
					assert.NotRegexp(t, `^[\s"]*[=+\-@]`, field, "%q as %s", text, format)
				}
			}
		}
		assert.Regexp(t, `^NOTE\n[ -~]+\n\ntime zone: BRT\n$`, written(t, report, sheet.Terminal))

		var decoded struct{ Rows []struct{ Note string } }
		require.NoError(t, json.Unmarshal([]byte(written(t, report, sheet.JSON)), &decoded))
		assert.Equal(t, text, decoded.Rows[0].Note)
	}
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestErrorsAreNeverSwallowed(t *testing.T) {
	errRead := errors.New("the books cannot be read")
	broken := column("name", (*sheet.Row).Text)
	broken.Stamped, broken.Tables[0].Rows = true, func(yield func([]sheet.Cell, error) bool) { yield(nil, errRead) }
	for _, format := range sheet.Formats() {
		options := sheet.Options{Format: sheet.Format(format)}
		assert.ErrorIs(t, sheet.Write(io.Discard, broken, options), errRead, format)
		assert.ErrorIs(t, sheet.Write(fullDisk{}, everyType(), options), errFull, format)
	}
	assert.ErrorIs(t, sheet.WriteWorkbook(io.Discard, broken, shouting), errRead)
	assert.ErrorIs(t, sheet.WriteWorkbook(fullDisk{}, everyType(), shouting), errFull)
	assert.ErrorContains(t, new(sheet.Format).UnmarshalText([]byte("xml")), "csv-br")
}
