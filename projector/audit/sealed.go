package audit

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"

	"github.com/goccy/go-json"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// A sealed file is lines of JSON, the first of which is its title, then sealMark, then a
// checkpoint with one more line: the SHA-256 of every byte before the checkpoint.
const (
	sealMark = "-- seal --\n"
	// maxLineBytes fits a record as large as a frame, in base64.
	maxLineBytes = 2 * schema.MaxFrameBytes
)

// The formats of sealed files.
const (
	auditFormat = "lastro audit 1"
	proofFormat = "lastro proof 1"
)

// title is a sealed file's first line.
type title struct {
	Format string `json:"format"`
	// Books is the version of the rules under which the file was written.
	Books string `json:"books"`
	// Closes are the positions of the checkpoints that an audit file's closes hold.
	Closes []schema.Position `json:"closes,omitempty"`
}

// leaf is a record in a sealed file. It has either its body or the body's digest.
type leaf struct {
	Position schema.Position `json:"position"`
	// Appended is in microseconds since 1970, as the leaf's hash has it.
	Appended int64      `json:"appended"`
	Header   []byte     `json:"header"`
	Body     []byte     `json:"body,omitempty"`
	Withheld *tlog.Hash `json:"withheld,omitempty"`

	// Index and Path are a proof's: the leaf's number in the tree, and its siblings' hashes from the bottom up.
	Index int64            `json:"index,omitempty"`
	Path  tlog.RecordProof `json:"path,omitempty"`
}

func leafOf(record *schema.StoredRecord) leaf {
	return leaf{Position: record.Position, Appended: int64(record.Appended), Header: record.Header, Body: record.Body}
}

// record returns the leaf's record, which has no body if that is withheld, and the body's digest.
func (l *leaf) record() (*schema.StoredRecord, tlog.Hash, error) {
	header, err := schema.ParseHeader(l.Header)
	record := &schema.StoredRecord{Record: header, Position: l.Position, Appended: ledger.Instant(l.Appended), Header: l.Header}
	if err != nil {
		return nil, tlog.Hash{}, &flawError{l.Position, "the record's header cannot be read"}
	}
	if l.Withheld != nil {
		return record, *l.Withheld, nil
	}
	record.Body = l.Body
	return record, bodyDigest(record), nil
}

// flawError says why a sealed file proves nothing.
type flawError struct {
	// Position is zero for a flaw in the file as a whole.
	Position schema.Position
	Detail   string
}

func (e *flawError) Error() string { return e.Detail }

func (d *Differences) addFlaw(err error) error {
	flaw, flawed := errors.AsType[*flawError](err)
	if !flawed {
		return err
	}
	d.add(InFile, flaw.Position, "%s", flaw.Detail)
	return nil
}

// sealer writes a sealed file.
type sealer struct {
	to       io.Writer
	digest   hash.Hash
	buffered *bufio.Writer
	lines    *json.Encoder
}

func newSealer(to io.Writer, first title) (*sealer, error) {
	s := &sealer{to: to, digest: sha256.New()}
	s.buffered = bufio.NewWriterSize(io.MultiWriter(to, s.digest), 256<<10)
	s.lines = json.NewEncoder(s.buffered)
	return s, s.lines.Encode(first)
}

func (s *sealer) seal(signer Signer, head Head) error {
	_, _ = s.buffered.WriteString(sealMark) // Flush reports it
	if err := s.buffered.Flush(); err != nil {
		return err
	}
	checkpoint, err := signer.sign(head, digestLine(s.digest))
	if err == nil {
		_, err = io.WriteString(s.to, checkpoint)
	}
	return err
}

func digestLine(digest hash.Hash) string { return fmt.Sprintf("file %x\n", digest.Sum(nil)) }

// sealed is a file whose seal has been checked, with its title read.
type sealed struct {
	Checkpoint
	title
	lines *bufio.Scanner
}

// unseal checks a file's seal, with one of the keys, before anything in it is parsed. The error may be a *flawError.
func unseal(file *os.File, keys []note.Verifier, format string) (*sealed, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tail := make([]byte, min(info.Size(), maxNoteBytes))
	if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
		return nil, err
	}
	_, seal, marked := bytes.Cut(tail, []byte("\n"+sealMark))
	if !marked {
		return nil, &flawError{Detail: "the file does not end in a seal: it was cut short or changed, or Lastro did not write it"}
	}
	checkpoint, err := OpenCheckpoint(string(seal), keys)
	if err != nil {
		return nil, &flawError{Detail: "the file's seal cannot be trusted: " + err.Error()}
	}
	if !checkpoint.Trusted {
		return nil, &flawError{Detail: "the file was not sealed by the key given"}
	}
	covered, digest := info.Size()-int64(len(seal)), sha256.New()
	if _, err := io.Copy(digest, io.NewSectionReader(file, 0, covered)); err != nil {
		return nil, err
	}
	if digestLine(digest) != checkpoint.moreLines {
		return nil, &flawError{Detail: "the file was changed after it was sealed"}
	}

	s := &sealed{Checkpoint: checkpoint, lines: bufio.NewScanner(io.NewSectionReader(file, 0, covered-int64(len(sealMark))))}
	s.lines.Buffer(make([]byte, 256<<10), maxLineBytes)
	if !s.lines.Scan() || json.Unmarshal(s.lines.Bytes(), &s.title) != nil || s.Format != format {
		return nil, fmt.Errorf("%s is sealed, but its format is %q, not %q", file.Name(), s.Format, format)
	}
	return s, nil
}

// each gives the file's leaves to use, in order.
func (s *sealed) each(ctx context.Context, use func(*leaf, *schema.StoredRecord, tlog.Hash) error) error {
	for number := 2; s.lines.Scan() && ctx.Err() == nil; number++ {
		var l leaf
		if json.Unmarshal(s.lines.Bytes(), &l) != nil {
			return &flawError{Detail: fmt.Sprintf("line %d is not a record", number)}
		}
		record, digest, err := l.record()
		if err == nil {
			err = use(&l, record, digest)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(ctx.Err(), s.lines.Err())
}
