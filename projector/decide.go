package projector

import (
	"cmp"
	"context"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// decide applies a person's record.
func (w *writer) decide(ctx context.Context, record *schema.StoredRecord) error {
	if w.active.byID[record.ID] != nil {
		return nil // a retried publish
	}
	text, err := w.wholeBody(ctx, &record.Record)
	if err != nil {
		return err
	} else if text == nil && record.Body != nil {
		return w.refuse(ctx, record, errPartLost)
	}
	body, err := schema.ParseDecision(record.Kind, text)
	d := &books.Decision{ID: record.ID, Kind: record.Kind, Position: record.Position, Author: record.Author, At: record.At, Decision: body}
	if err == nil {
		err = w.active.check(d)
	}
	if err == nil && d.Close != nil && d.Close.Lists.ID == "" {
		text, err = w.moveListsOut(d)
	}
	brief, briefErr := d.Brief()
	if err = cmp.Or(err, briefErr); err != nil {
		return w.refuse(ctx, record, err)
	}
	w.rows.decisions.Add(int64(d.Position), d.ID, string(d.Kind), d.Author, int64(d.At), string(brief), string(text))
	for _, hash := range d.AdoptionNames() {
		w.rows.adoptionNames.Add(int64(hash), int64(d.Position))
	}

	switch {
	case d.Close != nil:
		return w.closeMonth(ctx, d)
	case d.Undoes != "":
		return w.undo(ctx, d)
	case d.Void != nil:
		err = w.recountVoided(ctx, d, -1)
	case d.AllOpenings() != nil:
		err = eachOpening(ctx, d, w.open)
	case d.Match != nil:
		err = w.recountReplaced(ctx, d, -1)
	case d.Import != nil && d.Import.Subject == schema.WalletStatement:
		w.nameWallet(w.walletID(d.Import.Wallet), false)
	case d.WalletSetting != nil:
		w.nameWallet(w.walletID(d.WalletSetting.Wallet), false)
	}
	if w.active.add(d); d.Redate != nil {
		err = w.redate(ctx, d.Redate)
	} else if err == nil {
		err = w.reattribute(ctx, d)
	}
	if err != nil {
		return err
	}
	return w.changeTogether(d.Events(d.ID), func(keyed *schema.KeyedEvent) error {
		_, err := w.add(ctx, *keyed)
		return err
	})
}

// add brings in an event of a person's record, and returns its operation's row.
func (w *writer) add(ctx context.Context, keyed schema.KeyedEvent) (int64, error) {
	bucket, err := w.bucketOf(ctx, keyed.Key.ID)
	if err == nil {
		_, err = w.arrive(ctx, bucket, &keyed, 1, 0)
	}
	if err != nil {
		return 0, err
	}
	return bucket.find(keyed.Key).Row, nil
}

// note makes the operation that carries a decision's own entries in a source.
func (w *writer) note(ctx context.Context, d *books.Decision, in ledger.Wallet, detail string) (int64, error) {
	keyed := schema.KeyedEvent{
		Key:   ledger.Key{Source: in.Source, Environment: in.Environment, Kind: ledger.Note, ID: d.ID},
		Event: ledger.Event{Step: ledger.Noted, At: d.At, Detail: detail, Manual: true},
	}
	bucket, err := w.bucketOf(ctx, keyed.Key.ID)
	if err != nil {
		return 0, err
	}
	if existing := bucket.find(keyed.Key); existing != nil {
		return existing.Row, nil
	}
	return w.add(ctx, keyed)
}

// refuse turns a person's record that cannot be applied into an exception.
func (w *writer) refuse(ctx context.Context, record *schema.StoredRecord, cause error) error {
	keyed := schema.KeyedEvent{
		Key:   ledger.Key{Environment: ledger.Production, ID: record.ID},
		Event: ledger.Event{At: record.At, Digest: schema.Digest(record.Body)},
	}
	_, err := w.add(ctx, keyed.Note(ledger.Unreadable, cause.Error()))
	return err
}

// refuseDecision does that for a decision that stands, and whose effect cannot be worked out.
func (w *writer) refuseDecision(ctx context.Context, d *books.Decision, cause error) error {
	return w.refuse(ctx, &schema.StoredRecord{Record: schema.Record{ID: d.ID, At: d.At, Body: []byte(d.ID)}}, cause)
}

// undo passes over what it cannot take back, such as an import that an audit file withholds.
func (w *writer) undo(ctx context.Context, d *books.Decision) error {
	w.active.add(d)
	for _, id := range d.Undone() {
		if !w.active.canUndo(id) {
			continue
		}
		if err := w.takeBack(ctx, w.active.byID[id], d); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) takeBack(ctx context.Context, undone, by *books.Decision) error {
	if err := w.readAdoption(ctx, undone.Position); err != nil {
		return err
	}
	// Manual events go first, while an opening balance is still there to absorb its holds.
	err := w.changeTogether(undone.Events(undone.ID), func(keyed *schema.KeyedEvent) error { return w.recount(ctx, keyed, -1) })
	w.active.withdraw(undone, by)
	switch {
	case err != nil:
	case undone.Void != nil:
		err = w.recountVoided(ctx, undone, +1)
	case undone.Redate != nil:
		err = w.redate(ctx, undone.Redate)
	case undone.AllOpenings() != nil:
		err = eachOpening(ctx, undone, w.unopen)
	case undone.Match != nil:
		err = w.recountReplaced(ctx, undone, +1)
	case undone.Close != nil:
		err = w.reopenMonth(ctx, undone.Close)
	default:
		err = w.reattribute(ctx, undone)
	}
	if err != nil {
		return err
	}
	return w.dropWallets(ctx, undone)
}

// recountReplaced reverses, or restores, the manual events that a match replaces.
func (w *writer) recountReplaced(ctx context.Context, match *books.Decision, change int) error {
	for _, id := range match.Match.Replaces {
		replaced := w.active.byID[id]
		if replaced == nil || replaced.Position > match.Position {
			continue
		}
		if err := w.readAdoption(ctx, replaced.Position); err != nil {
			return err
		}
		if replaced.ManualEvents == nil {
			continue
		}
		for i, keyed := range replaced.Events(id) {
			if !match.Match.Reverses(&replaced.ManualEvents[i]) {
				continue
			}
			if err := w.recount(ctx, &keyed, change); err != nil {
				return err
			}
		}
	}
	return nil
}

// recountVoided reads again the deliveries so far that only this void covers. It must not be active.
func (w *writer) recountVoided(ctx context.Context, d *books.Decision, change int) error {
	spans, err := w.voidedSpans(ctx, d.Void)
	if err != nil {
		return err
	}
	var void schema.Voids
	void.Add(d.Void)
	return w.readAgain(ctx, spans, d.Void.MayCover, func(ctx context.Context, delivery *item) error {
		if !void.Cover(&delivery.StoredRecord, &delivery.keyed) || w.active.isVoided(delivery) {
			return nil
		}
		return w.recount(ctx, &delivery.keyed, change)
	})
}

// readAgain applies a change to each event of the wanted deliveries in some stretches of the log.
func (w *writer) readAgain(ctx context.Context, spans [][2]schema.Position, wanted func(*schema.StoredRecord) bool, change func(context.Context, *item) error) error {
	var reader schema.PayloadReader
	var items []item
	for _, span := range spans {
		for record, err := range schema.ReadRecords(ctx, w.log, span[0], span[1]) {
			if err == nil && record.Kind == schema.KindDelivery && wanted(&record) {
				items = appendItems(items, &reader, &record)
			}
			if err == nil && len(items) >= batchMessages {
				err, items = w.inBatch(ctx, items, change), items[:0]
			}
			if err != nil {
				return err
			}
		}
	}
	return w.inBatch(ctx, items, change)
}

// voidedSpans returns the stretches of the log, before this record, that may hold what a void covers.
func (w *writer) voidedSpans(ctx context.Context, void *schema.Void) (spans [][2]schema.Position, err error) {
	if void.SecretID != "" {
		return [][2]schema.Position{{0, w.position - 1}}, nil
	}
	positions := slices.Clone(void.Positions)
	for _, event := range void.Events {
		bucket, err := w.bucketOf(ctx, event.Operation.ID)
		if err != nil {
			return nil, err
		}
		view := w.currentView(ctx)
		if o := bucket.find(event.Operation); o != nil {
			delivered, err := view.Deliveries(o.Operation)
			if err != nil {
				return nil, err
			}
			positions = append(positions, delivered...)
		}
	}
	slices.Sort(positions)
	for _, position := range slices.Compact(positions) {
		if position < w.position {
			spans = append(spans, [2]schema.Position{position, position})
		}
	}
	return spans, nil
}
