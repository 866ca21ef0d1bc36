package console

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/lastro-ledger/lastro/cmd/lastro/console/access"
	"github.com/lastro-ledger/lastro/reconcile/decide"
)

// shownIn is the value that a control would send.
func shownIn(control *html.Node) string {
	if control.Data != "select" {
		return valueOf(control, "value")
	}
	options := slices.Collect(control.ChildNodes())
	return valueOf(options[max(slices.IndexFunc(options, func(o *html.Node) bool { _, is := attribute(o, "selected"); return is }), 0)], "value")
}

// controls are those of that name that a person sees in the page's main part.
func (a answer) controls(name string) (found []*html.Node) {
	for node := range a.elements("main")[0].Descendants() {
		if (node.Data == "input" || node.Data == "select") && valueOf(node, "name") == name && valueOf(node, "type") != "hidden" {
			found = append(found, node)
		}
	}
	return found
}

// shows returns what those controls hold. A box that is not ticked holds nothing.
func (a answer) shows(name string) (values []string) {
	for _, control := range a.controls(name) {
		if _, ticked := attribute(control, "checked"); ticked || valueOf(control, "type") != "checkbox" {
			values = append(values, shownIn(control))
		}
	}
	return values
}

// marked returns NAME=VALUE for each control that is marked, and demands that each is described by a message.
func (a answer) marked() (controls []string) {
	a.from.t.Helper()
	for _, control := range a.elements("input", "select") {
		if valueOf(control, "aria-invalid") == "true" {
			controls = append(controls, valueOf(control, "name")+"="+shownIn(control))
			assert.Regexp(a.from.t, `<small class="mistake" id="`+valueOf(control, "aria-describedby")+`">[^<]+`, a.body)
		}
	}
	return controls
}

func (a answer) refusal() failure {
	a.from.t.Helper()
	var body refused
	require.NoError(a.from.t, json.Unmarshal([]byte(a.body), &body), a.body)
	require.NotNil(a.from.t, body.Error, "%s: %s", a.Request.URL, a.body)
	return *body.Error
}

func with(values url.Values, name string, value ...string) url.Values {
	values = maps.Clone(values)
	values[name] = value
	return values
}

func TestEveryPageComesBackWithItsBadFilterMarked(t *testing.T) {
	s := newSite(t)
	person, program := s.person(access.Finance), s.program(access.Finance)
	person.september()
	pages := map[string]answer{}
	for _, page := range append(person.crawl(), person.upload(uploadPath, "extrato.csv", septemberStatement, principalStatement())) {
		if first, seen := pages[page.Request.URL.Path]; !seen || len(page.Request.URL.RawQuery) < len(first.Request.URL.RawQuery) {
			pages[page.Request.URL.Path] = page
		}
	}
	marks := 0
	for _, route := range s.console.routes() {
		good, reached := pages[route.path]
		for _, p := range route.params {
			mayBeAnything := p.form == listForm || p.form == textForm && p.words == nil
			if route.method != http.MethodGet || !reached || p.required || p.name == "scope" { // which is part of an operation's key
				continue
			}
			bad := with(good.Request.URL.Query(), p.name, "errado")
			if p.name == "to" {
				bad = with(with(bad, "from", "2026-09-01"), "to", "2026-08-10")
			}
			page := person.get(route.path + "?" + bad.Encode())
			if mayBeAnything && page.StatusCode == http.StatusOK {
				continue
			}
			about := page.Request.URL.String()
			assert.Contains(t, []int{http.StatusBadRequest, http.StatusNotFound}, page.StatusCode, about)
			assert.Equal(t, len(good.elements("h1")), len(page.elements("h1")), about)
			assert.NotContains(t, page.body, "Go back</a>", about)
			assert.Contains(t, page.text(), "The page is shown without that field.", about)
			inFilter := func(name string) bool {
				return slices.ContainsFunc(good.controls(name), func(control *html.Node) bool {
					return slices.ContainsFunc(slices.Collect(control.Ancestors()), func(n *html.Node) bool { return n.Data == "form" && valueOf(n, "method") == "" })
				})
			}
			switch marked := page.marked(); {
			case inFilter(p.name) && p.form != flagForm:
				marks++
				assert.Equal(t, []string{p.name + "=" + bad.Get(p.name)}, marked, about)
			case len(marked) > 0:
				assert.Regexp(t, "^(choice|"+p.name+")=[^ ]*$", strings.Join(marked, " "), about)
			}
			if route.path != "/imports/preview" { // the upload is the person's
				assert.Equal(t, p.name, program.get(apiPrefix+route.path+"?"+bad.Encode()).is(page.StatusCode).refusal().Field, about)
			}
		}
	}
	assert.Greater(t, marks, 25)

	page := person.get("/exceptions?kind=missing_in_books&min_amount=muito&from=ontem&sort=largest").is(http.StatusBadRequest)
	assert.Equal(t, []string{"from=ontem", "min_amount=muito"}, page.marked())
	assert.NotContains(t, page.text(), "that match", "nothing is decided by a filter that is not the one shown")
	assert.Contains(t, page.press("Apply", "from=", "min_amount=8,00").is(http.StatusOK).text(), "Accept the 1 that matches")
	assert.Equal(t, []string{"choice=production/loja/sul"}, person.get("/wallet?choice=production/loja/sul").is(http.StatusNotFound).marked())
}

