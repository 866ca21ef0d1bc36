package statement

import (
	"fmt"
	"strings"

	"github.com/lastro-ledger/lastro/schema"
)

// Format is the kind of file, judged by its content.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
	OFX  Format = "ofx"
	JSON Format = "json"
)

// Result is a file's statement and how the file was understood.
type Result struct {
	Statement schema.Statement `json:"-"`

	Format    Format `json:"format"`
	Separator string `json:"separator,omitempty"`
	Sheet     string `json:"sheet,omitempty"`
	// HeaderRow is the header's line or row, or zero where there is none.
	HeaderRow int      `json:"header_row,omitempty"`
	Columns   []Column `json:"columns,omitempty"`
	// LeftOut lists the rows that did not become lines, by reason.
	LeftOut []LeftOut `json:"left_out,omitempty"`
}

// Column says which column served a field. Several may serve Description.
type Column struct {
	Field Field  `json:"field"`
	Name  string `json:"name"`
	// Number counts from 1.
	Number int `json:"number"`
}

// Reason is why a row is not a line.
type Reason string

// The reasons.
const (
	BalanceRow       Reason = "balance"
	TotalRow         Reason = "total"
	NoteRow          Reason = "note"
	UnpaidRow        Reason = "unpaid"
	OtherWallet      Reason = "other_wallet"
	OtherEnvironment Reason = "other_environment"
)

// LeftOut counts the rows left out for one reason.
type LeftOut struct {
	Reason Reason `json:"reason"`
	Count  int    `json:"count"`
	// Rows are the numbers of the first twenty.
	Rows []int `json:"rows"`
}

const maxListedRows = 20

func (r *Result) leaveOut(reason Reason, row int) {
	for i := range r.LeftOut {
		if group := &r.LeftOut[i]; group.Reason == reason {
			if group.Count++; group.Count <= maxListedRows {
				group.Rows = append(group.Rows, row)
			}
			return
		}
	}
	r.LeftOut = append(r.LeftOut, LeftOut{Reason: reason, Count: 1, Rows: []int{row}})
}

// LineError refuses a file because of one of its lines.
type LineError struct {
	Line  int
	Value string
	// Cause continues a sentence that starts with the value, and ends with what to do.
	Cause string
}

func (e *LineError) Error() string {
	return fmt.Sprintf("line %d: %.80q %s", e.Line, e.Value, e.Cause)
}

func refuse(line int, value, cause string, args ...any) error {
	return &LineError{Line: line, Value: value, Cause: fmt.Sprintf(cause, args...)}
}

// ColumnsError means that needed columns were not found. It carries enough for a person to choose them.
type ColumnsError struct {
	Missing []Field `json:"missing"`
	// Header is the likeliest header, and Samples are the few rows under it.
	HeaderRow int        `json:"header_row"`
	Header    []string   `json:"header"`
	Samples   [][]string `json:"samples"`
	// Found are the columns of that header that were recognised.
	Found []Column `json:"found"`
}

func (e *ColumnsError) Error() string {
	var missing, flags []string
	for _, field := range e.Missing {
		missing = append(missing, string(field))
		flags = append(flags, fmt.Sprintf("--column %s=NAME", field))
	}
	return fmt.Sprintf("no column for %s in line %d, %.40q; choose with %s (a name, or a number from 1), or give --separator if the columns run together",
		strings.Join(missing, " or "), e.HeaderRow, e.Header[:min(len(e.Header), 30)], strings.Join(flags, " "))
}
