package backup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/spool"
	"github.com/lastro-ledger/lastro/schema"
)

// newLogAge is how long a log that a running receiver began may be taken for one that waits for its restore.
const newLogAge = time.Hour

// Request says what to restore, and where. The log is filled from the chain and from all that is sound in
// the data folder's own log/, which may be damaged, or be what a move to a cluster leaves behind.
type Request struct {
	eventlog.Options
	Chain Chain
	// From, if set, is another data folder whose log/ is used instead.
	From string
	// Booked is the last sequence that the books beside that log/ were made from.
	Booked uint64
	// BooksDir is the data folder's. Its books are set aside if the restored log would not give them.
	BooksDir string
	// KeepDeliveries says that a log which holds only deliveries is this ledger's, and that they follow the backup.
	KeepDeliveries bool
	// Loss, if set, lets the restore go on where there is no copy of a frame.
	Loss *Acceptance
}

// Acceptance is a person's word that lost frames are given up.
type Acceptance struct{ Author, Reason string }

// Restored says what a restore did.
type Restored struct {
	Summary
	// Salvaged counts the frames that no backup had, and Carried the deliveries that go from the spool to the log's end.
	Salvaged, Carried int
	Losses            []schema.Loss
	// Kept is the folder of the log that was replaced, if there was one.
	Kept string
}

// LossError lists the frames of which there is no copy.
type LossError struct{ Losses []schema.Loss }

func (e *LossError) Error() string {
	const mostListed = 20
	var list strings.Builder
	for _, loss := range e.Losses[:min(len(e.Losses), mostListed)] {
		fmt.Fprintf(&list, "\n  %s", loss)
	}
	if len(e.Losses) > mostListed {
		fmt.Fprintf(&list, "\n  and %d more runs", len(e.Losses)-mostListed)
	}
	return "nothing was restored: neither the backups nor the log's files have" + list.String() +
		"\nAdd the backups that hold them. If there are none, record the loss with --accept-loss REASON, then reconcile those days"
}

// Restore fills the log, with every message at its own position. Whatever it refuses, it refuses before it writes.
// If it is interrupted, the log stays out of service until Restore is run again.
func Restore(ctx context.Context, request Request) (restored Restored, err error) {
	// A first look, so that a mistaken restore does not disturb a ledger in use.
	if _, _, err := request.examineFolder(ctx); err != nil {
		return restored, err
	}
	restoration, err := eventlog.BeginRestore(ctx, request.Options)
	if err != nil {
		return restored, err
	}
	defer func() { err = errors.Join(err, restoration.Close()) }()

	sources, newer, err := request.examineFolder(ctx)
	if err == nil && request.External != nil {
		newer, err = request.examineStream(ctx, restoration, &sources, false)
	}
	filled := errors.Is(err, errFilled)
	if err != nil && !filled {
		return restored, err
	}
	planned, err := sources.plan(ctx)
	switch {
	case err != nil:
		return restored, err
	case planned.losses != nil && request.Loss == nil:
		return restored, &LossError{planned.losses}
	case planned.Through.Sequence == 0 && len(request.Chain) == 0:
		return restored, errors.New("there is nothing to restore: give the backup files")
	}
	for i := range planned.losses {
		loss := &planned.losses[i]
		loss.Author, loss.Reason, loss.LogEnd = request.Loss.Author, request.Loss.Reason, planned.Through.Sequence
	}
	restored = Restored{Summary: planned.Summary, Salvaged: planned.salvaged, Losses: planned.losses}
	if !filled {
		if request.External != nil {
			if newer, err = request.examineStream(ctx, restoration, &sources, true); err != nil {
				return restored, err
			}
		}
		if restored.Carried, err = request.fill(ctx, restoration, sources, planned, newer); err != nil {
			return restored, err
		}
	}
	restored.Kept, err = restoration.Finish(ctx)
	return restored, err
}

func (r *Request) fill(ctx context.Context, restoration *eventlog.Restoration, sources copies, planned plan, newer schema.Log) (carried int, err error) {
	if r.From != "" {
		carried, err = spool.Copy(r.From, r.DataDir)
	}
	if newer != nil && err == nil {
		var kept int
		kept, err = spool.Keep(ctx, r.DataDir, newer)
		carried += kept
	}
	if err != nil {
		return 0, err
	}
	if err := restoration.SetAside(newer == nil || r.External != nil && sources.files != nil); err != nil {
		return 0, err
	}
	if sources.files != nil && r.From == "" {
		if sources.files, err = eventlog.ReadFiles(r.DataDir); err != nil { // they have moved
			return 0, err
		}
	}
	if newer != nil {
		if err := restoration.SetBooksAside(r.BooksDir); err != nil {
			return 0, err
		}
	}
	if err := restoration.Fill(ctx, planned.Through.Sequence, sources.log(planned)); err != nil {
		return 0, err
	}
	if planned.losses != nil {
		err = restoration.SetBooksAside(r.BooksDir)
	}
	return carried, err
}

