package producer

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/feed"
	"github.com/lastro-ledger/lastro/schema"
)

// leastRows keeps a small page from crossing a long run of unchanged operations a row at a time.
const leastRows = 64

// reading is the feed in one snapshot of the books.
type reading struct {
	view books.FollowerView
	log  schema.Log
	// editions has one more item than losses, which are the positions of the notes of lost records.
	losses   []schema.Position
	editions []uint64
}

func newReading(view *books.View, log schema.Log, version string) (*reading, error) {
	r := &reading{view: books.FollowerView{View: view}, log: log, editions: []uint64{digestOf([]byte(version))}}
	losses, err := r.view.Losses()
	for _, loss := range losses {
		version += loss.ID + loss.Events[0].Detail
		r.losses, r.editions = append(r.losses, loss.Arrivals[0].Position), append(r.editions, digestOf([]byte(version)))
	}
	return r, err
}

// editionAt stands for all that can alter the changes up to a position and leave its frame as it was:
// the version of the program, and a restore that lost, or found again, records before it.
func (r *reading) editionAt(position schema.Position) uint64 {
	before, _ := slices.BinarySearch(r.losses, position+1)
	return r.editions[before]
}

// marked is a change with its cursor, not yet encoded.
type marked struct {
	feed.Change
	cursor cursor
}

// changes yields at most limit changes after a cursor of this edition.
func (r *reading) changes(ctx context.Context, after cursor, limit int) iter.Seq2[*marked, error] {
	return func(yield func(*marked, error) bool) {
		for mark, past := after.ChangeMark, after.past; limit > 0; {
			found, reached, err := r.view.Changes(mark, min(max(limit, leastRows), feed.MaxLimit))
			var told []marked
			if err == nil && len(found) > 0 {
				told, err = r.tell(ctx, found)
			}
			if err != nil {
				yield(nil, err)
				return
			} else if reached == mark {
				return
			}
			for i := range told[:min(len(told), limit)] {
				past = extend(past, &told[i].Change)
				if told[i].cursor.past = past; !yield(&told[i], nil) {
					return
				}
			}
			mark, limit = reached, limit-len(told)
		}
	}
}

// tell describes the books' changes, and leaves out those in which nothing that the feed tells has changed.
func (r *reading) tell(ctx context.Context, found []books.Change) ([]marked, error) {
	type pair struct {
		before, after description
		postings      []feed.Posting
	}
	pairs, sequences := make([]pair, len(found)), make([]uint64, len(found))
	latest := make(map[*books.Operation]*description, len(found))
	var needMetadata []*description
	for i, change := range found {
		p := &pairs[i]
		if earlier := latest[change.Operation]; earlier != nil {
			p.before = *earlier
		} else {
			p.before = describe(change.Operation, change.Position-1)
		}
		p.after, p.postings = describe(change.Operation, change.Position), postingsOf(change.Entries)
		latest[change.Operation], sequences[i] = &p.after, change.Position.Sequence()
		switch {
		case len(p.postings) > 0 || !p.before.equals(&p.after):
			needMetadata = append(needMetadata, &p.after)
		case !slices.Equal(p.before.deliveries, p.after.deliveries):
			needMetadata = append(needMetadata, &p.before, &p.after) // only that can still differ
		}
	}
	frames, err := r.view.Frames(slices.Compact(sequences)...)
	if err = cmp.Or(err, readMetadata(ctx, r.log, needMetadata)); err != nil {
		return nil, err
	}

	told := make([]marked, 0, len(found))
	for i, change := range found {
		p, frame := &pairs[i], frames[change.Position.Sequence()]
		if len(p.postings) == 0 && p.before.equals(&p.after) {
			continue
		}
		told = append(told, marked{
			feed.Change{
				Position: change.Position.String(), Known: frame.Appended, Key: change.Operation.Key,
				Details: p.after.Details, PreviousState: p.before.State, Postings: p.postings,
			},
			cursor{ChangeMark: change.ChangeMark, frame: shorten(frame.Digest), edition: r.editionAt(change.Position)},
		})
	}
	return told, nil
}

// description is an operation at one position.
type description struct {
	feed.Details
	operation ledger.Key
	// deliveries are those that may have its metadata, the likeliest first.
	deliveries []schema.Position
}

func describe(o *books.Operation, position schema.Position) description {
	then, void := o.At(position), false
	if len(then.Events) == 0 {
		then, void = o.LastCounted(position), true
	}
	if len(then.Events) == 0 {
		return description{}
	}
	result := ledger.Settle(then.Operation, nil) // other operations bear on its entries, never on its state
	d := description{
		feed.Details{
			State: result.State, Wallet: result.Wallet.Name, At: result.At, Amount: result.Amount,
			Deadline: result.Deadline, Manual: result.Manual, Names: result.Names,
		},
		o.Key, deliveriesOf(&then, result.State),
	}
	if void {
		d.State = feed.Void
	}
	return d
}

func (d *description) equals(other *description) bool {
	if d.State != other.State {
		return false // as it mostly is, at no cost
	}
	var ours, theirs schema.Packer
	packDetails(&ours, &d.Details)
	packDetails(&theirs, &other.Details)
	return bytes.Equal(ours.Bytes, theirs.Bytes)
}

// deliveriesOf returns the delivery that stands for each step: the state's first, then by precedence, so that no order of arrival matters.
func deliveriesOf(o *books.Operation, state ledger.Step) (positions []schema.Position) {
	var standing []int
	for i := range o.Events {
		event := &o.Events[i]
		switch rival := slices.IndexFunc(standing, func(n int) bool { return o.Events[n].Step == event.Step }); {
		case event.Manual:
		case rival < 0:
			standing = append(standing, i)
		case event.Precedes(&o.Events[standing[rival]]):
			standing[rival] = i
		}
	}
	slices.SortFunc(standing, func(i, j int) int {
		if a, b := &o.Events[i], &o.Events[j]; a.Step == state || b.Step != state && a.Precedes(b) {
			return -1
		}
		return +1
	})
	for _, i := range standing {
		positions = append(positions, o.Arrivals[i].Position)
	}
	return positions
}

// postingsOf leaves out what a record booked and took back itself, as a void does that reaches two deliveries of one operation in turn.
func postingsOf(entries []books.BookedEntry) []feed.Posting {
	kept, count := make([]books.BookedEntry, 0, len(entries)), 0
	for _, entry := range entries {
		if cancelled := slices.IndexFunc(kept, func(earlier books.BookedEntry) bool { return entry.Offsets(&earlier) }); cancelled >= 0 {
			kept, count = slices.Delete(kept, cancelled, cancelled+1), count-len(entry.Postings)
		} else {
			kept, count = append(kept, entry), count+len(entry.Postings)
		}
	}
	postings := make([]feed.Posting, 0, count)
	for _, entry := range kept {
		for _, p := range ledger.InChart(entry.Postings) {
			postings = append(postings, feed.Posting{
				Account: p.Account.FullName(p.Wallet), Amount: p.Amount, Wallet: p.Wallet.Name,
				Movement: entry.Movement, At: entry.At, Booked: entry.Booked, Reversal: entry.Reversal,
			})
		}
	}
	return postings
}
