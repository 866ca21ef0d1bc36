package eventlog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/blocks"
	"github.com/lastro-ledger/lastro/schema"
)

// Files is an embedded log read straight from its files, with no server and no write.
// It is a schema.Log once Check has passed.
type Files struct {
	DataDir string

	folder blocks.Folder
	mark   mark
	marked time.Time
	end    uint64
}

// ReadFiles returns a data folder's embedded log or, while a restore is unfinished, the one from before it.
func ReadFiles(dataDir string) (f *Files, err error) {
	store := storeIn(Options{DataDir: dataDir})
	f = &Files{DataDir: dataDir, folder: store.Folder()}
	if store.IsAside() {
		f.folder, dataDir = store.FolderIn(store.AsideDir()), store.AsideDir()
	}
	f.mark, f.marked, err = readMark(dataDir)
	return f, err
}

// OpenReadOnly is Open for a copy of a data folder that cannot be written to.
func OpenReadOnly(ctx context.Context, dataDir string) (*Files, error) {
	f, err := ReadFiles(dataDir)
	if err = cmp.Or(storeIn(Options{DataDir: dataDir}).CheckNoRestore(), err); err != nil {
		return nil, err
	}
	return f, f.Check(ctx)
}

// Empty reports whether the files hold nothing, whole or damaged.
func (f *Files) Empty() bool { return f.folder.Empty() }

// Acknowledged returns the last sequence that the mark or the server's index remembers.
func (f *Files) Acknowledged() uint64 { return max(f.mark.sequence, f.folder.IndexedEnd()) }

// MarkedAt returns a time no earlier than the acknowledgement of a sequence, or zero if the mark does not reach it.
func (f *Files) MarkedAt(sequence uint64) time.Time {
	if f.mark.sequence < sequence {
		return time.Time{}
	}
	return f.marked
}

// Contradicts reports whether another message than this one was acknowledged at its sequence.
func (f *Files) Contradicts(message schema.Message) bool {
	return message.Sequence == f.mark.sequence && f.mark.check(message) != nil
}

// Check reads every block, and fails as Open would.
func (f *Files) Check(ctx context.Context) error {
	report, err := f.folder.Inspect(ctx, f.mark.sequence, time.Time{})
	if f.end = report.End; err != nil || f.end == 0 {
		return err
	}
	var config jetstream.StreamConfig
	if err := json.Unmarshal(f.folder.Settings(), &config); err != nil {
		return errors.Join(ErrUnsafe, err)
	}
	if stageOf(config) != inService {
		return ErrRestoreUnfinished
	}
	for message, err := range f.Read(ctx, max(f.mark.sequence, 1), f.mark.sequence) {
		if err != nil || f.Contradicts(message) {
			return cmp.Or(err, f.mark.check(message))
		}
	}
	return defaultStream.checkConfig(config)
}

// End implements schema.Log.
func (f *Files) End(context.Context) (uint64, error) { return f.end, nil }

// Read implements schema.Log.
func (f *Files) Read(ctx context.Context, from, to uint64) iter.Seq2[schema.Message, error] {
	return func(yield func(schema.Message, error) bool) {
		next := max(from, 1)
		if next > to {
			return
		}
		for message, err := range f.folder.Intact(next-1, true, defaultStream.decisions()) {
			if err = cmp.Or(err, ctx.Err()); err == nil && message.Sequence != next {
				break
			}
			if next++; !yield(message, err) || err != nil || next > to {
				return
			}
		}
		yield(schema.Message{}, blocks.Shorter(next-1, to))
	}
}

// Sound yields, in order, every message that is intact, however damaged the rest is.
func (f *Files) Sound() iter.Seq2[schema.Message, error] {
	return func(yield func(schema.Message, error) bool) {
		var frames schema.FrameDecoder
		for message, err := range f.folder.Intact(0, false, defaultStream.decisions()) {
			if err == nil {
				if _, frameErr := frames.Records(message); Damaged(frameErr) {
					continue
				}
			}
			if !yield(message, err) {
				return
			}
		}
	}
}
