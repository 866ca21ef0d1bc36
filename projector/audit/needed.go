package audit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// operationsPerQuery bounds how many operations are in memory at once.
const operationsPerQuery = 2000

// needs are the deliveries without which a close's figures would come out otherwise.
// An operation's entries depend on all of its events, whenever they came, so it is needed whole or not at all.
type needs struct {
	view *books.View
	*closing
	// everything is set if the figures include a restatement, which only the whole history can reproduce.
	everything bool
	rows       map[int64]bool
	// queue holds the rows whose deliveries and same-id operations are still to be added.
	queue     []int64
	positions []schema.Position
	// awaiting has the adopted lines that await a webhook, by their operation.
	awaiting map[ledger.Key][]*schema.ManualEvent
}

func (n *needs) has(record *schema.StoredRecord) bool {
	_, listed := slices.BinarySearch(n.positions, record.Position)
	return listed || n.everything && record.Kind == schema.KindDelivery
}

func neededFor(ctx context.Context, log schema.Log, view *books.View, c *closing) (*needs, error) {
	then, err := view.KnownAt(c.Close.Position)
	if err != nil {
		return nil, err
	}
	n := &needs{view: then, closing: c, rows: map[int64]bool{}, awaiting: map[ledger.Key][]*schema.ManualEvent{}}
	if err := n.addEntries(books.EntryFilter{Booked: c.days()}); err != nil {
		return nil, err
	}
	notes, err := restatements(then)
	if err != nil {
		return nil, err
	}
	n.everything = slices.ContainsFunc(notes, func(row int64) bool { return n.rows[row] })
	if err := cmp.Or(n.addDecided(), n.addReclassified()); err != nil {
		return nil, err
	}
	if err := n.drain(); err != nil {
		return nil, err
	}
	return n, n.addShown(ctx, log)
}

// addShown adds the operations of the deliveries that are shown although they booked nothing in these days, and all those of
// a delivery that is shown for one of them. Alone, the duplicate of an old payment would look like a late one.
func (n *needs) addShown(ctx context.Context, log schema.Log) error {
	var ids []string
	var reader schema.PayloadReader
	batches := map[schema.Position][]string{}
	for record, err := range schema.ScanRecords(ctx, log, 0, n.Close.Position) {
		if err != nil {
			return err
		}
		shown := n.mustShow(&record)
		if record.Kind != schema.KindDelivery || !providers.Batches(&record.Record) && (!shown || n.has(&record)) {
			continue
		}
		var own []string
		for _, keyed := range providers.Read(&reader, &record.Record) {
			own = append(own, keyed.Key.ID)
		}
		if shown && !n.has(&record) {
			ids = append(ids, own...)
		} else if len(own) > 1 {
			batches[record.Position] = own
		}
	}
	for first := true; first || ids != nil; first = false {
		if err := cmp.Or(n.addNamed(ids...), n.drain()); err != nil {
			return err
		}
		ids = nil
		for position, own := range batches {
			if _, needed := slices.BinarySearch(n.positions, position); needed {
				ids = append(ids, own...)
				delete(batches, position)
			}
		}
	}
	return nil
}

func (n *needs) addRow(row int64) {
	if !n.rows[row] {
		n.rows[row], n.queue = true, append(n.queue, row)
	}
}

// addEntries adds the operations that have an entry which the filter picks.
func (n *needs) addEntries(filter books.EntryFilter) error {
	for entry, err := range n.view.Entries(filter) {
		if err != nil {
			return err
		}
		n.addRow(entry.OperationRow)
	}
	return nil
}

func (n *needs) addNamed(names ...string) error {
	for some := range slices.Chunk(names, operationsPerQuery) {
		named, err := n.view.Find(some...)
		if err != nil {
			return err
		}
		for _, operation := range named {
			n.addRow(operation.Row)
		}
	}
	return nil
}

// addDecided adds what decisions need in order to book in these days what they did, even where that was nothing:
// for an opening balance everything dated earlier, and for a manual event the delivery that may have replaced it.
func (n *needs) addDecided() error {
	decisions, err := n.view.Decisions()
	if err != nil {
		return err
	}
	// A decision books in these days if it is dated in them, or if it took or lost effect after the previous close.
	recent := map[string]bool{}
	for _, d := range slices.Backward(decisions) {
		if recent[d.ID] = recent[d.ID] || d.Position > n.previous.Position; recent[d.ID] {
			for _, undone := range d.Undone() {
				recent[undone] = true
			}
			if d.Match != nil {
				for _, replaced := range d.Match.Replaces {
					recent[replaced] = true
				}
			}
		}
	}
	bears := func(d *books.Decision, at ledger.Instant) bool {
		return n.days().Has(at.Day()) || recent[d.ID] && at.Day() <= n.days().To
	}
	var latestOpening ledger.Instant
	for _, d := range decisions {
		for _, opening := range d.AllOpenings() {
			if !bears(&d, opening.At) {
				continue
			}
			latestOpening = max(latestOpening, opening.At)
			earlier := books.EntryFilter{Wallets: books.Selection(opening.Wallet), Days: books.Period{To: opening.At.Day()}}
			if err := n.addEntries(earlier); err != nil {
				return err
			}
		}
	}
	var names []string
	for _, d := range decisions {
		for _, keyed := range d.Events(d.ID) {
			if bears(&d, keyed.Event.At) || keyed.Event.At <= latestOpening {
				names = append(names, keyed.Key.ID, keyed.Event.EndToEndID)
			}
		}
		for i := range d.ManualEvents {
			if manual := &d.ManualEvents[i]; manual.Awaits != nil {
				n.awaiting[manual.Operation] = append(n.awaiting[manual.Operation], manual)
			}
		}
	}
	return n.addNamed(names...)
}

