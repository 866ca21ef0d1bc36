package audit

import (
	"encoding/base64"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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
