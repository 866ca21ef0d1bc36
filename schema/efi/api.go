package efi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/pixapi"
)

const (
	// reportsAtOnce are asked for before the first is fetched, since each takes about half a minute to make.
	reportsAtOnce = 31
	// reportPatience is how long one may take.
	reportPatience = 10 * time.Minute
)

// BaseURL implements schema.Puller.
func (Provider) BaseURL() string { return "https://pix.api.efipay.com.br" }

// TokenRequest implements schema.TokenIssuer. A token has all of its application's scopes.
func (Provider) TokenRequest(login schema.Login) schema.Request {
	return schema.Request{Method: http.MethodPost, Path: "/oauth/token", Body: []byte(`{"grant_type":"client_credentials"}`), Header: http.Header{
		"Content-Type": {"application/json"}, "Authorization": {login.Basic()},
	}}
}

// Balance implements schema.BalanceReader. No webhook or line shows a block, so what is blocked stays in the books' available balance.
func (Provider) Balance(ctx context.Context, api schema.API, _ string) (balance schema.StatedBalance, err error) {
	err = schema.ReadAnswer(ctx, api, schema.Request{Path: "/v2/gn/saldo", Query: url.Values{"bloqueios": {"true"}}}, func(answer schema.Object) {
		balance.Blocked = answer.Object("bloqueios").Figure("total", ledger.ParseReais).Value
		balance.Available = answer.Signed("saldo", ledger.ParseReais) + balance.Blocked
	})
	return balance, err
}

// Receipts implements schema.DailyStatements.
func (Provider) Receipts(ctx context.Context, api schema.API, from ledger.Instant) ([]schema.Line, error) {
	return pixapi.Lines(ctx, api, "/v2/pix", from, 0)
}

// Days implements schema.DailyStatements.
func (Provider) Days(ctx context.Context, api schema.API, from, to ledger.Day) (statement schema.Statement, err error) {
	messages, err := messagesWithBreaks(ctx, api, from, to)
	if err != nil {
		return statement, err
	}
	for first := from; first <= to; first += reportsAtOnce {
		var reports []string
		for day := first; day <= min(to, first+reportsAtOnce-1); day++ {
			id, err := askForReport(ctx, api, day)
			if err != nil {
				return statement, err
			}
			reports = append(reports, id)
		}
		for i, id := range reports {
			report, err := fetchReport(ctx, api, id)
			if err == nil {
				err = readReport(messages.Replace(string(report)), first+ledger.Day(i), &statement)
			}
			if err != nil {
				return statement, fmt.Errorf("the statement of %s: %w", first+ledger.Day(i), err)
			}
		}
	}
	return statement, tellDisputes(ctx, api, from, to, statement.Lines)
}

// messagesWithBreaks takes out the payers' messages that have several lines. A report quotes nothing, so one of those could pass for rows.
func messagesWithBreaks(ctx context.Context, api schema.API, from, to ledger.Day) (*strings.Replacer, error) {
	var pairs []string
	err := pixapi.EachPix(ctx, api, "/v2/pix", from.Start(), to.End(), url.Values{}, func(pix schema.Object) {
		if message := pix.WholeText("infoPagador"); strings.Contains(message, "\n") {
			pairs = append(pairs, ";"+message+";", ";;")
		}
	})
	return strings.NewReplacer(pairs...), err
}

// tellDisputes marks the refunds that MED took, which only the list of Pix tells from the rest.
func tellDisputes(ctx context.Context, api schema.API, from, to ledger.Day, lines []schema.Line) error {
	refunds := map[string]*schema.Line{}
	for i := range lines {
		if lines[i].Kind == ledger.Refund {
			refunds[lines[i].OperationID] = &lines[i]
		}
	}
	if len(refunds) == 0 {
		return nil
	}
	listed, err := pixapi.Lines(ctx, api, "/v2/pix", from.Start(), to.End())
	for _, line := range listed {
		if refund := refunds[line.OperationID]; refund != nil {
			refund.Kind, refund.Description = line.Kind, line.Description
		}
	}
	return err
}

func askForReport(ctx context.Context, api schema.API, day ledger.Day) (id string, err error) {
	asked := struct {
		Day   string          `json:"dataMovimento"`
		Types map[string]bool `json:"tipoRegistros"`
	}{day.String(), map[string]bool{"saldoDiaAnterior": true, "saldoDia": true}}
	for _, row := range rowTypes {
		asked.Types[row.asked] = true
	}
	body, _ := json.Marshal(asked) // strings and flags cannot fail
	request := schema.Request{
		Method: http.MethodPost, Path: "/v2/gn/relatorios/extrato-conciliacao", Body: body, Header: http.Header{"Content-Type": {"application/json"}},
	}
	return id, schema.ReadAnswer(ctx, api, request, func(answer schema.Object) { id = answer.NeededName("id") })
}

// fetchReport waits for a report. Until it is made, the answer is its status in JSON.
func fetchReport(ctx context.Context, api schema.API, id string) ([]byte, error) {
	for pause, waited := 100*time.Millisecond, time.Duration(0); waited < reportPatience; pause, waited = min(2*pause, 10*time.Second), waited+pause {
		body, err := api.Do(ctx, schema.Request{Path: "/v2/gn/relatorios/" + url.PathEscape(id)})
		if err != nil || !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
			return body, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, fmt.Errorf("it was not ready after %s; pull again later", reportPatience)
}
