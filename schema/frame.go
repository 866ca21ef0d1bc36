package schema

import (
	"crypto/sha256"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/lastro-ledger/lastro/ledger"
)

// A frame's format says how its records are compressed.
const (
	// byThemselves suits a frame whose records repeat one another.
	byThemselves = 1
	// byDictionary suits a small one, as nearly all are where deliveries come one at a time.
	byDictionary = 2

	// FormatVersion is the latest.
	FormatVersion = byDictionary
	// smallFrameBytes is the size up to which the dictionary is worth its slower decoder.
	smallFrameBytes = 4 << 10
)

// dictionaryText has the words that deliveries usually do. It is part of the format: never change it.
//
//go:embed frame.dictionary
var dictionaryText []byte

var dictionary = s2.MakeDict(dictionaryText, nil)

const (
	// MaxFrameRecords is the most records that one frame holds.
	MaxFrameRecords = 4096
	// MaxFrameBytes bounds the sum of StoredSize over a frame's records.
	MaxFrameBytes = 4 << 20
	// MaxMessageBytes bounds an encoded frame with its NATS headers: the least max_payload a server needs.
	MaxMessageBytes = MaxFrameBytes + 64<<10

	// A frame is a CRC-32 of the rest, the version, the time appended, and the S2-compressed records.
	versionOffset  = 4
	appendedOffset = versionOffset + 1
	recordsOffset  = appendedOffset + 8
)

// ErrNewerFormat means that a later Lastro wrote the frame.
var ErrNewerFormat = errors.New("written in a newer log format; upgrade Lastro")

// StoredSize returns an upper bound on the record's share of a frame before compression.
func (r *Record) StoredSize() int {
	const lengthsAndTime = 64
	return lengthsAndTime + len(r.Kind) + len(r.ID) + len(r.Author) + len(r.Source) + len(r.Provider) +
		len(r.Environment) + len(r.SecretID) + len(r.Headers) + len(r.Body)
}

// EncodeFrame packs records into the data of one JetStream message. The caller keeps
// within MaxFrameRecords and MaxFrameBytes. The frame carries its own time, so that a
// restored log still says when each record was appended.
func EncodeFrame(appended ledger.Instant, records []Record) []byte {
	size := 0
	for i := range records {
		size += records[i].StoredSize()
	}
	plain := Packer{Bytes: make([]byte, 0, size)}
	plain.Uint(uint64(len(records)))
	var header []byte
	for i := range records {
		header = records[i].appendHeader(header[:0])
		plain.Blob(header)
		plain.Blob(records[i].Body)
	}

	format, compress := byte(byThemselves), s2.Encode
	if len(plain.Bytes) <= smallFrameBytes {
		format, compress = byDictionary, dictionary.Encode
	}
	frame := make([]byte, recordsOffset+s2.MaxEncodedLen(len(plain.Bytes)))
	frame = frame[:recordsOffset+len(compress(frame[recordsOffset:], plain.Bytes))]
	frame[versionOffset] = format
	binary.BigEndian.PutUint64(frame[appendedOffset:], uint64(appended))
	binary.BigEndian.PutUint32(frame, crc32.ChecksumIEEE(frame[versionOffset:]))
	return frame
}

// Message is one JetStream message of the log, as stored.
type Message struct {
	Sequence uint64
	Data     []byte
	// Decision is set for a message on the decisions' subject.
	Decision bool
}

// Digest identifies the message's content.
func (m Message) Digest() [sha256.Size]byte { return sha256.Sum256(m.Data) }

// Records decodes the message's frame, which holds at least one.
// The error is a *DamageError unless it is ErrNewerFormat.
func (m Message) Records() ([]StoredRecord, error) { return new(FrameDecoder).Records(m) }

// FrameDecoder decodes one frame after another into the same memory.
type FrameDecoder struct {
	plain   []byte
	records []StoredRecord
}

// Records is Message.Records, except that the slice and each Body and Header are good only until the next call.
func (d *FrameDecoder) Records(m Message) ([]StoredRecord, error) {
	damaged := func(detail string) error { return &DamageError{Sequence: m.Sequence, Detail: detail} }
	switch {
	case len(m.Data) < recordsOffset:
		return nil, damaged("the frame is cut short")
	case binary.BigEndian.Uint32(m.Data) != crc32.ChecksumIEEE(m.Data[versionOffset:]):
		return nil, damaged("the frame fails its checksum")
	case m.Data[versionOffset] > FormatVersion:
		return nil, fmt.Errorf("log message %d, format %d: %w", m.Sequence, m.Data[versionOffset], ErrNewerFormat)
	case m.Data[versionOffset] == 0:
		return nil, damaged("the frame has no format version")
	}
	compressed := m.Data[recordsOffset:]
	if size, err := s2.DecodedLen(compressed); err != nil || size > MaxFrameBytes {
		return nil, damaged("the frame states an impossible size")
	}
	decompress := s2.Decode
	if m.Data[versionOffset] == byDictionary {
		decompress = dictionary.Decode
	}
	plain, err := decompress(d.plain, compressed)
	if err != nil {
		return nil, damaged("the frame does not decompress")
	}

	r := NewUnpacker(plain)
	count := r.Count()
	if count == 0 || count > MaxFrameRecords {
		return nil, damaged("the frame states an impossible number of records")
	}
	appended := ledger.Instant(binary.BigEndian.Uint64(m.Data[appendedOffset:]))
	records := slices.Grow(d.records[:0], count)[:count]
	d.plain, d.records = plain, records
	for i := range records {
		header := r.Blob()
		record, err := ParseHeader(header)
		if err != nil {
			return nil, damaged(fmt.Sprintf("record %d has a malformed header", i))
		}
		record.Body = r.Blob()
		records[i] = StoredRecord{Record: record, Position: PositionAt(m.Sequence, i), Appended: appended, Header: header}
	}
	if r.Finish() != nil {
		return nil, damaged("the frame's records do not fill it")
	}
	return records, nil
}
