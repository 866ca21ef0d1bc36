package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"strings"
)

// rowsPerRun spreads a statement's cost over many rows.
const rowsPerRun = 128

// Batch gathers rows for one statement.
type Batch struct {
	// Statement has ROWS where the list of rows goes.
	Statement string
	columns   int
	// values and spare take turns: one is filled while the other is written.
	values, spare []driver.NamedValue
}

// Add adds a row. Nothing converts its values, so each must be of the driver's own types: an int64, never an int32.
func (b *Batch) Add(values ...driver.Value) {
	b.columns = len(values)
	for _, value := range values {
		b.values = append(b.values, driver.NamedValue{Value: value})
	}
}

// Full reports whether gathering more rows would make writing them no quicker.
func (b *Batch) Full() bool { return len(b.values) >= rowsPerRun*b.columns }

// Take empties the batch and returns what it had, which is good until the next Take.
func (b *Batch) Take() (taken Batch) {
	const mostKept = 1 << 16 // so that one large batch does not hold its memory for good
	if taken, b.values, b.spare = *b, b.spare[:0], b.values; cap(b.spare) > mostKept {
		b.spare = nil
	}
	return taken
}

// BatchWriter runs batches on one connection, and keeps their statements prepared. Its zero value is ready.
type BatchWriter struct{ statements map[statementKey]driver.Stmt }

type statementKey struct {
	statement string
	rows      int
}

// Write runs the batches in order, up to the first error.
func (w *BatchWriter) Write(conn *sql.Conn, batches ...Batch) error {
	// Going to the driver spares database/sql's copy of every value.
	return conn.Raw(func(raw any) (err error) {
		for i := 0; i < len(batches) && err == nil; i++ {
			err = w.write(raw.(driver.Conn), batches[i])
		}
		return err
	})
}

// write uses only powers of two of rows, so a few prepared statements serve every batch.
func (w *BatchWriter) write(conn driver.Conn, b Batch) error {
	for rows := rowsPerRun; len(b.values) > 0; {
		count := rows * b.columns
		if count > len(b.values) {
			rows /= 2
			continue
		}
		statement, err := w.prepare(conn, b, rows)
		if err != nil {
			return err
		}
		for i := range count {
			b.values[i].Ordinal = i + 1
		}
		if _, err := statement.(driver.StmtExecContext).ExecContext(context.Background(), b.values[:count]); err != nil {
			return err
		}
		b.values = b.values[count:]
	}
	return nil
}

func (w *BatchWriter) prepare(conn driver.Conn, b Batch, rows int) (statement driver.Stmt, err error) {
	if w.statements == nil {
		w.statements = map[statementKey]driver.Stmt{}
	}
	key := statementKey{b.Statement, rows}
	if statement = w.statements[key]; statement == nil {
		row := "(?" + strings.Repeat(",?", b.columns-1) + ")"
		if statement, err = conn.Prepare(strings.Replace(b.Statement, "ROWS", "VALUES "+row+strings.Repeat(","+row, rows-1), 1)); err == nil {
			w.statements[key] = statement
		}
	}
	return statement, err
}

// Close releases the statements. It comes before the connection's own.
func (w *BatchWriter) Close() {
	for _, statement := range w.statements {
		_ = statement.Close() // it could only repeat the error of a write
	}
	w.statements = nil
}