func TestTheAPIRefusesABadFieldBeforeItRunsAnything(t *testing.T) {
	s := newSite(t)
	program := s.program(access.Finance)
	for _, route := range s.console.routes() {
		if route.path == uploadPath || route.mostItems > 0 {
			continue
		}
		route.run = func(*request) (any, error) { t.Errorf("%s ran", route.path); return none{}, nil }
		server := http.NewServeMux()
		server.Handle("/", s.console.serve(route, asAPI))
		s.server.Config.Handler = server
		filled := url.Values{}
		for _, p := range route.params {
			if p.required {
				filled.Set(p.name, cmp.Or(append(slices.Clone(p.words), "2026-09-01")...))
			}
		}
		ask := func(name string) string {
			query := with(filled, name, "errado").Encode()
			return program.send(route.method, "/?"+query, "application/json", strings.NewReader("{}")).is(http.StatusBadRequest).refusal().Field
		}
		if route.method == http.MethodPost {
			filled = url.Values{}
			assert.Equal(t, "dry_run", ask("dry_run"), "a field in the address is never passed over")
			assert.Equal(t, "walet", program.send(route.method, "/", "", strings.NewReader(`{"walet": "a"}`)).refusal().Field)
			continue
		}
		assert.Equal(t, "walet", ask("walet"), route.path)
		for _, p := range route.params {
			if p.words != nil || p.form != textForm && p.form != listForm {
				assert.Equal(t, p.name, ask(p.name), route.path)
			}
		}
	}
}

// spoilers are values that no field of its type or name should take. Those after the first are refused by package decide.
func spoilers(field decide.Field) []string {
	long := strings.Repeat("x", decide.MaxReasonBytes+1)
	switch field.Type {
	case decide.Money, decide.Percent:
		if field.Signed || field.Name == "min_amount" {
			return []string{"muito"}
		}
		return []string{"muito", "-5,00"}
	case decide.Time:
		return []string{"ontem", "2099-01-01"}
	case decide.Number:
		return []string{"errado", "-1"}
	case decide.Text:
		return []string{long}
	case decide.Wallet, decide.Rows, decide.File, decide.Switch:
		return nil
	case decide.Day, decide.Month, decide.Source, decide.Choice, decide.List:
	}
	return []string{"errado"}
}

