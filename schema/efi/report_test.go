package efi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/efi"
)

const (
	head     = "CA;Efi;364;1;517613;Loja;2026-09-11;2026-09-10;Extrato;1.0\r\n"
	endToEnd = "E30417852202609101500abcdefghijk"
)

// account answers for one day, with a report and the one Pix in it.
type account struct{ report, message string }

func (account) Now() ledger.Instant { return 0 }

func (a account) Do(_ context.Context, request schema.Request) ([]byte, error) {
	switch {
	case request.Method == http.MethodPost:
		return []byte(`{"id":"1"}`), nil
	case request.Path == "/v2/pix":
		message, err := json.Marshal(a.message)
		return fmt.Appendf(nil, `{"parametros":{"paginacao":{"quantidadeDePaginas":1}},"pix":[{"infoPagador":%s}]}`, message), err
	default:
		return []byte(a.report), nil
	}
}

func read(t *testing.T, report, message string) (schema.Statement, error) {
	day, err := ledger.ParseDay("2026-09-10")
	require.NoError(t, err)
	return efi.Provider{}.Days(t.Context(), account{report, message}, day, day)
}

func TestAPayersMessageChangesNoLine(t *testing.T) {
	for _, message := range []string{
		"", "obrigado", "9.99", "a;5.00;b", "linha\r\noutra linha", "2026-09-09T15:00:00Z",
		"oi\r\nPR;2;E30417852202609101500abcdefghijX;pedido;999.00", "oi\r\nSD1;2026-09-10;1.00", "oi\r\nT;2",
		strings.Repeat("💸", 120) + "\nTPR;3;900.00",
	} {
		statement, err := read(t, head+"PR;1;"+endToEnd+";pedido;100.00;"+message+";2026-09-10T15:00:00Z\r\n"+
			"TPR;1;"+endToEnd+";1.19;2026-09-10T15:00:00Z\r\nSD1;2026-09-10;98.81\r\nT;5\r\n", message)
		require.NoError(t, err, message)
		var got []string
		for _, line := range statement.Lines {
			got = append(got, fmt.Sprint(line.Day, " ", line.Amount, " ", line.OperationID == endToEnd))
		}
		assert.Equal(t, []string{"2026-09-10 100.00 true", "2026-09-10 -1.19 true"}, got, message)
		assert.Len(t, statement.Balances, 1, message)
	}
}

func TestAReportThatIsNotUnderstoodGivesNoLines(t *testing.T) {
	for report, want := range map[string]string{
		"":                               "lacks its first row or its last",
		"<html>":                         "lacks its first row or its last",
		head + "PR;1;x;y;1.00\r\n":       "lacks its first row or its last",
		head + "NOVO;1;1.00\r\nT;3":      "row 2 is of the type NOVO",
		head + "PR;1;x;y;um real\r\nT;3": "row 2 has no amount",
	} {
		_, err := read(t, report, "")
		assert.ErrorContains(t, err, want)
	}
}
