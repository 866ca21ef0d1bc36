package ledger_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/lastro-ledger/lastro/ledger"
)

func TestEscapeLosesNothingAndLeavesNoSyntax(t *testing.T) {
	assert.Equal(t, "São João-2_a.b", ledger.Escape("São João-2_a.b"))
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a :;%20\n\t\u00a0")))).Draw(t, "text") +
			string(rapid.SliceOfN(rapid.Byte(), 0, 1).Draw(t, "byte"))
		escaped := ledger.Escape(text)
		assert.NotRegexp(t, `^ | $|  |[:;,|=@()\[\]\t\r\n\x{a0}]`, escaped)
		back, err := url.PathUnescape(escaped)
		require.NoError(t, err)
		assert.Equal(t, text, back)
	})
}
