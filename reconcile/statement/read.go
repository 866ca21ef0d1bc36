// Package statement reads what finance brings from outside: a wallet's statement, a bank's,
// or a shop's orders, as CSV, XLSX, OFX or a provider's JSON. A file is read exactly or
// refused whole, with the line, the cause and the flag that decides.
package statement

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/lastro-ledger/lastro/schema"
)

// The limits on one file.
const (
	MaxBytes = 512 << 20
	MaxLines = schema.MaxStatementLines
	// MaxUnpackedBytes bounds what a workbook unpacks to.
	MaxUnpackedBytes = 1 << 30
	// maxRowBytes bounds one CSV row or OFX value.
	maxRowBytes = 1 << 20
)

// ErrTooLarge is wrapped by the refusal of a file that is past a limit.
var ErrTooLarge = errors.New("the file is too large")

var errTooManyLines = fmt.Errorf("%w: more than %d lines; export a shorter period", ErrTooLarge, MaxLines)

// Read reads a whole file. The result does not refer to data.
func Read(data []byte, options Options) (Result, error) {
	if err := options.Check(); err != nil {
		return Result{}, err
	}
	if len(data) > MaxBytes {
		return Result{}, fmt.Errorf("%w: more than %d MiB; export a shorter period", ErrTooLarge, MaxBytes>>20)
	}
	result, err := readByContent(data, options)
	if err == nil {
		err = settlePeriod(&result.Statement, options)
	}
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

// How each kind of text begins.
var (
	ofxStart    = regexp.MustCompile(`(?is)^\s*(OFXHEADER|(<.*)?<OFX[\s>])`)
	jsonStart   = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*[{\[\]])`)
	markupStart = regexp.MustCompile(`^\s*<[A-Za-z?!]`)
)

func readByContent(data []byte, options Options) (Result, error) {
	const whatToDo = "export it as CSV, XLSX or OFX"
	const strayNULs = 2 // a payer's text may carry one
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data, options)
	case bytes.HasPrefix(data, []byte("\xD0\xCF\x11\xE0")):
		return Result{}, errors.New("this is an old .xls file, or a workbook with a password; save it as .xlsx with no password, or as CSV")
	case bytes.HasPrefix(data, []byte("%PDF")):
		return Result{}, errors.New("this is a PDF; " + whatToDo)
	}

	text := textOf(data, options.Encoding)
	head, _ := io.ReadAll(io.LimitReader(text.open(), 8<<10))
	switch {
	case len(bytes.TrimSpace(head)) == 0 && len(data) < 8<<10:
		return Result{}, errors.New("the file is empty")
	case bytes.Count(head, []byte{0}) > strayNULs:
		return Result{}, errors.New("this is not a text file; " + whatToDo + ", or give --encoding utf-16le if it is UTF-16")
	case ofxStart.Match(head):
		return readOFX(text, options)
	case jsonStart.Match(head):
		return readJSON(text, options)
	case markupStart.Match(head):
		return Result{}, errors.New("this is an HTML or XML page, whatever its name; open it in a spreadsheet and " + whatToDo)
	}
	return readCSV(text, head, options)
}

func readJSON(text text, options Options) (Result, error) {
	reader, ok := options.Provider.(schema.StatementReader)
	if !ok || options.Purpose != ForWallet {
		return Result{}, errors.New("JSON is read only as a wallet's statement, from a source whose provider gives one; check --source, or export it as CSV")
	}
	data := text.data
	if !jsonStart.Match(data) || !utf8.Valid(data) { // JSON as the API gave it needs no copy
		var err error
		if data, err = io.ReadAll(text.open()); err != nil {
			return Result{}, err
		}
	}
	statement, err := reader.ReadStatement(data)
	return Result{Statement: statement, Format: JSON}, err
}

// settlePeriod makes the period hold every line. Banks' own periods are often a day short,
// so those are widened. One that a person stated is held to.
func settlePeriod(statement *schema.Statement, options Options) error {
	statement.From, statement.To = cmp.Or(options.From, statement.From), cmp.Or(options.To, statement.To)
	if len(statement.Lines) > 0 && (statement.From != 0 || statement.To != 0) {
		first, last := statement.Lines[0], statement.Lines[len(statement.Lines)-1]
		if first.Day < options.From {
			return refuse(first.Number, first.Day.String(), "is before --from %s; state the period that the whole file covers", options.From)
		}
		if options.To != 0 && last.Day > options.To {
			return refuse(last.Number, last.Day.String(), "is after --to %s; state the period that the whole file covers", options.To)
		}
		statement.From, statement.To = min(cmp.Or(statement.From, first.Day), first.Day), max(statement.To, last.Day)
	}
	if statement.From == 0 || statement.From > statement.To {
		statement.From, statement.To = 0, 0
		if options.From != 0 || options.To != 0 {
			return errors.New("the file has no lines, so its period needs both --from and --to")
		}
	}
	return nil
}
