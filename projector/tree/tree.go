// Package tree hashes the log's records into an RFC 6962 Merkle tree, as they stream by.
package tree

import (
	"encoding/binary"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/lastro-ledger/lastro/schema"
)

// StoredLevel is the lowest whose hashes the books keep. One below it is made again from at most 64 records.
const StoredLevel = 6

// Leaf covers a record's place, its time, its stored header and its body's SHA-256,
// so that a body can be withheld without breaking a proof. Checkpoints outlive programs: never change it.
func Leaf(record *schema.StoredRecord, body tlog.Hash) tlog.Hash {
	leaf := make([]byte, 0, 512)
	leaf = binary.BigEndian.AppendUint64(leaf, uint64(record.Position))
	leaf = binary.BigEndian.AppendUint64(leaf, uint64(record.Appended))
	leaf = append(leaf, body[:]...)
	return tlog.RecordHash(append(leaf, record.Header...))
}

// Node is the root of a complete subtree: the Number-th, from 0, of those with 2^Level leaves.
type Node struct {
	Level  int
	Number int64
	Hash   tlog.Hash
}

// Edge is all that a tree needs to grow and to give its root. The zero value is the empty tree.
type Edge struct {
	Size int64
	// Hashes are those of the largest complete subtrees, from the left: one for each bit of Size.
	Hashes []tlog.Hash
}

// Add appends a leaf. Completed, if set, is shown the leaf and each node that it completes.
func (e *Edge) Add(leaf tlog.Hash, completed func(Node)) {
	node := Node{0, e.Size, leaf}
	for {
		if completed != nil {
			completed(node)
		}
		if node.Number&1 == 0 {
			break
		}
		left := e.Hashes[len(e.Hashes)-1]
		node, e.Hashes = Node{node.Level + 1, node.Number >> 1, tlog.NodeHash(left, node.Hash)}, e.Hashes[:len(e.Hashes)-1]
	}
	e.Size, e.Hashes = e.Size+1, append(e.Hashes, node.Hash)
}

// Root returns the tree's hash.
func (e *Edge) Root() tlog.Hash {
	root, _ := tlog.TreeHash(e.Size, tlog.HashReaderFunc(func([]int64) ([]tlog.Hash, error) { return e.Hashes, nil })) // it asks for just those
	return root
}

// Pack returns the hashes, one after another.
func (e *Edge) Pack() []byte {
	packed := make([]byte, 0, len(e.Hashes)*tlog.HashSize)
	for _, hash := range e.Hashes {
		packed = append(packed, hash[:]...)
	}
	return packed
}

// Unpack reads what Pack wrote for a tree of that size.
func Unpack(size int64, packed []byte) (edge Edge, ok bool) {
	if size < 0 || len(packed) != bits.OnesCount64(uint64(size))*tlog.HashSize {
		return edge, false
	}
	for edge.Size = size; len(packed) > 0; packed = packed[tlog.HashSize:] {
		edge.Hashes = append(edge.Hashes, tlog.Hash(packed))
	}
	return edge, true
}
