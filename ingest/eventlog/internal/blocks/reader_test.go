package blocks_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/blocks"
	"github.com/lastro-ledger/lastro/ingest/eventlog/logtest"
	"github.com/lastro-ledger/lastro/schema"
)

// stored has a real server write frames of these sizes.
func stored(t *testing.T, sizes []int) (folder string, frames [][]byte) {
	dir, random := t.TempDir(), rand.NewChaCha8([32]byte{})
	for _, size := range sizes {
		body := make([]byte, size)
		_, _ = random.Read(body)
		frames = append(frames, schema.EncodeFrame(1, []schema.Record{{Kind: schema.KindDelivery, Body: body}}))
	}
	logtest.Store(t, dir, frames)
	return filepath.Join(dir, "log/jetstream/$G/streams/LASTRO"), frames
}

func TestAnyRangeIsReadAsItWasWritten(t *testing.T) {
	random, sizes := rand.New(rand.NewPCG(1, 2)), make([]int, 9000)
	for i := range sizes {
		if sizes[i] = random.IntN(900); i%450 == 7 {
			sizes[i] = 200<<10 + random.IntN(800<<10)
		}
	}
	folder, frames := stored(t, sizes)
	require.FileExists(t, filepath.Join(folder, "msgs/2.blk"))

	reader := &blocks.Reader{Folder: blocks.Folder(folder)}
	read := func(from, to uint64) {
		for from <= to {
			messages := reader.Read(from, to)
			require.NotEmpty(t, messages, "from %d", from)
			for _, message := range messages {
				require.LessOrEqual(t, message.Sequence, to)
				require.True(t, message.Sequence == from && bytes.Equal(frames[from-1], message.Data), "message %d", from)
				from++
			}
		}
	}
	end := uint64(len(frames))
	for range 300 {
		from := 1 + random.Uint64N(end)
		read(from, min(end, from+random.Uint64N(40)))
	}
	read(1, end)
	assert.Empty(t, reader.Read(end+1, end+1))
}

func TestNoChangedBitIsRead(t *testing.T) {
	folder, frames := stored(t, []int{5, 5, 5})
	path := filepath.Join(folder, "msgs/1.blk")
	block, err := os.ReadFile(path)
	require.NoError(t, err)
	for i := range block {
		changed := bytes.Clone(block)
		changed[i] ^= 1 << (i % 8)
		require.NoError(t, os.WriteFile(path, changed, 0o600))
		reader := &blocks.Reader{Folder: blocks.Folder(folder)}
		assert.Less(t, len(reader.Read(1, 3)), 3, "byte %d", i)
		for sequence := uint64(1); sequence <= 3; sequence++ {
			for _, message := range reader.Read(sequence, sequence) {
				assert.Equal(t, schema.Message{Sequence: sequence, Data: frames[sequence-1]}, message, "byte %d", i)
			}
		}
	}
}
