package sheet

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zip"
)

// The XLSX parts are written here because excelize's stream writer spools rows to a named temporary
// file, which a kill leaves behind, and takes twice as long or more: see docs/performance.md.

// ExcelRows is the most rows that a worksheet can have.
const ExcelRows = 1 << 20

// WorkbookOptions say how to write a workbook.
type WorkbookOptions struct {
	// Word translates the keys of tables, columns and facts, and terms.
	// A table's word names its worksheet, so it must be short and have none of []:*?/\.
	Word func(key string) string
	// DateFormat is in Excel's notation, such as dd/mm/yyyy.
	DateFormat string
	ShowCPFs   bool
	// SheetRows is where a table continues on another worksheet, header included. The default is ExcelRows.
	SheetRows int
}

// WriteWorkbook streams a report as XLSX: a worksheet named after "about" with the facts, then one for each table.
// The same report gives the same bytes.
func WriteWorkbook(to io.Writer, report Report, options WorkbookOptions) error {
	options.SheetRows = cmp.Or(options.SheetRows, ExcelRows)
	book := workbook{WorkbookOptions: options, archive: zip.NewWriter(to), out: bufio.NewWriterSize(nil, 64<<10)}
	about := List("about", report.facts(), func(row *Row, fact *Cell) { row.Term("fact", fact.Key).add("value", true, *fact) })
	for _, table := range append([]Table{about}, report.Tables...) {
		if err := book.writeTable(table); err != nil {
			return err
		}
	}
	return book.finish()
}

type workbook struct {
	WorkbookOptions
	archive *zip.Writer
	// out writes the part that was begun last, and keeps its first error for Flush.
	out    *bufio.Writer
	sheets []string
}

const (
	mainNamespace     = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	packageNamespace  = "http://schemas.openxmlformats.org/package/2006"
	relationNamespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	contentTypePrefix = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

func (w *workbook) beginPart(name string) error {
	part, err := w.archive.Create(name)
	w.out.Reset(part)
	_, _ = w.out.WriteString(`<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n")
	return err
}

// finish writes the parts that list the worksheets.
func (w *workbook) finish() error {
	const relation = `<Relationship Id="%s" Type="` + relationNamespace + `/%s" Target="%s"/>`
	const override = `<Override PartName="/xl/%s" ContentType="` + contentTypePrefix + `%s+xml"/>`
	var sheets, relations, types strings.Builder
	for i, name := range w.sheets {
		id, path := fmt.Sprintf("sheet%d", i+1), sheetPath(i+1)
		fmt.Fprintf(&sheets, `<sheet name="%s" sheetId="%d" r:id="%s"/>`, escapeXML.Replace(name), i+1, id)
		fmt.Fprintf(&relations, relation, id, "worksheet", path)
		fmt.Fprintf(&types, override, path, "worksheet")
	}
	relationships := func(list string) string {
		return `<Relationships xmlns="` + packageNamespace + `/relationships">` + list + `</Relationships>`
	}
	for _, part := range [][2]string{
		{"xl/workbook.xml", `<workbook xmlns="` + mainNamespace + `" xmlns:r="` + relationNamespace + `">` +
			`<bookViews><workbookView/></bookViews><sheets>` + sheets.String() + `</sheets></workbook>`},
		{"xl/styles.xml", w.styles()},
		{"xl/_rels/workbook.xml.rels", relationships(relations.String() + fmt.Sprintf(relation, "styles", "styles", "styles.xml"))},
		{"_rels/.rels", relationships(fmt.Sprintf(relation, "workbook", "officeDocument", "xl/workbook.xml"))},
		{"[Content_Types].xml", `<Types xmlns="` + packageNamespace + `/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			fmt.Sprintf(override+override, "workbook.xml", "sheet.main", "styles.xml", "styles") + types.String() + `</Types>`},
	} {
		if err := w.beginPart(part[0]); err != nil {
			return err
		}
		_, _ = w.out.WriteString(part[1])
		if err := w.out.Flush(); err != nil {
			return err
		}
	}
	return w.archive.Close()
}

func sheetPath(number int) string { return fmt.Sprintf("worksheets/sheet%d.xml", number) }

// style is an index into the workbook's cell formats. Each but the headings' is followed by its bold form.
type style int

const (
	plainStyle style = 2 * iota
	textStyle
	moneyStyle
	countStyle
	dayStyle
	instantStyle
	rateStyle
	headingStyle
	numberHeadingStyle = headingStyle + 1
)

func (w *workbook) styles() string {
	// quotePrefix keeps text from turning into a formula when someone edits the cell.
	var formats string
	for _, format := range []string{`numFmtId="0"`, `numFmtId="0" quotePrefix="1"`, `numFmtId="4"`, `numFmtId="3"`, `numFmtId="164"`, `numFmtId="165"`, `numFmtId="166"`} {
		for font := range 2 {
			formats += fmt.Sprintf(`<xf %s fontId="%d" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`, format, font)
		}
	}
	for _, side := range []string{"left", "right"} {
		formats += `<xf numFmtId="0" fontId="1" fillId="2" borderId="0" xfId="0" applyFont="1" applyFill="1" applyAlignment="1">` +
			`<alignment horizontal="` + side + `"/></xf>`
	}
	date := escapeXML.Replace(w.DateFormat)
	return `<styleSheet xmlns="` + mainNamespace + `">` +
		`<numFmts><numFmt numFmtId="164" formatCode="` + date + `"/><numFmt numFmtId="165" formatCode="` + date + ` hh:mm:ss"/>` +
		`<numFmt numFmtId="166" formatCode="0.00##"/></numFmts>` +
		`<fonts><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>` +
		`<fill><patternFill patternType="solid"><fgColor rgb="FFE8ECF0"/></patternFill></fill></fills>` +
		`<borders><border/></borders><cellStyleXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs>` + formats + `</cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
}
