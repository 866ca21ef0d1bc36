// Package audit proves that the log is unaltered and that the books follow from it: it signs checkpoints,
// verifies a ledger, and writes and checks the proofs and audit files that an outsider is given.
package audit

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/lastro-ledger/lastro/schema"
)

// leafHash covers a record's place, its time, its stored header and its body's digest,
// so that a body can be withheld without breaking a proof. Checkpoints outlive programs: never change it.
func leafHash(record *schema.StoredRecord, body tlog.Hash) tlog.Hash {
	leaf := make([]byte, 0, 512)
	leaf = binary.BigEndian.AppendUint64(leaf, uint64(record.Position))
	leaf = binary.BigEndian.AppendUint64(leaf, uint64(record.Appended))
	leaf = append(leaf, body[:]...)
	return tlog.RecordHash(append(leaf, record.Header...))
}

func bodyDigest(record *schema.StoredRecord) tlog.Hash { return sha256.Sum256(record.Body) }

// tree is an RFC 6962 Merkle tree that is built as the log streams by. It keeps one hash
// for each bit of its size, and those on the path of the leaves that it is asked to prove.
type tree struct {
	size int64
	// last is the position of the latest leaf.
	last schema.Position
	// edge holds the roots of the complete subtrees, largest first.
	edge []subtree
	kept map[int64]tlog.Hash
	// provable is one more than the index of the latest leaf that will need a proof.
	provable int64
}

type subtree struct {
	hash tlog.Hash
	// index is its tlog.StoredHashIndex.
	index int64
	// provable is set if it has a leaf that will need a proof.
	provable bool
}

// keepNextPath makes the next record added one that can be proved, and returns its index.
func (t *tree) keepNextPath() int64 {
	t.provable = t.size + 1
	return t.size
}

func (t *tree) add(record *schema.StoredRecord, body tlog.Hash) {
	right := subtree{leafHash(record, body), tlog.StoredHashIndex(0, t.size), t.provable == t.size+1}
	for carry := t.size; carry&1 == 1; carry >>= 1 {
		left := t.edge[len(t.edge)-1]
		t.edge = t.edge[:len(t.edge)-1]
		if left.provable || right.provable {
			if t.kept == nil {
				t.kept = map[int64]tlog.Hash{}
			}
			t.kept[left.index], t.kept[right.index] = left.hash, right.hash
		}
		// A parent is stored straight after its right child.
		right = subtree{tlog.NodeHash(left.hash, right.hash), right.index + 1, left.provable || right.provable}
	}
	t.edge, t.size, t.last = append(t.edge, right), t.size+1, record.Position
}

// ReadHashes implements tlog.HashReader.
func (t *tree) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		hash, kept := t.kept[index]
		if onEdge := slices.IndexFunc(t.edge, func(s subtree) bool { return s.index == index }); onEdge >= 0 {
			hash = t.edge[onEdge].hash
		} else if !kept {
			return nil, fmt.Errorf("the tree did not keep hash %d", index)
		}
		hashes[i] = hash
	}
	return hashes, nil
}

func (t *tree) head() Head {
	root, _ := tlog.TreeHash(t.size, t) // it reads only the edge
	return Head{Position: t.last, Records: t.size, Root: root}
}
