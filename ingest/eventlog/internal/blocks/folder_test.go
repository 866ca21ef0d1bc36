package blocks

import (
	"encoding/binary"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnIndexThatTheServerWouldDiscardSaysNothing(t *testing.T) {
	folder := Folder(t.TempDir())
	require.NoError(t, os.Mkdir(folder.path("msgs"), 0o700))
	for preamble, end := range map[[2]byte]uint64{{11, 1}: 7, {11, indexVersion}: 7, {11, 0}: 0, {11, indexVersion + 1}: 0, {12, 1}: 0} {
		index := append(preamble[:], 1, 1, 1, 1, 7)
		checksum := newChecksum(folder.stream())
		checksum.Write(index)
		require.NoError(t, os.WriteFile(folder.IndexPath(), binary.LittleEndian.AppendUint64(index, checksum.Sum64()), 0o600))
		assert.Equal(t, end, folder.IndexedEnd(), preamble)
	}
}
