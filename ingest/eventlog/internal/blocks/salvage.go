package blocks

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"os"
	"syscall"

	"github.com/lastro-ledger/lastro/schema"
)

// Intact yields, in order, every message after a sequence that is as it was written, whatever lies around it.
// Those on the subject given are decisions. If the blocks are sound, it can skip the earlier ones unread.
func (f Folder) Intact(after uint64, sound bool, decisions string) iter.Seq2[schema.Message, error] {
	return func(yield func(schema.Message, error) bool) {
		files, err := f.list()
		if sound {
			files = files[max(0, holding(files, after+1)):]
		}
		for last := after; err == nil && len(files) > 0; files = files[1:] {
			var b block
			b, err = salvage(files[0])
			for offset := 0; offset < len(b.data); {
				length := b.intactAt(offset)
				if length == 0 {
					offset++
					continue
				}
				message := b.messageAt(offset, length, decisions)
				if offset += length; message.Sequence > last {
					last, message.Data = message.Sequence, bytes.Clone(message.Data)
					if !yield(message, nil) {
						return
					}
				}
			}
		}
		if err != nil {
			yield(schema.Message{}, err)
		}
	}
}

// salvage reads a block, with zeros for each page that the disk cannot give.
func salvage(f file) (block, error) {
	const page = 4096
	source, err := os.Open(f.path)
	if err != nil {
		return block{}, err
	}
	defer source.Close()
	data := make([]byte, f.size)
	for offset := 0; offset < len(data); {
		n, err := source.ReadAt(data[offset:], int64(offset))
		if err == nil || errors.Is(err, io.EOF) {
			break
		} else if !errors.Is(err, syscall.EIO) {
			return block{}, err
		}
		offset = (offset + n + page) / page * page
	}
	return block{data: data, checksum: newChecksum(f.key)}, nil
}
