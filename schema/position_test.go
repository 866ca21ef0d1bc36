package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/schema"
)

func TestPositionsOrderBySequenceThenIndex(t *testing.T) {
	last := schema.PositionAt(1042, schema.MaxFrameRecords-1)
	assert.Equal(t, "1042:4095", last.String())
	assert.Less(t, schema.PositionAt(1042, 7), last)
	assert.Less(t, last, schema.PositionAt(1043, 0))
}

func TestMalformedPositionsAreRefused(t *testing.T) {
	for _, token := range []string{"", ":", "12", "12:", ":7", "-1:0", "1:-1", "1:2:3", "12:30:00", "1:65536", "140737488355328:0", "2026-09-30"} {
		_, err := schema.ParsePosition(token)
		assert.ErrorContains(t, err, "not a log position", token)
	}
}

func FuzzParsePosition(f *testing.F) {
	for _, token := range []string{"0:0", "1042:7", "007:08", "140737488355327:65535"} {
		f.Add(token)
	}
	f.Fuzz(func(t *testing.T, token string) {
		position, err := schema.ParsePosition(token)
		if err != nil {
			return
		}
		assert.GreaterOrEqual(t, int64(position), int64(0), "SQLite stores it signed")
		text, err := position.MarshalText()
		require.NoError(t, err)
		var again schema.Position
		require.NoError(t, again.UnmarshalText(text))
		assert.Equal(t, position, again)
	})
}
