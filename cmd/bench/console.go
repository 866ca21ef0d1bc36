package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	// pages are the console's. The API has each of them too.
	pages = `/overview
/wallet?source=loja&wallet=principal&from=$MONTH-01&to=$TO
/items?source=loja&wallet=principal&from=$MONTH-01&to=$TO
/holds
/operation?source=loja&kind=payment&id=$PAYMENT
/search?q=$ORDER
/imports
/reconciliation?from=$MONTH-01&to=$TO
/exceptions
/exception?id=$EXCEPTION
/adjustments
/fees
/decisions
/decision?id=$DECISION
/close`

	// otherRoutes are the rest of the API. The fields of a POST go as JSON, or with the file named by "file".
	otherRoutes = `GET /items?movement=dispute_loss
GET /report?kind=items
GET /workbook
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
POST /close month=$MONTH reason=test`
)

func (b *bench) console(ctx context.Context) error {
	peer, err := b.ledgerTime()
	if err != nil {
		return err
	}
	s := newSurvey("API route", apiRoutes())
	for i, deliveries := range append([]int{b.small()}, b.sizes()...) {
		err := b.withWorkbench(ctx, deliveries, func(o workbench) error {
			used, err := o.visit(ctx, func(ctx context.Context, v *visitor) error {
				if i > 0 {
					if err := b.timePages(ctx, v, peer); err != nil {
						return err
					}
				}
				if deliveries > b.base() {
					return nil
				}
				return b.surveyRoutes(ctx, s, number(deliveries)+" deliveries", v)
			})
			if err == nil && i > 0 {
				b.add(memoryRow(o.label("`serve`'s second process, with the console in use"), used, 0))
			}
			return err
		})
		if err != nil {
			return errors.Join(s.failures, err)
		}
	}
	b.report.surveys = append(b.report.surveys, table(s.cells))
	b.report.note("A page is the median of %d visits to a server that receives nothing meanwhile. An API route is called once, after the pages. "+
		"Up to a million deliveries, the statements, the bank and the orders are imported. `POST /exceptions/match` is left out.", repeats)
	return s.failures
}

func apiRoutes() string {
	return "GET " + strings.ReplaceAll(pages, "\n", "\nGET ") + "\n" + otherRoutes
}

func (b *bench) surveyRoutes(ctx context.Context, s *survey, title string, v *visitor) error {
	return b.survey(ctx, s, title, v.workbench, func(line string, output io.Writer) (string, error) {
		took, err := v.call(ctx, "/api/v1", line, output)
		return duration(took), err
	})
}

func (b *bench) timePages(ctx context.Context, v *visitor, peer time.Duration) error {
	b.add(row{work: v.label("Console: from start to the first page"), figure: duration(v.startUp)})
	for page := range strings.SplitSeq(pages, "\n") {
		var first time.Duration
		took, err := median(func() (time.Duration, error) {
			took, err := v.call(ctx, "", "GET "+page, nil)
			first = cmp.Or(first, took)
			return took, err
		})
		if err != nil {
			return err
		}
		path, _, _ := strings.Cut(page, "?")
		r := timeRow(v.label("Console `"+path+"`"), took, peer, 100)
		r.figure += " (first " + duration(first) + ")"
		b.add(r)
	}
	return nil
}

// visitor is signed in to the console, and has a token for the API.
type visitor struct {
	workbench
	client     http.Client
	url, token string
	startUp    time.Duration
}

// visit runs `lastro serve` for as long as use runs, and returns what it cost.
func (o workbench) visit(ctx context.Context, use func(context.Context, *visitor) error) (usage, error) {
	v, password := &visitor{workbench: o}, rand.Text()
	addUser := exec.CommandContext(ctx, o.binary, "--data", o.dir, "user", "add", "bench", "--role", "finance")
	addUser.Stdin = strings.NewReader(password)
	_, userErr := output(addUser)
	token, tokenErr := output(exec.CommandContext(ctx, o.binary, "--data", o.dir, "token", "create", "bench-api", "--role", "finance"))
	decisions, decisionsErr := output(exec.CommandContext(ctx, o.binary, "--data", o.dir, "decisions", "--format", "json"))
	jar, jarErr := cookiejar.New(nil)
	if err := errors.Join(userErr, tokenErr, decisionsErr, jarErr, os.WriteFile(o.lookUp("DECIDED"), []byte(decisions), 0o600)); err != nil {
		return usage{}, err
	}
	v.token, v.client = token, http.Client{Jar: jar, Transport: &http.Transport{}}

	began := time.Now()
	return o.running(ctx, []string{"serve", "--console", "127.0.0.1:0"}, func(ctx context.Context, s server) (err error) {
		defer v.client.CloseIdleConnections()
		if v.url, err = s.logged(ctx, `console.* url=(http://[\d.:]+)`); err != nil {
			return err
		}
		form := url.Values{"name": {"bench"}, "password": {password}}.Encode()
		if err := v.do(ctx, http.MethodPost, "/sign-in", "application/x-www-form-urlencoded", []byte(form), nil); err != nil {
			return err
		}
		v.startUp = time.Since(began)
		if err := v.check(ctx); err != nil {
			return err
		}
		return use(ctx, v)
	})
}

// check fails unless the console shows the simulator's figures.
func (v *visitor) check(ctx context.Context) error {
	var overview, story bytes.Buffer
	_, overviewErr := v.call(ctx, "/api/v1", "GET /overview", &overview)
	_, storyErr := v.call(ctx, "/api/v1", "GET /search?q=$ORDER", &story)
	return cmp.Or(overviewErr, storyErr, v.want.Final.checkBalances(overview.Bytes()), v.want.checkExplained(story.Bytes()))
}

// call times one line of the routes, until the whole answer has come.
func (v *visitor) call(ctx context.Context, prefix, line string, output io.Writer) (time.Duration, error) {
	words := v.words(line)
	contentType, body, err := encode(words[2:])
	if err != nil {
		return 0, err
	}
	began := time.Now()
	err = v.do(ctx, words[0], prefix+words[1], contentType, body, output)
	return time.Since(began), err
}

func (v *visitor) do(ctx context.Context, method, path, contentType string, body []byte, output io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, method, v.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {contentType}, "Authorization": {"Bearer " + v.token}}
	response, err := v.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.Request.URL.Path == "/sign-in" {
		text, _ := io.ReadAll(io.LimitReader(response.Body, 500))
		return fmt.Errorf("%s %s was answered %s at %s: %s", method, path, response.Status, response.Request.URL.Path, text)
	}
	_, err = io.Copy(cmp.Or(output, io.Discard), response.Body)
	return err
}

// encode turns NAME=VALUE words into a request's body.
func encode(words []string) (contentType string, body []byte, err error) {
	if len(words) == 0 {
		return "", nil, nil
	}
	fields := map[string]string{}
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		fields[name] = value
	}
	if fields["file"] == "" {
		body, err = json.Marshal(fields)
		return "application/json", body, err
	}
	content, readErr := os.ReadFile(fields["file"])
	var parts bytes.Buffer
	form := multipart.NewWriter(&parts)
	part, _ := form.CreateFormFile("file", "statement.csv") // a buffer takes everything
	_, _ = part.Write(content)
	err = errors.Join(readErr, form.Close())
	return form.FormDataContentType(), parts.Bytes(), err
}
