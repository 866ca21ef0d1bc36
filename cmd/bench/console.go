package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	// pages are the console's. The API has each of them too.
	pages = `/overview
/wallet?source=loja&wallet=principal&from=$MONTH-01&to=$TO
/items?source=loja&wallet=principal&from=$MONTH-01&to=$TO
/holds
/disputes
/operation?source=loja&kind=payment&id=$PAYMENT
/search?q=$ORDER
/find?q=$ORDER
/imports
/reconciliation?from=$MONTH-01&to=$TO
/exceptions
/exception?id=$EXCEPTION
/adjustments
/fees
/decisions
/decision?id=$DECISION
/close
/aging
/exports
/sources
/wallets
/sellers
/result
/rules
/requests`

	// otherRoutes are the rest of the API. The fields of a POST go as JSON, or with the file named by "file".
	otherRoutes = `GET /items?movement=dispute_loss
GET /items?sort=largest&from=$MONTH-01&to=$TO
GET /items?direction=in&from=$MONTH-01&to=$TO
GET /report?kind=items
GET /workbook
GET /journal?as=hledger&summed=true
GET /feed?limit=1000
GET /decisions/csv
POST /delivery position=$POSITION
POST /imports/upload file=$STATEMENT > $UPLOADED
GET /imports/preview?upload=$UPLOAD&subject=statement&source=loja&wallet=principal
POST /imports/confirm upload=$UPLOAD subject=statement source=loja wallet=principal
POST /exceptions/accept exceptions=$EXCEPTION reason=test
POST /exceptions/reopen exceptions=$EXCEPTION reason=test
POST /exceptions/adopt exceptions=$EXCEPTION reason=test
POST /adjustments/transfer source=loja wallet=principal to_source=loja to_wallet=loja-sul amount=1 at=$DAY reason=test
POST /adjustments/event kind=payment id=test source=loja wallet=principal amount=1 fee=0.01 at=$DAY reason=test
POST /adjustments/correction source=loja wallet=principal amount=-1 against=expenses:fees:other at=$DAY reason=test
POST /adjustments/opening source=loja wallet=loja-centro available=1 at=$DAY reason=test
POST /fees kind=refund source=loja from=$FROM fixed=0.25
POST /delivery/void position=$POSITION reason=test > $DECIDED
POST /decision/undo id=$DECISION reason=test
POST /wallets/owner source=loja wallet=loja-sul owner=seller reason=test
GET /seller?source=loja&wallet=loja-sul&from=$MONTH-01&to=$TO
GET /sellers/zip?from=$MONTH-01&to=$TO
POST /close month=$MONTH reason=test
GET /compare`
)

func (b *bench) console(ctx context.Context) {
	peer := b.ledgerTime()
	s := newSurvey("API route", apiRoutes())
	for _, deliveries := range slices.Compact(append([]int{b.small()}, b.sizes()...)) {
		o := b.workbench(ctx, deliveries)
		used := o.visit(ctx, func(ctx context.Context, v *visitor) {
			if deliveries >= b.base() {
				b.timePages(ctx, v, peer)
			}
			if deliveries <= b.base() {
				b.surveyRoutes(ctx, s, number(deliveries)+" deliveries", v)
			}
		})
		if deliveries >= b.base() {
			b.add(memoryRow(o.label("`serve`'s second process, after the pages, an import, a workbook and a close"), used, 700*megabyte))
		}
		o.remove()
	}
	b.report.surveys = append(b.report.surveys, table(s.cells))
	b.report.note("A page is the median of %d visits to a server that receives nothing meanwhile. An API route is called once, after the pages. "+
		"Up to a million deliveries, the statements, the bank and the orders are imported. `POST /exceptions/match` is left out.", repeats)
}

func apiRoutes() string {
	return "GET " + strings.ReplaceAll(pages, "\n", "\nGET ") + "\n" + otherRoutes
}

func (b *bench) surveyRoutes(ctx context.Context, s *survey, title string, v *visitor) {
	b.survey(ctx, s, title, v.workbench, func(line string, output io.Writer) string {
		return duration(v.call(ctx, "/api/v1", line, output))
	})
}

