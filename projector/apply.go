package projector

import (
	"cmp"
	"context"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// arrive adds an event from the record at the writer's position, with its times shifted, and reports whether its operation lacked it.
// Copies is 0 for one that is already voided.
func (w *writer) arrive(ctx context.Context, bucket *bucket, keyed *schema.KeyedEvent, copies int, shift time.Duration) (isNew bool, _ error) {
	o, event := w.locate(bucket, keyed)
	arrival := schema.Arrival{Position: w.position}
	if isNew = event == len(o.Events); isNew && shift != 0 {
		keyed.Event.Shift(shift)
		arrival.Shifts = []schema.Shift{{Position: w.position, By: shift}}
	}
	switch {
	case !isNew:
		w.rows.duplicates.Add(o.Row, int64(w.position))
	case o.isFull(&keyed.Event):
		return false, w.countSurplus(ctx, bucket, o, &keyed.Event, copies, &arrival)
	default:
		w.indexEvent(o, &keyed.Event)
		o.Events, o.Arrivals = append(o.Events, keyed.Event), append(o.Arrivals, arrival)
	}
	return isNew, w.count(ctx, bucket, o, event, copies)
}

// recount changes how many copies of an earlier event stand.
func (w *writer) recount(ctx context.Context, keyed *schema.KeyedEvent, change int) error {
	bucket, err := w.bucketOf(ctx, keyed.Key.ID)
	if err != nil {
		return err
	}
	o, event := w.locate(bucket, keyed)
	switch full := o.isFull(&keyed.Event); {
	case event == len(o.Events) && full:
		return w.countSurplus(ctx, bucket, o, &keyed.Event, change, nil)
	case event == len(o.Events):
		return w.lacking(o)
	case full:
		return cmp.Or(w.count(ctx, bucket, o, event, change), w.exchange(ctx, bucket, o, keyed.Event.Step))
	}
	return w.count(ctx, bucket, o, event, change)
}

// locate returns an event's operation, made if it is new, and the event's index in it, or len(Events) if it is not there.
func (w *writer) locate(bucket *bucket, keyed *schema.KeyedEvent) (*operation, int) {
	o := bucket.find(keyed.Key)
	if o == nil {
		w.lastOperation++
		w.index.addOperation(keyed.Key.ID, w.lastOperation)
		w.addName(keyed.Key.ID, w.lastOperation)
		o = new(operation)
		o.Row, o.Key = w.lastOperation, keyed.Key
		bucket.members = append(bucket.members, o)
	}
	for i := range o.Events {
		if o.Events[i].Digest == keyed.Event.Digest {
			return o, i
		}
	}
	return o, len(o.Events)
}

// indexEvent notes the names and wallets that a new event gives.
func (w *writer) indexEvent(o *operation, event *ledger.Event) {
	var last ledger.Names
	if n := len(o.Events); n > 0 {
		last = ledger.Names{EndToEndID: o.Events[n-1].EndToEndID, Reference: o.Events[n-1].Reference}
	}
	if event.EndToEndID != last.EndToEndID {
		w.addName(event.EndToEndID, o.Row)
	}
	if event.Reference != last.Reference {
		w.addName(event.Reference, o.Row)
	}
	w.addName(event.Original, o.Row)
	if o.Kind.IsClaim() {
		w.rows.claims.Add(o.Kind.Target(event.Original, event.EndToEndID), o.Row, int64(0))
	} else if o.Kind == ledger.Withdrawal && event.EndToEndID != "" {
		w.rows.claims.Add(event.EndToEndID, o.Row, books.NameKey(event.EndToEndID, o.Row))
	}
	// Wallets are charted on arrival, so which ones exist does not depend on which event stands.
	wallet := w.scopeID(o)
	if event.Wallet != o.Scope {
		wallet = w.walletID(o.Wallet(event.Wallet))
	}
	w.nameWallet(wallet, !event.Manual)
	for _, share := range event.Shares {
		w.nameWallet(w.walletID(o.Wallet(share.Wallet)), !event.Manual)
	}
}

// count changes an event's active copies, and books what follows if it thereby starts or stops counting.
func (w *writer) count(ctx context.Context, bucket *bucket, o *operation, event, change int) error {
	w.markChanged(o)
	arrival := &o.Arrivals[event]
	stood := arrival.Copies > 0
	arrival.Copies += change
	if stood == (arrival.Copies > 0) {
		return nil
	}
	if w.position != arrival.Position {
		arrival.Turns = append(arrival.Turns, w.position)
	}
	legChanged := o.Kind == ledger.Transfer && !bucket.hasLegBesides(o, o.Events[event].Step)
	for _, member := range bucket.members {
		switch {
		case member != o && !legChanged && !member.IsTwin(o.Key), member.unsettled:
		case w.settlingLater:
			member.unsettled, w.unsettled = true, append(w.unsettled, bucketMember{bucket, member})
		default:
			w.resettle(bucket, member)
		}
	}
	w.touch(o)
	replaced, err := w.replacedBy(ctx, o.Key, &o.Events[event], arrival.Position)
	for i := 0; i < len(replaced) && err == nil; i++ {
		err = w.recount(ctx, &replaced[i], -change)
	}
	return err
}

// bucketMember is an operation with those that it is settled with.
type bucketMember struct {
	bucket    *bucket
	operation *operation
}

// changeTogether settles each operation once, after all of a decision's events. Otherwise
// the first line of an adopted split would be booked, only for the second to reverse it.
func (w *writer) changeTogether(events []schema.KeyedEvent, change func(*schema.KeyedEvent) error) error {
	return w.settleOnce(func() (err error) {
		for i := 0; i < len(events) && err == nil; i++ {
			err = change(&events[i])
		}
		return err
	})
}

// settleOnce books only what some changes come to.
func (w *writer) settleOnce(change func() error) error {
	w.settlingLater = true
	err := change()
	for _, member := range w.unsettled {
		member.operation.unsettled = false
		w.resettle(member.bucket, member.operation)
	}
	w.settlingLater, w.unsettled = false, nil
	return err
}

// resettle appends the difference between what an operation has booked and what its events now call for.
func (w *writer) resettle(bucket *bucket, o *operation) {
	result := bucket.settle(o)
	reverse, post := ledger.Difference(o.entries, result.Entries)
	for _, entry := range reverse {
		w.post(o.Row, o.ID, entry.Reversed(), true)
	}
	for _, entry := range post {
		w.post(o.Row, o.ID, entry, false)
	}
	if len(reverse)+len(post) == 0 {
		w.rows.unbookedChanges.Add(int64(w.position), o.Row)
	}
	o.entries, o.exceptions, o.holding = result.Entries, result.Exceptions, result.Hold.Open
	w.markChanged(o)
}

// post books an entry of the operation with that row and id, and keeps opening balances true.
func (w *writer) post(row int64, id string, entry ledger.Entry, reversal bool) {
	w.book(row, id, entry, reversal)
	for _, opening := range w.active.openingsOf(&entry) {
		if opening.Opening.Includes(entry) {
			w.book(row, id, opening.Opening.Absorb(entry), false)
		}
	}
}

// book puts a plain entry in the oldest open month that can take it, as the money of its wallets' owners on that day.
func (w *writer) book(row int64, id string, entry ledger.Entry, reversal bool) {
	booked := max(entry.At.Day(), w.active.firstOpenDay())
	w.addEntry(row, w.active.owners.Attribute(entry, booked, id), reversal, booked)
}

// addEntry writes an entry, and what later changes of owner must add for it.
func (w *writer) addEntry(row int64, entry ledger.Entry, reversal bool, booked ledger.Day) {
	w.writeEntry(row, entry, reversal, booked)
	w.reclassifyLater(row, &entry, booked)
}

func (w *writer) writeEntry(row int64, entry ledger.Entry, reversal bool, booked ledger.Day) {
	if len(entry.Postings) == 0 {
		return
	}
	postings := make([]books.RawPosting, 0, 8)
	var wallet int64
	for i, posting := range entry.Postings {
		if i == 0 || posting.Wallet != entry.Postings[i-1].Wallet {
			wallet = w.walletID(posting.Wallet)
		}
		postings = append(postings, books.RawPosting{Wallet: wallet, Account: w.accountID(posting.Account), Amount: posting.Amount})
	}
	day := entry.At.Day()
	w.lastEntry++
	w.tally.Add(w.lastEntry, day, booked, entry.Movement, reversal, postings)
	w.openingDays.add(day, &entry, postings)
	w.rows.entries.Add(w.lastEntry, row, int64(w.position), int64(entry.At), int64(booked), string(entry.Movement), reversal,
		string(books.AppendPostings(make([]byte, 0, 128), postings)))
}
