package console

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/cmd/lastro/console/access"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/report"
)

// contract is a client that holds each request and answer to the OpenAPI document.
type contract struct {
	*visitor
	document  *openapi3.T
	succeeded map[string]bool
}

func newContract(s *site) contract {
	program := s.program(access.Finance)
	document, err := openapi3.NewLoader().LoadFromData([]byte(program.get(apiPrefix + "/openapi.yaml").is(http.StatusOK).body))
	require.NoError(s.t, err)
	require.NoError(s.t, document.Validate(s.t.Context()))
	// Clients must put up with new fields, but the document must list every one.
	for _, schema := range document.Components.Schemas {
		schema.Value.AdditionalProperties.Has = new(false)
	}
	return contract{program, document, map[string]bool{}}
}

func (c contract) check(a answer, method, body string) answer {
	c.t.Helper()
	path := strings.TrimPrefix(a.Request.URL.Path, apiPrefix)
	item := c.document.Paths.Value(path)
	request := &openapi3filter.RequestValidationInput{
		Request: a.Request, Route: &routers.Route{Spec: c.document, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)},
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, ExcludeRequestBody: body == ""},
	}
	if a.StatusCode == http.StatusOK {
		c.succeeded[method+" "+path] = true
		a.Request.Body = io.NopCloser(strings.NewReader(body))
		assert.NoError(c.t, openapi3filter.ValidateRequest(c.t.Context(), request))
		for name := range a.Request.URL.Query() {
			assert.NotNil(c.t, request.Route.Operation.Parameters.GetByInAndName("query", name), "%s takes %s", path, name)
		}
	}
	assert.NoError(c.t, openapi3filter.ValidateResponse(c.t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request, Status: a.StatusCode, Header: a.Header, Body: io.NopCloser(strings.NewReader(a.body)),
	}), path)
	return a
}

func (c contract) read(path string) answer {
	c.t.Helper()
	return c.check(c.get(apiPrefix+path), http.MethodGet, "").is(http.StatusOK)
}

func (c contract) try(path, format string, args ...any) answer {
	c.t.Helper()
	body := fmt.Sprintf(format, args...)
	return c.check(c.send(http.MethodPost, apiPrefix+path, "application/json", strings.NewReader(body)), http.MethodPost, body)
}

func (c contract) do(path, format string, args ...any) answer {
	c.t.Helper()
	return c.try(path, format, args...).is(http.StatusOK)
}

func (c contract) readEverything() {
	for _, path := range []string{
		"/overview", "/wallet", "/items", "/holds", "/disputes", "/search?q=pix-2", "/search?q=pix-4", "/imports", "/reconciliation", "/exceptions",
		"/adjustments", "/fees", "/rules", "/settings", "/decisions", "/decisions/csv", "/close", "/workbook", "/report?kind=items", "/feed",
		"/wallets", "/sellers", "/result", "/find?q=pix", "/find?q=20,50", "/exports", "/journal?as=hledger", "/aging", "/compare", "/pull", "/sources",
	} {
		c.read(path)
	}
}

const principal = `"source": "loja", "wallet": "principal"`

