package reconcile

import (
	"context"
	"errors"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Void disowns deliveries. They stay in the log, and their money leaves the books.
//
// A position stands for every copy of its event, on any channel and whenever it comes, since any one would keep the money booked.
// A void by secret needs From; its To defaults to now.
func (d *Desk) Void(ctx context.Context, by By, asked schema.Void) (Decided, error) {
	return d.decide(ctx, schema.KindVoid, by, func(view *books.View, decided *Decided) (err error) {
		void := asked
		decided.Void = &void
		switch {
		case (void.SecretID == "") == (len(void.Positions) == 0), void.SecretID == "" && (void.Source != "" || void.From != 0 || void.To != 0):
			return Invalid.refuse("bad_void", "name deliveries either by position, or by secret and time")
		case void.SecretID == "":
			err = d.voidCopies(ctx, view, decided)
		default:
			err = d.voidBySecret(ctx, view, decided)
		}
		if err == nil && decided.Disowned == 0 {
			err = NotFound.refuse("nothing_to_void", "that names no delivery that still stands; `lastro explain` shows each one's position and secret")
		}
		return err
	})
}

func standingVoids(view *books.View) (*schema.Voids, error) {
	decisions, err := view.Standing(schema.KindVoid)
	voids := new(schema.Voids)
	for i := range decisions {
		voids.Add(decisions[i].Void)
	}
	return voids, err
}

func (d *Desk) voidBySecret(ctx context.Context, view *books.View, decided *Decided) error {
	void := decided.Void
	if void.To == 0 {
		void.To = d.now()
	}
	if void.From == 0 || void.From > void.To {
		return Invalid.refuse("bad_period", "say from when the secret is not to be trusted, and end after that")
	}
	earlier, err := standingVoids(view)
	if err != nil {
		return err
	}
	var reader schema.PayloadReader
	for record, err := range schema.ReadRecords(ctx, d.Log, 0, view.Position) {
		if err != nil {
			return err
		}
		if void.MayCover(&record) && !earlier.Cover(&record, new(providers.Read(&reader, &record.Record))) {
			decided.Disowned++
		}
	}
	return nil
}

// voidCopies widens a void to every delivery that says the same as one at its positions.
func (d *Desk) voidCopies(ctx context.Context, view *books.View, decided *Decided) error {
	var keys []ledger.Key
	named := map[ledger.Key][]ledger.Event{}
	for _, position := range decided.Void.Positions {
		record, err := schema.ReadRecord(ctx, d.Log, position)
		if errors.Is(err, schema.ErrNoRecord) || err == nil && (record.Kind != schema.KindDelivery || position > view.Position) {
			return NotFound.refuse("unknown_delivery", "the log has no delivery at position %s", position)
		}
		if err != nil {
			return err
		}
		fact := providers.Read(new(schema.PayloadReader), &record.Record)
		keys, named[fact.Key] = append(keys, fact.Key), append(named[fact.Key], fact.Event)
	}
	earlier, err := standingVoids(view)
	if err != nil {
		return err
	}
	void := &schema.Void{Positions: slices.Clone(decided.Void.Positions)}
	decided.Void = void
	for _, key := range distinct(keys) {
		if err := d.voidEvents(ctx, view, key, named[key], earlier, decided); err != nil {
			return err
		}
	}
	slices.Sort(void.Positions)
	void.Positions, void.Events = slices.Compact(void.Positions), distinct(void.Events)
	return nil
}

// voidEvents adds the copies of some of an operation's events, and notes the deliveries that would still book its money.
func (d *Desk) voidEvents(ctx context.Context, view *books.View, key ledger.Key, named []ledger.Event, earlier *schema.Voids, decided *Decided) error {
	found, err := view.Find(key.ID)
	if err != nil {
		return err
	}
	positions, err := view.Deliveries(slices.DeleteFunc(found, func(o books.Operation) bool { return o.Key != key })...)
	if err != nil {
		return err
	}
	slices.Sort(positions)
	void, rest := decided.Void, ledger.Operation{Key: key}
	var others []schema.Position
	for _, position := range positions {
		record, err := schema.ReadRecord(ctx, d.Log, position)
		if err != nil {
			return err
		}
		fact := providers.Read(new(schema.PayloadReader), &record.Record)
		switch {
		case earlier.Cover(&record, &fact):
		case slices.ContainsFunc(named, func(e ledger.Event) bool { return e.Repeats(&fact.Event) }):
			decided.Disowned++
			void.Positions = append(void.Positions, position)
			void.Events = append(void.Events, schema.VoidedEvent{Operation: key, Fingerprint: fact.Event.Fingerprint()})
		default:
			rest.Events, others = append(rest.Events, fact.Event), append(others, position)
		}
	}
	if len(ledger.Settle(rest, nil).Entries) > 0 {
		decided.StillBooked = append(decided.StillBooked, others...)
	}
	return nil
}
