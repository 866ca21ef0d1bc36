package tree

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

func TestEverySmallTreeHasTheRFCsRootAndNodes(t *testing.T) {
	var edge Edge
	var leaves []tlog.Hash
	for size := range 70 {
		require.Equal(t, rfcRoot(leaves), edge.Root())
		var whole bool
		edge, whole = Unpack(edge.Size, edge.Pack())
		require.True(t, whole)
		_, whole = Unpack(edge.Size, append(edge.Pack(), 0))
		assert.False(t, whole)

		leaves = append(leaves, tlog.RecordHash([]byte{byte(size)}))
		completed := 0
		edge.Add(leaves[size], func(node Node) {
			completed++
			assert.Equal(t, rfcRoot(leaves[node.Number<<node.Level:][:1<<node.Level]), node.Hash)
		})
		assert.Equal(t, 1+bits.TrailingZeros(uint(size+1)), completed)
	}
}

func TestALeafIsLaidOutAsDocumented(t *testing.T) {
	record := &schema.StoredRecord{Position: schema.PositionAt(2, 3), Appended: 0x0102, Header: []byte("header"), Record: schema.Record{Body: []byte("body")}}
	body := sha256.Sum256([]byte("body"))
	want := sha256.Sum256(slices.Concat([]byte{0}, []byte{0, 0, 0, 0, 0, 2, 0, 3}, []byte{0, 0, 0, 0, 0, 0, 1, 2}, body[:], []byte("header")))
	assert.Equal(t, tlog.Hash(want), Leaf(record, body))
}
