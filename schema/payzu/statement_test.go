package payzu_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/payzu"
)

func statementSample(t testing.TB, name string) []byte {
	data, err := os.ReadFile("../../fixtures/statements/" + name)
	require.NoError(t, err)
	return data
}

func statementLine(id string, hour int) string {
	return fmt.Sprintf(`{"id": %q, "amount": 100, "postedAt": "2026-09-01T%02d:00:00Z"}`, id, hour)
}

func TestBothStatementVersions(t *testing.T) {
	older, err := payzu.Provider{}.ReadStatement(statementSample(t, "payzu-older.json"))
	require.NoError(t, err)
	newer, err := payzu.Provider{}.ReadStatement(statementSample(t, "payzu-newer.json"))
	require.NoError(t, err)

	at, err := ledger.ParseInstant("2026-09-30T23:58:12-03:00")
	require.NoError(t, err)
	assert.Equal(t, schema.Line{
		Number: 1, Day: ledger.Date(2026, 9, 30), At: at, Amount: -1280,
		Gross: ledger.Given(1230), Fee: ledger.Given(50), BalanceAfter: ledger.Given(122589),
		Description: "Devolução parcial", ID: "stl_04", IDIsIdentity: true, OperationID: "ref_4Vd7", Type: "PAYMENT_REFUND",
	}, older.Lines[3])
	assert.Equal(t, "D12345678202610010258Qw1eR2tY3u4", newer.Lines[3].EndToEndID)
	assert.Equal(t, older.Keys(), newer.Keys())
}

func TestStatementShapes(t *testing.T) {
	a, b, c := statementLine("a", 10), statementLine("b", 10), statementLine("c", 11)
	for name, text := range map[string]string{
		"a page":             `{"data": [` + c + "," + b + "," + a + `]}`,
		"overlapping pages":  `[{"data": [` + c + "," + b + `]}, {"data": [` + b + "," + a + `]}, {"data": []}]`,
		"pages in a row":     `{"data": [` + c + `]}` + "\n" + `{"data": [` + b + "," + a + `]}`,
		"lines":              "[" + c + "," + b + "," + a + "]",
		"lines oldest first": "[" + a + "," + b + "," + c + "]",
	} {
		statement, err := payzu.Provider{}.ReadStatement([]byte(text))
		require.NoError(t, err, name)
		ids := ""
		for _, line := range statement.Lines {
			ids += line.ID
		}
		assert.Equal(t, "abc", ids, name)
	}
}

func TestADisputesLineNamesItsProtocol(t *testing.T) {
	for fields, want := range map[string]string{
		`"trigger": "INFRACTION_BLOCK", "originId": "inf_1"`: "MED-1",
		`"endToEndId": "E1"`:                        "MED-1",
		`"trigger": "PAYMENT", "originId": "pay_1"`: "pay_1",
	} {
		text := `[{"id": "a", "amount": -1, "postedAt": "2026-09-01 10:00:00Z", "infractionProtocol": "MED-1", ` + fields + `}]`
		statement, err := payzu.Provider{}.ReadStatement([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, want, statement.Lines[0].OperationID)
	}
}

func TestStatementRefusals(t *testing.T) {
	a := statementLine("a", 10)
	for text, want := range map[string]string{
		"":                          "no JSON",
		"[" + a:                     "cut short",
		"[" + a + "][]":             "more text",
		`{"code": "TOKEN_EXPIRED"}`: "neither a page",
		`[{"id": "a", "amount": 1, "postedAt": "ontem"}]`:                          "postedAt",
		`[{"id": "a", "amount": 1, "postedAt": "0001-01-01T00:00:00Z"}]`:           "postedAt",
		`[{"id": "a", "amount": 13.95, "postedAt": "2026-09-01T10:00:00Z"}]`:       "fraction of a centavo",
		"[" + a + `,{"id": "a", "amount": 7, "postedAt": "2026-09-01T10:00:00Z"}]`: "item 2: id \"a\" appears with amounts 1.00 and 0.07",
	} {
		_, err := payzu.Provider{}.ReadStatement([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func FuzzReadStatement(f *testing.F) {
	f.Add(statementSample(f, "payzu-older.json"))
	f.Add(statementSample(f, "payzu-newer.json"))
	f.Fuzz(func(t *testing.T, data []byte) {
		statement, _ := payzu.Provider{}.ReadStatement(data)
		var previous ledger.Instant
		seen := map[string]bool{"": true}
		for _, line := range statement.Lines {
			require.False(t, seen[line.ID])
			require.Positive(t, line.Day)
			require.GreaterOrEqual(t, line.At, previous)
			previous, seen[line.ID] = line.At, true
		}
	})
}

func TestAStatementCutAnywhereIsRefused(t *testing.T) {
	const line = `{"id":"%d","amount":-1250,"description":"Pix \"é\"","postedAt":"2026-09-30T21:00:00Z"}`
	page := fmt.Sprintf(`{"data":[`+line+`,`+line+`],"nextCursor":"c"}`, 1, 2)
	for _, whole := range []string{page, "[" + page + "," + page + "]", fmt.Sprintf("["+line+","+line+"]", 1, 2)} {
		statement, err := payzu.Provider{}.ReadStatement([]byte(whole))
		require.NoError(t, err)
		require.Len(t, statement.Lines, 2)
		for cut := range len(whole) {
			_, err := payzu.Provider{}.ReadStatement([]byte(whole[:cut]))
			require.Error(t, err, whole[:cut])
		}
	}
}
