package payzu

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

var errStatementTooLong = fmt.Errorf("the statement has more than %d lines; take a shorter period", schema.MaxStatementLines)

// statementItem is a page of GET /transactions/statement, which has Data, or one of its lines.
type statementItem struct {
	Data json.RawMessage `json:"data"`

	ID                 string      `json:"id"`
	Amount             json.Number `json:"amount"`
	BalanceAfter       json.Number `json:"balanceAfter"`
	Gross              json.Number `json:"gross"`
	Fee                json.Number `json:"fee"`
	Description        string      `json:"description"`
	Status             string      `json:"status"`
	PostedAt           string      `json:"postedAt"`
	InfractionProtocol string      `json:"infractionProtocol"`

	// The API's older version has the first two, and the newer one the last.
	OriginID   string `json:"originId"`
	Trigger    string `json:"trigger"`
	EndToEndID string `json:"endToEndId"`
}

// ReadStatement implements schema.StatementReader. Pages may also follow one another with
// no array around them, and may overlap. Every line moved the balance, whatever its status.
func (Provider) ReadStatement(data []byte) (schema.Statement, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return schema.Statement{}, errors.New("PayZu statement: there is no JSON to read")
	}
	size := bytes.Count(data, []byte(`"postedAt"`))
	if size > schema.MaxStatementLines {
		return schema.Statement{}, errStatementTooLong
	}
	reader := statementReader{lines: make([]schema.Line, 0, size), byID: make(map[string]int, size)}
	if err := reader.readItems(data, true); err != nil {
		return schema.Statement{}, fmt.Errorf("PayZu statement, item %d: %w", reader.count+1, err)
	}
	lines := reader.lines
	// PayZu lists the newest first, and that order settles lines posted at the same instant.
	direction := -1
	if len(lines) > 1 && lines[0].At < lines[len(lines)-1].At && slices.IsSortedFunc(lines, schema.ByTime) {
		direction = 1
	}
	slices.SortFunc(lines, func(a, b schema.Line) int {
		return cmp.Or(schema.ByTime(a, b), direction*cmp.Compare(a.Number, b.Number))
	})
	return schema.Statement{Lines: lines}, nil
}

type statementReader struct {
	lines []schema.Line
	byID  map[string]int
	count int
}

// readItems decodes one item at a time, so that a long statement is not held twice.
func (r *statementReader) readItems(data []byte, pagesAllowed bool) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	inArray := bytes.HasPrefix(bytes.TrimSpace(data), []byte("["))
	if inArray {
		_, _ = decoder.Token() // the bracket just seen
	}
	for decoder.More() {
		var item statementItem
		err := decoder.Decode(&item)
		switch {
		case err != nil:
			return fmt.Errorf("not the JSON of GET /transactions/statement: %w", err)
		case pagesAllowed && bytes.HasPrefix(item.Data, []byte("[")):
			err = r.readItems(item.Data, false)
		default:
			err = r.add(&item)
		}
		if err != nil {
			return err
		}
	}
	if inArray {
		if _, err := decoder.Token(); err != nil {
			return errors.New("the JSON is cut short; save it again")
		}
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is more text after the JSON ends; put all the pages in one array")
	}
	return nil
}

func (r *statementReader) add(item *statementItem) error {
	if r.count == schema.MaxStatementLines {
		return errStatementTooLong
	}
	line, err := item.line()
	if err != nil {
		return err
	}
	line.Number = r.count + 1
	if earlier, seen := r.byID[line.ID]; !seen {
		r.byID[line.ID] = len(r.lines)
		r.lines = append(r.lines, line)
	} else if amount := r.lines[earlier].Amount; amount != line.Amount {
		return fmt.Errorf("id %.80q appears with amounts %s and %s; fetch the statement again", line.ID, amount, line.Amount)
	}
	r.count++
	return nil
}

func (item *statementItem) line() (schema.Line, error) {
	if item.ID == "" || item.Amount == "" {
		return schema.Line{}, errors.New(`neither a page with "data" nor a line with "id", "amount" and "postedAt"`)
	}
	postedAt, err := time.Parse(time.RFC3339, strings.Replace(item.PostedAt, " ", "T", 1))
	if err != nil || postedAt.Year() < 2000 || postedAt.Year() > 2099 {
		return schema.Line{}, fmt.Errorf("postedAt %.80q is not a time such as 2026-09-30T21:00:00Z", item.PostedAt)
	}
	figure := func(name string, number json.Number) ledger.Figure {
		if number == "" || err != nil {
			return ledger.Figure{}
		}
		var amount ledger.Money
		if amount, err = ledger.ParseCentavos(number.String()); err != nil {
			err = fmt.Errorf("%s %.80q, in centavos, is %w", name, number, err)
		}
		return ledger.Given(amount)
	}
	at := ledger.InstantOf(postedAt)
	line := schema.Line{
		Day: at.Day(), At: at,
		Amount:       figure("amount", item.Amount).Value,
		Gross:        figure("gross", item.Gross),
		Fee:          figure("fee", item.Fee),
		BalanceAfter: figure("balanceAfter", item.BalanceAfter),
		Description:  item.Description,
		ID:           item.ID, IDIsIdentity: true,
		OperationID: item.OriginID, EndToEndID: item.EndToEndID,
		Type: item.Trigger, Status: item.Status,
	}
	line.Gross.Value, line.Fee.Value = line.Gross.Value.Abs(), line.Fee.Value.Abs()
	// Webhooks name a dispute by its protocol.
	if item.InfractionProtocol != "" && (item.OriginID == "" || strings.HasPrefix(item.Trigger, "INFRACTION")) {
		line.OperationID = item.InfractionProtocol
	}
	return line, err
}
