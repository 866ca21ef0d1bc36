package payzu

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// BaseURL implements schema.Puller.
func (Provider) BaseURL() string { return "https://api.hub.payzu.com.br/api/v1" }

// TokenRequest implements schema.TokenIssuer.
func (Provider) TokenRequest(login schema.Login) schema.Request {
	return login.Form("/oauth/token", "")
}

// TokensPerMinute implements schema.TokenIssuer.
func (Provider) TokensPerMinute() int { return 10 }

// ReadRefusal implements schema.Puller.
func (Provider) ReadRefusal(body schema.Object) (code, advice string) {
	if code = body.Code("code"); code == "TOKEN_MISSING_SCOPE" {
		advice = "give this credential the STATEMENT_READ scope at PayZu"
	}
	return code, advice
}

// Balance implements schema.BalanceReader. What PayZu blocks for refunds is left out of Held: no webhook announces it, so the books never hold it.
func (Provider) Balance(ctx context.Context, api schema.API, _ string) (balance schema.StatedBalance, err error) {
	err = schema.ReadAnswer(ctx, api, schema.Request{Path: "/transactions/balance"}, func(answer schema.Object) {
		balance.Available = answer.Signed("available", ledger.ParseCentavos)
		balance.Held = ledger.Given(answer.Signed("blocked", ledger.ParseCentavos) - answer.Figure("blockedByRefund", ledger.ParseCentavos).Value)
	})
	return balance, err
}

// StatementPage implements schema.StatementPager.
func (p Provider) StatementPage(ctx context.Context, api schema.API, from, to ledger.Instant, cursor string) ([]schema.Line, string, error) {
	query := url.Values{"limit": {"100"}, "dateFrom": {lastMillisecond(from.Time().Add(-time.Second))}}
	if to != 0 {
		query.Set("dateTo", lastMillisecond(to.Time().Add(time.Second)))
	}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	body, err := api.Do(ctx, schema.Request{Path: "/transactions/statement", Query: query})
	if err != nil {
		return nil, "", err
	}
	var page struct {
		Data       json.RawMessage `json:"data"`
		NextCursor string          `json:"nextCursor"`
	}
	if json.Unmarshal(body, &page) != nil || !bytes.HasPrefix(page.Data, []byte("[")) {
		return nil, "", errors.New("GET /transactions/statement: the answer is not a page of lines; check base_url")
	}
	statement, err := p.ReadStatement(page.Data)
	return statement.Lines, page.NextCursor, err
}

// lastMillisecond writes the end of a time's second. It is never midnight UTC, which PayZu takes for a whole day in Brasília.
func lastMillisecond(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05") + ".999Z" }
