package audit

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/tree"
	"github.com/lastro-ledger/lastro/schema"
)

// Tally counts signatures by what checking them showed.
type Tally struct{ Valid, Invalid, Unchecked int }

// Findings are what any check of a history shows.
type Findings struct {
	// Checkpoints are unchecked where the root is right but the key that signed it is not at hand, or where a close signed records since lost.
	Checkpoints Tally
	// Losses are those that a person recorded.
	Losses      []schema.Loss
	Differences Differences
}

// namedCheckpoint is a checkpoint to compare with the history.
type namedCheckpoint struct {
	Checkpoint
	// name says which checkpoint it is, in a sentence.
	name string
	// closedAt is the position of the close that holds it, or zero.
	closedAt schema.Position
}

// history is a tree that remembers its head at the positions where checkpoints are expected.
type history struct {
	edge tree.Edge
	// last is the position of the latest leaf.
	last schema.Position
	// heads holds the zero Head for a position until a record is there.
	heads  map[schema.Position]Head
	signed []namedCheckpoint
	keys   []note.Verifier
	Findings
}

func newHistory(keys []note.Verifier) *history {
	return &history{keys: keys, heads: map[schema.Position]Head{0: new(history).head()}}
}

func (h *history) head() Head {
	return Head{Position: h.last, Records: h.edge.Size, Root: h.edge.Root()}
}

// expect asks for the head at a position that is still to come.
func (h *history) expect(position schema.Position) {
	if _, expected := h.heads[position]; !expected {
		h.heads[position] = Head{}
	}
}

// expectCloses spares a second pass, since a close comes after the position of its checkpoint.
func (h *history) expectCloses(decisions []books.Decision) {
	for _, position := range checkpointsIn(decisions) {
		h.expect(position)
	}
}

// checkpointsIn returns the positions that closes signed. One that was undone signed its history all the same.
func checkpointsIn(decisions []books.Decision) (positions []schema.Position) {
	for i := range decisions {
		if closed := decisions[i].Close; closed != nil {
			positions = append(positions, closed.Position)
		}
	}
	return positions
}

func (h *history) add(record *schema.StoredRecord, body tlog.Hash) {
	h.edge.Add(tree.Leaf(record, body), nil)
	h.last = record.Position
	if _, expected := h.heads[record.Position]; expected {
		h.heads[record.Position] = h.head()
	}
	if record.Kind == schema.KindLoss {
		if loss, err := schema.ParseLoss(&record.Record); err == nil && loss.First == record.Position.Sequence() {
			h.Losses = append(h.Losses, loss)
		}
	}
	if record.Kind == schema.KindClose {
		// One that cannot be read closed nothing: the books hold it as an exception.
		if decision, err := schema.ParseDecision(record.Kind, record.Body); err == nil {
			h.addClose(record.Position, decision.Close)
		}
	}
}

// addKept takes a checkpoint that someone kept elsewhere. If there are keys, one must have signed it.
func (h *history) addKept(text string) {
	const name = "the checkpoint given"
	checkpoint, err := OpenCheckpoint(text, h.keys)
	if err != nil {
		h.reject(0, "%s cannot be trusted: %v", name, err)
		return
	}
	if !checkpoint.Trusted && len(h.keys) > 0 {
		h.Differences.add(InCheckpoint, 0, "%s was signed by another key, %s; if that key is this ledger's too, give it with --key", name, checkpoint.Signer)
	}
	h.expect(checkpoint.Position)
	h.signed = append(h.signed, namedCheckpoint{checkpoint, name, 0})
}

// addClose takes the checkpoint in a close's record.
func (h *history) addClose(at schema.Position, closed *schema.Close) {
	name := fmt.Sprintf("the checkpoint in the close of %s", closed.Month)
	checkpoint, err := OpenCheckpoint(closed.Checkpoint, h.keys)
	if err == nil && checkpoint.Position != closed.Position {
		err = fmt.Errorf("it is of position %s, and the figures are of %s", checkpoint.Position, closed.Position)
	}
	if err != nil {
		h.reject(at, "%s cannot be trusted: %v", name, err)
		return
	}
	h.signed = append(h.signed, namedCheckpoint{checkpoint, name, at})
}

// reject counts a checkpoint as invalid, and says why.
func (h *history) reject(position schema.Position, format string, args ...any) {
	h.Checkpoints.Invalid++
	h.Differences.add(InCheckpoint, position, format, args...)
}

// signedBeforeLoss reports whether a close's checkpoint covers records that were lost after it was made. Nothing can bear it out.
func (h *history) signedBeforeLoss(c namedCheckpoint) bool {
	return c.closedAt != 0 && slices.ContainsFunc(h.Losses, func(l schema.Loss) bool {
		return l.First <= c.Position.Sequence() && c.closedAt.Sequence() <= l.LogEnd
	})
}

// settle compares each checkpoint with the history. A root cannot say which record differs, only between which checkpoints.
func (h *history) settle() {
	slices.SortStableFunc(h.signed, func(a, b namedCheckpoint) int { return cmp.Compare(a.Position, b.Position) })
	var agreed schema.Position
	for _, c := range h.signed {
		lost := slices.IndexFunc(h.Losses, func(l schema.Loss) bool { return l.First <= c.Position.Sequence() })
		switch {
		case h.signedBeforeLoss(c):
			h.Checkpoints.Unchecked++
		case lost >= 0 && h.heads[c.Position] != c.Head:
			h.reject(c.Position, "the history is not the one that %s signed: it lacks %s, which %s recorded as lost", c.name, h.Losses[lost], h.Losses[lost].Author)
		case c.Position > h.last:
			h.reject(schema.PositionAt(h.last.Sequence()+1, 0),
				"the records stop at %s, after %d, but %s reached %s, with %d", h.last, h.edge.Size, c.name, c.Position, c.Records)
		case h.heads[c.Position] != c.Head:
			h.reject(c.Position,
				"the history is not the one that %s signed: a record after %s and up to %s was changed, added, removed or moved", c.name, agreed, c.Position)
		case c.Trusted:
			h.Checkpoints.Valid, agreed = h.Checkpoints.Valid+1, c.Position
		default:
			h.Checkpoints.Unchecked++
		}
	}
}
