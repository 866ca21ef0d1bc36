package eventlog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/lastro-ledger/lastro/schema"
)

// restoringKey is in the stream's metadata from the start of a restore to its end.
const restoringKey = "lastro.restoring"

var (
	// ErrRestoreUnfinished means that the log holds only part of a backup.
	ErrRestoreUnfinished = errors.New("a restore into this log has not finished; run lastro restore again with the same files")
	// ErrNotEmpty means that a restore would have mixed two logs.
	ErrNotEmpty = errors.New("the log already holds records; restore into a new data folder, or a new stream on a cluster")
)

// Restore fills an empty log with messages 1 to end, keeping their sequences, bytes and subjects.
// Until it succeeds, Open refuses the log; run again, it carries on where it stopped.
func Restore(ctx context.Context, options Options, end uint64, messages iter.Seq2[schema.Message, error]) (err error) {
	options.Resident = false
	if err := checkFolderFits(options, end); err != nil {
		return err
	}
	l, err := open(ctx, options, true)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	mark, err := l.mark.read()
	if err != nil {
		return err
	}
	stored, err := l.setRestoring(ctx, true)
	if err != nil {
		return err
	}
	if stored > end {
		return ErrNotEmpty
	}

	var last uint64
	for message, err := range messages {
		switch {
		case err != nil:
			return err
		case message.Sequence != last+1:
			return fmt.Errorf("the backup goes from message %d to %d", last, message.Sequence)
		case message.Sequence == mark.sequence && mark.check(message) != nil:
			return fmt.Errorf("%s belongs to another ledger than the backup; restore into a new data folder", options.DataDir)
		}
		if err := l.place(ctx, message, stored); err != nil {
			return err
		}
		last++
	}
	if last != end {
		return fmt.Errorf("the backup ends at message %d, not %d", last, end)
	}
	_, err = l.setRestoring(ctx, false)
	return err
}

// checkFolderFits refuses a data folder that has seen more of the log than the backup holds.
func checkFolderFits(options Options, end uint64) error {
	marks, err := openMark(options.DataDir, options.Logger)
	if err != nil {
		return err
	}
	mark, err := marks.read()
	if err == nil && mark.sequence > end {
		err = fmt.Errorf("%s has acknowledged message %d and the backup ends at %d; "+
			"add the later backup files, or restore into a new data folder", options.DataDir, mark.sequence, end)
	}
	return errors.Join(err, marks.close())
}

// place stores a message at its own sequence, unless an earlier try already has.
func (l *Log) place(ctx context.Context, message schema.Message, stored uint64) error {
	if message.Sequence > stored {
		_, err := l.publish(ctx, message, jetstream.WithExpectLastSequence(message.Sequence-1))
		if !wrongLastSequence(err) {
			return err
		}
	}
	for found, err := range l.Read(ctx, message.Sequence, message.Sequence) {
		if err != nil {
			return err
		}
		if found.Decision != message.Decision || !bytes.Equal(found.Data, message.Data) {
			return ErrNotEmpty
		}
	}
	l.mark.advance(message)
	return nil
}

// setRestoring flags or clears the stream, and returns its end. A log in use is never flagged.
func (l *Log) setRestoring(ctx context.Context, restoring bool) (end uint64, err error) {
	err = l.do(ctx, policy{patience: readPatience}, func(ctx context.Context, s *session) error {
		info, err := s.info(ctx)
		if err != nil {
			return err
		}
		end = info.State.LastSeq
		config := info.Config
		switch flagged := config.Metadata[restoringKey] != ""; {
		case flagged == restoring:
			return nil
		case flagged:
			delete(config.Metadata, restoringKey)
		case end > 0:
			return ErrNotEmpty
		default:
			config.Metadata = map[string]string{restoringKey: "true"}
		}
		_, err = s.js.UpdateStream(ctx, config)
		return err
	})
	return end, err
}
