package audit

import (
	"context"
	"os"
	"path/filepath"

	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// withScratch lends a private folder. It is outside the data folder, which a check must leave as it is.
func withScratch(use func(dir string) error) error {
	dir, err := os.MkdirTemp("", "lastro-scratch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return use(dir)
}

// withScratchBooks lends the path of books built from the log up to the message with sequence end.
func withScratchBooks(ctx context.Context, log schema.Log, end uint64, progress projector.Progress, use func(path string) error) error {
	return withScratch(func(dir string) error {
		path := filepath.Join(dir, "books.db")
		if err := projector.Build(ctx, log, path, end, progress); err != nil {
			return err
		}
		return use(path)
	})
}

// withScratchView is withScratchBooks for those who only read.
func withScratchView(ctx context.Context, log schema.Log, end uint64, progress projector.Progress, use func(*books.View) error) error {
	return withScratchBooks(ctx, log, end, progress, func(path string) error {
		built, err := books.Open(ctx, path)
		if err != nil {
			return err
		}
		defer built.Close()
		view, err := built.View(ctx)
		if err != nil {
			return err
		}
		defer view.Close()
		return use(view)
	})
}
