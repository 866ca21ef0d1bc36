package audit

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// maxNoteBytes is many times the size of a checkpoint or a key.
const maxNoteBytes = 4 << 10

// Head sums up the log's history as far as one record.
type Head struct {
	Position schema.Position `json:"position"`
	Records  int64           `json:"records"`
	Root     tlog.Hash       `json:"root"`
}

// Notary signs what the log holds.
type Notary struct {
	Log  schema.Log
	Keys Keys
	// View returns the books at the log's end, as projector.Projector.View does.
	// They are the witness: nothing is signed for a log that differs from what they saw.
	View func(context.Context) (*books.View, error)
}

// Checkpoint returns the signed root of the log up to and including the record at a position.
func (n Notary) Checkpoint(ctx context.Context, position schema.Position) (string, error) {
	view, err := n.View(ctx)
	if err != nil {
		return "", err
	}
	defer view.Close()
	var history tree
	for record, err := range witnessedRecords(ctx, n.Log, view, position) {
		if err != nil {
			return "", err
		}
		history.add(record, bodyDigest(record), false)
	}
	return n.sign(ctx, history.head(), "")
}

// sign writes a head as a transparency log's checkpoint: origin, size and root, then lines of our own.
func (n Notary) sign(ctx context.Context, head Head, moreLines string) (string, error) {
	signer, err := n.Keys.signer(ctx)
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("%s\n%d\n%s\nposition %s\n%s", signer.Name(), head.Records, head.Root, head.Position, moreLines)
	signed, err := note.Sign(&note.Note{Text: text}, signer)
	return string(signed), err
}

// witnessedRecords yields the records up to a position, and ends with a *schema.DamageError
// at the first message that is not the one from which the books were made.
func witnessedRecords(ctx context.Context, log schema.Log, view *books.View, last schema.Position) iter.Seq2[*schema.StoredRecord, error] {
	return func(yield func(*schema.StoredRecord, error) bool) {
		if last > view.Position {
			yield(nil, fmt.Errorf("position %s: %w", last, schema.ErrNoRecord))
			return
		}
		seen := witness{view: view}
		for message, err := range log.Read(ctx, 1, last.Sequence()) {
			var records []schema.StoredRecord
			if err == nil {
				records, err = message.Records()
			}
			if err == nil {
				err = seen.check(message)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range records {
				if records[i].Position > last || !yield(&records[i], nil) {
					return
				}
			}
		}
	}
}

// witness holds messages, in order from the first, against the digests that the books kept of them.
type witness struct {
	view  *books.View
	ahead []books.Frame
}

func (w *witness) check(message schema.Message) (err error) {
	const framesPerQuery = 1024
	if len(w.ahead) == 0 {
		if w.ahead, err = w.view.Frames(message.Sequence, framesPerQuery); err != nil {
			return err
		}
	}
	if digest := message.Digest(); len(w.ahead) == 0 || !bytes.Equal(w.ahead[0].Digest, digest[:books.FrameDigestBytes]) {
		return &schema.DamageError{Sequence: message.Sequence, Cause: "the message there is not the one from which the books were made"}
	}
	w.ahead = w.ahead[1:]
	return nil
}

// Checkpoint is a head that a ledger signed.
type Checkpoint struct {
	Head
	// Signer is the name of the key that signed it. Trusted is set if that key was one of those given.
	Signer  string `json:"signer"`
	Trusted bool   `json:"-"`

	moreLines string
}

var (
	errNoCheckpoint = errors.New("it is not a checkpoint as `lastro checkpoint` prints it")
	errForged       = errors.New("its signature does not match its text")
)

// OpenCheckpoint reads a checkpoint, and checks its signature if one of the keys made it.
func OpenCheckpoint(text string, keys []note.Verifier) (checkpoint Checkpoint, err error) {
	opened, err := note.Open([]byte(text), keyring(keys))
	if unverified, unknownKey := errors.AsType[*note.UnverifiedNoteError](err); unknownKey {
		opened, err = unverified.Note, nil
	}
	if _, invalid := errors.AsType[*note.InvalidSignatureError](err); invalid {
		return checkpoint, errForged
	}
	if err != nil {
		return checkpoint, errNoCheckpoint
	}
	for _, signature := range opened.Sigs {
		// Base64 has spare bits, which would let a byte change unnoticed.
		if _, err := base64.StdEncoding.Strict().DecodeString(signature.Base64); err != nil {
			return checkpoint, errForged
		}
	}

	lines := strings.SplitN(opened.Text, "\n", 5)
	if len(lines) < 5 {
		return checkpoint, errNoCheckpoint
	}
	checkpoint = Checkpoint{Signer: lines[0], Trusted: len(opened.Sigs) > 0, moreLines: lines[4]}
	var sizeErr, rootErr error
	checkpoint.Records, sizeErr = strconv.ParseInt(lines[1], 10, 64)
	checkpoint.Root, rootErr = tlog.ParseHash(lines[2])
	checkpoint.Position, err = schema.ParsePosition(strings.TrimPrefix(lines[3], "position "))
	if errors.Join(sizeErr, rootErr, err) != nil {
		return Checkpoint{}, errNoCheckpoint
	}
	return checkpoint, nil
}

// keyring is note.VerifierList without its refusal of a key that is given twice.
type keyring []note.Verifier

func (k keyring) Verifier(name string, hash uint32) (note.Verifier, error) {
	for _, key := range k {
		if key.Name() == name && key.KeyHash() == hash {
			return key, nil
		}
	}
	return nil, &note.UnknownVerifierError{Name: name, KeyHash: hash}
}

// ReadNote reads a checkpoint or a key from a file, undoing what an editor or a shell may have done on saving it.
func ReadNote(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxNoteBytes), unicode.BOMOverride(transform.Nop)))
	return strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n")) + "\n", err
}
