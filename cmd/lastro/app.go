package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"path/filepath"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

// app is what every command shares: the global flags and the standard streams.
type app struct {
	dataDir string
	output  sheet.Options

	stdin  io.Reader
	stdout io.Writer
	stderr maskingWriter
	logger *slog.Logger
}

// workspace is an open data folder.
type workspace struct {
	config    *config.Config
	log       *eventlog.Log
	projector *projector.Projector
}

// tenure says whether a process stays.
type tenure int

const (
	visiting tenure = iota
	// following waits for a cluster that is away, but leaves the embedded log to a resident.
	following
	// resident waits too, and takes the embedded log over from the others.
	resident
)

// withWorkspace opens the data folder for as long as use runs.
func (a *app) withWorkspace(ctx context.Context, stay tenure, use func(*workspace) error) error {
	settings, err := config.Load(a.dataDir)
	if err != nil {
		return err
	}
	external, err := settings.ExternalLog()
	if err != nil {
		return err
	}
	resides := stay == resident || stay == following && external != nil
	log, err := eventlog.Open(ctx, eventlog.Options{DataDir: a.dataDir, Resident: resides, External: external, Logger: a.logger})
	if err != nil {
		return err
	}
	w := &workspace{settings, log, projector.New(projector.Options{Dir: a.booksDir(), Log: log, Logger: a.logger})}
	err = use(w)
	if closeErr := errors.Join(w.projector.Close(), log.Close()); closeErr != nil && (err == nil || errors.Is(err, errDifferences)) {
		return closeErr
	}
	return err
}

func (a *app) booksDir() string { return filepath.Join(a.dataDir, "books") }

// withView brings the books up to the log's end, checks that the wallets asked for exist, and gives use a snapshot.
func (a *app) withView(ctx context.Context, wallets books.Selection, known knownAt, use func(*workspace, *books.View) error) error {
	return a.withWorkspace(ctx, visiting, func(w *workspace) error {
		view, err := w.projector.View(ctx)
		if err != nil {
			return err
		}
		defer view.Close()
		if err := a.desk(w).CheckSelection(view, wallets); err != nil {
			return err
		}
		then, err := known.rewind(view)
		if err != nil {
			return err
		}
		return use(w, then)
	})
}
