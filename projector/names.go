package projector

import (
	"cmp"
	"context"
	"encoding/binary"
	"os"
	"slices"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema/disk"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// maxRecentNames keeps the small names table to a few hundred pages.
const maxRecentNames = 150_000

// nameIndex stands in for the names tables during a build, at about 15 bytes an operation.
// Writing names in order at the end is many times quicker than inserting them as they come.
type nameIndex struct {
	// latest is the last operation whose id has a hash; earlier, by row, the one before it, for the few that have one.
	latest, earlier map[uint32]uint32
	// buckets part the keys by their top bits, so that each can be sorted by itself.
	buckets [256]keyBucket
	// spill is a scratch file of the buckets' full chunks, of which there are spilt.
	spill  *os.File
	spilt  int64
	failed error
}

// keyBucket has its latest keys in memory, and the numbers of its chunks in the file.
type keyBucket struct {
	latest []byte
	chunks []int64
}

const chunkBytes = 16 << 10

func newNameIndex(dir string) (*nameIndex, error) {
	spill, err := disk.Scratch(dir)
	return &nameIndex{latest: map[uint32]uint32{}, earlier: map[uint32]uint32{}, spill: spill}, err
}

// addOperation notes an operation's id. It does nothing outside a build.
func (x *nameIndex) addOperation(id string, row int64) {
	if x == nil {
		return
	}
	hash := books.NameHash(id)
	if before := x.latest[hash]; before != 0 {
		x.earlier[uint32(row)] = before
	}
	x.latest[hash] = uint32(row)
}

// operations returns the rows of the operations whose ids have one of the hashes.
func (x *nameIndex) operations(hashes []uint32) (rows []int64) {
	for _, hash := range hashes {
		for row := x.latest[hash]; row != 0; row = x.earlier[row] {
			rows = append(rows, int64(row))
		}
	}
	return rows
}

func (x *nameIndex) add(key int64) {
	b := &x.buckets[key>>55]
	if b.latest = binary.LittleEndian.AppendUint64(b.latest, uint64(key)); len(b.latest) == chunkBytes {
		_, err := x.spill.Write(b.latest)
		b.latest, b.chunks, x.spilt, x.failed = b.latest[:0], append(b.chunks, x.spilt), x.spilt+1, cmp.Or(x.failed, err)
	}
}

// keysOf returns a bucket's.
func (x *nameIndex) keysOf(b *keyBucket) (keys []int64) {
	packed := make([]byte, len(b.chunks)*chunkBytes, len(b.chunks)*chunkBytes+len(b.latest))
	for i, chunk := range b.chunks {
		_, err := x.spill.ReadAt(packed[i*chunkBytes:][:chunkBytes], chunk*chunkBytes)
		x.failed = cmp.Or(x.failed, err)
	}
	for key := range slices.Chunk(append(packed, b.latest...), 8) {
		keys = append(keys, int64(binary.LittleEndian.Uint64(key)))
	}
	return keys
}

func (w *writer) addName(name string, row int64) {
	if name == "" {
		return
	}
	if key := books.NameKey(name, row); w.index != nil {
		w.index.add(key)
	} else {
		w.recentNames = append(w.recentNames, key)
	}
}

// addSorted hands gathered keys to their table in order, which makes them far quicker to insert.
func addSorted(to *sqlite.Batch, keys *[]int64) {
	slices.Sort(*keys)
	for _, key := range *keys {
		to.Add(key)
	}
	*keys = (*keys)[:0]
}

// writeIndex moves a build's names into the books.
func (w *writer) writeIndex() error {
	index := w.index
	w.index, index.latest = nil, nil
	names := sqlite.Batch{Statement: "INSERT OR IGNORE INTO names ROWS"}
	for i := range index.buckets {
		addSorted(&names, new(index.keysOf(&index.buckets[i])))
		w.db.write(&names)
	}
	return index.failed
}

// settleRecentNames empties the small names table into the large one once it is full.
func (w *writer) settleRecentNames(ctx context.Context) error {
	if count, err := sqlite.One[int](ctx, w.db, "SELECT count(*) FROM recent_names"); err != nil || count < maxRecentNames {
		return err
	}
	return w.db.exec("INSERT OR IGNORE INTO names SELECT key FROM recent_names; DELETE FROM recent_names")
}
