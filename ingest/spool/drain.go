package spool

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/lastro-ledger/lastro/schema"
)

const (
	// drainBytes is about how much leaves the spool in one append.
	drainBytes = 1 << 20
	// drainTime bounds that append. It is long enough for a busy log and short enough to notice its return.
	drainTime = 5 * time.Second
	// retryTime is the pause after a failure, and between looks at an empty spool.
	retryTime = 250 * time.Millisecond
)

// drain moves the spool into the log, oldest first. It doubles as the probe that finds the log back.
// Frames are deleted only once the log has them, so a crash in between leaves a duplicate, never a loss.
func (s *Spool) drain(ctx context.Context) {
	// A full disk can refuse even a delete. Keeping the two apart stops those frames being appended again and again.
	var appended, deleted int64
	complaint := rate.Sometimes{Interval: time.Minute}
	for ctx.Err() == nil {
		reached, err := s.appendAfter(ctx, appended)
		if err == nil && reached > deleted {
			if _, err = s.file.exec(`DELETE FROM frames WHERE id <= ? AND NOT damaged`, reached); err == nil {
				deleted = reached
			}
		}
		if err != nil {
			complaint.Do(func() { s.options.Logger.Error("cannot drain the spool", "cause", err) })
		}
		if reached == appended {
			select {
			case <-ctx.Done():
			case <-time.After(retryTime):
			}
		}
		appended = reached
	}
}

// appendAfter appends some of the frames after an id, and returns the id it has reached.
// Its error is the spool's own; the log's goes to noteLog.
func (s *Spool) appendAfter(ctx context.Context, after int64) (reached int64, err error) {
	records, last, damaged, err := s.oldest(after)
	switch {
	case err != nil:
		return after, err
	case len(records) == 0 && damaged != 0:
		if _, err = s.file.exec(`UPDATE frames SET damaged = 1 WHERE id = ?`, damaged); err != nil {
			return after, err
		}
		s.options.Logger.Error("a frame of the spool is unreadable: it stays there, and its deliveries are missing from the log; "+
			"reconcile the period against the provider's statement", "frame", damaged)
		return damaged, nil
	case len(records) == 0:
		return after, nil
	}

	appending, cancel := context.WithTimeout(ctx, drainTime)
	defer cancel()
	failure := s.options.Append(appending, records)
	if ctx.Err() == nil {
		s.noteLog(failure)
	}
	if failure == nil {
		after = last
	}
	return after, nil
}

// oldest reads frames up to the id last. It stops before one that does not decode, whose id is damaged.
func (s *Spool) oldest(after int64) (records []schema.Record, last, damaged int64, err error) {
	db, err := s.file.open()
	if err != nil {
		return nil, 0, 0, err
	}
	rows, err := db.Query(`SELECT id, frame FROM frames WHERE id > ? AND NOT damaged ORDER BY id`, after)
	if err != nil {
		return nil, 0, 0, err
	}
	defer rows.Close()
	for size := 0; size < drainBytes && rows.Next(); {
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
