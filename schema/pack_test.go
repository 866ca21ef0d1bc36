package schema_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/schema"
)

func FuzzPackedFieldsComeBackWholeOrNotAtAll(f *testing.F) {
	f.Add(uint64(0), int64(0), "", []byte{})
	f.Add(uint64(math.MaxUint64), int64(math.MinInt64), "ação", []byte{0, 0xff})
	f.Fuzz(func(t *testing.T, unsigned uint64, signed int64, text string, blob []byte) {
		var w schema.Packer
		w.Uint(unsigned)
		w.Int(signed)
		w.Text(text)
		w.Blob(blob)
		unpack := func(data []byte) (same bool, err error) {
			r := schema.NewUnpacker(data)
			gotUnsigned, gotSigned, gotText, gotBlob := r.Uint(), r.Int(), r.Text(), r.Blob()
			return gotUnsigned == unsigned && gotSigned == signed && gotText == text && bytes.Equal(gotBlob, blob), r.Finish()
		}
		same, err := unpack(w.Bytes)
		require.NoError(t, err)
		require.True(t, same)
		for length := range w.Bytes {
			_, err := unpack(w.Bytes[:length])
			require.ErrorIs(t, err, schema.ErrMalformed)
		}
		_, err = unpack(append(w.Bytes, 0))
		require.ErrorIs(t, err, schema.ErrMalformed)
	})
}

func TestALengthBeyondTheDataIsMalformed(t *testing.T) {
	var w schema.Packer
	w.Uint(math.MaxUint64)
	for _, data := range [][]byte{w.Bytes, bytes.Repeat([]byte{0xff}, 11), {2, 'a'}} {
		r := schema.NewUnpacker(data)
		assert.Empty(t, r.Blob())
		assert.ErrorIs(t, r.Finish(), schema.ErrMalformed)
	}
}
