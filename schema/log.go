package schema

import (
	"context"
	"errors"
	"fmt"
	"iter"
)

// Log is the reading side of the log.
type Log interface {
	// End returns the sequence of the last message, or 0 when there is none.
	End(ctx context.Context) (uint64, error)
	// Read yields the messages from one sequence to another, both inclusive, with no gap.
	// A message that should be there and is not ends it with a *DamageError.
	Read(ctx context.Context, from, to uint64) iter.Seq2[Message, error]
}

// ErrStale means that someone else's decision reached the log first: read the books again, then retry.
var ErrStale = errors.New("another decision was recorded first")

// DamageError says where the log stops being trustworthy.
type DamageError struct {
	Sequence uint64
	Detail   string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("the log is damaged at position %s: %s; leave its files as they are, and run `lastro restore` with your backups, which also keeps all that is sound in it",
		PositionAt(e.Sequence, 0), e.Detail)
}

// ReadRecords yields the records from one position to another, both inclusive.
// The log must reach the second.
func ReadRecords(ctx context.Context, log Log, from, to Position) iter.Seq2[StoredRecord, error] {
	return readRecords(ctx, log, from, to, Message.Records)
}

// ScanRecords is a quicker ReadRecords, whose records' Body and Header are good only until the next is yielded.
func ScanRecords(ctx context.Context, log Log, from, to Position) iter.Seq2[StoredRecord, error] {
	return readRecords(ctx, log, from, to, new(FrameDecoder).Records)
}

func readRecords(ctx context.Context, log Log, from, to Position, decode func(Message) ([]StoredRecord, error)) iter.Seq2[StoredRecord, error] {
	return func(yield func(StoredRecord, error) bool) {
		for message, err := range log.Read(ctx, max(from.Sequence(), 1), to.Sequence()) {
			var records []StoredRecord
			if err == nil {
				records, err = decode(message)
			}
			if err != nil {
				yield(StoredRecord{}, err)
				return
			}
			for _, record := range records {
				if from <= record.Position && record.Position <= to && !yield(record, nil) {
					return
				}
			}
		}
	}
}

// ReadRecord returns the record at a position.
func ReadRecord(ctx context.Context, log Log, position Position) (StoredRecord, error) {
	end, err := log.End(ctx)
	if err != nil {
		return StoredRecord{}, err
	}
	if position.Sequence() <= end {
		for record, err := range ReadRecords(ctx, log, position, position) {
			return record, err
		}
	}
	return StoredRecord{}, fmt.Errorf("position %s: %w", position, ErrNoRecord)
}

// ErrNoRecord means that a position names nothing in the log.
var ErrNoRecord = errors.New("the log has no record there")
