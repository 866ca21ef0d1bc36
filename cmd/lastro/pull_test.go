package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/providerapi"
	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ledger"
)

// apiTable serves a handler on this machine, and returns the table that points a source at it.
func apiTable(t *testing.T, source string, handler http.Handler) string {
	api := httptest.NewServer(handler)
	t.Cleanup(api.Close)
	return fmt.Sprintf("\n[sources.%s.api]\nbase_url = %q\nclient_id = %q\nclient_secret = %q\n", source, api.URL, providerapi.ClientID, providerapi.ClientSecret)
}

func TestAPullFindsAWithheldWebhookWhoseMoneyCountsOnce(t *testing.T) {
	t.Parallel()
	history := simulator.Simulate(simulator.Options{Seed: 3, Operations: 200, Plant: true, Start: time.Now().AddDate(0, 0, -40)})
	lost := history.Planted[slices.IndexFunc(history.Planted, func(d simulator.Difference) bool { return d.Withheld != "" && d.Wallet.Source == "matriz" })]
	f := newFolder(t, history.Config+
		apiTable(t, "loja", providerapi.BrazilPix(history, providerapi.BrazilPixSettings{}))+
		apiTable(t, "matriz", providerapi.PayZu(history, providerapi.PayZuSettings{Source: "matriz"}))+
		apiTable(t, "filial", providerapi.PayZu(history, providerapi.PayZuSettings{Source: "filial", MissingScope: true})))
	s := f.serve()
	send := func(deliveries []simulator.Delivery) {
		_, err := simulator.Sender{URL: s.URL}.Send(t.Context(), slices.Values(deliveries))
		require.NoError(t, err)
	}
	send(history.Deliveries)

	pulled := f.expect(exitFailed, "pull")
	t.Log(pulled.stdout, pulled.stderr)
	assert.Contains(t, pulled.stderr, "STATEMENT_READ")
	assert.Contains(t, pulled.stderr, "SUB_ACCOUNT_FORBIDDEN")
	assert.NotContains(t, pulled.stdout+pulled.stderr, providerapi.ClientSecret)

	type exception struct{ ID, Kind, Amount, Source string }
	missing := func() []exception {
		return slices.DeleteFunc(runJSON[struct{ Exceptions []exception }](f, exitFine, "exceptions").Exceptions, func(e exception) bool {
			return e.Source != "matriz" || !slices.Contains([]string{"missing_in_books", "missing_in_statement", "balance_mismatch", "counted_twice"}, e.Kind)
		})
	}
	found := missing()
	require.Len(t, found, 1)
	assert.Equal(t, exception{found[0].ID, "missing_in_books", ledger.Money(lost.Amount).String(), "matriz"}, found[0])

	want, wallet := history.Balances[lost.Wallet], "matriz production "+lost.Wallet.Name
	whole := fmt.Sprint(ledger.Money(want.Available+lost.Amount), " ", ledger.Money(want.Held))
	f.run("resolve", "adopt", found[0].ID, "--reason", "the webhook never came")
	assert.Equal(t, whole, f.balances()[wallet])
	send(history.Withheld)
	assert.Equal(t, whole, f.balances()[wallet])
	assert.Empty(t, missing())

	s.stop()
	again := runJSON[struct{ Wallets []struct{ Added int } }](f, exitFine, "pull", "--source", "matriz").Wallets
	assert.Equal(t, []struct{ Added int }{{0}}, again)
}

func TestServePullsAndTakesWebhooksWhateverTheAPIsDo(t *testing.T) {
	t.Parallel()
	history := simulator.Simulate(simulator.Options{Operations: 20})
	wallet := "wallet = \"account\"\n"
	f := newFolder(t, history.Config+
		apiTable(t, "loja", providerapi.BrazilPix(history, providerapi.BrazilPixSettings{}))+
		apiTable(t, "matriz", http.NotFoundHandler())+wallet+
		apiTable(t, "filial", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_ = r.ParseForm() // a server notices that its client has gone only once the body is read
			<-r.Context().Done()
		}))+wallet+
		"\n[pull]\nevery = \"1m\"\n")
	s := f.serve()
	require.Eventually(t, func() bool {
		return strings.Contains(s.output.String(), "msg=pulled source=loja") && strings.Contains(s.output.String(), "the pull failed")
	}, patience, 10*time.Millisecond)
	_, err := simulator.Sender{URL: s.URL}.Send(t.Context(), slices.Values(history.Deliveries))
	require.NoError(t, err)
	s.stop()
	assert.NotContains(t, s.output.String(), providerapi.ClientSecret)
	assert.Contains(t, f.run("decisions"), "lastro serve")
}

func TestPullSaysWhatToConfigure(t *testing.T) {
	t.Parallel()
	f := newFolder(t, twoSources)
	assert.Contains(t, f.expect(exitFailed, "pull", "--source", "payzu").stderr, "add [sources.payzu.api]")
	assert.Contains(t, f.expect(exitFailed, "pull", "--source", "typo").stderr, "unknown source")
}

func TestADefaultBrazilPixCredentialPullsTheMainWalletAndWarnsOnce(t *testing.T) {
	t.Parallel()
	history := simulator.Simulate(simulator.Options{Operations: 20})
	f := newFolder(t, history.Config+apiTable(t, "loja", providerapi.BrazilPix(history, providerapi.BrazilPixSettings{})))
	pulled := f.expect(exitFine, "pull")
	assert.Contains(t, pulled.stdout, "principal")
	assert.NotContains(t, pulled.stdout, "loja-centro")
	assert.Regexp(t, `^loja principal: not pulled: loja-centro, loja-sul: .*\n$`, pulled.stderr)
}
