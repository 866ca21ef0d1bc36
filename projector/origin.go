package projector

import (
	"context"
	"errors"
	"fmt"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// ErrOtherLog means that the books were not made from this log.
var ErrOtherLog = errors.New("the books came from another log; run `lastro verify`. " +
	"If an old copy of the log was put back, run `lastro restore` with your backups; only if this log is the right one, delete the books folder")

// CheckOrigin checks that the log still holds the last message that the books were made from.
func CheckOrigin(ctx context.Context, view *books.View, log schema.Log) error {
	sequence := view.Position.Sequence()
	if sequence == 0 {
		return nil
	}
	frame, err := view.LastFrame()
	if err != nil {
		return err
	}
	if _, err := LogEnd(ctx, log, view.Position); err != nil {
		return err
	}
	for message, err := range log.Read(ctx, sequence, sequence) {
		if err != nil {
			return err
		}
		if !frame.IsOf(message) {
			return fmt.Errorf("at position %s: %w", schema.PositionAt(sequence, 0), ErrOtherLog)
		}
	}
	return nil
}

// checkSameMessages checks that rebuilt books saw every message as the old ones did. Replacing the
// old ones would otherwise destroy the evidence that the log was altered. Unreadable ones have none to give.
func checkSameMessages(ctx context.Context, oldPath, newPath string) error {
	db, err := books.OpenDatabase(oldPath, "_query_only=1")
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // an attachment belongs to its connection
	var sequence uint64
	if _, err = db.ExecContext(ctx, "ATTACH ? AS rebuilt", newPath); err == nil {
		err = db.QueryRowContext(ctx, `SELECT sequence FROM main.frames old JOIN rebuilt.frames new USING (sequence)
			WHERE old.digest != new.digest ORDER BY sequence LIMIT 1`).Scan(&sequence)
	}
	if err != nil {
		return ctx.Err()
	}
	return fmt.Errorf("at position %s: %w", schema.PositionAt(sequence, 0), ErrOtherLog)
}

// LogEnd returns the log's end, or a *schema.DamageError if that is short of a position which books have reached.
func LogEnd(ctx context.Context, log schema.Log, reached schema.Position) (uint64, error) {
	end, err := log.End(ctx)
	if err == nil && end < reached.Sequence() {
		err = &schema.DamageError{Sequence: end + 1, Detail: fmt.Sprintf("it stops short of there, but the books were made from a log that reached %s", reached)}
	}
	return end, err
}
