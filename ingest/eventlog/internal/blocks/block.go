// Package blocks checks JetStream's block files without changing them.
//
// nats-server cuts a block off at its first bad message, and says nothing, whenever it
// rebuilds its index: on start-up after a crash, and on loading a block that does not
// parse. So no block reaches the server before it has passed here.
package blocks

import (
	"bytes"
	"encoding/binary"
	"hash"
	"os"
	"slices"

	"github.com/lastro-ledger/lastro/schema"
)

// A stored message is its length (4 bytes), sequence (8), time (8), subject length (2),
// subject, header length (4, if it has headers), headers, data and checksum (8).
const (
	sequenceOffset      = 4
	subjectLengthOffset = 20
	subjectOffset       = 22
	headerLengthSize    = 4
	checksumSize        = 8
	hasHeaders          = 1 << 31
)

// block is one block file's bytes, with the checksum that is keyed to its number.
type block struct {
	data     []byte
	checksum hash.Hash64
}

// load reads a block into a buffer that is reused from one block to the next.
func load(buffer *bytes.Buffer, f file) (block, error) {
	source, err := os.Open(f.path)
	if err != nil {
		return block{}, err
	}
	defer source.Close()
	buffer.Reset()
	buffer.Grow(int(f.size) + bytes.MinRead)
	_, err = buffer.ReadFrom(source)
	return block{data: buffer.Bytes(), checksum: newChecksum(f.key)}, err
}

// sequenceAt returns the sequence that the message at offset claims, or 0.
func (b block) sequenceAt(offset int) uint64 {
	if len(b.data)-offset < subjectOffset {
		return 0
	}
	return binary.LittleEndian.Uint64(b.data[offset+sequenceOffset:])
}

// lengthAt returns the length that the message at offset claims, or 0.
func (b block) lengthAt(offset int) int {
	if len(b.data)-offset < subjectOffset {
		return 0
	}
	return int(binary.LittleEndian.Uint32(b.data[offset:]) &^ hasHeaders)
}

// intactAt returns the length of the message at offset, or 0 if it is cut short or altered.
func (b block) intactAt(offset int) int {
	rest := b.data[offset:]
	if len(rest) < subjectOffset {
		return 0
	}
	length := b.lengthAt(offset)
	subjectEnd := subjectOffset + int(binary.LittleEndian.Uint16(rest[subjectLengthOffset:]))
	content, end := subjectEnd, length-checksumSize
	if binary.LittleEndian.Uint32(rest)&hasHeaders != 0 {
		content += headerLengthSize
	}
	if content > end || length > len(rest) {
		return 0
	}
	// The checksum leaves the header length out, so hold that to the blank line that ends the headers.
	if content > subjectEnd {
		stated := int(binary.LittleEndian.Uint32(rest[subjectEnd:]))
		if blank := "\r\n\r\n"; stated != bytes.Index(rest[content:end], []byte(blank))+len(blank) {
			return 0
		}
	}
	b.checksum.Reset()
	b.checksum.Write(rest[sequenceOffset:subjectLengthOffset])
	b.checksum.Write(rest[subjectOffset:subjectEnd])
	b.checksum.Write(rest[content:end])
	if b.checksum.Sum64() != binary.LittleEndian.Uint64(rest[end:]) {
		return 0
	}
	return length
}

// walk passes the intact messages numbered from first on. It returns the sequence and offset where they stop.
func (b block) walk(first uint64) (next uint64, offset int) {
	for next = first; b.sequenceAt(offset) == next; next++ {
		length := b.intactAt(offset)
		if length == 0 {
			break
		}
		offset += length
	}
	return next, offset
}

// tornAt tells whether what follows offset could be one unfinished write of message next:
// there is no whole message in it.
func (b block) tornAt(offset int, next uint64) bool {
	if b.intactAt(offset) > 0 {
		return false
	}
	for ; offset < len(b.data); offset++ {
		if ahead := b.sequenceAt(offset) - next; ahead < uint64(len(b.data)) && b.intactAt(offset) > 0 {
			return false
		}
	}
	return true
}

// messageAt returns the intact message of that length at offset. Its data is the block's own memory. One on the subject given is a decision.
func (b block) messageAt(offset, length int, decisions string) schema.Message {
	stored := b.data[offset : offset+length-checksumSize]
	content := subjectOffset + int(binary.LittleEndian.Uint16(stored[subjectLengthOffset:]))
	isDecision := string(stored[subjectOffset:content]) == decisions
	if binary.LittleEndian.Uint32(stored)&hasHeaders != 0 {
		content += headerLengthSize + int(binary.LittleEndian.Uint32(stored[content:]))
	}
	return schema.Message{Sequence: b.sequenceAt(offset), Data: slices.Clip(stored[content:]), Decision: isDecision}
}