func TestTheAPIKeepsToItsOpenAPIDocument(t *testing.T) {
	s := newSite(t)
	c := newContract(s)
	c.readEverything()
	s.receive(paid("pix-1", "2026-09-01", "100.50"), paid("pix-2", "2026-09-02", "20.50"), paid("pix-3", "2026-09-03", "1234.50"), paid("pix-5", "2026-09-30", "9.50"))
	s.deliver(`{"event":"novo"}`)
	c.readEverything()

	send := func(content string) string {
		return c.check(c.upload(apiPrefix+uploadPath, "extrato.csv", content, nil), http.MethodPost, "").find(`"upload":"(\w+)"`)
	}
	for _, unreadable := range []string{"a;b\n1;2\n", "a;b\n", "%PDF"} {
		upload := send(unreadable)
		assert.Contains(t, c.read("/imports/preview?subject=orders&upload="+upload).body, `"unreadable_file"`)
		c.try("/imports/confirm", `{"upload": %q, "subject": "orders"}`, upload).is(http.StatusUnprocessableEntity)
	}
	upload := send(septemberStatement)
	assert.Contains(t, c.read("/imports/preview?subject=statement&source=loja&wallet=principal&upload="+upload).body, `"added":3`)
	assert.Contains(t, c.do("/imports/confirm", `{"upload": %q, "subject": "statement", %s, "centavos": false}`, upload, principal).body, `"added":3`)

	const header = "Quando;Valor;Documento;Canal\n"
	upload = c.check(c.upload(apiPrefix+uploadPath, "banco.csv", header+"13/09/2099;5,00;1;7\n", nil, header+"13/09/2099;5,00;2;7\n"), http.MethodPost, "").find(`"upload":"(\w+)"`)
	const bank = `{"upload": %q, "subject": "bank", "account": "itau", "column_date": "1"%s}`
	assert.Contains(t, c.try("/imports/confirm", bank, upload, "").is(http.StatusConflict).body, `"overlap_undecided"`)
	assert.Contains(t, c.read("/imports/preview?subject=bank&account=itau&column_date=1&overlap=separate&upload="+upload).body, `"code":"future_dates"`)
	assert.Equal(t, 2, strings.Count(c.do("/imports/confirm", bank, upload, `, "overlap": "separate"`).body, `"added":1`))
	c.readEverything()

	c.do("/orders", `{"reference": "1042", "amount": "49.90", "at": "2026-09-01", "status": "pending", %s}`, principal)
	c.read("/search?q=1042")

	oldest := func(kind string) string { return c.read("/exceptions?kind=" + kind).find(`"id":"(\w+)"`) }
	c.read("/exception?id=" + oldest("unknown_event"))
	assert.Contains(t, c.read("/search?q="+oldest("unknown_event")).body, `"open":true`)
	line := c.read("/exception?id=" + oldest("missing_in_books")).find(`"key":"(\w+)"`)
	c.do("/exceptions/match", `{"lines": [%q], "operations": ["pix-2"], "reason": "r"}`, line)
	rule := c.do("/exceptions/rule", `{"exception": %q, "against": "income:other", "limit": "9.00", "reason": "r"}`, oldest("missing_in_books")).find(`"id":"(\w+)"`)
	assert.Contains(t, c.do("/rules/apply", `{}`).body, `"taken":[]`)
	assert.Contains(t, c.read("/rules?id="+rule).body, `"total":"7.00"`)
	c.do("/decision/undo", `{"id": %q, "with_dependents": true, "reason": "r"}`, rule)
	c.do("/exceptions/adopt", `{"exceptions": [%q], "as": "deposit", "reason": "r"}`, oldest("missing_in_books"))
	id := oldest("missing_in_statement")
	assert.Contains(t, c.do("/exceptions/accept", `{"exceptions": [%q], "reason": "r"}`, id).body, `"author":"token:finance"`)
	c.do("/exceptions/reopen", `{"exceptions": [%q], "reason": "r"}`, id)
	position := c.read("/operation?source=loja&kind=payment&id=pix-3").find(`"deliveries":\[{"position":"([\d:]+)"`)
	assert.Contains(t, c.do("/delivery", `{"position": %q}`, position).body, "payment_completed")
	c.do("/delivery/void", `{"position": %q, "reason": "r"}`, position)

	c.do("/adjustments/opening", `{%s, "at": "2026-08-31", "available": "5.00", "hold_ids": ["m"], "hold_causes": ["med"], "hold_amounts": ["3.00"], "reason": "r"}`, principal)
	c.do("/imports/confirm", `{"upload": %q, "subject": "statement", "source": "loja", "wallet": "norte", "new_wallet": true}`, send("Data;Valor;Saldo\n10/09/2026;1,00;1,00\n"))
	assert.Contains(t, c.do("/adjustments/statement-openings", `{"wallet": "norte", "dry_run": true}`).body, `"openings":[{`)
	assert.Contains(t, c.do("/adjustments/file-openings", `{"upload": %q, "source": "loja", "dry_run": true}`, send("Carteira;Data;Saldo\nnorte;31/08/2026;7,00\n")).body, `"after":"7.00"`)
	assert.Contains(t, c.read("/exceptions?source=loja&wallet=norte&month=2026-09").body, `"decidable":1,"adoptable":1`)
	assert.Contains(t, c.do("/exceptions/accept", `{"wallet": "norte", "month": "2026-09", "reason": "r"}`).body, `"count":1,"total":"1.00"`)
	c.do("/adjustments/transfer", `{%s, "to_source": "loja", "to_wallet": "sul", "new_wallet": true, "at": "2026-09-05T10:00:00-03:00", "amount": "1.00", "reason": "r"}`, principal)
	c.do("/wallets/default", `{"source": "loja", "owner": "seller", "reason": "r"}`)
	assert.Contains(t, c.do("/wallets/owner", `{"source": "loja", "wallet": "sul", "owner": "seller", "name": "Sul", "reason": "r"}`).body, `"account":"owed"`)
	for _, path := range []string{"/seller", "/seller/html", "/seller/csv", "/sellers/zip"} {
		c.read(path + "?wallet=sul")
	}
	assert.Contains(t, c.do("/wallets/transfers", `{"against": "expenses:other", "reason": "r"}`).body, `"account":"expenses:other"`)
	c.do("/adjustments/event", `{%s, "at": "2026-09-06", "kind": "refund", "id": "r-1", "original": "pix-1", "amount": "2.00", "reason": "r"}`, principal)
	for _, step := range []string{"open", "lost"} {
		c.do("/adjustments/event", `{%s, "at": "2026-09-06", "kind": "dispute", "step": %q, "id": "d-1", "amount": "4.00", "reason": "r"}`, principal, step)
	}
	assert.Contains(t, c.read("/disputes").body, `"lost":"4.00"`)
	assert.NotContains(t, c.read("/holds").body, "d-1")
	correction := c.do("/adjustments/correction", `{%s, "at": "2026-09-07", "amount": "-1.00", "reason": "r"}`, principal).find(`"id":"(\w+)"`)
	c.do("/decision/undo", `{"id": %q, "reason": "r"}`, correction)
	assert.Contains(t, c.read("/decision?id="+correction).body, "undone_by")
	c.do("/fees", `{"source": "loja", "kind": "payment", "from": "2026-09-01", "fixed": "0.50", "cap": "9.00"}`)
	assert.Contains(t, c.do("/redate", `{"source": "loja", "from": "2026-10-01", "hours": "3", "reason": "r"}`).body, `"redate":{`)
	c.do("/settings", `{"window": "2", "reason": "r"}`)
	assert.Contains(t, c.try("/close", `{"month": "2026-09"}`).is(http.StatusConflict).body, `"month_not_clean"`)
	assert.Contains(t, c.get(apiPrefix+"/report?kind=compare").is(http.StatusConflict).body, `"needs_close"`)
	closed := c.do("/close", `{"month": "2026-09", "reason": "r"}`).find(`"id":"(\w+)"`)
	assert.Contains(t, c.read("/decision?id="+closed).body, `"kind":"missing_in_statement"`)
	s.receive(paid("pix-6", "2026-09-08", "1.50"))
	c.readEverything()
	for _, kind := range report.Kinds() {
		c.read("/report?from=2026-09-01&to=2026-09-30&kind=" + string(kind))
	}
	assert.Regexp(t, "^Conta,Saldo inicial,", c.read("/report?kind=trial-balance&language=pt").body)
	assert.Contains(t, c.read("/overview").body, `"total":{"available":"136.00","held":"3.00"}`)

	c.read("/bridge?source=loja&wallet=principal&part=late&from=2026-09-01&to=2026-09-30")
	c.do("/audit", `{"month": "2026-09"}`)
	assert.Contains(t, c.try("/audit", `{"month": "2026-10"}`).is(http.StatusConflict).body, `"needs_close"`)
	assert.Contains(t, c.do("/sources/recheck", `{}`).body, `"recovered":0`)
	c.do("/sources/set-aside", `{"source": "loja", "through": "2026-09-30"}`)
	assert.Contains(t, c.try("/pull", `{}`).is(http.StatusConflict).body, `"no_api"`)
	s.pullFrom(http.NotFoundHandler())
	assert.Contains(t, c.do("/pull", `{"dry_run": true}`).body, `"failure":`)

	c.useRequests()

	var served []string
	for _, route := range s.console.routes() {
		served = append(served, route.method+" "+route.path)
	}
	assert.ElementsMatch(t, served, slices.Collect(maps.Keys(c.succeeded)))
}

