package audit_test

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/projector/audit"
	. "github.com/lastro-ledger/lastro/projector/internal/testledger"
	"github.com/lastro-ledger/lastro/schema"
)

func (r *rig) prove(reference string, last schema.Position) []byte {
	return written(r.t, func(to io.Writer) error {
		_, err := r.signer.Prove(r.t.Context(), to, reference, last)
		return err
	})
}

func (r *rig) checkProof(content []byte, kept ...string) (audit.Proof, error) {
	return checking(r.t, content, func(file *os.File) (audit.Proof, error) { return audit.CheckProof(r.t.Context(), file, r.keys(), kept) })
}

func TestAProofShowsOnePixAndNoOther(t *testing.T) {
	t.Parallel()
	r := smallLedger(t)
	r.Append(Event("10-02 10:00", "balance_block_created", `"blockId":"block","amount":7,"e2eId":"E-a"`))
	for reference, want := range map[string]string{"a": "1:0 4:0", "E-a": "1:0 4:0", "order-a": "1:0 4:0", "4:0": "4:0"} {
		content := r.prove(reference, 0)
		assert.Equal(t, []string{"a"}, payers(content))
		proof := Must(r.checkProof(content, r.checkpoint()))
		require.Empty(t, proof.Differences)
		var positions []string
		for _, delivery := range proof.Deliveries {
			positions = append(positions, delivery.Position.String())
			assert.Equal(t, "a 10.00 Payer of a", delivery.Key.ID+" "+delivery.Event.Amount.String()+" "+delivery.Counterpart.Name)
		}
		assert.Equal(t, want, strings.Join(positions, " "))
	}

	r.Append(Event("10-03 10:00", "payment_completed", `"transactionId":"again","amount":10,"feeAmount":1,"externalReference":"order-a"`))
	for reference, want := range map[string]string{"order-a": "2 operations have", "nothing": "no operation has", "7:0": "no delivery"} {
		_, err := r.signer.Prove(t.Context(), io.Discard, reference, 0)
		assert.ErrorContains(t, err, want)
	}
}

func TestAProofCanBeAgainstAnEarlierCheckpoint(t *testing.T) {
	t.Parallel()
	r := smallLedger(t)
	earlier := schema.PositionAt(2, 0)
	kept := Must(r.signer.Checkpoint(t.Context(), earlier))
	assert.Len(t, Must(r.checkProof(r.prove("a", earlier), kept)).Deliveries, 1)
	_, err := r.checkProof(r.prove("a", 0), kept)
	assert.ErrorContains(t, err, "lastro prove --at 2:0")

	other := newRig(t)
	other.signer.Keys = r.signer.Keys
	other.Append(Payment("09-01 10:00", "a", 10))
	other.Append(Payment("09-01 10:00", "z", 10))
	assert.NotEmpty(t, Must(r.checkProof(r.prove("a", earlier), other.checkpoint())).Differences)
}

func TestAChangedProofProvesNothing(t *testing.T) {
	t.Parallel()
	r := smallLedger(t)
	content := r.prove("d", 0)
	changed := [][]byte{r.resealed(content, func(lines []string) []string { return lines[:1] })}
	for _, field := range [][2]string{{`"position":"2:1"`, `"position":"2:0"`}, {`"index":3`, `"index":2`}, {`"appended":1`, `"appended":2`}, {`"body":"e`, `"body":"f`}} {
		changed = append(changed, r.resealed(content, func(lines []string) []string {
			return []string{lines[0], strings.Replace(lines[1], field[0], field[1], 1)}
		}))
	}
	for i := range content {
		changed = append(changed, flipped(content, i, uint(i%8)))
	}
	for i, content := range changed {
		proof := Must(r.checkProof(content))
		assert.NotEmpty(t, proof.Differences, i)
		assert.Empty(t, proof.Deliveries, i)
	}
	_, err := r.checkProof(r.export("09"))
	assert.ErrorContains(t, err, `its format is "lastro audit 1"`)
}
