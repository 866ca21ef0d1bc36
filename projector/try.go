package projector

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Try lends the books as they would be with one more decision, whose position is the view's, and then forgets it. The records are
// its parts or lines and then its own, and may be those of several in turn. It returns schema.ErrStale unless lastDecision is still the last decision's sequence,
// and the books are still in service. Nothing is booked meanwhile, so look should be brief.
func (p *Projector) Try(ctx context.Context, records []schema.Record, lastDecision uint64, look func(*books.View) error) error {
	path, err := books.Current(p.Dir)
	if err != nil {
		return err
	}
	w, err := openWriter(path, p.Log, live)
	if err == nil {
		if err = p.beginTry(ctx, w); err == nil {
			stop := disk.Beat(w.beats)
			err = w.try(ctx, records, lastDecision, func(view *books.View) error {
				view.Path, view.Tried = path, true
				return look(view)
			})
			stop()
		}
		err = errors.Join(err, w.close()) // which rolls the transaction back
	}
	if errors.Is(err, errHeld) {
		return cmp.Or(p.leaveBehind(ctx, path, err), schema.ErrStale)
	} else if err != nil && p.replaced(path) {
		return schema.ErrStale
	}
	p.turn.Lock()
	defer p.turn.Unlock()
	if p.books != nil {
		return p.books.Note(err)
	}
	return err
}

func (p *Projector) beginTry(ctx context.Context, w *writer) error {
	for waiter := new(disk.Waiter); ; {
		err := w.db.exec(livePragmas + "BEGIN IMMEDIATE")
		if !sqlite.IsBusy(err) {
			return err
		}
		if err := cmp.Or(ctx.Err(), p.awaitWriter(waiter)); err != nil {
			return err
		}
	}
}

func (w *writer) try(ctx context.Context, records []schema.Record, lastDecision uint64, look func(*books.View) error) error {
	if err := w.restore(ctx); err != nil {
		return fmt.Errorf("try a decision on the books: %w", err)
	}
	if w.lastDecision != lastDecision {
		return schema.ErrStale
	}
	var reader schema.PayloadReader
	for _, record := range records {
		sequence := w.position.Sequence() + 1
		w.rows.frames.Add(int64(sequence), int64(record.At), int64(1), make([]byte, books.FrameDigestBytes))
		tried := appendItems(nil, &reader, &schema.StoredRecord{Record: record, Position: schema.PositionAt(sequence, 0)})
		if _, err := w.applyNext(ctx, tried); err != nil {
			return err
		}
	}
	w.flushAll()
	if err := cmp.Or(w.checkClaims(ctx, w.touchedTargets), w.db.wait()); err != nil {
		return err
	}
	return look(w.view(ctx).View)
}
