package projector

import (
	"context"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// decide applies a person's record.
func (w *writer) decide(ctx context.Context, record *schema.StoredRecord) error {
	if w.terms.decisions[record.ID] != nil {
		return nil // a retried publish
	}
	body, err := schema.ParseDecision(record.Kind, record.Body)
	d := &books.Decision{ID: record.ID, Kind: record.Kind, Position: record.Position, Author: record.Author, At: record.At, Decision: body}
	if err == nil {
		err = w.terms.check(d)
	}
	if err != nil {
		return w.refuse(ctx, record, err)
	}
	w.rows.decisions.add(int64(d.Position), d.ID, string(d.Kind), d.Author, int64(d.At), string(record.Body))

	switch {
	case d.Close != nil:
		return w.closeMonth(ctx, d)
	case d.Undoes != "":
		return w.undo(ctx, d)
	case d.Void != nil:
		err = w.recountVoided(ctx, d, -1)
	case d.Opening != nil:
		err = w.open(ctx, d)
	case d.Match != nil:
		err = w.recountReplaced(ctx, d, -1)
	}
	w.terms.add(d)
	for _, fact := range d.Facts(d.ID) {
		if err == nil {
			_, err = w.add(ctx, fact)
		}
	}
	return err
}

// add brings in a fact of a person's record, and returns its operation's row.
func (w *writer) add(ctx context.Context, fact schema.Fact) (int64, error) {
	family, err := w.family(ctx, &fact)
	if err == nil {
		err = w.arrive(ctx, family, &fact, 1)
	}
	if err != nil {
		return 0, err
	}
	return family.find(fact.Key).Row, nil
}

// note makes the operation that carries a decision's own entries in a source.
func (w *writer) note(ctx context.Context, d *books.Decision, in ledger.Wallet, detail string) (int64, error) {
	fact := schema.Fact{
		Key:   ledger.Key{Source: in.Source, Environment: in.Environment, Kind: ledger.Note, ID: d.ID},
		Event: ledger.Event{Step: ledger.Noted, At: d.At, Detail: detail, StandIn: true},
	}
	family, err := w.family(ctx, &fact)
	if err != nil {
		return 0, err
	}
	if existing := family.find(fact.Key); existing != nil {
		return existing.Row, nil
	}
	return w.add(ctx, fact)
}

// refuse turns a person's record that cannot be applied into an exception.
func (w *writer) refuse(ctx context.Context, record *schema.StoredRecord, cause error) error {
	fact := schema.Fact{
		Key:   ledger.Key{Environment: ledger.Production, ID: record.ID},
		Event: ledger.Event{At: record.At, Digest: schema.Digest(record.Body)},
	}
	_, err := w.add(ctx, fact.Note(ledger.Unreadable, cause.Error()))
	return err
}

func (w *writer) undo(ctx context.Context, d *books.Decision) error {
	undone := w.terms.decisions[d.Undoes]
	// Stand-ins go first, while an opening balance is still there to absorb its holds.
	if err := w.recountStandIns(ctx, undone, -1); err != nil {
		return err
	}
	w.terms.add(d)
	switch {
	case undone.Void != nil:
		return w.recountVoided(ctx, undone, +1)
	case undone.Opening != nil:
		return w.unopen(ctx, undone)
	case undone.Match != nil:
		return w.recountReplaced(ctx, undone, +1)
	}
	return nil
}

func (w *writer) recountStandIns(ctx context.Context, d *books.Decision, change int) error {
	for _, fact := range d.Facts(d.ID) {
		if err := w.recount(ctx, &fact, change); err != nil {
			return err
		}
	}
	return nil
}

// recountReplaced reverses, or restores, the stand-ins that a match replaces.
func (w *writer) recountReplaced(ctx context.Context, match *books.Decision, change int) error {
	for _, id := range match.Match.Replaces {
		replaced := w.terms.decisions[id]
		if replaced == nil || replaced.Position > match.Position || replaced.StandIns == nil {
			continue
		}
		for i, fact := range replaced.Facts(id) {
			if !match.Match.Reverses(&replaced.StandIns[i]) {
				continue
			}
			if err := w.recount(ctx, &fact, change); err != nil {
				return err
			}
		}
	}
	return nil
}

// recountVoided reads again the deliveries so far that only this void covers. The terms must not hold it.
func (w *writer) recountVoided(ctx context.Context, d *books.Decision, change int) error {
	spans := [][2]schema.Position{{0, w.position}}
	if d.Void.SecretID == "" {
		spans = nil
		for _, position := range d.Void.Positions {
			if position < w.position {
				spans = append(spans, [2]schema.Position{position, position})
			}
		}
	}
	var reader schema.PayloadReader
	var items []item
	apply := func() error {
		err := w.inBatch(ctx, items, func(ctx context.Context, voided *item) error { return w.recount(ctx, &voided.fact, change) })
		items = items[:0]
		return err
	}
	for _, span := range spans {
		for record, err := range schema.ReadRecords(ctx, w.log, span[0], span[1]) {
			if err == nil && d.Void.Covers(&record) && !w.terms.disowns(&record) {
				items = append(items, item{StoredRecord: record})
				if items[len(items)-1].decode(&reader); len(items) == batchMessages {
					err = apply()
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return apply()
}

// open books an opening balance. The terms must not hold it yet.
func (w *writer) open(ctx context.Context, d *books.Decision) error {
	opening, wallet := d.Opening, books.Selection(d.Opening.Wallet)
	row, err := w.note(ctx, d, opening.Wallet, "opening balance")
	if err != nil {
		return err
	}
	w.walletID(opening.Wallet)
	view, err := w.currentView(ctx)
	if err != nil {
		return err
	}
	included, err := view.AccountBalances(wallet, opening.At-1)
	if err != nil {
		return err
	}
	day := books.Period{From: opening.At.Day(), To: opening.At.Day()}
	for hold, err := range view.Entries(books.EntryFilter{Wallets: wallet, Days: day, Movement: ledger.HoldPlaced}) {
		if err != nil {
			return err
		}
		if hold.At == opening.At {
			included = append(included, hold.Postings...)
		}
	}
	w.post(row, opening.Entry(included), false)
	return nil
}

// unopen reverses an opening balance's entry together with all that it has absorbed since.
func (w *writer) unopen(ctx context.Context, d *books.Decision) error {
	row, err := w.note(ctx, d, d.Opening.Wallet, "opening balance")
	if err != nil {
		return err
	}
	view, err := w.currentView(ctx)
	if err != nil {
		return err
	}
	totals, err := view.Totals(books.Selection(d.Opening.Wallet), books.Period{})
	var booked ledger.Entry
	for _, total := range totals {
		if total.Movement == ledger.OpeningAsserted {
			booked.Postings = append(booked.Postings, total.Posting)
		}
	}
	w.post(row, d.Opening.Absorb(booked), true)
	return err
}
