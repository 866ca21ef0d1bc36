package projector

import (
	"context"
	"database/sql"
	"errors"
	"os"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
)

// WithScratchBooks lends books built from the log up to the message with sequence end.
// If beside is not nil, they are also attached to it as the schema "rebuilt".
//
// Their file is outside the data folder, which a check must leave as it is. It loses
// its name before it has any content, so that no kill leaves it behind.
func WithScratchBooks(ctx context.Context, log schema.Log, end uint64, progress Progress, beside *sql.Tx, use func(*books.View) error) error {
	file, err := os.CreateTemp("", "lastro-scratch-")
	if err != nil {
		return err
	}
	path := file.Name()
	file.Close()
	w, err := openWriter(path, log, bulk)
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	db := w.db // the rest of the writer's memory can go after the build
	defer db.close()
	// Readers must connect while the file has a name.
	if beside != nil {
		_, err = beside.ExecContext(ctx, "ATTACH ? AS rebuilt", disk.SQLiteURL(path, "mode=ro"))
	}
	if err = errors.Join(err, os.Remove(path)); err != nil {
		return err
	}
	if err := w.build(ctx, end, progress); err != nil {
		return err
	}
	if err := db.exec(readingPragmas + "BEGIN"); err != nil {
		return err
	}
	view, err := books.Over(ctx, db)
	if err != nil {
		return err
	}
	return use(view)
}
