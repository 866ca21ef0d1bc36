package audit

import (
	"crypto/sha256"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/lastro-ledger/lastro/schema"
)

// rfcRoot is the definition in RFC 6962, section 2.1.
func rfcRoot(leaves []tlog.Hash) tlog.Hash {
	switch len(leaves) {
	case 0:
		return sha256.Sum256(nil)
	case 1:
		return leaves[0]
	}
	split := 1 << (bits.Len(uint(len(leaves)-1)) - 1)
	left, right := rfcRoot(leaves[:split]), rfcRoot(leaves[split:])
	return sha256.Sum256(slices.Concat([]byte{1}, left[:], right[:]))
}

func TestEverySmallTreeHasTheRFCsRootAndProvesEachLeaf(t *testing.T) {
	for size := range 40 {
		for proved := range max(size, 1) {
			var streamed tree
			var leaves []tlog.Hash
			for i := range size {
				record := &schema.StoredRecord{Position: schema.PositionAt(1, i)}
				if i == proved {
					streamed.keepNextPath()
				}
				streamed.add(record, tlog.Hash{})
				leaves = append(leaves, leafHash(record, tlog.Hash{}))
			}
			require.Equal(t, rfcRoot(leaves), streamed.head().Root)
			assert.Len(t, streamed.edge, bits.OnesCount(uint(size)))
			assert.LessOrEqual(t, len(streamed.kept), 2*bits.Len(uint(size)))
			if size > 0 {
				path, err := tlog.ProveRecord(int64(size), int64(proved), &streamed)
				require.NoError(t, err)
				assert.NoError(t, tlog.CheckRecord(path, int64(size), rfcRoot(leaves), int64(proved), leaves[proved]))
			}
		}
	}
}

func TestALeafIsLaidOutAsDocumented(t *testing.T) {
	record := &schema.StoredRecord{Position: schema.PositionAt(2, 3), Appended: 0x0102, Header: []byte("header"), Record: schema.Record{Body: []byte("body")}}
	body := sha256.Sum256([]byte("body"))
	want := sha256.Sum256(slices.Concat([]byte{0}, []byte{0, 0, 0, 0, 0, 2, 0, 3}, []byte{0, 0, 0, 0, 0, 0, 1, 2}, body[:], []byte("header")))
	assert.Equal(t, tlog.Hash(want), leafHash(record, bodyDigest(record)))
}
