package efi

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// rowType is a sort of row in the daily report. Amounts have no sign there, and each sign is assumed from the row's name.
type rowType struct {
	// asked is its name in a request.
	asked       string
	sign        ledger.Money
	kind        ledger.Kind
	description string
}

var rowTypes = map[string]rowType{
	"PR":    {"pixRecebido", +1, ledger.Payment, "Pix recebido"},
	"PDE":   {"pixDevolucaoEnviada", -1, ledger.Refund, "Devolução de Pix"},
	"PEC":   {"pixEnviadoChave", -1, ledger.Withdrawal, "Pix enviado"},
	"PEB":   {"pixEnviadoDadosBancarios", -1, ledger.Withdrawal, "Pix enviado"},
	"PDR":   {"pixDevolucaoRecebida", +1, ledger.Reversal, "Devolução de Pix enviado"},
	"EPE":   {"estornoPixEnviado", +1, ledger.Reversal, "Estorno de Pix enviado"},
	"TFR":   {"transferenciaRecebida", +1, ledger.Transfer, "Transferência recebida"},
	"TFE":   {"transferenciaEnviada", -1, ledger.Transfer, "Transferência enviada"},
	"ETFE":  {"estornoTransferenciaEnviada", +1, ledger.Transfer, "Estorno de transferência"},
	"TPR":   {"tarifaPixRecebido", -1, ledger.Correction, "Tarifa de Pix recebido"},
	"TPE":   {"tarifaPixEnviado", -1, ledger.Correction, "Tarifa de Pix enviado"},
	"TTFE":  {"tarifaTransferenciaEnviada", -1, ledger.Correction, "Tarifa de transferência"},
	"ETPR":  {"estornoTarifaPixRecebido", +1, ledger.Correction, "Estorno de tarifa de Pix recebido"},
	"ETPE":  {"estornoTarifaPixEnviado", +1, ledger.Correction, "Estorno de tarifa de Pix enviado"},
	"ETTFE": {"estornoTarifaTransferenciaEnviada", +1, ledger.Correction, "Estorno de tarifa de transferência"},
}

// feeRows says what each fee is for. The row that gives one back has an E before its type.
var feeRows = map[string]ledger.Kind{"TPR": ledger.Payment, "TPE": ledger.Withdrawal, "TTFE": ledger.Transfer}

var (
	// rowStart tells a row from the next line of a payer's message.
	rowStart = regexp.MustCompile(`(?m)^(CA;|T;|SD[01];|[A-Z]{2,6};\d+;)`)
	reais    = regexp.MustCompile(`^-?\d+[.,]\d\d$`)
)

// readReport adds a day's lines and closing balance. Each type of row has its own columns, and some have more
// than the layout lists, so a field is known by its shape. The ids and the amount come before any text of the payer's.
func readReport(report string, day ledger.Day, statement *schema.Statement) error {
	text := strings.TrimLeft(report, "\ufeff \r\n")
	starts := rowStart.FindAllStringIndex(text, schema.MaxStatementLines)
	if !strings.HasPrefix(text, "CA;") || !strings.HasPrefix(text[starts[len(starts)-1][0]:], "T;") {
		return errors.New("it lacks its first row or its last; pull again later")
	}
	first := len(statement.Lines)
	for n := 1; n < len(starts)-1; n++ {
		fields := strings.Split(strings.TrimSpace(text[starts[n][0]:starts[n+1][0]]), ";")
		at := slices.IndexFunc(fields, reais.MatchString)
		if at < 0 {
			return fmt.Errorf("row %d has no amount", n+1)
		}
		amount, err := ledger.ParseReais(strings.Replace(fields[at], ",", ".", 1))
		switch row, known := rowTypes[fields[0]]; {
		case err != nil:
			return fmt.Errorf("row %d: the amount is %w", n+1, err)
		case fields[0] == "SD0":
		case fields[0] == "SD1":
			statement.Balances = append(statement.Balances, schema.StatedBalance{At: day.End(), Available: amount})
		case !known:
			return fmt.Errorf("row %d is of the type %s, which Lastro does not know; import that day from a file", n+1, fields[0])
		default:
			statement.Lines = append(statement.Lines, row.line(fields, at, amount, day))
		}
	}
	slices.SortStableFunc(statement.Lines[first:], schema.ByTime)
	return nil
}

func (r rowType) line(fields []string, amountAt int, amount ledger.Money, day ledger.Day) schema.Line {
	line := schema.Line{Day: day, Amount: r.sign * amount.Abs(), Type: fields[0], Kind: r.kind, Description: r.description}
	line.FeeOf = feeRows[strings.TrimPrefix(line.Type, "E")]
	var returned string
	for _, field := range fields[1:amountAt] {
		switch {
		case !ledger.IsEndToEndID(field):
		case ledger.IsReturnID(field):
			returned = cmp.Or(returned, field)
		default:
			line.EndToEndID = cmp.Or(line.EndToEndID, field)
		}
	}
	// A Pix and its fee may share a protocol, which is all that ties a transfer to its own.
	line.OperationID = cmp.Or(returned, line.EndToEndID, fields[1])
	line.ID, line.IDIsIdentity = fields[0]+"-"+fields[1]+"-"+line.OperationID, true
	if r.kind == ledger.Payment && amountAt > 3 {
		line.Reference = fields[3]
	}
	for _, field := range fields[amountAt:] {
		if t, err := time.Parse(time.RFC3339, field); err == nil && ledger.Days(day-1, day+1).Has(ledger.InstantOf(t)) {
			line.At, line.Day = ledger.InstantOf(t), ledger.InstantOf(t).Day()
		}
	}
	return line
}