func TestEveryFormComesBackWithItsBadFieldMarked(t *testing.T) {
	s := newSite(t)
	person, program := s.person(access.Finance), s.program(access.Finance)
	imported := person.september().Request.URL.Query().Get("done")
	require.NoError(t, s.console.Credentials.AddUser(t.Context(), "diretoria", access.Finance, password))
	ask := func(path, body string) answer {
		return program.send(http.MethodPost, apiPrefix+path, "application/json", strings.NewReader(body))
	}
	oldest := func(kind string) string {
		return program.get(apiPrefix + "/exceptions?kind=" + kind).find(`"id":"(\w+)"`)
	}
	accepted := oldest("missing_in_statement")
	ask("/exceptions/accept", `{"exceptions": ["`+accepted+`"], "reason": "r"}`).is(http.StatusOK)
	ask("/wallets/owner", `{"source": "loja", "wallet": "sul", "new_wallet": true, "name": "Sul", "reason": "r"}`).is(http.StatusOK)
	ask("/imports/confirm", `{"subject": "statement", "source": "loja", "wallet": "norte", "new_wallet": true, "upload": "`+
		program.upload(apiPrefix+uploadPath, "norte.csv", "Data;Descrição;Valor;Saldo\n10/09/2026;Rendimento mensal;1,00;1,00\n", nil).find(`"upload":"(\w+)"`)+`"}`).is(http.StatusOK)
	ask("/requests/approvals", `{"above": "9000.00", "reason": "r"}`).is(http.StatusOK)
	waiting := person.post("/settings", url.Values{"window": {"4"}, "reason": {"r"}}).Request.URL.Query().Get("done")
	line := program.get(apiPrefix + "/exceptions?kind=missing_in_books&wallet=norte").find(`"id":"(\w+)"`)
	file := person.upload("/adjustments/file-openings?upload", "saldos.csv", "Carteira;Saldo\nprincipal;1,00\n", url.Values{"source": {"loja"}, "at": {"2026-08-31"}, "dry_run": {"true"}})

	const wallet, when = "choice=production/loja/principal", "&at=2026-09-10"
	good := map[string]string{
		"accept": "exceptions=" + line, "adopt": "exceptions=" + line + "&against=income:other", "reopen": "exceptions=" + accepted,
		"match": "exceptions=" + oldest("missing_in_books") + "&operations=pix-2", "rule": "exception=" + line + "&against=income:other",
		"correction": wallet + when + "&amount=1,00", "transfer": wallet + when + "&amount=1,00&to_choice=production/loja/norte",
		"opening": wallet + "&at=2026-08-31&available=1,00&hold_causes=med&hold_ids=a&hold_amounts=1,00",
		"event":   wallet + when + "&kind=payment&id=p&amount=9,00&share_wallets=norte&share_amounts=1,00",
		"void":    "position=" + program.get(apiPrefix+"/operation?source=loja&kind=payment&id=pix-1").find(`"deliveries":\[{"position":"([\d:]+)"`),
		"undo":    "id=" + imported, "fees": "source=loja&kind=payment&from=2026-09-01&fixed=1,00", "settings": "window=3", "close": "month=2026-09",
		"statement-openings": "wallet=norte", "file-openings": "source=loja&at=2026-08-31&upload=" + file.find(`name="upload" value="(\w+)"`),
		"owner": wallet + "&owner=seller", "default": "source=loja&owner=seller", "redate": "source=loja&from=2026-09-01", "transfers": "against=income:other",
		"approvals": "above=1,00", "reject": "id=" + waiting, "withdraw": "id=" + waiting, "renew": "id=" + waiting,
	}
	end := s.logEnd()
	for _, action := range decide.Actions() {
		require.Contains(t, good, action.Name(), "give this test a form that works")
		form, err := url.ParseQuery(good[action.Name()] + "&dry_run=true&reason=conferido")
		require.NoError(t, err)
		form.Set("back", cmp.Or(action.Page, action.Path)+"?form="+action.Name())
		person.post(action.Path, form).is(http.StatusOK)

		spoil := func(sent url.Values, name string, row int) {
			t.Helper()
			page := person.post(action.Path, sent)
			assert.Equal(t, []string{name + "=" + sent[name][row]}, page.marked(), "%s: %.300s", action.Path, textOf(page.elements("main")[0]))
			for other, values := range sent {
				if shown := page.shows(other); shown != nil && other != "upload" && !strings.HasSuffix(other, "choice") {
					assert.Subset(t, shown, values, "%s keeps %s", action.Path, other)
				}
			}
		}
		for _, field := range append(routeFields(action.New()), decide.Field{Name: "reason"}) {
			base := form
			if slices.ContainsFunc(filterParams(), func(p param) bool { return p.name == field.Name }) && form.Has("exceptions") {
				base = with(form, "exceptions") // a filter takes their place
			}
			for _, value := range spoilers(field) {
				if field.Name != "sheet" && action.Path+field.Name != "/closemonth" { // a CSV file has no sheet, and the page gives the month
					spoil(with(base, field.Name, value), field.Name, 0)
				}
			}
			if field.Type == decide.Wallet {
				spoil(with(with(form, field.Name+"source", "loja"), field.Name+"wallet", "oeste"), field.Name+"wallet", 0)
				spoil(with(form, field.Name+"choice", ""), field.Name+"choice", 0)
			}
			for _, column := range field.Columns {
				// The bad row is the third, after a good one and a blank one.
				for _, value := range spoilers(column) {
					rows := form
					for _, other := range field.Columns {
						first := form.Get(other.Name)
						rows = with(rows, other.Name, first, map[bool]string{true: first}[other.Type == decide.Choice], strings.Replace(first, "a", "b", 1))
					}
					rows[column.Name][2] = value
					spoil(rows, column.Name, 2)
				}
			}
		}
	}
	assert.Equal(t, end, s.logEnd())

	holds := `{` + principal + `, "at": "2026-08-31", "available": "1.00", "hold_causes": ["med", "med"], "hold_ids": ["a", "a"], "hold_amounts": ["1.00", "1.00"], "reason": "r"}`
	told := ask("/adjustments/opening", holds).is(http.StatusBadRequest).refusal()
	assert.Equal(t, "bad_hold hold_ids 2", told.Code+" "+told.Field+" "+strconv.Itoa(told.Row))
}