func TestEveryDocumentedFieldIsRead(t *testing.T) {
	s := newSite(t)
	c := newContract(s)
	view, err := s.console.reconciler.Books.View(t.Context())
	require.NoError(t, err)
	defer view.Close()
	for _, route := range s.console.routes() {
		if route.path == uploadPath {
			continue
		}
		r := &request{input: newInput(nil, asAPI), console: s.console, ctx: t.Context(), http: new(http.Request), language: s.console.languages[0], view: view}
		_, _ = route.run(r) // it reads its fields before it misses any
		var documented []string
		operation := c.document.Paths.Value(route.path).GetOperation(route.method)
		if body := operation.RequestBody; body != nil {
			documented = slices.Collect(maps.Keys(body.Value.Content["application/json"].Schema.Value.Properties))
		}
		for _, parameter := range operation.Parameters {
			if parameter.Value.In == "query" {
				documented = append(documented, parameter.Value.Name)
			}
		}
		assert.ElementsMatch(t, documented, slices.Collect(maps.Keys(r.read)), route.path)
	}
}

func TestTheAPIRefusesWhatItMightMisread(t *testing.T) {
	s := newSite(t)
	c := newContract(s)
	const correction = `{` + principal + `, "at": "2026-09-07", "reason": "r", %s}`
	for fields, code := range map[string]string{
		`"amount": 1.1`: "bad_body", `"amount": "1.00",`: "bad_body", `"amount": "1.000"`: "bad_money", `"amount": null`: "missing_field",
		`"amount": ["1.00", "2.00"]`: "bad_value", `"amount": "1.00", "agianst": "income:other"`: "unknown_field",
	} {
		assert.Contains(t, c.try("/adjustments/correction", correction, fields).is(http.StatusBadRequest).body, `"`+code+`"`)
	}
	c.try("/adjustments/correction", correction, strings.Repeat(" ", maxFormBytes)).is(http.StatusRequestEntityTooLarge)
	c.get(apiPrefix + "/wallet?walet=principal").is(http.StatusBadRequest)
	c.get(apiPrefix + "/reconciliation?wallet=principl").is(http.StatusNotFound)
	c.get(apiPrefix + "/nothing").is(http.StatusNotFound)
	assert.Zero(t, s.logEnd())

	c.visitor = c.with("Idempotency-Key", "1")
	first := c.do("/adjustments/correction", correction, `"amount": "1.00"`)
	assert.JSONEq(t, first.body, c.do("/adjustments/correction", correction, `"amount": "1.00"`).body)
	assert.Contains(t, c.try("/adjustments/correction", correction, `"amount": "2.00"`).is(http.StatusConflict).body, `"key_reused"`)
	c.try("/settings", `{"window": "2", "reason": "r"}`).is(http.StatusConflict)
	assert.EqualValues(t, 1, s.logEnd())
}

