// Package statement reads what finance brings from outside: a wallet's statement, a bank's,
// or a shop's orders, as CSV, XLSX, HTML, OFX, CNAB 240 or a provider's JSON. A file is read exactly,
// and held to its own balances and totals, or it is refused whole, with the line, the cause and the flag that decides.
package statement

import (
	"bytes"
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
	return readByContent(data, options)
}

// How each kind of text begins.
var (
	ofxStart     = regexp.MustCompile(`(?is)^\s*(OFXHEADER|(<.*)?<OFX[\s>])`)
	ofcStart     = regexp.MustCompile(`(?i)^\s*<OFC>`)
	cnabStart    = regexp.MustCompile(`^\d{3}00000[ \w]{9}[0-2][^;\t|\n]{120}`)
	cnab400Start = regexp.MustCompile(`(?i)^0(1REMESSA|2RETORNO)`)
	jsonStart    = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*[{\[\]])`)
	markupStart  = regexp.MustCompile(`^\s*<[A-Za-z?!]`)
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
	case ofcStart.Match(head):
		return Result{}, errors.New("this is an OFC file, the format of Money before 2000; " + whatToDo)
	case markupStart.Match(head):
		return readHTML(text, options)
	case cnabStart.Match(head):
		return readCNAB(text, options)
	case cnab400Start.Match(head):
		return Result{}, errNotCNABStatement
	}
	return readCSV(text, head, options)
}

func readJSON(text text, options Options) (Result, error) {
	reader, ok := options.Provider.(schema.StatementReader)
	if !ok || options.Purpose != ForWallet {
		return Result{}, errors.New("JSON is read only as a wallet's statement, from a source whose provider gives one; check --source, or export it as CSV")
	}
	switch {
	case options.EveryWallet:
		return Result{}, ErrNoWallet
	case options.Only != "":
		return Result{}, errNothingToChoose
	}
	data := text.data
	if !jsonStart.Match(data) || !utf8.Valid(data) { // JSON as the API gave it needs no copy
		var err error
		if data, err = io.ReadAll(text.open()); err != nil {
			return Result{}, err
		}
	}
	statement, err := reader.ReadStatement(data)
	if err != nil {
		return Result{}, err
	}
	var first, last *schema.Line
	if lines := statement.Lines; len(lines) > 0 {
		first, last = &lines[0], &lines[len(lines)-1]
	}
	if statement.From, statement.To, err = settlePeriod(0, 0, first, last, options); first == nil && statement.From == 0 {
		err = errNoLines
	}
	if err != nil {
		return Result{}, err
	}
	return Result{Statement: statement, Format: JSON}, nil
}
