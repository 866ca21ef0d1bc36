package audit

import (
	"context"
	"database/sql"

	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
)

// withScratchBooks lends a connection to books built from the log up to the message with sequence end.
// They are also the schema "rebuilt" of the snapshot given, if any.
func withScratchBooks(ctx context.Context, log schema.Log, end uint64, progress projector.Progress, beside *snapshot, use func(*sql.Conn) error) error {
	var db *sql.DB
	var conn *sql.Conn
	defer func() {
		if conn != nil {
			_, _ = conn.Close(), db.Close() // nothing was written
		}
	}()
	err := projector.BuildScratch(ctx, log, end, progress, func(path string) (err error) {
		if db, err = books.OpenDatabase(path, "_query_only=1"); err == nil {
			conn, err = db.Conn(ctx)
		}
		if err == nil && beside != nil {
			_, err = beside.tx.ExecContext(ctx, "ATTACH ? AS rebuilt", disk.SQLiteURL(path, "mode=ro"))
		}
		return err
	})
	if err != nil {
		return err
	}
	return use(conn)
}

// withScratchView is withScratchBooks for those who only read.
func withScratchView(ctx context.Context, log schema.Log, end uint64, progress projector.Progress, use func(*books.View) error) error {
	return withScratchBooks(ctx, log, end, progress, nil, func(conn *sql.Conn) error {
		tx, err := conn.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback() //nolint:errcheck // nothing was written
		view, err := books.Over(ctx, tx)
		if err != nil {
			return err
		}
		return use(view)
	})
}
