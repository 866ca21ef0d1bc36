package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
	"golang.org/x/sync/errgroup"

	"github.com/lastro-ledger/lastro/ledger"
)

const (
	// sampleRows is how many rows decide the columns' widths, which must be written before them.
	sampleRows   = 500
	widestColumn = 48
	// excelEpoch is Excel's number for 1970-01-01.
	excelEpoch = 25569
	// longestText is Excel's limit for a cell. It counts UTF-16 units, of which UTF-8 text has no more than bytes.
	longestText = 32767
)

// escapeXML also breaks up _xHHHH_, which Excel would read as a character.
var escapeXML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "_x", "_x005F_x")

// worksheets writes one table, on as many worksheets as it needs.
type worksheets struct {
	*workbook
	table   Table
	letters []string
	// sample holds the first rows until the first worksheet begins.
	sample [][]Cell
	widths []int
	// numeric columns have their heading on the right.
	numeric     []bool
	begun, rows int
}

func (w *workbook) writeTable(table Table) error {
	s := worksheets{workbook: w, table: table, widths: make([]int, len(table.columns)), numeric: make([]bool, len(table.columns))}
	for i, column := range table.columns {
		letter, err := excelize.ColumnNumberToName(i + 1)
		if err != nil {
			return err
		}
		s.letters, s.widths[i] = append(s.letters, letter), utf8.RuneCountInString(w.Word(column.Key))
	}
	if err := s.addRows(); err != nil {
		return err
	}
	if err := s.writeSample(); err != nil {
		return err
	}
	return s.end()
}

// addRows writes each run of rows while the next is read.
func (s *worksheets) addRows() error {
	const runCells = 16 << 10
	var writing errgroup.Group
	var read, written []Cell
	handOver := func() error {
		if err := writing.Wait(); err != nil {
			return err
		}
		read, written = written[:0], read
		run := written
		writing.Go(func() (err error) {
			for width := len(s.widths); len(run) > 0 && err == nil; run = run[width:] {
				err = s.add(run[:width])
			}
			return err
		})
		return nil
	}
	for row, err := range s.table.Rows {
		if read = append(read, row...); err == nil && len(read) >= runCells {
			err = handOver()
		}
		if err != nil {
			return cmp.Or(writing.Wait(), err)
		}
	}
	return cmp.Or(handOver(), writing.Wait())
}

func (s *worksheets) add(row []Cell) error {
	if s.begun > 0 {
		return s.writeRow(row)
	}
	for i, cell := range row {
		width := utf8.RuneCountInString(s.text(cell))
		switch cell.kind {
		case moneyCell, countCell:
			width += width / 2 // thousands marks, and larger figures further down
		case instantCell:
			width = len("2026-09-30 23:59:59")
		default:
		}
		s.widths[i] = max(s.widths[i], min(width, widestColumn))
		s.numeric[i] = s.numeric[i] || cell.kind != blankCell && cell.kind != textCell
	}
	if s.sample = append(s.sample, slices.Clone(row)); len(s.sample) < sampleRows {
		return nil
	}
	return s.writeSample()
}

func (s *worksheets) writeSample() (err error) {
	if s.begun > 0 {
		return nil
	}
	err = s.begin()
	for i := 0; i < len(s.sample) && err == nil; i++ {
		err = s.writeRow(s.sample[i])
	}
	return err
}

func (s *worksheets) begin() error {
	name := s.Word(s.table.Key)
	if s.begun++; s.begun > 1 {
		name = fmt.Sprintf("%s (%d)", name, s.begun)
	}
	s.sheets, s.rows = append(s.sheets, name), 1
	if err := s.beginPart("xl/" + sheetPath(len(s.sheets))); err != nil {
		return err
	}
	fmt.Fprint(s.out, `<worksheet xmlns="`+mainNamespace+`"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><sheetViews><sheetView workbookViewId="0">`+
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`)
	for i, width := range s.widths {
		fmt.Fprintf(s.out, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width+3)
	}
	fmt.Fprint(s.out, `</cols><sheetData><row r="1">`)
	for i, column := range s.table.columns {
		heading := headingStyle
		if s.numeric[i] {
			heading = numberHeadingStyle
		}
		s.writeCell(i, heading, Cell{kind: textCell, text: column.Key, term: true})
	}
	_, err := s.out.WriteString("</row>")
	return err
}

func (s *worksheets) end() error {
	fmt.Fprint(s.out, `</sheetData><pageSetup paperSize="9" orientation="landscape" fitToHeight="0"/></worksheet>`)
	return s.out.Flush()
}

func (s *worksheets) writeRow(row []Cell) error {
	if s.rows == s.SheetRows {
		if err := s.end(); err != nil {
			return err
		}
		if err := s.begin(); err != nil {
			return err
		}
	}
	s.rows++
	fmt.Fprintf(s.out, `<row r="%d">`, s.rows)
	for i, cell := range row {
		if cell.kind != blankCell && (cell.kind != textCell || cell.text != "") {
			s.writeCell(i, styleOf(cell), cell)
		}
	}
	_, err := s.out.WriteString("</row>")
	return err
}

func styleOf(cell Cell) style {
	format := [...]style{
		textCell: textStyle, moneyCell: moneyStyle, rateCell: rateStyle, countCell: countStyle,
		dayCell: dayStyle, instantCell: instantStyle, flagCell: plainStyle,
	}[cell.kind]
	if cell.bold {
		format++
	}
	return format
}

func (s *worksheets) writeCell(column int, format style, cell Cell) {
	xml := append(append(s.out.AvailableBuffer(), `<c r="`...), s.letters[column]...)
	xml = strconv.AppendInt(append(strconv.AppendInt(xml, int64(s.rows), 10), `" s="`...), int64(format), 10)
	var value string
	before, after := `"><v>`, `</v></c>`
	switch cell.kind {
	case textCell:
		before, value, after = `" t="inlineStr"><is><t xml:space="preserve">`, escapeXML.Replace(s.text(cell)), `</t></is></c>`
	case flagCell:
		before, value = `" t="b"><v>`, strconv.FormatInt(cell.number, 10)
	case dayCell:
		value = strconv.FormatInt(cell.number+excelEpoch, 10)
	case instantCell:
		// Excel has no zones: a time is the fraction of the day on a clock in Brasília.
		at := ledger.Instant(cell.number).Time()
		_, offset := at.Zone()
		value = strconv.FormatFloat(excelEpoch+float64(at.Unix()+int64(offset))/(24*60*60), 'f', -1, 64)
	default:
		value = cell.Plain(Options{})
	}
	_, _ = s.out.Write(append(append(append(xml, before...), value...), after...))
}

func (s *worksheets) text(cell Cell) string {
	if cell.term {
		cell.text = s.Word(cell.text)
	}
	text := ledger.Printable(cell.Plain(Options{ShowCPFs: s.ShowCPFs}))
	if len(text) > longestText {
		return strings.ToValidUTF8(text[:longestText], "")
	}
	return text
}
