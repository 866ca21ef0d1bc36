package schema_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/schema"
)

func framedRecords() []schema.Record {
	return []schema.Record{
		{Kind: schema.KindDelivery, At: 1, Source: "s", Provider: "p", Environment: "e", SecretID: "k", Headers: "h", Body: []byte("\xff{")},
		{Kind: "close", At: -1, ID: "i", Author: "a", Body: []byte{}},
	}
}

// framedBytes is framedRecords as docs/log-format.md lays them out.
const framedBytes = "\x02" +
	"\x16\x08delivery\x02\x00\x00\x01s\x01p\x01e\x01k\x01h" + "\x02\xff{" +
	"\x10\x05close\x01\x01i\x01a\x00\x00\x00\x00\x00" + "\x00"

// sealFrame makes a frame, appended at instant 9, with a valid checksum.
func sealFrame(version byte, compressed []byte) schema.Message {
	rest := append([]byte{version, 0, 0, 0, 0, 0, 0, 0, 9}, compressed...)
	return schema.Message{Sequence: 5, Data: append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(rest)), rest...)}
}

func requireDamagedFrame(t *testing.T, message schema.Message) {
	t.Helper()
	_, err := message.Records()
	var damage *schema.DamageError
	require.ErrorAs(t, err, &damage)
	require.Equal(t, message.Sequence, damage.Sequence)
}

func TestFrameIsLaidOutAsDocumented(t *testing.T) {
	words, err := os.ReadFile("frame.dictionary")
	require.NoError(t, err)
	require.Equal(t, "550e7c6897a4c290d06782c62770662293bac89ee29bbcaed136cb0777917cc6", fmt.Sprintf("%x", sha256.Sum256(words)), "stored frames are read with these very bytes")
	small := sealFrame(2, s2.MakeDict(words, nil).Encode(nil, []byte(framedBytes)))
	assert.Equal(t, small.Data, schema.EncodeFrame(9, framedRecords()))
	assert.EqualValues(t, 1, schema.EncodeFrame(9, slices.Repeat(framedRecords(), 200))[4])

	for _, message := range []schema.Message{small, sealFrame(1, s2.Encode(nil, []byte(framedBytes)))} {
		stored, err := message.Records()
		require.NoError(t, err)
		require.Len(t, stored, 2)
		for i, want := range framedRecords() {
			assert.Equal(t, want, stored[i].Record)
			assert.Equal(t, schema.PositionAt(5, i), stored[i].Position)
			assert.EqualValues(t, 9, stored[i].Appended)
		}
		assert.Equal(t, framedBytes[2:2+0x16], string(stored[0].Header))
	}
}

func TestEveryFlippedBitAndCutIsDamage(t *testing.T) {
	frame := schema.EncodeFrame(9, framedRecords())
	for i := range frame {
		requireDamagedFrame(t, schema.Message{Sequence: 5, Data: frame[:i]})
		for bit := range 8 {
			flipped := bytes.Clone(frame)
			flipped[i] ^= 1 << bit
			requireDamagedFrame(t, schema.Message{Sequence: 5, Data: flipped})
		}
	}
}

func TestAValidChecksumDoesNotExcuseNonsense(t *testing.T) {
	for _, plain := range []string{"", "\x00", "\x01\x01x\x00", framedBytes + "x", framedBytes[:len(framedBytes)-1]} {
		requireDamagedFrame(t, sealFrame(1, s2.Encode(nil, []byte(plain))))
	}
	requireDamagedFrame(t, sealFrame(0, s2.Encode(nil, []byte(framedBytes))))
	requireDamagedFrame(t, sealFrame(1, binary.AppendUvarint(nil, 1<<30)))
	tooMany := slices.Repeat(framedRecords()[:1], schema.MaxFrameRecords+1)
	requireDamagedFrame(t, schema.Message{Sequence: 5, Data: schema.EncodeFrame(9, tooMany)})

	_, err := sealFrame(schema.FormatVersion+1, nil).Records()
	assert.ErrorIs(t, err, schema.ErrNewerFormat)
}

func FuzzFrame(f *testing.F) {
	f.Add([]byte(framedBytes))
	f.Fuzz(func(t *testing.T, plain []byte) {
		_, _ = sealFrame(1, plain).Records() // as a compressed block, it must not panic either
		_, _ = sealFrame(2, plain).Records()
		stored, err := sealFrame(1, s2.Encode(nil, plain)).Records()
		if err != nil {
			require.ErrorAs(t, err, new(*schema.DamageError))
			return
		}
		var records []schema.Record
		for _, record := range stored {
			records = append(records, record.Record)
		}
		again, err := schema.Message{Data: schema.EncodeFrame(9, records)}.Records()
		require.NoError(t, err)
		for i := range records {
			require.Equal(t, records[i], again[i].Record)
		}
	})
}
