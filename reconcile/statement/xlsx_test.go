package statement

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

type sheet struct {
	name string
	rows [][]any
}

func workbook(t testing.TB, dates1904 bool, sheets ...sheet) []byte {
	book := excelize.NewFile()
	require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &dates1904}))
	for _, s := range sheets {
		_, err := book.NewSheet(s.name)
		require.NoError(t, err)
		for i, cells := range s.rows {
			require.NoError(t, book.SetSheetRow(s.name, fmt.Sprint("A", i+1), &cells))
		}
	}
	buffer, err := book.WriteToBuffer()
	require.NoError(t, err)
	return buffer.Bytes()
}

func septemberSheet(name string) sheet {
	day := func(n int) time.Time { return time.Date(2026, 9, n, 0, 0, 0, 0, time.UTC) }
	return sheet{name, [][]any{
		{"Extrato"},
		{},
		{nil, "Data", "Hora", "Valor", "Documento"},
		{nil, day(1).Add(23*time.Hour + 59*time.Minute + 59*time.Second), nil, 1488.6900000000002, 100201123456789},
		{nil, day(2), 0.5, -1000},
		{nil, "14/09/2026", "08:30", "R$ 250,00"},
		{nil, day(30), nil, -12.8},
	}}
}

func TestWorkbookCells(t *testing.T) {
	for _, dates1904 := range []bool{false, true} {
		result := mustRead(t, workbook(t, dates1904, sheet{"Resumo", [][]any{{"Saldo", 5}}}, septemberSheet("Extrato")), asBank)
		assert.Equal(t, september, movements(result))
		assert.Equal(t, "Extrato", result.Sheet)
		assert.Equal(t, 3, result.HeaderRow)
		lines := result.Statement.Lines
		assert.Equal(t, "2026-09-01T23:59:59-03:00", lines[0].At.String())
		assert.Equal(t, "2026-09-02T12:00:00-03:00", lines[1].At.String())
		assert.Equal(t, "100201123456789", lines[0].ID)
		assert.Equal(t, 7, lines[3].Number)
	}
}

func TestANumberCellDoesNotDecideForText(t *testing.T) {
	data := workbook(t, false, sheet{"A", [][]any{{"Data", "Valor"}, {"13/09/2026", 12.5}, {"14/09/2026", "1.000"}}})
	_, err := Read(data, asBank)
	assert.ErrorContains(t, err, `sheet "A": line 3: "1.000"`)
	assert.Equal(t, "09-13 12.50, 09-14 1000.00", movements(mustRead(t, data, Options{Purpose: ForBank, Choices: choices{Decimal: "comma"}})))
}

func TestChoosingASheet(t *testing.T) {
	data := workbook(t, false, septemberSheet("Loja"), septemberSheet("Filial"))
	_, err := Read(data, asBank)
	assert.ErrorContains(t, err, "--sheet NAME")
	for _, choice := range []string{"filial", "3"} {
		assert.Equal(t, "Filial", mustRead(t, data, Options{Purpose: ForBank, Sheet: choice}).Sheet)
	}
	_, err = Read(data, Options{Purpose: ForBank, Sheet: "Matriz"})
	assert.ErrorContains(t, err, `"Loja" "Filial"`)

	_, err = Read(data, asOrders)
	var missing *ColumnsError
	require.ErrorAs(t, err, &missing)
	assert.Equal(t, []Field{Reference}, missing.Missing)
}

// withSheetXML copies a workbook, editing the XML of its second sheet.
func withSheetXML(t testing.TB, data []byte, edit func(string) string) []byte {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for _, part := range archive.File {
		if part.Name != "xl/worksheets/sheet2.xml" {
			require.NoError(t, writer.Copy(part))
			continue
		}
		content, err := part.Open()
		require.NoError(t, err)
		text, err := io.ReadAll(content)
		require.NoError(t, err)
		edited, err := writer.CreateHeader(&zip.FileHeader{Name: part.Name})
		require.NoError(t, err)
		_, err = io.WriteString(edited, edit(string(text)))
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return buffer.Bytes()
}

func TestABrokenSheetLosesNoRows(t *testing.T) {
	data := workbook(t, false, septemberSheet("Extrato"))
	for _, edit := range []func(string) string{
		func(text string) string { before, _, _ := strings.Cut(text, `<row r="7"`); return before },
		func(text string) string { return strings.Replace(text, `<row r="7"`, `&<row r="7"`, 1) },
		func(text string) string { return strings.Replace(text, `<row r="7"`, strings.Repeat("<a>", 1000), 1) },
	} {
		_, err := Read(withSheetXML(t, data, edit), asBank)
		assert.ErrorContains(t, err, "the workbook is damaged")
	}
}

func TestWhatAnArchiveUnpacksTo(t *testing.T) {
	archive := func(sizes map[string]uint64) []byte {
		var buffer bytes.Buffer
		writer := zip.NewWriter(&buffer)
		for name, size := range sizes {
			_, err := writer.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: size})
			require.NoError(t, err)
		}
		require.NoError(t, writer.Close())
		return buffer.Bytes()
	}
	_, err := Read(archive(map[string]uint64{"xl/workbook.xml": 1, "xl/worksheets/sheet1.xml": MaxUnpackedBytes}), asBank)
	assert.ErrorContains(t, err, "the file is too large")
	_, err = Read(archive(map[string]uint64{"xl/workbook.xml": maxSmallPartBytes + 1}), asBank)
	assert.ErrorContains(t, err, "the file is too large")
	_, err = Read(workbook(t, false, sheet{"A", [][]any{append(make([]any, maxColumns), "x")}}), asBank)
	assert.ErrorContains(t, err, "the file is too large")
	_, err = Read(archive(map[string]uint64{"extrato.csv": 1}), asBank)
	assert.ErrorContains(t, err, "not an XLSX workbook")
}
