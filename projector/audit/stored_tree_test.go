package audit_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/projector/audit"
	. "github.com/lastro-ledger/lastro/projector/internal/testledger"
	"github.com/lastro-ledger/lastro/schema"
)

// grown has payments p0, p1 and so on, in frames of these sizes, each of them projected by a new writer.
func grown(t *testing.T, sizes ...int) (r *rig, positions []schema.Position) {
	r = newRig(t)
	for i, size := range sizes {
		var records []schema.Record
		for index := range size {
			records = append(records, Payment("09-01 10:00", fmt.Sprint("p", len(positions)), 10))
			positions = append(positions, schema.PositionAt(uint64(i+1), index))
		}
		r.AppendAll(records...)
		r.settle()
	}
	return r, positions
}

func TestStoredHashesSignWhatTheWholeLogGives(t *testing.T) {
	t.Parallel()
	r, positions := grown(t, 1, 62, 1, 1, 130, 61, 7)
	var kept []string
	for i, position := range positions {
		kept = append(kept, Must(r.signer.Checkpoint(t.Context(), position)))
		require.EqualValues(t, i+1, Must(audit.OpenCheckpoint(kept[i], r.keys())).Records)
	}
	found := r.verify(kept...)
	assert.Empty(t, found.Differences)
	assert.Equal(t, audit.Tally{Valid: len(kept)}, found.Checkpoints)

	edges := []int{0, 62, 63, 64, 127, 128, 200, 255, 256, 262}
	for i, record := range edges {
		for _, head := range edges[i:] {
			proof := Must(r.checkProof(r.prove(fmt.Sprint("p", record), positions[head]), kept[head]))
			assert.Empty(t, proof.Differences, "record %d under %d", record, head)
			assert.Len(t, proof.Deliveries, 1)
		}
	}
}

func TestADamagedHashIsNeverSigned(t *testing.T) {
	t.Parallel()
	r, positions := grown(t, 100, 100, 130)
	last := positions[len(positions)-1]
	for _, damage := range []string{
		"UPDATE tree SET hash = zeroblob(32) WHERE level = 8",
		"UPDATE tree SET hash = substr(hash, 2) WHERE level = 8",
		"DELETE FROM tree WHERE level = 8",
		"UPDATE tree SET position = position - 1 WHERE level = 6 AND number = 4",
		"UPDATE tree_edge SET hashes = zeroblob(length(hashes))",
		"UPDATE tree_edge SET records = records - 1",
		"DELETE FROM tree_edge",
	} {
		damaged := r.withCopiedBooks(t)
		damaged.editBooks(damage)
		_, err := damaged.signer.Checkpoint(t.Context(), last)
		require.Error(t, err, damage)
		assert.Equal(t, r.checkpoint(), damaged.checkpoint(), "%s: the books are made again", damage)
	}

	damaged := r.withCopiedBooks(t)
	damaged.editBooks("UPDATE tree SET hash = zeroblob(32) WHERE level = 6 AND number = 1")
	_, err := damaged.signer.Prove(t.Context(), io.Discard, "p0", 0)
	assert.Error(t, err)
}
