package projector

import (
	"cmp"
	"context"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// arrive adds a fact from the record at the writer's position. Copies is 0 for one that is already disowned.
func (w *writer) arrive(ctx context.Context, family *family, fact *schema.Fact, copies int) error {
	o, event := w.locate(family, fact)
	switch {
	case event < len(o.Events):
		w.rows.duplicates.add(o.Row, int64(w.position))
	case o.isFull(&fact.Event):
		return w.countSurplus(ctx, family, o, &fact.Event, copies, true)
	default:
		w.indexEvent(o, &fact.Event)
		o.Events, o.Arrivals = append(o.Events, fact.Event), append(o.Arrivals, schema.Arrival{Position: w.position})
	}
	return w.count(ctx, family, o, event, copies)
}

// recount changes how many copies of an earlier fact stand.
func (w *writer) recount(ctx context.Context, fact *schema.Fact, change int) error {
	family, err := w.family(ctx, fact)
	if err != nil {
		return err
	}
	o, event := w.locate(family, fact)
	switch full := o.isFull(&fact.Event); {
	case event == len(o.Events) && full:
		return w.countSurplus(ctx, family, o, &fact.Event, change, false)
	case event == len(o.Events):
		return w.lacking(o)
	case full:
		return cmp.Or(w.count(ctx, family, o, event, change), w.exchange(ctx, family, o, fact.Event.Step))
	}
	return w.count(ctx, family, o, event, change)
}

// locate returns a fact's operation, made if it is new, and the index of its event, or their number if it has not that one.
func (w *writer) locate(family *family, fact *schema.Fact) (*operation, int) {
	o := family.find(fact.Key)
	if o == nil {
		w.lastOperation++
		w.index.addOperation(fact.Key.ID)
		w.addName(fact.Key.ID, w.lastOperation)
		o = new(operation)
		o.Row, o.Key = w.lastOperation, fact.Key
		family.members = append(family.members, o)
	}
	for i := range o.Events {
		if o.Events[i].Digest == fact.Event.Digest {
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
		w.rows.claims.add(o.Kind.Target(event.Original, event.EndToEndID), o.Row)
	}
	// Wallets are charted on arrival, so which ones exist does not depend on which event stands.
	wallet := w.scopeID(o)
	if event.Wallet != o.Scope {
		wallet = w.walletID(o.Wallet(event.Wallet))
	}
	w.nameWallet(wallet, !event.StandIn)
	for _, share := range event.Shares {
		w.nameWallet(w.walletID(o.Wallet(share.Wallet)), !event.StandIn)
	}
}

// count changes an event's standing copies, and books what follows if it thereby starts or stops counting.
func (w *writer) count(ctx context.Context, family *family, o *operation, event, change int) error {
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
	legChanged := o.Kind == ledger.Transfer && !family.hasLegBesides(o, o.Events[event].Step)
	for _, member := range family.members {
		if member == o || legChanged || member.IsTwin(o.Key) {
			w.resettle(family, member)
		}
	}
	w.touch(o)
	for _, standIn := range w.terms.standIns.replacedBy(o.Key, &o.Events[event], arrival.Position) {
		if err := w.recount(ctx, &standIn, -change); err != nil {
			return err
		}
	}
	return nil
}

// resettle appends the difference between what an operation has booked and what its events now call for.
func (w *writer) resettle(family *family, o *operation) {
	result := family.settle(o)
	reverse, post := ledger.Difference(o.entries, result.Entries)
	for _, entry := range reverse {
		w.post(o.Row, entry.Reversed(), true)
	}
	for _, entry := range post {
		w.post(o.Row, entry, false)
	}
	if len(reverse)+len(post) == 0 {
		w.rows.unbookedChanges.add(int64(w.position), o.Row)
	}
	o.entries, o.exceptions, o.holding = result.Entries, result.Exceptions, result.Hold.Open
	w.markChanged(o)
}

// post books an entry in the oldest open month that can take it, and keeps opening balances true.
func (w *writer) post(row int64, entry ledger.Entry, reversal bool) {
	w.addEntry(row, entry, reversal, w.terms.firstOpenDay())
	for _, opening := range w.terms.openingsOf(&entry) {
		if opening.Opening.Includes(entry) {
			w.addEntry(row, opening.Opening.Absorb(entry), false, w.terms.firstOpenDay())
		}
	}
}

// addEntry books an entry on its own day, or on earliest if that is later.
func (w *writer) addEntry(row int64, entry ledger.Entry, reversal bool, earliest ledger.Day) {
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
	booked := max(day, earliest)
	w.lastEntry++
	w.tally.Add(w.lastEntry, day, booked, entry.Movement, reversal, postings)
	w.openingDays.add(day, &entry, postings)
	w.rows.entries.add(w.lastEntry, row, int64(w.position), int64(entry.At), int64(booked), string(entry.Movement), reversal,
		string(books.AppendPostings(make([]byte, 0, 128), postings)))
}
