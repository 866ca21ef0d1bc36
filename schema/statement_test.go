package schema_test

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

func lineKeys(lines ...schema.Line) []schema.LineKey { return schema.Statement{Lines: lines}.Keys() }

func pixLine() schema.Line {
	day := ledger.Date(2026, 9, 30)
	return schema.Line{Day: day, At: day.Start() + 3_605_000_000, Amount: 1250, Description: "Pix de João, sala 4"}
}

func TestWhatMakesALineTheSame(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*schema.Line)
		same   bool
	}{
		"row and balance":  {func(l *schema.Line) { l.Number, l.BalanceAfter = 9, ledger.Given(5) }, true},
		"status":           {func(l *schema.Line) { l.Status = "refunded" }, true},
		"seconds dropped":  {func(l *schema.Line) { l.At -= 5_000_000 }, true},
		"case and spacing": {func(l *schema.Line) { l.Description = " PIX DE  JOÃO; SALA 4" }, true},
		"wrong encoding":   {func(l *schema.Line) { l.Description = "Pix de JoÃ£o, sala 4" }, true},
		"decomposed":       {func(l *schema.Line) { l.Description = "Pix de Joa\u0303o, sala 4" }, true},
		"day":              {func(l *schema.Line) { l.Day++ }, false},
		"minute":           {func(l *schema.Line) { l.At += 60_000_000 }, false},
		"sign":             {func(l *schema.Line) { l.Amount = -l.Amount }, false},
		"description":      {func(l *schema.Line) { l.Description = "Pix de João, sala 5" }, false},
	} {
		changed := pixLine()
		c.change(&changed)
		assert.Equal(t, c.same, lineKeys(pixLine())[0] == lineKeys(changed)[0], name)
	}
}

func TestIDsInAKey(t *testing.T) {
	assert.Equal(t, lineKeys(schema.Line{ID: "0090112", At: 1 << 40}), lineKeys(schema.Line{ID: "90.112"}))
	assert.NotEqual(t, lineKeys(schema.Line{Reference: "1-23"}), lineKeys(schema.Line{Reference: "12-3"}))
	assert.NotEqual(t, lineKeys(schema.Line{ID: "1"}), lineKeys(schema.Line{Reference: "1"}))

	line := schema.Line{ID: "stl_a", IDIsIdentity: true, Amount: 5}
	assert.Equal(t, lineKeys(line), lineKeys(schema.Line{ID: "stl_a", IDIsIdentity: true, Description: "edited"}))
	assert.NotEqual(t, lineKeys(line), lineKeys(schema.Line{ID: "stl_A", IDIsIdentity: true, Amount: 5}))
}

func TestIdenticalLinesStayTwo(t *testing.T) {
	twin, other := pixLine(), schema.Line{Amount: 7}
	earlier, later := lineKeys(twin, other, twin), lineKeys(twin, twin, twin, other)
	assert.NotEqual(t, earlier[0], earlier[2])
	assert.ElementsMatch(t, earlier, []schema.LineKey{later[0], later[1], later[3]})
	assert.NotContains(t, earlier, later[2])
}

// A change here would make every ledger import its old files a second time.
func TestKeysNeverChange(t *testing.T) {
	var got []string
	for _, key := range lineKeys(pixLine(), pixLine(), schema.Line{ID: "stl_a", IDIsIdentity: true}) {
		got = append(got, hex.EncodeToString(key[:]))
	}
	assert.Equal(t, []string{"f8d718ba419eea33f3375bcd6bc5102b", "af9284661db036402a63d9d22300d751", "ec4a2ebadea824d4cf6a69ce7e1028a6"}, got)
}