func TestADryRunThroughTheAPI(t *testing.T) {
	s := newSite(t)
	c := newContract(s)
	const payment = `{` + principal + `, "at": "2026-09-07", "kind": "payment", "id": "p", "amount": "100.00", "fee": "1.00",
		"share_wallets": ["sul"], "share_amounts": [%q], "new_wallet": true, "reason": "r", %s}`
	plain := c.visitor
	c.visitor = c.with("Idempotency-Key", "1")
	tried := c.do("/adjustments/event", payment, "88.00", `"dry_run": true`)
	assert.Contains(t, tried.body, `"wallet":"principal","account":"available","before":"0.00","after":"11.00"`)
	assert.Contains(t, tried.body, `"wallet":"sul","account":"available","before":"0.00","after":"88.00"`)
	seen := fmt.Sprintf(`"seen": %q`, tried.find(`"digest":"(\w+)"`))
	assert.Contains(t, c.try("/adjustments/event", payment, "80.00", seen).is(http.StatusConflict).body, `"preview_outdated"`)
	assert.Zero(t, s.logEnd())
	c.do("/adjustments/event", payment, "88.00", seen)
	assert.Contains(t, c.read("/overview").body, `"wallet":"sul","available":"88.00"`)

	c.visitor = plain
	upload := c.upload(apiPrefix+uploadPath, "extrato.csv", "Data;Valor;Saldo\n07/09/2026;11,00;61,00\n", nil).find(`"upload":"(\w+)"`)
	end := s.logEnd()
	assert.Contains(t, c.do("/imports/confirm", `{"upload": %q, "subject": "statement", %s, "dry_run": true}`, upload, principal).body, `"added":1`)
	assert.Equal(t, end, s.logEnd())
	c.do("/imports/confirm", `{"upload": %q, "subject": "statement", %s}`, upload, principal)
	mismatch := c.read("/exceptions?kind=balance_mismatch").find(`"id":"(\w+)"`)
	assert.Contains(t, c.read("/exception?id="+mismatch).body, `"at":"2026-09-06T23:59:59.999999-03:00","available":"50.00"`)
}

func TestASandboxSourceGetsNoProductionMoneyByOmission(t *testing.T) {
	c := newContract(newSite(t, func(o *Options) {
		o.Sources = func() map[string]ledger.Environment { return map[string]ledger.Environment{"loja": ledger.Sandbox} }
	}))
	c.do("/adjustments/opening", `{%s, "at": "2026-08-31", "available": "5.00", "reason": "r"}`, principal)
	assert.Contains(t, c.read("/overview").body, `"environment":"sandbox","wallet":"principal","available":"5.00"`)
}
