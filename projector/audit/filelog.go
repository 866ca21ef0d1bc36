package audit

import (
	"context"
	"iter"
	"os"

	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
)

// fileLog is a schema.Log in a scratch file, filled record by record, so that the one projector can replay an audit file.
type fileLog struct {
	file *os.File
	// offsets has where each message starts, and then where the last one ends.
	offsets []int64

	frame     []schema.Record
	frameSize int
	last      *schema.StoredRecord
}

func newFileLog() (*fileLog, error) {
	file, err := disk.Scratch("")
	return &fileLog{file: file, offsets: []int64{0}}, err
}

func (l *fileLog) close() { _ = l.file.Close() }

// append refuses a record that could not follow the last one in a real log.
func (l *fileLog) append(record *schema.StoredRecord) error {
	if record.Position.Index() == 0 {
		if err := l.flush(); err != nil {
			return err
		}
	}
	l.frameSize += record.StoredSize()
	if record.Position != schema.PositionAt(uint64(len(l.offsets)), len(l.frame)) ||
		len(l.frame) == schema.MaxFrameRecords || l.frameSize > schema.MaxFrameBytes {
		return &flawError{record.Position, "the record cannot follow the one before it"}
	}
	l.frame, l.last = append(l.frame, record.Record), record
	return nil
}

func (l *fileLog) flush() error {
	if len(l.frame) == 0 {
		return nil
	}
	written, err := l.file.Write(schema.EncodeFrame(l.last.Appended, l.frame))
	l.offsets = append(l.offsets, l.offsets[len(l.offsets)-1]+int64(written))
	l.frame, l.frameSize = l.frame[:0], 0
	return err
}

// End implements schema.Log.
func (l *fileLog) End(context.Context) (uint64, error) { return uint64(len(l.offsets) - 1), nil }

// Read implements schema.Log.
func (l *fileLog) Read(_ context.Context, from, to uint64) iter.Seq2[schema.Message, error] {
	return func(yield func(schema.Message, error) bool) {
		for sequence := from; sequence <= to; sequence++ {
			data := make([]byte, l.offsets[sequence]-l.offsets[sequence-1])
			_, err := l.file.ReadAt(data, l.offsets[sequence-1])
			if !yield(schema.Message{Sequence: sequence, Data: data}, err) || err != nil {
				return
			}
		}
	}
}
