package pixapi

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

const (
	// pageSize is the most that the standard allows.
	pageSize = 1000
	// refundWindow is how long after a Pix it may be refunded. A list is filtered by the Pix's own time, so a new refund may be that far back.
	refundWindow = 90 * 24 * time.Hour
	zoneOffset   = schema.ZoneHours * time.Hour
)

// BaseURL implements schema.Puller. Each bank has its own.
func (Provider) BaseURL() string { return "" }

// TokenRequest implements schema.TokenIssuer.
func (Provider) TokenRequest(login schema.Login) schema.Request {
	return login.Form("/oauth/token", "pix.read")
}

// TokensPerMinute implements schema.TokenIssuer. The standard states no limit.
func (Standard) TokensPerMinute() int { return 5 }

var advice = map[string]string{
	"AcessoNegado":        "check the credential's scopes, and its certificate and key",
	"PixConsultaInvalida": "the bank refuses the period or the paging; pull again with a later --from",
	"NaoEncontrado":       "check base_url, which ends just before /pix",
}

// ReadRefusal implements schema.Puller. An error's type is a URI that ends in its name.
func (Standard) ReadRefusal(body schema.Object) (code, _ string) {
	if code = path.Base(body.Text("type")); advice[code] == "" {
		return "", ""
	}
	return code, advice[code]
}

// StatementPage implements schema.StatementPager, with every page at once.
func (Provider) StatementPage(ctx context.Context, api schema.API, from, to ledger.Instant, _ string) ([]schema.Line, string, error) {
	lines, err := Lines(ctx, api, "/pix", from, to)
	return lines, "", err
}

// Lines returns the Pix that were received, and the refunds that were made, from one instant to another or to now.
// Each line's id is its end-to-end id.
func Lines(ctx context.Context, api schema.API, path string, from, to ledger.Instant) (lines []schema.Line, err error) {
	if to == 0 {
		to = api.Now()
	}
	// A bank that labels Brasília's time as UTC may filter by that label too.
	start := from.Add(-zoneOffset)
	keep := func(pix schema.Object) {
		readLines(pix, func(line schema.Line) {
			if from <= line.At && line.At <= to {
				lines = append(lines, line)
			}
		})
	}
	if err = EachPix(ctx, api, path, start, to, url.Values{}, keep); err == nil {
		err = EachPix(ctx, api, path, start.Add(-refundWindow), start, url.Values{"devolucaoPresente": {"true"}}, keep)
	}
	slices.SortStableFunc(lines, schema.ByTime)
	seen := map[string]bool{}
	return slices.DeleteFunc(lines, func(line schema.Line) bool {
		repeated := seen[line.ID]
		seen[line.ID] = true
		return repeated
	}), err
}

// EachPix visits those that were received between two instants, both inclusive, and that fit a query.
func EachPix(ctx context.Context, api schema.API, path string, from, to ledger.Instant, query url.Values, visit func(schema.Object)) error {
	const layout = "2006-01-02T15:04:05.000Z"
	query.Set("inicio", from.Time().UTC().Format(layout))
	query.Set("fim", to.Time().UTC().Format(layout))
	query.Set("paginacao.itensPorPagina", strconv.Itoa(pageSize))
	var last string
	for page, pages, count := 0, 1, 0; page < pages; page++ {
		query.Set("paginacao.paginaAtual", strconv.Itoa(page))
		previous := last
		err := schema.ReadAnswer(ctx, api, schema.Request{Path: path, Query: query}, func(answer schema.Object) {
			paging := answer.Object("parametros").Object("paginacao")
			stated, err := strconv.Atoi(paging.Text("quantidadeDePaginas"))
			if pages = stated; err != nil {
				paging.Refuse("quantidadeDePaginas", schema.ErrMissing)
			}
			for _, pix := range answer.Objects("pix", schema.MaxAnswerItems) {
				count, last = count+1, pix.Text("endToEndId")
				visit(pix)
			}
		})
		switch {
		case err != nil:
			return err
		case last == previous && page+1 < pages:
			return fmt.Errorf("GET %s: page %d of %d is empty or repeats the one before, so none was recorded; pull again later", path, page+1, pages)
		case count > schema.MaxStatementLines:
			return fmt.Errorf("GET %s: there are more than %d Pix; pull with a later --from", path, schema.MaxStatementLines)
		}
	}
	return nil
}

func readLines(pix schema.Object, visit func(schema.Line)) {
	id := pix.NeededName("endToEndId")
	received := lineOf(id, pix.NeededInstant("horario"), pix.NeededFigure("valor", ledger.ParseReais).Value, ledger.Payment, "Pix recebido")
	received.EndToEndID, received.Reference = id, txid(pix)
	visit(received)

	refunds, err := pix.OneOrMore("devolucoes", schema.MaxOperations)
	if err != nil {
		pix.Refuse("pix", err)
	}
	for _, refund := range refunds {
		if !strings.EqualFold(refund.Text("status"), "DEVOLVIDO") {
			continue
		}
		at, amount := refund.Object("horario").NeededInstant("liquidacao", "solicitacao"), refund.NeededFigure("valor", ledger.ParseReais).Value
		line := lineOf(refund.NeededName("rtrId"), at, -amount, ledger.Refund, "Devolução de Pix")
		if line.EndToEndID = id; strings.HasPrefix(strings.ToUpper(refund.Text("natureza")), "MED_") {
			line.Kind, line.Description = ledger.Dispute, "Devolução de Pix por MED"
		}
		visit(line)
	}
}

func lineOf(id string, at ledger.Instant, amount ledger.Money, kind ledger.Kind, description string) schema.Line {
	// An id has the UTC minute in which it was made. A time that is three hours before that is Brasília's, whatever its label.
	if len(id) > 21 {
		if made, err := time.Parse("200601021504", id[9:21]); err == nil && at.Add(zoneOffset).Time().Sub(made).Abs() < 3*time.Minute {
			at = at.Add(zoneOffset)
		}
	}
	return schema.Line{Day: at.Day(), At: at, Amount: amount, ID: id, IDIsIdentity: true, OperationID: id, Kind: kind, Description: description}
}
