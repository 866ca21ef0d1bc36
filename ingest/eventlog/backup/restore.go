package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/spool"
	"github.com/lastro-ledger/lastro/schema"
)

// Request says what to restore, and where. The log is filled from the chain and from all that is sound in
// the data folder's own log/, which may be damaged, or be what a move to a cluster leaves behind.
type Request struct {
	eventlog.Options
	Chain Chain
	// From, if set, is another data folder whose log/ and spool are used too.
	From string
	// Booked is the last sequence that the books beside that log/ were made from.
	Booked uint64
	// BooksDir is the data folder's. Its books are set aside if the restored log would not give them.
	BooksDir string
	// KeepDeliveries says that where the log in place parts from the backups, its deliveries are to follow them.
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

	sources, moved, err := request.examineFolder(ctx)
	if err == nil && request.External != nil {
		moved, err = request.examineStream(ctx, restoration, &sources, false)
	}
	filled := errors.Is(err, errFilled)
	if err != nil && !filled {
		return restored, err
	}
	planned, err := sources.plan(ctx)
	switch {
	case err != nil:
		return restored, err
	case planned.Losses != nil && request.Loss == nil:
		return restored, &LossError{planned.Losses}
	case planned.Through.Sequence == 0 && len(request.Chain) == 0:
		return restored, errors.New("there is nothing to restore: give the backup files")
	}
	for i := range planned.Losses {
		loss := &planned.Losses[i]
		loss.Author, loss.Reason, loss.LogEnd = request.Loss.Author, request.Loss.Reason, planned.Through.Sequence
	}
	restored = planned
	if !filled {
		if request.External != nil {
			if moved, err = request.examineStream(ctx, restoration, &sources, true); err != nil {
				return restored, err
			}
		}
		if restored.Carried, err = request.fill(ctx, restoration, sources, planned, moved); err != nil {
			return restored, err
		}
	}
	restored.Kept, err = restoration.Finish(ctx)
	return restored, err
}

func (r *Request) fill(ctx context.Context, restoration *eventlog.Restoration, sources copies, planned Restored, moved *branch) (carried int, err error) {
	if r.From != "" {
		carried, err = spool.Copy(r.From, r.DataDir)
	}
	if moved != nil && err == nil {
		var kept int
		kept, err = spool.Keep(ctx, r.DataDir, moved.log, moved.from)
		carried += kept
	}
	if err != nil {
		return 0, err
	}
	// The folder's mark is of no use again if it is that of a stream which is about to go.
	ownIsCopy := slices.ContainsFunc(sources.files, func(f *eventlog.Files) bool { return f.DataDir == r.DataDir })
	if err := restoration.SetAside(ctx, ownIsCopy || r.External == nil, planned.Through.Sequence); err != nil {
		return 0, err
	}
	if ownIsCopy {
		if sources.files[len(sources.files)-1], err = eventlog.ReadFiles(r.DataDir); err != nil { // they have moved
			return 0, err
		}
	}
	if moved != nil {
		if err := restoration.SetBooksAside(r.BooksDir); err != nil {
			return 0, err
		}
	}
	if err := restoration.Fill(ctx, planned.Through.Sequence, sources.log(planned)); err != nil {
		return 0, fmt.Errorf("%w; the ledger stays closed until the same restore is run again", err)
	}
	// On a cluster, a running serve can read the earlier stream until Fill replaces it, and so may have begun books of it again.
	if planned.Losses != nil || moved != nil {
		err = restoration.SetBooksAside(r.BooksDir)
	}
	return carried, err
}
