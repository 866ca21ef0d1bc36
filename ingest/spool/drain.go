package spool

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/gofrs/flock"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ingest/internal/localdb"
	"github.com/lastro-ledger/lastro/schema"
)

const (
	// drainBytes is about how much leaves the spool in one append.
	drainBytes = 1 << 20
	// drainTime bounds that append. It is long enough for a busy log and short enough to notice its return.
	drainTime = 5 * time.Second
)

// lastWaiting is the id of the newest frame that has yet to reach the log, or 0.
const lastWaiting = `SELECT ifnull(max(id), 0) FROM frames WHERE NOT damaged`

// Waiting returns how many acknowledged deliveries a data folder's spool has yet to move into the log.
// It writes nothing, so it works on a full or a read-only disk.
func Waiting(dataDir string) (deliveries int64, err error) {
	return localdb.Peek(dataDir, name, `SELECT ifnull(sum(records), 0) FROM frames WHERE damaged = 0`)
}

// Drain moves into the log every delivery that the spool holds now, so that whoever reads the log next has them all.
func Drain(ctx context.Context, dataDir string, toLog ingest.Append, logger *slog.Logger) error {
	waiting, err := Waiting(dataDir)
	if waiting == 0 {
		return err
	}
	d := drainer{file: &file{dataDir: dataDir}, toLog: toLog, logger: logger}
	last, err := d.file.number(lastWaiting)
	for moved := true; err == nil && moved && d.appended < last; {
		moved, err = d.step(ctx)
	}
	if err = errors.Join(err, d.file.close()); err != nil {
		return fmt.Errorf("%d acknowledged deliveries are in %s, and any result would leave them out: %w", waiting, localdb.Path(dataDir, name), err)
	}
	return nil
}

// drainer moves the spool into the log, oldest first. Frames are deleted only once the log has them,
// so a crash in between leaves a duplicate, never a loss.
type drainer struct {
	file   *file
	toLog  ingest.Append
	logger *slog.Logger
	// A full disk can refuse even a delete. Keeping the two apart stops those frames being appended again and again.
	appended, deleted int64
}

// logError is a failure of the log's, and not the spool's own.
type logError struct{ error }

func (e logError) Unwrap() error { return e.error }

// step moves some frames, and reports whether there were any.
func (d *drainer) step(ctx context.Context) (moved bool, err error) {
	last, err := d.file.number(lastWaiting)
	if err != nil || last == 0 {
		return false, err
	}
	// Processes take turns, to spare the log duplicates. One that keeps its turn too long is suspended, and is not waited for.
	turn := flock.New(d.file.beside("draining"))
	defer turn.Close()
	patient, cancel := context.WithTimeout(ctx, drainTime)
	defer cancel()
	_, _ = turn.TryLockContext(patient, time.Millisecond)

	reached, err := d.appendNext(ctx)
	moved, d.appended = reached > d.appended, reached
	if err == nil && d.appended > d.deleted {
		if _, err = d.file.exec(`DELETE FROM frames WHERE id <= ? AND NOT damaged`, d.appended); err == nil {
			d.deleted = d.appended
		}
	}
	return moved, err
}

// appendNext appends some of the frames that are still to go, and returns the id it has reached.
func (d *drainer) appendNext(ctx context.Context) (reached int64, err error) {
	records, last, damaged, err := d.file.oldest(d.appended, drainBytes)
	switch {
	case err != nil:
		return d.appended, err
	case len(records) == 0 && damaged != 0:
		if _, err = d.file.exec(`UPDATE frames SET damaged = 1 WHERE id = ?`, damaged); err != nil {
			return d.appended, err
		}
		d.logger.Error("a frame of the spool is unreadable: it stays there, and its deliveries are missing from the log; "+
			"reconcile the period against the provider's statement", "frame", damaged)
		return damaged, nil
	case len(records) == 0:
		return d.appended, nil
	}
	if err := d.toLog(ctx, records); err != nil {
		return d.appended, logError{err}
	}
	return last, nil
}

// oldest reads frames up to the id last. It stops before one that does not decode, whose id is damaged.
func (f *file) oldest(after int64, enoughBytes int) (records []schema.Record, last, damaged int64, err error) {
	db, err := f.open()
	if err != nil {
		return nil, 0, 0, err
	}
	rows, err := db.Query(`SELECT id, frame FROM frames WHERE id > ? AND NOT damaged ORDER BY id`, after)
	if err != nil {
		return nil, 0, 0, err
	}
	defer rows.Close()
	for size := 0; size < enoughBytes && rows.Next(); {
		var id int64
		var message schema.Message
		if err := rows.Scan(&id, &message.Data); err != nil {
			return nil, 0, 0, err
		}
		stored, err := message.Records()
		if _, isDamage := errors.AsType[*schema.DamageError](err); isDamage {
			return records, last, id, nil
		}
		if err != nil {
			return nil, 0, 0, err
		}
		for i := range stored {
			records = append(records, stored[i].Record)
			size += stored[i].StoredSize()
		}
		last = id
	}
	return records, last, 0, rows.Err()
}