// addReclassified adds the whole past of each wallet that changes owner in these days, since its balance is what the change moves.
// A change that was taken back counts too: its entries come to nothing, but the file lists them.
func (n *needs) addReclassified() error {
	decisions, err := n.view.Decisions()
	owners, days, changing := books.NewOwners(), n.days(), map[ledger.Wallet]bool{}
	noteChanges := func(d *books.Decision) {
		if d.WalletSetting == nil {
			return
		}
		for _, wallet := range n.view.Wallets(books.Selection(d.WalletSetting.Wallet)) {
			if slices.ContainsFunc(owners.Turns(wallet, days.From), func(day ledger.Day) bool { return days.Has(day) && owners.Change(wallet, day) != 0 }) {
				changing[wallet] = true
			}
		}
	}
	books.Replay(decisions, func(d *books.Decision) {
		owners.Add(d)
		noteChanges(d)
	}, func(undone, _ *books.Decision) {
		owners.Withdraw(undone)
		noteChanges(undone)
	})
	if len(changing) == 0 {
		return err
	}
	for entry, err := range n.view.Entries(books.EntryFilter{Booked: books.Period{To: days.To}}) {
		if err != nil {
			return err
		}
		if slices.ContainsFunc(entry.Postings, func(p ledger.Posting) bool { return changing[p.Wallet] }) {
			n.addRow(entry.OperationRow)
		}
	}
	return nil
}

// addAwaited adds the operations whose deliveries may have replaced these manual events with no name in common.
func (n *needs) addAwaited(manualEvents []*schema.ManualEvent) error {
	if len(manualEvents) == 0 {
		return nil
	}
	days, byAmount := books.Period{From: math.MaxInt32}, map[ledger.Money][]*schema.ManualEvent{}
	for _, s := range manualEvents {
		days = books.Period{From: min(days.From, s.Awaits.From.Day()), To: max(days.To, s.Awaits.To.Day())}
		byAmount[s.Awaits.Amount] = append(byAmount[s.Awaits.Amount], s)
	}
	for entry, err := range n.view.Entries(books.EntryFilter{Days: days}) {
		if err != nil {
			return err
		}
		if n.rows[entry.OperationRow] {
			continue
		}
		for _, event := range entry.Move().Operation.Events {
			for _, line := range event.Lines(entry.Operation) {
				if slices.ContainsFunc(byAmount[line.Amount], func(s *schema.ManualEvent) bool { return s.Fits(entry.Operation, &event, line) }) {
					n.addRow(entry.OperationRow)
				}
			}
		}
	}
	return nil
}

// drain lists the deliveries of the operations added so far, and of those bound to them.
func (n *needs) drain() error {
	var awaiting []*schema.ManualEvent
	for len(n.queue) > 0 {
		rows := n.queue[:min(len(n.queue), operationsPerQuery)]
		n.queue = n.queue[len(rows):]
		operations, err := n.view.Operations(rows)
		if err != nil {
			return err
		}
		positions, err := n.view.Deliveries(operations...)
		if err != nil {
			return err
		}
		n.positions = append(n.positions, positions...)
		for _, operation := range operations {
			awaiting = append(awaiting, n.awaiting[operation.Key]...)
		}
		if err = n.addNamed(boundNames(operations)...); err == nil && len(n.queue) == 0 {
			err, awaiting = n.addAwaited(awaiting), nil
		}
		if err != nil {
			return err
		}
	}
	slices.Sort(n.positions)
	return nil
}

// boundNames returns the names of the operations that are booked together with these:
// a transfer's other leg, and whatever may replace a manual event.
func boundNames(operations []books.Operation) (names []string) {
	for _, operation := range operations {
		for _, event := range operation.Events {
			if event.Manual {
				names = append(names, operation.ID, event.EndToEndID)
			} else if operation.Kind == ledger.Transfer {
				names = append(names, operation.ID)
			}
		}
	}
	return names
}
