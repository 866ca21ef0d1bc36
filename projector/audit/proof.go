package audit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/tree"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Prove writes an inclusion proof for the deliveries of one Pix, and for nothing else, against the log
// as far as a position; zero is the log's end. The reference is an id, or the position of one delivery.
// A body is proved whole, so it returns how many other operations the proof shows.
func (s Signer) Prove(ctx context.Context, to io.Writer, reference string, last schema.Position) (others int, _ error) {
	view, err := s.View(ctx)
	if err != nil {
		return 0, err
	}
	defer view.Close()
	if last == 0 {
		last = view.Position
	}
	key, positions, err := positionsOfPix(view, reference)
	if err == nil && key != (ledger.Key{}) {
		positions, others, err = s.fewestOthers(ctx, key, slices.DeleteFunc(positions, func(p schema.Position) bool { return p > last }))
	}
	if err != nil {
		return 0, err
	}

	stored, head, err := s.headAt(ctx, view, last)
	if err != nil {
		return 0, err
	}
	var leaves []leaf
	for _, position := range positions {
		for record, err := range schema.ReadRecords(ctx, s.Log, position, min(position, last)) {
			// A person's record can name many operations, so only deliveries are proved.
			if err == nil && record.Kind == schema.KindDelivery {
				leaves = append(leaves, leaf{})
				leaves[len(leaves)-1], err = stored.prove(&record, head)
			}
			if err != nil {
				return 0, err
			}
		}
	}
	if leaves == nil {
		return 0, fmt.Errorf("the log has no delivery of %q up to position %s", reference, last)
	}
	file, err := newSealer(to, title{Format: proofFormat, Books: books.Version()})
	for i := 0; i < len(leaves) && err == nil; i++ {
		err = file.lines.Encode(leaves[i])
	}
	if err != nil {
		return 0, err
	}
	return others, file.seal(s, head)
}

// fewestOthers keeps the deliveries of an operation that hold no other, and of the rest only the smallest for each thing that those do not say.
// It returns how many other operations that shows.
func (s Signer) fewestOthers(ctx context.Context, key ledger.Key, positions []schema.Position) (kept []schema.Position, _ int, _ error) {
	type delivery struct {
		position    schema.Position
		own, others []schema.KeyedEvent
	}
	var all []delivery
	for _, position := range slices.Compact(slices.Sorted(slices.Values(positions))) {
		record, err := schema.ReadRecord(ctx, s.Log, position)
		if err != nil {
			return nil, 0, err
		}
		events, isOwn := providers.Read(new(schema.PayloadReader), &record.Record), func(keyed schema.KeyedEvent) bool { return keyed.Key == key }
		own := slices.DeleteFunc(slices.Clone(events), func(keyed schema.KeyedEvent) bool { return !isOwn(keyed) })
		all = append(all, delivery{position, own, slices.DeleteFunc(events, isOwn)})
	}
	slices.SortStableFunc(all, func(a, b delivery) int { return cmp.Compare(len(a.others), len(b.others)) })
	var said []schema.KeyedEvent
	isNews := func(keyed schema.KeyedEvent) bool {
		return !slices.ContainsFunc(said, func(earlier schema.KeyedEvent) bool { return earlier.Event.Repeats(&keyed.Event) })
	}
	shown := map[ledger.Key]bool{}
	for _, d := range all {
		if len(d.others) > 0 && !slices.ContainsFunc(d.own, isNews) {
			continue
		}
		kept, said = append(kept, d.position), append(said, d.own...)
		for _, other := range d.others {
			shown[other.Key] = true
		}
	}
	slices.Sort(kept)
	return kept, len(shown), nil
}

// positionsOfPix refuses a reference that several Pix share, since a proof is of one. A position has no key.
func positionsOfPix(view *books.View, reference string) (key ledger.Key, _ []schema.Position, _ error) {
	resolved, err := view.Resolve(reference)
	if err != nil {
		return key, nil, err
	}
	found := resolved.Best
	// A refund or dispute may carry its payment's names; they still mean the payment.
	if slices.ContainsFunc(found, func(o books.Operation) bool { return o.Kind.IsOriginal() }) {
		found = slices.DeleteFunc(found, func(o books.Operation) bool { return !o.Kind.IsOriginal() })
	}
	switch position, notPosition := schema.ParsePosition(reference); {
	case len(found) == 1:
		positions, err := view.Deliveries(found[0])
		return found[0].Key, positions, err
	case len(found) > 1:
		return key, nil, fmt.Errorf("%d operations have the reference %q, and a proof is of one; `lastro explain` lists them: give one's id, or a delivery's position",
			len(found), reference)
	case notPosition == nil:
		return key, []schema.Position{position}, nil
	}
	return key, nil, fmt.Errorf("no operation has the id, end-to-end id or order reference %q", reference)
}

// Proof is what a proof file shows.
type Proof struct {
	Checkpoint
	// Deliveries is empty unless there are no differences.
	Deliveries  []ProvedDelivery
	Differences Differences
}

// ProvedDelivery is a delivery that is in the log, and one of its events.
type ProvedDelivery struct {
	*schema.StoredRecord
	schema.KeyedEvent
	Counterpart schema.Counterpart
}

// CheckProof checks a file that Prove wrote. Each kept checkpoint must be of the very history that the proof is against.
func CheckProof(ctx context.Context, file *os.File, keys []note.Verifier, kept []string) (proof Proof, err error) {
	var deliveries []ProvedDelivery
	opened, err := unseal(file, keys, proofFormat)
	if err == nil {
		proof.Checkpoint = opened.Checkpoint
		err = opened.each(ctx, func(l *leaf, record *schema.StoredRecord, body tlog.Hash) error {
			if l.Withheld != nil || tlog.CheckRecord(l.Path, opened.Records, opened.Root, l.Index, tree.Leaf(record, body)) != nil {
				return &flawError{l.Position, "the record's path does not lead to the signed root"}
			}
			particulars := providers.ParticularsOf(new(schema.PayloadReader), &record.Record)
			for _, keyed := range providers.Read(new(schema.PayloadReader), &record.Record) {
				deliveries = append(deliveries, ProvedDelivery{record, keyed, particulars.Counterpart(keyed.Key)})
			}
			return nil
		})
	}
	if err == nil && deliveries == nil {
		err = &flawError{Detail: "the file holds no record"}
	}
	for i := 0; i < len(kept) && err == nil; i++ {
		err = sameHistory(kept[i], keys, proof.Head)
	}
	if err == nil {
		proof.Deliveries = deliveries
	}
	err = proof.Differences.addFlaw(err)
	return proof, err
}

func sameHistory(kept string, keys []note.Verifier, proved Head) error {
	checkpoint, err := OpenCheckpoint(kept, keys)
	switch {
	case err != nil:
		return &flawError{Detail: "the checkpoint given cannot be trusted: " + err.Error()}
	case checkpoint.Position != proved.Position:
		return fmt.Errorf("the proof is against position %s and the checkpoint is of %s; ask for one made with `lastro prove --at %[2]s`", proved.Position, checkpoint.Position)
	case checkpoint.Head != proved:
		return &flawError{proved.Position, "the proof is against another history than that of the checkpoint given"}
	}
	return nil
}
