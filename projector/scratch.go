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

// Scratch describes books that are built to be looked at once.
type Scratch struct {
	Log schema.Log
	// End is the sequence of the last message to apply.
	End      uint64
	Progress Progress
	// Beside, if set, has them attached as the schema "rebuilt".
	Beside *sql.Tx
	// Partial says that the log lacks some deliveries. A close's figures may then differ from the books', and are not restated.
	Partial bool
}

// With builds the books and lends them. Their file is outside the data folder, which a check must leave as it is.
// It loses its name before it has any content, so that no kill leaves it behind.
func (s Scratch) With(ctx context.Context, use func(*books.View) error) error {
	file, err := os.CreateTemp("", "lastro-scratch-")
	if err != nil {
		return err
	}
	path := file.Name()
	file.Close()
	w, err := openWriter(path, s.Log, bulk)
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	db := w.db // the rest of the writer's memory can go after the build
	defer db.close()
	// Readers must connect while the file has a name.
	if s.Beside != nil {
		_, err = s.Beside.ExecContext(ctx, "ATTACH ? AS rebuilt", disk.SQLiteURL(path, "mode=ro"))
	}
	if err = errors.Join(err, os.Remove(path)); err != nil {
		return err
	}
	w.partial = s.Partial
	if err := w.build(ctx, s.End, s.Progress); err != nil {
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
