package explain

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Replayed is one record, or one event of a delivery that has several, and what it did.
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

// Replay yields the records from one position to another, both inclusive, with what some books say that each did.
func Replay(ctx context.Context, log schema.Log, view *books.View, from, to schema.Position) iter.Seq2[Replayed, error] {
	return func(yield func(Replayed, error) bool) {
		if err := replay(ctx, log, view, max(from, 1), min(to, view.Position), yield); err != nil {
			yield(Replayed{}, err)
		}
	}
}

// replay walks the records and their entries side by side, since both are in the order of the log.
func replay(ctx context.Context, log schema.Log, view *books.View, from, to schema.Position, yield func(Replayed, error) bool) error {
	if from > to {
		return nil
	}
	before, err := view.KnownAt(from - 1)
	if err != nil {
		return err
	}
	opening, err := before.Balances(books.Selection{}, 0)
	if err != nil {
		return err
	}
	balances := runningBalances{}
	for _, balance := range opening {
		balances[balance.Wallet] = balance
	}
	nextEntry, stop := iter.Pull2(view.EntriesAfter(from - 1))
	defer stop()
	entry, entryErr, _ := nextEntry() // past the last, its position is zero
	var reader schema.PayloadReader
	for record, err := range schema.ReadRecords(ctx, log, from, to) {
		if err != nil {
			return err
		}
		steps, stepsOf := []Replayed{{StoredRecord: &record}}, map[ledger.Key][]int{}
		if record.Kind == schema.KindDelivery {
			steps = nil
			for i, keyed := range providers.Read(&reader, &record.Record) {
				steps = append(steps, Replayed{StoredRecord: &record, KeyedEvent: keyed})
				stepsOf[keyed.Key] = append(stepsOf[keyed.Key], i)
			}
		}
		record.Body, record.Header = nil, nil // lets the frame's memory go
		// Entries are in the order of the events, and one for another operation goes with the event before it.
		for step := 0; entryErr == nil && entry.Position == record.Position; entry, entryErr, _ = nextEntry() {
			own := stepsOf[entry.Operation]
			if next, _ := slices.BinarySearch(own, step); next < len(own) {
				step = own[next]
			}
			steps[step].Changes = append(steps[step].Changes, balances.book(new(entry))...)
		}
		for _, step := range steps {
			if entryErr != nil || !yield(step, nil) {
				return entryErr
			}
		}
	}
	return nil
}

type runningBalances map[ledger.Wallet]books.Balance

func (b runningBalances) book(entry *books.Entry) (changes []WalletChange) {
	for i, posting := range entry.Postings {
		if wallet := posting.Wallet; !(ledger.Entry{Postings: entry.Postings[:i]}).Touches(wallet) {
			effect, before := entry.EffectOn(wallet), b[wallet]
			b[wallet] = books.Balance{Wallet: wallet, Available: before.Available + effect.Available, Held: before.Held + effect.Held}
			changes = append(changes, WalletChange{entry, effect, b[wallet]})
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
