package eventlog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/google/renameio/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/embedded"
	"github.com/lastro-ledger/lastro/schema"
)

// ErrNotEmpty means that a restore would have mixed two logs.
var ErrNotEmpty = errors.New("the log already holds records; restore into a new data folder, or a new stream on a cluster")

// Restoration is a data folder's log while one process restores it. The folder's other processes
// find the log away meanwhile: receivers spool, and commands fail with ErrRestoreUnfinished.
type Restoration struct {
	options Options
	store   *embedded.Store
	release func()
	// log is open from the start on a cluster; embedded, only once the earlier files are aside.
	log *Log
	// stopped is set while appends to the cluster's stream are kept out by this process.
	stopped bool
}

// BeginRestore takes the log out of service. Until SetAside, Close puts it back unchanged.
func BeginRestore(ctx context.Context, options Options) (r *Restoration, err error) {
	options.Resident, options.Receives = false, false
	r = &Restoration{options: options, store: storeIn(options)}
	if r.release, err = r.store.Reserve(ctx); err != nil {
		return nil, err
	}
	if options.External != nil {
		if r.log, err = open(ctx, options, true); err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	return r, nil
}

// targetFile, beside what was set aside, has the sequence that the restore is heading for.
const targetFile = "target"

// Interrupted reports whether a restore into a data folder has begun to write and has not finished, and the sequence that it was to reach.
func Interrupted(dataDir string) (target uint64, interrupted bool) {
	store := storeIn(Options{DataDir: dataDir})
	text, _ := os.ReadFile(filepath.Join(store.AsideDir(), targetFile))
	target, _ = strconv.ParseUint(string(text), 10, 64) // 0 if it was interrupted before it had said
	return target, store.Interrupted()
}

// Close ends this process's part. A restore that has not finished goes on when it is run again.
func (r *Restoration) Close() (err error) {
	if r.stopped && !r.store.Interrupted() {
		_, _, err = r.log.setStage(context.Background(), func(stage) stage { return inService })
	}
	if r.log != nil {
		err = errors.Join(err, r.log.Close())
	}
	r.release()
	return err
}

// Occupant returns the cluster's stream if it holds records that no restore put there, or else nil.
// With stop, appends to it end first, from every machine.
func (r *Restoration) Occupant(ctx context.Context, stop bool) (schema.Log, error) {
	if r.options.External == nil {
		return nil, nil
	}
	found, end, err := r.log.setStage(ctx, func(now stage) stage {
		if stop && now == inService {
			r.stopped = true
			return emptying
		}
		return now
	})
	if err != nil || end == 0 || found == filling {
		return nil, err
	}
	return r.log, nil
}

// SetAside keeps the data folder's embedded log and its mark as evidence.
// A mark that is the occupant's is not kept. From here on the log stays out of service until Finish.
func (r *Restoration) SetAside(ctx context.Context, keepMark bool, target uint64) error {
	err := r.store.SetAside(ctx, func(dir string) error {
		mark, moved, err := readMark(r.options.DataDir)
		if err != nil || mark.sequence == 0 || !keepMark {
			return err
		}
		kept := filepath.Join(dir, MarkFile)
		return errors.Join(renameio.WriteFile(kept, mark.encode(), 0o600, renameio.WithTempDir(dir)), os.Chtimes(kept, moved, moved))
	})
	if aside := r.store.AsideDir(); err == nil {
		err = renameio.WriteFile(filepath.Join(aside, targetFile), strconv.AppendUint(nil, target, 10), 0o600, renameio.WithTempDir(aside))
	}
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.options.DataDir, MarkFile), nil, 0o600) // in place, since other processes have it open
}

