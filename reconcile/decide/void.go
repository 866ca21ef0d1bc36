package decide

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/internal/list"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Voiding asks for a void.
type Voiding struct {
	schema.Void
	// Operation, if set, is the id or reference of the only one to void in the deliveries at Positions.
	Operation string `json:"operation,omitempty"`
}

// Void voids deliveries. They stay in the log, and their money leaves the books.
//
// A position stands for every copy of its events, on any channel and whenever it comes, since any one would keep the money booked.
// Of a delivery with several operations, it leaves out those that only repeat an earlier delivery.
// A void by secret needs From; its To defaults to now.
func (s *Service) Void(ctx context.Context, by By, asked Voiding) (Decided, error) {
	return s.Decide(ctx, schema.KindVoid, by, func(view *books.View, decided *Decided) error {
		earlier, err := activeVoids(view)
		if err != nil {
			return err
		}
		switch bySecret := asked.SecretID != ""; {
		case bySecret == (len(asked.Positions) > 0), bySecret && asked.Operation != "", !bySecret && (asked.Source != "" || asked.From != 0 || asked.To != 0):
			return reconcile.Invalid.Refuse(text.BadVoid)
		case bySecret:
			decided.Void = new(asked.Void)
			err = s.voidBySecret(ctx, view, earlier, decided)
		default:
			err = s.voidByPosition(ctx, view, earlier, asked, decided)
		}
		if err == nil && decided.Voided == 0 {
			err = reconcile.NotFound.RefuseField("position", text.NothingToVoid)
		}
		return err
	})
}

func activeVoids(view *books.View) (*schema.Voids, error) {
	decisions, err := view.ActiveDecisions(schema.KindVoid)
	voids := new(schema.Voids)
	for i := range decisions {
		voids.Add(decisions[i].Void)
	}
	return voids, err
}

func (s *Service) voidBySecret(ctx context.Context, view *books.View, earlier *schema.Voids, decided *Decided) error {
	void := decided.Void
	if void.To == 0 {
		void.To = s.Reconciler.Now()
	}
	if void.From == 0 || void.From > void.To {
		return reconcile.Invalid.Refuse(text.NoVoidPeriod)
	}
	var reader schema.PayloadReader
	for record, err := range schema.ScanRecords(ctx, s.Log, 0, view.Position) {
		if err != nil {
			return err
		}
		stands := func(keyed schema.KeyedEvent) bool { return !earlier.Cover(&record, &keyed) }
		if void.MayCover(&record) && slices.ContainsFunc(providers.Read(&reader, &record.Record), stands) {
			decided.Voided++
		}
	}
	return nil
}

// voidByPosition voids the events named wherever they are, and notes the deliveries that would still book their operations' money.
func (s *Service) voidByPosition(ctx context.Context, view *books.View, earlier *schema.Voids, asked Voiding, decided *Decided) error {
	named := map[ledger.Key][]ledger.Event{}
	for _, position := range asked.Positions {
		events, err := s.eventsToVoid(ctx, view, position, asked.Operation)
		if err != nil {
			return err
		}
		for _, keyed := range events {
			named[keyed.Key] = append(named[keyed.Key], keyed.Event)
		}
	}
	operations, err := view.WithKeys(slices.Collect(maps.Keys(named))...)
	if err != nil {
		return err
	}
	positions, err := view.Deliveries(operations...)
	if err != nil {
		return err
	}
	void := new(schema.Void)
	kept, keptAt := map[ledger.Key][]ledger.Event{}, map[ledger.Key][]schema.Position{}
	var reader schema.PayloadReader
	for _, position := range slices.Compact(slices.Sorted(slices.Values(positions))) {
		record, err := schema.ReadRecord(ctx, s.Log, position)
		if err != nil {
			return err
		}
		events, voided := providers.Read(&reader, &record.Record), 0
		for _, keyed := range events {
			switch key := keyed.Key; {
			case named[key] == nil, earlier.Cover(&record, &keyed):
			case slices.ContainsFunc(named[key], func(e ledger.Event) bool { return e.Repeats(&keyed.Event) }):
				voided++
				void.Events = append(void.Events, schema.VoidedEvent{Operation: key, Fingerprint: keyed.Event.Fingerprint()})
			default:
				kept[key], keptAt[key] = append(kept[key], keyed.Event), append(keptAt[key], position)
			}
		}
		if voided == len(events) {
			void.Positions = append(void.Positions, position)
		} else if voided > 0 {
			void.InPart = append(void.InPart, position)
		}
	}
	for key, events := range kept {
		if len(ledger.Settle(ledger.Operation{Key: key, Events: events}, nil).Entries) > 0 {
			decided.StillBooked = append(decided.StillBooked, keptAt[key]...)
		}
	}
	slices.Sort(decided.StillBooked)
	void.Events, decided.StillBooked = list.Distinct(void.Events), slices.Compact(decided.StillBooked)
	decided.Void, decided.Voided = void, len(void.Positions)+len(void.InPart)
	return nil
}

// eventsToVoid returns those of a delivery's events that a person means by naming it, and perhaps one of its operations.
func (s *Service) eventsToVoid(ctx context.Context, view *books.View, position schema.Position, operation string) ([]schema.KeyedEvent, error) {
	record, err := schema.ReadRecord(ctx, s.Log, position)
	if errors.Is(err, schema.ErrNoRecord) || err == nil && (record.Kind != schema.KindDelivery || position > view.Position) {
		return nil, reconcile.NotFound.RefuseField("position", text.UnknownDelivery(position.String()))
	}
	if err != nil {
		return nil, err
	}
	events := providers.Read(new(schema.PayloadReader), &record.Record)
	if operation != "" {
		events = slices.DeleteFunc(events, func(keyed schema.KeyedEvent) bool {
			return !slices.Contains([]string{keyed.Key.ID, keyed.Key.Qualified(), keyed.Event.EndToEndID, keyed.Event.Reference}, operation)
		})
		if len(events) == 0 {
			err = reconcile.NotFound.RefuseField("operation", text.NotInDelivery(position.String(), operation))
		}
		return events, err
	}
	if len(events) == 1 {
		return events, nil
	}
	keys := make([]ledger.Key, len(events))
	for i := range events {
		keys[i] = events[i].Key
	}
	found, err := view.WithKeys(keys...)
	byKey := map[ledger.Key]*books.Operation{}
	for i := range found {
		byKey[found[i].Key] = &found[i]
	}
	// A refund's callback repeats its Pix, which whoever voids the refund does not mean.
	events = slices.DeleteFunc(events, func(keyed schema.KeyedEvent) bool { return cameBefore(byKey[keyed.Key], &keyed.Event) })
	if err == nil && len(events) == 0 {
		err = reconcile.Conflict.RefuseField("operation", text.OnlyRepeats(position.String()))
	}
	return events, err
}

// cameBefore reports whether an earlier delivery, with another body, said the same as an event.
func cameBefore(operation *books.Operation, event *ledger.Event) bool {
	if operation == nil {
		return false
	}
	own := slices.IndexFunc(operation.Events, func(e ledger.Event) bool { return e.Digest == event.Digest })
	for i := range max(own, 0) {
		if e := &operation.Events[i]; !e.Manual && operation.Arrivals[i].Position < operation.Arrivals[own].Position && e.Repeats(event) {
			return true
		}
	}
	return false
}