func TestOnlyTheFormThatWasSentIsFilledAndMarked(t *testing.T) {
	person := newSite(t).person(access.Finance)
	person.september()
	list := person.get("/exceptions?kind=missing_in_books")
	page := list.follow("Missing in the books").press("Adopt into the books", "as=refund", "against=income:other", "reason=só aqui").is(http.StatusBadRequest)
	assert.Equal(t, []string{"against=income:other"}, page.marked())
	assert.Equal(t, 1, strings.Count(page.body, "só aqui"))

	page = list.press("Accept", "reason=nada marcado").is(http.StatusBadRequest)
	assert.Equal(t, []string{"", "nada marcado"}, page.shows("reason"))
	assert.Len(t, page.marked(), 2, "the ticks")
	assert.Contains(t, page.press("Apply", "min_amount=8,00").text(), "1 exception", "the filter still leads to the list")
}

func TestBadEvidenceIsMarkedOnTheConfirmation(t *testing.T) {
	person := newSite(t).person(access.Finance)
	shown := person.get("/adjustments").press("Record", "choice=production/loja/principal", "at=2026-09-01", "amount=1,00", "reason=r")
	page := shown.press("Confirm and record", "evidence_links=https://example.com/1", "evidence_links=", "evidence_links=ftp://example.com").is(http.StatusBadRequest)
	assert.Equal(t, []string{"evidence_links=ftp://example.com"}, page.marked())
	page = page.press("Confirm and record", "evidence_links=https://example.com/1", "evidence_links=https://a:segredo@example.com").is(http.StatusBadRequest)
	assert.Equal(t, []string{"evidence_links="}, page.marked())
	assert.NotContains(t, page.body, "segredo")
	assert.Contains(t, page.press("Back to the form").decide("Record").follow("See the record").body, "https://example.com/1")
}
