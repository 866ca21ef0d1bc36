package reconcile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Void disowns deliveries, and returns how many it covers so far. They stay in the log, and their money leaves the books.
//
// A position stands for every copy of its delivery, since any one would keep the money booked.
// A void by secret needs From; its To defaults to now.
func (d *Desk) Void(ctx context.Context, by By, void schema.Void) (decision books.Decision, covered int, err error) {
	decision, err = d.decide(ctx, schema.KindVoid, by, func(view *books.View) (_ schema.Decision, err error) {
		var whole schema.Void
		whole, covered, err = d.PreviewVoid(ctx, view, void)
		return schema.Decision{Void: &whole}, err
	})
	return decision, covered, err
}

// PreviewVoid returns the void that Void would record, and how many deliveries it would newly disown.
func (d *Desk) PreviewVoid(ctx context.Context, view *books.View, void schema.Void) (_ schema.Void, covered int, err error) {
	earlier, err := view.Standing(schema.KindVoid)
	if err != nil {
		return void, 0, err
	}
	count := func(record *schema.StoredRecord) {
		if void.Covers(record) && !slices.ContainsFunc(earlier, func(other books.Decision) bool { return other.Void.Covers(record) }) {
			covered++
		}
	}
	switch {
	case (void.SecretID == "") == (len(void.Positions) == 0), void.SecretID == "" && (void.Source != "" || void.From != 0 || void.To != 0):
		return void, 0, Invalid.refuse("bad_void", "name deliveries either by position, or by secret and time")
	case void.SecretID == "":
		var deliveries []schema.StoredRecord
		deliveries, err = d.copiesOf(ctx, view, void.Positions)
		void.Positions = nil
		for i := range deliveries {
			void.Positions = append(void.Positions, deliveries[i].Position)
			count(&deliveries[i])
		}
	default:
		if void.To == 0 {
			void.To = d.now()
		}
		if void.From == 0 || void.From > void.To {
			return void, 0, Invalid.refuse("bad_period", "say from when the secret is not to be trusted, and end after that")
		}
		for record, err := range schema.ReadRecords(ctx, d.Log, 0, view.Position) {
			if err != nil {
				return void, 0, err
			}
			count(&record)
		}
	}
	if err == nil && covered == 0 {
		err = NotFound.refuse("nothing_to_void", "that names no delivery that still stands; `lastro explain` shows each one's position and secret")
	}
	return void, covered, err
}

// copiesOf returns, in order, the deliveries at some positions and all others with the same body under the same source.
func (d *Desk) copiesOf(ctx context.Context, view *books.View, positions []schema.Position) ([]schema.StoredRecord, error) {
	copies := map[schema.Position]schema.StoredRecord{}
	for _, position := range positions {
		named, err := schema.ReadRecord(ctx, d.Log, position)
		if errors.Is(err, schema.ErrNoRecord) || err == nil && named.Kind != schema.KindDelivery {
			return nil, NotFound.refuse("unknown_delivery", "the log has no delivery at position %s", position)
		}
		if err != nil {
			return nil, err
		}
		copies[position] = named
		others, err := siblings(view, &named)
		if err != nil {
			return nil, err
		}
		for _, other := range others {
			record, err := schema.ReadRecord(ctx, d.Log, other)
			if err != nil {
				return nil, err
			}
			if bytes.Equal(record.Body, named.Body) {
				copies[other] = record
			}
		}
	}
	return slices.SortedFunc(maps.Values(copies), func(a, b schema.StoredRecord) int { return cmp.Compare(a.Position, b.Position) }), nil
}

// siblings returns the positions of all that a delivery's operation has received.
func siblings(view *books.View, delivery *schema.StoredRecord) ([]schema.Position, error) {
	key := providers.Read(new(schema.PayloadReader), &delivery.Record).Key
	found, err := view.Find(key.ID)
	i := slices.IndexFunc(found, func(o books.Operation) bool { return o.Key == key })
	if i < 0 {
		return nil, err
	}
	positions, err := view.Duplicates(found[i].Row)
	for _, arrival := range found[i].Arrivals {
		positions = append(positions, arrival.Position)
	}
	return positions, err
}
