package audit

import (
	"bufio"
	"cmp"
	"context"
	"iter"
	"os"
	"slices"

	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
)

// fileLog is a schema.Log in a scratch file, filled record by record, so that the one projector can replay an audit file.
// Unlike a real log it has gaps: a frame that is wholly withheld is left out. In any other, a withheld record has no body, and is unreadable.
type fileLog struct {
	file     *os.File
	buffered *bufio.Writer
	// messages says where each ends in the file.
	messages []storedMessage

	frame     []schema.Record
	frameSize int
	shown     bool
	last      schema.StoredRecord
}

type storedMessage struct {
	sequence uint64
	end      int64
}

func newFileLog() (*fileLog, error) {
	file, err := disk.Scratch("")
	return &fileLog{file: file, buffered: bufio.NewWriterSize(file, 256<<10), messages: []storedMessage{{}}}, err
}

func (l *fileLog) close() { _ = l.file.Close() }

// append refuses a record that could not follow the last one in a real log.
func (l *fileLog) append(record *schema.StoredRecord, shown bool) error {
	sequence := l.last.Position.Sequence()
	if record.Position.Index() == 0 {
		l.endFrame()
		sequence++
	}
	l.frameSize += record.StoredSize()
	if record.Position != schema.PositionAt(sequence, len(l.frame)) || len(l.frame) == schema.MaxFrameRecords || l.frameSize > schema.MaxFrameBytes {
		return &flawError{record.Position, "the record cannot follow the one before it"}
	}
	l.frame, l.last, l.shown = append(l.frame, record.Record), *record, l.shown || shown
	return nil
}

func (l *fileLog) endFrame() {
	if l.shown {
		written, _ := l.buffered.Write(schema.EncodeFrame(l.last.Appended, l.frame)) // flush reports it
		l.messages = append(l.messages, storedMessage{l.last.Position.Sequence(), l.messages[len(l.messages)-1].end + int64(written)})
	}
	l.frame, l.frameSize, l.shown = l.frame[:0], 0, false
}

func (l *fileLog) flush() error {
	l.shown = len(l.frame) > 0 // a replay must reach the end
	l.endFrame()
	return l.buffered.Flush()
}

// End implements schema.Log.
func (l *fileLog) End(context.Context) (uint64, error) { return l.last.Position.Sequence(), nil }

// Read implements schema.Log.
func (l *fileLog) Read(_ context.Context, from, to uint64) iter.Seq2[schema.Message, error] {
	return func(yield func(schema.Message, error) bool) {
		i, _ := slices.BinarySearchFunc(l.messages, max(from, 1), func(m storedMessage, sequence uint64) int { return cmp.Compare(m.sequence, sequence) })
		for ; i < len(l.messages) && l.messages[i].sequence <= to; i++ {
			data := make([]byte, l.messages[i].end-l.messages[i-1].end)
			_, err := l.file.ReadAt(data, l.messages[i-1].end)
			if !yield(schema.Message{Sequence: l.messages[i].sequence, Data: data}, err) || err != nil {
				return
			}
		}
	}
}
