package projector

import (
	"context"
	"errors"
	"fmt"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Try lends the books as they would be with one more decision, whose position is the view's, and then forgets it.
// It returns schema.ErrStale unless lastDecision is still the last decision's sequence. Nothing is booked meanwhile, so look should be brief.
func (p *Projector) Try(ctx context.Context, decision schema.Record, lastDecision uint64, look func(*books.View) error) error {
	path, err := books.Current(p.Dir)
	if err != nil {
		return err
	}
	w, err := openWriter(path, p.Log, live)
	if err != nil {
		return err
	}
	// Closing rolls the transaction back.
	return errors.Join(w.try(ctx, decision, lastDecision, look), w.close())
}

func (w *writer) try(ctx context.Context, decision schema.Record, lastDecision uint64, look func(*books.View) error) error {
	err := w.db.exec(livePragmas + "BEGIN IMMEDIATE")
	for isBusy(err) && ctx.Err() == nil {
		err = w.db.exec("BEGIN IMMEDIATE")
	}
	if err == nil {
		err = w.restore(ctx)
	}
	if err != nil {
		return fmt.Errorf("try a decision on the books: %w", err)
	}
	if w.lastDecision != lastDecision {
		return schema.ErrStale
	}
	sequence := w.position.Sequence() + 1
	w.rows.frames.add(int64(sequence), int64(decision.At), int64(1), make([]byte, books.FrameDigestBytes))
	if _, err := w.applyNext(ctx, []item{{StoredRecord: schema.StoredRecord{Record: decision, Position: schema.PositionAt(sequence, 0)}}}); err != nil {
		return err
	}
	if err := w.flushAll(); err != nil {
		return err
	}
	if err := w.checkTouchedClaims(ctx); err != nil {
		return err
	}
	view, err := w.view(ctx)
	if err != nil {
		return err
	}
	return look(view)
}
