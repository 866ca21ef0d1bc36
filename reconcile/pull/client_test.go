package pull_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/providerapi"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/pull"
	"github.com/lastro-ledger/lastro/schema"
)

const tokenPath, balancePath, statementPath = "/oauth/token", "/transactions/balance", "/transactions/statement"

func paidAtPayZu(t *testing.T, others ...string) *world {
	w := newWorld(t, append([]string{"matriz"}, others...)...)
	w.deliver(w.pay(matriz, "1", 10))
	return w
}

func TestATokenIsKeptUntilItEnds(t *testing.T) {
	w := paidAtPayZu(t)
	w.pull()
	w.wait(14 * time.Minute)
	w.pull()
	assert.Equal(t, 1, w.requests("matriz", tokenPath))
	w.wait(time.Minute)
	w.pull()
	assert.Equal(t, []int{2, 3}, []int{w.requests("matriz", tokenPath), w.requests("matriz", balancePath)}, "renewed with no refusal")
	w.apis["matriz"].ExpireTokens()
	w.pull()
	assert.Equal(t, 3, w.requests("matriz", tokenPath))
}

func TestNoMinuteHasMoreThanTenTokens(t *testing.T) {
	w := paidAtPayZu(t)
	w.answer(balancePath, func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusUnauthorized) })
	for range 60 {
		assert.NotEmpty(t, w.try()[0].Failure)
		w.wait(time.Second)
	}
	assert.InDelta(t, 8, w.requests("matriz", tokenPath), 2)
}

func TestASecretIsSentAsItIs(t *testing.T) {
	w := paidAtPayZu(t)
	w.payZu.ClientID, w.payZu.ClientSecret = "client", "a+b/c=d% e"
	w.publish()
	source := w.source("matriz")
	source.Credentials = func() (pull.Credentials, error) {
		return pull.Credentials{Login: schema.Login{ClientID: "client", ClientSecret: "a+b/c=d% e"}}, nil
	}
	w.puller = pull.New(w.decisions, source)
	assert.Equal(t, 1, w.pull().Added)
}

func TestPassingFaultsAreRetried(t *testing.T) {
	w := paidAtPayZu(t)
	w.payZu.Now = time.Now // the server refuses whatever comes before Retry-After has really passed
	w.publish()
	w.apis["matriz"].Fail(providerapi.Fault{Path: tokenPath, Status: http.StatusBadGateway})
	w.apis["matriz"].Fail(providerapi.Fault{Path: statementPath, Status: http.StatusTooManyRequests, RetryAfter: 2 * time.Second})
	assert.Equal(t, 1, w.pull().Added)
	assert.Equal(t, 2, w.requests("matriz", statementPath))
}

func TestALongRetryAfterIsKeptAcrossPulls(t *testing.T) {
	w := paidAtPayZu(t)
	w.apis["matriz"].Fail(providerapi.Fault{Path: balancePath, Status: http.StatusTooManyRequests, RetryAfter: time.Hour})
	assert.Contains(t, w.try()[0].Failure, "no requests for another 1h0m0s")
	w.wait(59 * time.Minute)
	assert.Contains(t, w.try()[0].Failure, "no requests for another 1m0s")
	assert.Len(t, w.apis["matriz"].Requests(), 2)
	w.wait(time.Minute)
	assert.Equal(t, 1, w.pull().Added)
}

func TestAFailingSourceCostsTheOthersNothing(t *testing.T) {
	w := paidAtPayZu(t, "loja")
	w.payZu.MissingScope = true
	w.publish()
	w.apis["loja"].Fail(providerapi.Fault{Path: "/account", After: 1, Status: http.StatusNotFound})
	var outcomes []string
	results := w.try()
	for _, result := range results {
		outcomes = append(outcomes, fmt.Sprint(result.Name, " ", result.Decision != "", " ", result.Failure == ""))
	}
	assert.Equal(t, []string{matriz.Name + " false false", "principal true true", "loja-centro false false", "loja-sul true true"}, outcomes)
	assert.Contains(t, results[0].Failure, "403 TOKEN_MISSING_SCOPE: give this credential the STATEMENT_READ scope")
}

func TestBadAnswersRecordNothingAndShowNoSecret(t *testing.T) {
	const line = `{"id":"a","amount":900,"postedAt":"2026-09-10T15:00:00Z"}`
	for name, bad := range map[string]struct {
		path    string
		status  int
		body    string
		failure string
	}{
		"lasting fault":   {statementPath, 500, ``, "500 Internal Server Error: pull again later"},
		"wrong secret":    {tokenPath, 401, `{"code":"ECHO","message":"ECHO"}`, "check client_id, client_secret"},
		"no token":        {tokenPath, 200, `{"error":"ECHO"}`, "no access_token"},
		"a web page":      {balancePath, 200, `<html>ECHO`, "check base_url"},
		"no balance":      {balancePath, 200, `{"blocked":0}`, "available: needed and missing"},
		"reais":           {balancePath, 200, `{"available":9.5,"blocked":0}`, "available: "},
		"no page":         {statementPath, 200, `{}`, "not a page of lines"},
		"echo in a line":  {statementPath, 200, `{"data":[{"id":"a","amount":1,"postedAt":"ECHO"}]}`, "Bearer (secret)"},
		"pages that loop": {statementPath, 200, `{"data":[` + line + `],"nextCursor":"again"}`, "never end"},
		"empty for ever":  {statementPath, 200, `{"data":[],"nextCursor":"again"}`, "never end"},
		"too large":       {statementPath, 200, strings.Repeat(" ", 16<<20+1), "larger than 16 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			w := paidAtPayZu(t)
			var sent atomic.Value
			w.answer(bad.path, func(out http.ResponseWriter, r *http.Request) {
				sent.Store(strings.Fields(r.Header.Get("Authorization"))[1])
				out.WriteHeader(bad.status)
				_, _ = io.WriteString(out, strings.ReplaceAll(bad.body, "ECHO", r.Header.Get("Authorization")))
			})
			before := w.view().Position
			failure := w.try()[0].Failure
			assert.Contains(t, failure, bad.failure)
			assert.NotContains(t, failure, sent.Load())
			assert.Equal(t, before, w.view().Position)
		})
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	w := paidAtPayZu(t, "loja")
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for path, result := range map[string]int{tokenPath: 0, "/auth": 1, balancePath: 0} {
		w.puller = pull.New(w.decisions, w.source("matriz"), w.source("loja"))
		w.answer(path, http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP)
		assert.Contains(t, w.try()[result].Failure, "redirects are not followed", path)
	}
}

func TestASourceWithNoKnownAddressIsRefused(t *testing.T) {
	w := newWorld(t)
	loja, sandbox := w.source("loja"), w.source("matriz")
	sandbox.Environment = ledger.Sandbox
	for _, source := range []pull.Source{loja, sandbox} {
		// With no credentials, no request could be made even if the refusal were missing.
		source.BaseURL, source.Credentials = "", func() (pull.Credentials, error) { return pull.Credentials{}, io.EOF }
		results := pull.New(w.decisions, source).Pull(t.Context(), pull.Options{By: finance})
		require.Len(t, results, 1)
		assert.Contains(t, results[0].Failure, "set base_url")
	}
}