// SetBooksAside does the same for books that were made from other messages than the restored ones.
func (r *Restoration) SetBooksAside(dir string) error {
	kept := filepath.Join(r.store.AsideDir(), embedded.BooksAside)
	if _, err := os.Stat(kept); err == nil {
		// The first are kept. These too leave by a rename, since a process may be adding files to them.
		kept += ".again"
		if err := os.RemoveAll(kept); err != nil {
			return err
		}
		defer os.RemoveAll(kept)
	}
	if err := os.Rename(dir, kept); errors.Is(err, syscall.EXDEV) || errors.Is(err, syscall.EBUSY) {
		return os.RemoveAll(filepath.Join(dir, "current")) // on a disk of their own, they can only be dropped
	} else if !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// A restore waits for an answer only after a run of messages. The server queues many times as much.
const (
	runMessages = 2048
	runBytes    = 4 << 20
)

// Fill puts messages 1 to end in the log, keeping their sequences, bytes and subjects, in the place of any occupant.
// Run again, it carries on where it stopped.
func (r *Restoration) Fill(ctx context.Context, end uint64, messages iter.Seq2[schema.Message, error]) error {
	stored, err := r.prepare(ctx)
	if err != nil {
		return err
	}
	if stored > end {
		return ErrNotEmpty
	}
	var last uint64
	var run []schema.Message
	var size int
	for message, err := range messages {
		if err == nil && message.Sequence != last+1 {
			err = fmt.Errorf("the backup goes from message %d to %d", last, message.Sequence)
		}
		if last++; err == nil {
			run, size = append(run, message), size+len(message.Data)
		}
		if len(run) > 0 && (err != nil || len(run) == runMessages || size >= runBytes || last == stored || last == end) {
			err = cmp.Or(r.log.place(ctx, run, stored), err)
			run, size = run[:0], 0
		}
		if err != nil {
			return err
		}
	}
	if last != end {
		return fmt.Errorf("the backup ends at message %d, not %d", last, end)
	}
	return nil
}

// prepare makes the stream one that only this restore writes to, and returns how much of it an earlier try has stored.
func (r *Restoration) prepare(ctx context.Context) (stored uint64, err error) {
	if r.log == nil {
		if r.log, err = open(ctx, r.options, true); err != nil {
			return 0, err
		}
	}
	l := r.log
	found, stored, err := l.setStage(ctx, func(now stage) stage { return now })
	if err == nil && found == emptying && stored > 0 {
		// A stream cannot be purged. It is made again in one step, fenced, so that no receiver's append comes first.
		err = l.do(ctx, policy{patience: readPatience}, func(ctx context.Context, s *session) error {
			if err := s.js.DeleteStream(ctx, l.names.stream()); err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
				return err
			}
			info, err := l.createStream(ctx, s, filling)
			if err == nil && stageOf(info.Config) != filling {
				return errors.New("a receiver made the stream anew before the restore could; run the restore again")
			} else if err == nil {
				l.tip.turnTo(info.Created)
			}
			return err
		})
	}
	if err == nil {
		_, stored, err = l.setStage(ctx, func(stage) stage { return filling })
	}
	return stored, err
}

// Finish puts the log back in service. It returns the folder that keeps what was set aside, if there was anything.
func (r *Restoration) Finish(ctx context.Context) (kept string, err error) {
	if _, _, err := r.log.setStage(ctx, func(stage) stage { return inService }); err != nil {
		return "", err
	}
	r.stopped = false
	if err := r.log.Close(); err != nil {
		return "", err
	}
	return r.store.EndRestore()
}

// place stores a run of messages at their own sequences, unless an earlier try already has.
func (l *Log) place(ctx context.Context, run []schema.Message, stored uint64) error {
	if run[0].Sequence > stored {
		err := l.publishRun(ctx, run)
		if !wrongLastSequence(err) {
			return err
		}
		// One at a time, each says whether it is there already or why it cannot be.
		for i := 0; i < len(run) && len(run) > 1; i++ {
			if err = l.place(ctx, run[i:i+1], stored); err != nil || i == len(run)-1 {
				return err
			}
		}
	}
	for found, err := range l.Read(ctx, run[0].Sequence, run[len(run)-1].Sequence) {
		if err != nil {
			return err
		}
		// Each try dates its own records of a loss.
		if message := run[0]; found.Decision != message.Decision || !bytes.Equal(found.Data, message.Data) && (!found.IsLoss() || !message.IsLoss()) {
			return ErrNotEmpty
		}
		if run = run[1:]; len(run) == 0 {
			l.mark.advance(markOf(found))
		}
	}
	return nil
}

// publishRun asks for an answer only to the last message. Each is stored only after the one before it, so that speaks for them all.
func (l *Log) publishRun(ctx context.Context, run []schema.Message) error {
	last, size := run[len(run)-1], 0
	for _, message := range run {
		size += len(message.Data)
	}
	if err := l.backend.checkRoom(size); err != nil {
		return err
	}
	err := l.do(ctx, policy{patience: appendPatience, failFast: true}, func(_ context.Context, s *session) (err error) {
		for i := 0; i < len(run)-1 && err == nil; i++ {
			follows := nats.Header{jetstream.ExpectedLastSeqHeader: {strconv.FormatUint(run[i].Sequence-1, 10)}}
			err = s.conn.PublishMsg(&nats.Msg{Subject: l.names.subjectOf(run[i], true), Header: follows, Data: run[i].Data})
		}
		return err
	})
	if err == nil {
		_, err = l.publish(ctx, last, jetstream.WithExpectLastSequence(last.Sequence-1))
	}
	return err
}

// setStage moves the stream to the stage that next gives. It returns that stage, and the stream's end once it is there.
func (l *Log) setStage(ctx context.Context, next func(stage) stage) (reached stage, end uint64, err error) {
	err = l.do(ctx, policy{patience: readPatience}, func(ctx context.Context, s *session) error {
		info, err := s.info(ctx)
		if err != nil {
			return err
		}
		if reached = next(stageOf(info.Config)); reached != stageOf(info.Config) || reached == filling && info.Config.SubjectTransform == nil {
			if _, err = s.js.UpdateStream(ctx, l.names.at(reached, info.Config)); err == nil {
				info, err = s.info(ctx)
			}
		}
		if err == nil {
			end = info.State.LastSeq
		}
		return err
	})
	return reached, end, err
}
