package producer

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/feed"
	"github.com/lastro-ledger/lastro/schema"
)

// cursorFormat leads every cursor. Consumers keep cursors for years, so a new format must still read this one.
const cursorFormat = 1

// cursor is what a feed.Cursor holds. The zero cursor is the start.
type cursor struct {
	books.ChangeMark
	// frame is from the digest of the log's frame at the position. It tells this log from any other.
	frame uint64
	// edition stands for what the mark depends on besides: see reading.editionAt.
	edition uint64
	// past is a running digest of every change up to here. It alone means anything in another edition.
	past uint64
}

func (c cursor) encode() feed.Cursor {
	if c == (cursor{}) {
		return ""
	}
	w := schema.Packer{Bytes: make([]byte, 0, 64)}
	for _, number := range [...]uint64{cursorFormat, uint64(c.Position), uint64(c.Entry), uint64(c.Row), c.frame, c.edition, c.past} {
		w.Uint(number)
	}
	return feed.Cursor(base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(w.Bytes, crc32.ChecksumIEEE(w.Bytes))))
}

func parseCursor(text feed.Cursor) (c cursor, err error) {
	if text == "" {
		return c, nil
	}
	packed, _ := base64.RawURLEncoding.DecodeString(string(text))
	r := schema.NewUnpacker(packed)
	r.Uint()
	c = cursor{books.ChangeMark{Position: schema.Position(r.Uint()), Entry: int64(r.Uint()), Row: int64(r.Uint())}, r.Uint(), r.Uint(), r.Uint()}
	// Writing it again checks the format, the length and the checksum at once.
	if c.encode() != text || c.Position.Sequence() == 0 || c.Position > math.MaxInt64 {
		return cursor{}, feed.ErrBadCursor
	}
	return c, nil
}

// shorten keeps 56 bits of a digest, which fill eight bytes of a cursor.
func shorten(digest []byte) uint64 {
	var first [8]byte
	copy(first[1:], digest)
	return binary.BigEndian.Uint64(first[:])
}

func digestOf(content []byte) uint64 {
	sum := sha256.Sum256(content)
	return shorten(sum[:])
}

// extend returns the digest of a past followed by one more change. It names each field, so that adding one to
// the feed refuses nobody's cursor. Change what it takes in, and every consumer must start again.
func extend(past uint64, change *feed.Change) uint64 {
	w := schema.Packer{Bytes: make([]byte, 0, 1024)}
	w.Uint(past)
	for _, text := range [...]string{change.Position, change.Source, string(change.Environment), string(change.Kind), change.Scope, change.ID} {
		w.Text(text)
	}
	packDetails(&w, &change.Details)
	for _, p := range change.Postings {
		w.Text(p.Account)
		w.Text(p.Wallet)
		w.Text(string(p.Movement))
		for _, number := range [...]int64{int64(p.Amount), int64(p.At), int64(p.Booked), bit(p.Reversal)} {
			w.Int(number)
		}
	}
	return digestOf(w.Bytes)
}

func packDetails(w *schema.Packer, d *feed.Details) {
	for _, text := range [...]string{string(d.State), d.Wallet, d.EndToEndID, d.Reference, d.Original} {
		w.Text(text)
	}
	for _, number := range [...]int64{int64(d.At), int64(d.Amount), int64(d.Deadline), bit(d.Manual), bit(d.MetadataTooLarge)} {
		w.Int(number)
	}
	w.Blob(d.Metadata)
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
