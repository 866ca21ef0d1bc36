package explain

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sort"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// recordsPerPage is how many records' entries are fetched together.
const recordsPerPage = 4096

// Replayed is one record and what it did.
type Replayed struct {
	*schema.StoredRecord
	// KeyedEvent is what a delivery says.
	schema.KeyedEvent
	Changes []WalletChange
}

// WalletChange is what one entry did to one wallet.
type WalletChange struct {
	Entry  *books.Entry
	Effect ledger.Effect
	// Balance is the wallet's just after it, counting every record so far.
	Balance books.Balance
}

// Replay builds scratch books from the log alone, and lends the records from one position to another, both inclusive.
func Replay(ctx context.Context, log schema.Log, from, to schema.Position, progress projector.Progress, show func(iter.Seq2[Replayed, error]) error) error {
	end, err := log.End(ctx)
	if err != nil {
		return err
	}
	return projector.WithScratchBooks(ctx, log, min(end, to.Sequence()), progress, nil, func(view *books.View) error {
		return show(func(yield func(Replayed, error) bool) {
			r := replayer{view: view, yield: yield}
			if err := r.run(ctx, log, max(from, 1), min(to, view.Position)); err != nil && !errors.Is(err, errStopped) {
				yield(Replayed{}, err)
			}
		})
	})
}

var errStopped = errors.New("the reader has had enough")

type replayer struct {
	view     *books.View
	yield    func(Replayed, error) bool
	balances map[ledger.Wallet]books.Balance
	reader   schema.PayloadReader
}

func (r *replayer) run(ctx context.Context, log schema.Log, from, to schema.Position) error {
	if from > to {
		return nil
	}
	before, err := r.view.KnownAt(from - 1)
	if err != nil {
		return err
	}
	opening, err := before.Balances(books.Selection{}, 0)
	if err != nil {
		return err
	}
	r.balances = map[ledger.Wallet]books.Balance{}
	for _, balance := range opening {
		r.balances[balance.Wallet] = balance
	}
	var page []Replayed
	for record, err := range schema.ReadRecords(ctx, log, from, to) {
		if err != nil {
			return err
		}
		replayed := Replayed{StoredRecord: &record}
		if record.Kind == schema.KindDelivery {
			replayed.KeyedEvent = providers.Read(&r.reader, &record.Record)
		}
		record.Body, record.Header = nil, nil // lets the frame's memory go
		if page = append(page, replayed); len(page) == recordsPerPage {
			if err := r.show(page); err != nil {
				return err
			}
			page = page[:0]
		}
	}
	return r.show(page)
}

func (r *replayer) show(page []Replayed) error {
	if len(page) == 0 {
		return nil
	}
	known, err := r.view.KnownAt(page[len(page)-1].Position)
	if err != nil {
		return err
	}
	entries, err := known.EntriesAfter(page[0].Position - 1)
	if err != nil {
		return err
	}
	for _, replayed := range page {
		for ; len(entries) > 0 && entries[0].Position == replayed.Position; entries = entries[1:] {
			replayed.Changes = append(replayed.Changes, r.book(&entries[0])...)
		}
		if !r.yield(replayed, nil) {
			return errStopped
		}
	}
	return nil
}

func (r *replayer) book(entry *books.Entry) (changes []WalletChange) {
	for i, posting := range entry.Postings {
		if wallet := posting.Wallet; !(ledger.Entry{Postings: entry.Postings[:i]}).Touches(wallet) {
			effect, before := entry.EffectOn(wallet), r.balances[wallet]
			r.balances[wallet] = books.Balance{Wallet: wallet, Available: before.Available + effect.Available, Held: before.Held + effect.Held}
			changes = append(changes, WalletChange{entry, effect, r.balances[wallet]})
		}
	}
	return changes
}

// FirstAppended returns the position of the first record appended at or after an instant, or one past the log's end.
func FirstAppended(ctx context.Context, log schema.Log, at ledger.Instant) (schema.Position, error) {
	end, failure := log.End(ctx)
	earlier := sort.Search(int(end), func(i int) bool {
		record, err := schema.ReadRecord(ctx, log, schema.PositionAt(uint64(i)+1, 0))
		if err != nil && failure == nil {
			failure = fmt.Errorf("look for %s in the log: %w", at, err)
		}
		return record.Appended >= at
	})
	return schema.PositionAt(uint64(earlier)+1, 0), failure
}