// examineFolder says what the data folder's own log/ is: a copy to restore from, or a newer log whose
// deliveries are to follow. It refuses one that is a ledger in good order.
func (r *Request) examineFolder(ctx context.Context) (sources copies, newer schema.Log, err error) {
	sources = copies{chain: r.Chain, booked: r.Booked}
	own, err := eventlog.ReadFiles(r.DataDir)
	if err != nil {
		return sources, nil, err
	}
	if r.From != "" {
		if spool.Receiving(r.From) {
			return sources, nil, fmt.Errorf("deliveries are still going to %s; stop its serve first, or restore in that folder itself", r.From)
		}
		if sources.files, err = eventlog.ReadFiles(r.From); err != nil {
			return sources, nil, err
		}
	}
	first, err := sources.first()
	sources.files = cmp.Or(sources.files, own)
	if err != nil || own.Empty() || r.External != nil {
		return sources, nil, err
	}

	err = own.Check(ctx)
	switch broken := eventlog.Damaged(err) || errors.Is(err, eventlog.ErrRestoreUnfinished) || errors.Is(err, eventlog.ErrUnsafe); {
	case broken && r.From == "":
		return sources, nil, nil
	case err != nil:
		return sources, nil, err
	}
	same, err := startsWith(ctx, own, first)
	end, _ := own.End(ctx)
	switch {
	case err != nil:
		return sources, nil, err
	case r.From == "" && (same || first.Sequence == 0) && (end < r.Booked || eventlog.Interrupted(r.DataDir)):
		return sources, nil, nil // only the books show that it was cut short
	case same || first.Sequence == 0:
		return sources, nil, eventlog.ErrNotEmpty
	case r.From == "":
		sources.files = nil
	}
	return sources, own, r.checkNewer(ctx, own)
}

// errFilled means that a restore was interrupted after it had put the cluster's stream back in service.
var errFilled = errors.New("the stream is already filled")

// examineStream is examineFolder for a cluster. With stop, nothing more can be appended to the stream.
func (r *Request) examineStream(ctx context.Context, restoration *eventlog.Restoration, sources *copies, stop bool) (newer schema.Log, err error) {
	if newer, err = restoration.Occupant(ctx, stop); newer == nil {
		return nil, err
	}
	first, err := sources.first()
	if err != nil {
		return nil, err
	}
	if sources.files != nil && sources.files.Empty() && r.From == "" {
		sources.files = nil // the mark and the books are the stream's
	}
	switch same, err := startsWith(ctx, newer, first); {
	case err != nil:
		return nil, err
	case same && eventlog.Interrupted(r.DataDir):
		return nil, errFilled
	case same || first.Sequence == 0:
		return nil, eventlog.ErrNotEmpty
	}
	return newer, r.checkNewer(ctx, newer)
}

func startsWith(ctx context.Context, log schema.Log, first schema.Message) (bool, error) {
	for message, err := range log.Read(ctx, 1, 1) {
		return bytes.Equal(message.Data, first.Data) || first.Sequence > 1 && message.IsLoss(), err
	}
	return false, nil
}

// checkNewer refuses a log that is not just what a receiver took while it waited for this restore.
func (r *Request) checkNewer(ctx context.Context, log schema.Log) error {
	end, err := log.End(ctx)
	if err != nil {
		return err
	}
	var began time.Time
	deliveries := 0
	for record, err := range schema.ReadRecords(ctx, log, 0, schema.PositionAt(end, schema.MaxFrameRecords)) {
		if err != nil || record.Kind != schema.KindDelivery {
			return cmp.Or(err, eventlog.ErrNotEmpty)
		}
		if deliveries++; deliveries == 1 {
			began = record.Appended.Time()
		}
	}
	if r.KeepDeliveries || eventlog.Interrupted(r.DataDir) || spool.Receiving(r.DataDir) && time.Since(began) < newLogAge {
		return nil
	}
	return fmt.Errorf("%w. If its %d deliveries are this ledger's own, taken since the backup, add --keep-deliveries and they will follow it",
		eventlog.ErrNotEmpty, deliveries)
}
