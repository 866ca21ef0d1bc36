package spool

import (
	"context"
	"database/sql"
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
	// db is the database whose ids those are.
	db *sql.DB
}

// use lends the spool's database. Ids of one that has been replaced would name other frames, so they are forgotten.
func (d *drainer) use(work func(*sql.DB) error) error {
	return d.file.use(func(db *sql.DB) error {
		if db != d.db {
			d.db, d.appended, d.deleted = db, 0, 0
		}
		return work(db)
	})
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

	if moved, err = d.appendNext(ctx); err != nil {
		return false, err
	}
	return moved, d.use(func(db *sql.DB) (err error) {
		if d.appended > d.deleted {
			if _, err = db.Exec(`DELETE FROM frames WHERE id <= ? AND NOT damaged`, d.appended); err == nil {
				d.deleted = d.appended
			}
		}
		return err
	})
}

// appendNext appends some of the frames that are still to go, or sets aside one that cannot be read.
func (d *drainer) appendNext(ctx context.Context) (moved bool, err error) {
	var records []schema.Record
	var last, damaged int64
	err = d.use(func(db *sql.DB) (err error) {
		if records, last, damaged, err = oldest(db, d.appended, drainBytes); err != nil || records != nil || damaged == 0 {
			return err
		}
		if _, err = db.Exec(`UPDATE frames SET damaged = 1 WHERE id = ?`, damaged); err == nil {
			last = damaged
			d.logger.Error("a frame of the spool is unreadable: it stays there, and its deliveries are missing from the log; "+
				"reconcile the period against the provider's statement", "frame", damaged)
		}
		return err
	})
	if err != nil || last == 0 {
		return false, err
	}
	if records != nil {
		if err := d.toLog(ctx, records); err != nil {
			return false, logError{err}
		}
	}
	d.appended = last
	return true, nil
}

// oldest reads frames up to the id last. It stops before one that does not decode, whose id is damaged.
func oldest(db *sql.DB, after int64, enoughBytes int) (records []schema.Record, last, damaged int64, err error) {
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
