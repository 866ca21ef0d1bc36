package blocks

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"sync"

	"github.com/lastro-ledger/lastro/schema"
)

const (
	// chunkBytes is the most that is read at a time, unless one message is longer. For a few messages, usualBytes are read for each.
	chunkBytes = 256 << 10
	usualBytes = 1 << 10
	// near is how many messages past a known place are likely to be in its block.
	near = 4096
)

// Reader reads messages straight from the blocks, which takes a tenth of the work of asking the server for them.
// It is safe for concurrent use.
type Reader struct {
	Folder Folder
	// Decisions is the subject of those.
	Decisions string

	mu sync.Mutex
	// places are where earlier reads stopped, by sequence, about one to a chunk.
	places []place
}

// place is where a message begins.
type place struct {
	sequence uint64
	file     *file
	offset   int64
}

// Read returns intact messages from a sequence on, with no gap and none past another. It returns
// none if anything is amiss, and leaves it to Guard and the server to say what.
func (r *Reader) Read(from, to uint64) []schema.Message {
	known := r.before(from)
	if known.file != nil && from-known.sequence < near {
		if messages := r.readFrom(known, from, to); messages != nil {
			return messages
		}
	}
	files, _ := r.Folder.list()
	i := holding(files, from)
	if i < 0 {
		return nil
	}
	if known.file == nil || known.file.number != files[i].number {
		known = place{files[i].first(), new(files[i]), 0}
	}
	return r.readFrom(known, from, to)
}

// readFrom steps over the messages before the first by their lengths. It never searches for one, since a body could imitate it.
func (r *Reader) readFrom(at place, from, to uint64) (messages []schema.Message) {
	source, err := os.Open(at.file.path)
	if err != nil {
		return nil
	}
	defer source.Close()
	b := block{checksum: newChecksum(at.file.key)}
	for buffer := make([]byte, min(to-at.sequence+4, chunkBytes/usualBytes)*usualBytes); messages == nil; {
		r.remember(at)
		n, _ := source.ReadAt(buffer, at.offset) // what cannot be read is missing
		b.data = buffer[:n]
		offset := 0
		for ; at.sequence < from && b.sequenceAt(offset) == at.sequence; at.sequence++ {
			offset += max(b.lengthAt(offset), 1)
		}
		for ; at.sequence <= to && b.sequenceAt(offset) == at.sequence; at.sequence++ {
			length := b.intactAt(offset)
			if length == 0 {
				break
			}
			messages, offset = append(messages, b.messageAt(offset, length, r.Decisions)), offset+length
		}
		if offset == 0 {
			if n < len(buffer) || b.lengthAt(0) <= n || b.lengthAt(0) > 2*schema.MaxMessageBytes {
				return nil
			}
			buffer = make([]byte, b.lengthAt(0))
		}
		at.offset += int64(offset)
	}
	if r.remember(at); len(messages) == 1 && len(messages[0].Data) < chunkBytes/2 {
		messages[0].Data = bytes.Clone(messages[0].Data) // or whoever keeps it would keep the chunk
	}
	return messages
}

func (r *Reader) search(sequence uint64) (after int) {
	after, _ = slices.BinarySearchFunc(r.places, sequence+1, func(p place, sequence uint64) int { return cmp.Compare(p.sequence, sequence) })
	return after
}

// before returns the last known place at or before a sequence, or the zero place.
func (r *Reader) before(sequence uint64) place {
	r.mu.Lock()
	defer r.mu.Unlock()
	if after := r.search(sequence); after > 0 {
		return r.places[after-1]
	}
	return place{}
}

func (r *Reader) remember(at place) {
	r.mu.Lock()
	defer r.mu.Unlock()
	after := r.search(at.sequence)
	if after == 0 || r.places[after-1].file.number != at.file.number || at.offset-r.places[after-1].offset > chunkBytes/4 {
		r.places = slices.Insert(r.places, after, at)
	}
}
