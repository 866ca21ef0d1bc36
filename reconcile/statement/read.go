// Package statement reads what finance brings from outside: a wallet's statement, a bank's,
// or a shop's orders, as CSV, XLSX, OFX or a provider's JSON. A file is read exactly or
// refused whole, with the line, the cause and the flag that decides.
package statement

import (
	"errors"

	"github.com/lastro-ledger/lastro/schema"
)

// The limits on one file.
const (
	MaxBytes = 512 << 20
	MaxLines = schema.MaxStatementLines
	// MaxUnpackedBytes bounds what a workbook unpacks to.
	MaxUnpackedBytes = 1 << 30
)

// ErrTooLarge is wrapped by the refusal of a file that is past a limit.
var ErrTooLarge = errors.New("the file is too large")

// Read reads a whole file. The result does not refer to data.
func Read(data []byte, options Options) (Result, error) {
	if err := options.Check(); err != nil {
		return Result{}, err
	}
	reader, ok := options.Provider.(schema.StatementReader)
	if !ok {
		return Result{}, errors.New("only a provider's JSON can be read")
	}
	statement, err := reader.ReadStatement(data)
	return Result{Statement: statement, Format: JSON}, err
}
