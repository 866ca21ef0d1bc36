package audit

import (
	"context"
	"fmt"
	"iter"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Signer signs what the log holds.
type Signer struct {
	Log  schema.Log
	Keys Keys
	// View returns the books at the log's end, as projector.Projector.View does.
	// Nothing is signed for a log that differs from the one they were made from.
	View func(context.Context) (*books.View, error)
	// Progress, if set, follows each pass over the whole log.
	Progress projector.Progress
}

// Checkpoint returns the signed root of the log up to and including the record at a position.
func (s Signer) Checkpoint(ctx context.Context, position schema.Position) (string, error) {
	view, err := s.View(ctx)
	if err != nil {
		return "", err
	}
	defer view.Close()
	_, head, err := s.headAt(ctx, view, position)
	if err != nil {
		return "", err
	}
	return s.sign(head, "")
}

// headAt returns the books' tree, and its head at a position. It fails unless that tree has the history that the last close signed.
func (s Signer) headAt(ctx context.Context, view *books.View, position schema.Position) (stored *storedTree, head Head, err error) {
	closes, err := view.DecisionsOf(schema.KindClose)
	if err != nil {
		return nil, head, err
	}
	if stored, err = openTree(ctx, s.Log, view); err != nil {
		return nil, head, err
	}
	// Each close was checked against the one before it in the same way.
	if len(closes) > 0 {
		last := closes[len(closes)-1].Close
		then, err := stored.headAt(min(last.Position, view.Position))
		if signed, unread := OpenCheckpoint(last.Checkpoint, nil); err == nil && unread == nil && signed.Head != then {
			_, err = s.walk(ctx, view, view.Position, nil) // which passes only if a recorded loss explains it
		}
		if err != nil {
			return nil, head, err
		}
	}
	head, err = stored.headAt(position)
	return stored, head, err
}

// sign writes a head as a transparency log's checkpoint: origin, size and root, then lines of our own.
func (s Signer) sign(head Head, moreLines string) (string, error) {
	key, _, err := s.Keys.pair()
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("%s\n%d\n%s\nposition %s\n%s", key.Name(), head.Records, head.Root, head.Position, moreLines)
	signed, err := note.Sign(&note.Note{Text: text}, key)
	return string(signed), err
}

// walk returns the head of the records up to a position, and shows visit, if set, each one with its body's digest.
// It fails on a log that differs from what the books saw, or from what its own closes signed.
func (s Signer) walk(ctx context.Context, view *books.View, last schema.Position, visit func(*schema.StoredRecord, tlog.Hash) error) (Head, error) {
	closes, err := view.DecisionsOf(schema.KindClose)
	if err != nil {
		return Head{}, err
	}
	h := newHistory(nil)
	h.expectCloses(closes)
	for record, err := range schema.ScanRecords(ctx, checkedLog{s.Log, view}, 0, last) {
		if err == nil {
			digest := bodyDigest(&record)
			if h.add(&record, digest); visit != nil {
				err = visit(&record, digest)
			}
		}
		if err != nil {
			return Head{}, err
		}
		s.Progress.Report(record.Position.Sequence(), last.Sequence())
	}
	for _, c := range h.signed {
		if head, expected := h.heads[c.Position]; expected && head != c.Head && !h.signedBeforeLoss(c) {
			return Head{}, fmt.Errorf("the log is not the one that %s signed; run `lastro verify`", c.name)
		}
	}
	return h.head(), nil
}

// checkedLog is a log that refuses any message from which the books were not made.
type checkedLog struct {
	schema.Log
	view *books.View
}

// Read implements schema.Log.
func (l checkedLog) Read(ctx context.Context, from, to uint64) iter.Seq2[schema.Message, error] {
	return func(yield func(schema.Message, error) bool) {
		digests := digestCheck{view: l.view, last: to}
		for message, err := range l.Log.Read(ctx, from, to) {
			if err == nil {
				err = digests.check(message)
			}
			if !yield(message, err) || err != nil {
				return
			}
		}
	}
}

// digestCheck compares messages, in order and up to the last, with the digests that the books kept of them.
type digestCheck struct {
	view  *books.View
	last  uint64
	ahead []byte
}

func (c *digestCheck) check(message schema.Message) (err error) {
	const framesPerQuery = 4096
	if len(c.ahead) == 0 {
		if c.ahead, err = c.view.FrameDigests(message.Sequence, min(c.last, message.Sequence+framesPerQuery)); err != nil {
			return err
		}
	}
	kept := c.ahead[:min(len(c.ahead), books.FrameDigestBytes)]
	if c.ahead = c.ahead[len(kept):]; !(books.Frame{Digest: kept}).IsOf(message) {
		return &schema.DamageError{Sequence: message.Sequence, Detail: "the message there is not the one from which the books were made"}
	}
	return nil
}