func (b *bench) timePages(ctx context.Context, v *visitor, peer time.Duration) {
	b.add(row{work: v.label("Console: from start to the first page"), figure: duration(v.startUp)})
	for page := range strings.SplitSeq(pages, "\n") {
		var first time.Duration
		took := median(func() time.Duration {
			took := v.call(ctx, "", "GET "+page, nil)
			first = cmp.Or(first, took)
			return took
		})
		path, _, _ := strings.Cut(page, "?")
		r := timeRow(v.label("Console `"+path+"`"), took, peer, 100)
		r.figure += " (first " + duration(first) + ")"
		b.add(r)
	}
}

// visitor is signed in to the console, and has a token for the API.
type visitor struct {
	workbench
	client     http.Client
	url, token string
	startUp    time.Duration
}

// visit runs `lastro serve` for as long as use runs, and returns what it cost.
func (o workbench) visit(ctx context.Context, use func(context.Context, *visitor)) usage {
	password := rand.Text()
	addUser := exec.CommandContext(ctx, o.binary, "--data", o.dir, "user", "add", "bench", "--role", "finance")
	addUser.Stdin = strings.NewReader(password)
	must(output(addUser))
	v := &visitor{workbench: o, client: http.Client{Jar: must(cookiejar.New(nil)), Transport: &http.Transport{}}}
	v.token = execute(ctx, o.binary, "--data", o.dir, "token", "create", "bench-api", "--role", "finance")
	stopOn(os.WriteFile(o.lookUp("DECIDED"), o.answer(ctx, "decisions"), 0o600))

	began := time.Now()
	return o.running(ctx, serveAnywhere, func(ctx context.Context, s server) {
		defer v.client.CloseIdleConnections()
		v.url = s.logged(ctx, `console.* url=(http://[\d.:]+)`)
		form := url.Values{"name": {"bench"}, "password": {password}}.Encode()
		v.do(ctx, http.MethodPost, "/sign-in", "application/x-www-form-urlencoded", []byte(form), nil)
		v.startUp = time.Since(began)
		v.check(ctx)
		use(ctx, v)
	})
}

// check fails unless the console shows the simulator's figures.
func (v *visitor) check(ctx context.Context) {
	var overview, story bytes.Buffer
	v.call(ctx, "/api/v1", "GET /overview", &overview)
	v.want.Final.checkBalances(overview.Bytes())
	v.call(ctx, "/api/v1", "GET /search?q=$ORDER", &story)
	v.want.checkExplained(story.Bytes())
}

// call times one line of the routes, until the whole answer has come.
func (v *visitor) call(ctx context.Context, prefix, line string, output io.Writer) time.Duration {
	words := v.words(line)
	contentType, body := encode(words[2:])
	began := time.Now()
	v.do(ctx, words[0], prefix+words[1], contentType, body, output)
	return time.Since(began)
}

func (v *visitor) do(ctx context.Context, method, path, contentType string, body []byte, output io.Writer) {
	request := must(http.NewRequestWithContext(ctx, method, v.url+path, bytes.NewReader(body)))
	request.Header = http.Header{"Content-Type": {contentType}, "Authorization": {"Bearer " + v.token}}
	response, err := v.client.Do(request)
	stopOn(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.Request.URL.Path == "/sign-in" {
		text, _ := io.ReadAll(io.LimitReader(response.Body, 500))
		stopf("%s %s was answered %s at %s: %s", method, path, response.Status, response.Request.URL.Path, text)
	}
	must(io.Copy(cmp.Or(output, io.Discard), response.Body))
}

// encode turns NAME=VALUE words into a request's body.
func encode(words []string) (contentType string, body []byte) {
	if len(words) == 0 {
		return "", nil
	}
	fields := map[string]string{}
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		fields[name] = value
	}
	if fields["file"] == "" {
		return "application/json", must(json.Marshal(fields))
	}
	var parts bytes.Buffer
	form := multipart.NewWriter(&parts)
	part := must(form.CreateFormFile("file", "statement.csv"))
	must(part.Write(must(os.ReadFile(fields["file"]))))
	stopOn(form.Close())
	return form.FormDataContentType(), parts.Bytes()
}
