package projector

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKeysComeBackWholeFromTheScratchFile(t *testing.T) {
	index, err := newNameIndex(t.TempDir())
	require.NoError(t, err)
	defer index.spill.Close()
	random := rand.New(rand.NewPCG(1, 2))
	var want [3][]int64
	for range 40_000 {
		bucket := random.Int64N(3)
		key := bucket<<55 | random.Int64N(1<<55)
		want[bucket] = append(want[bucket], key)
		index.add(key)
	}
	require.Greater(t, index.spilt, int64(len(want)))
	for bucket, keys := range want {
		require.Equal(t, keys, index.keysOf(&index.buckets[bucket]))
	}
	require.NoError(t, index.failed)
}
