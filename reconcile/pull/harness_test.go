package pull_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/providerapi"
	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/reconcile/pull"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

var (
	finance   = decide.By{Author: "finance", Reason: "checked with the provider"}
	principal = simulator.Wallet{Source: "loja", Environment: simulator.Production, Name: "principal"}
	centro    = simulator.Wallet{Source: "loja", Environment: simulator.Production, Name: "loja-centro"}
	matriz    = simulator.Wallet{Source: "matriz", Environment: simulator.Production, Name: simulator.Sources()[1].Wallets[0]}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world is a real log and books, and the providers' APIs over a history that a test may add to.
type world struct {
	*simulator.History
	t         *testing.T
	log       *eventlog.Log
	decisions *decide.Service
	clock     atomic.Int64

	payZu     providerapi.PayZuSettings
	brazilPix providerapi.BrazilPixSettings
	// urls are by source. Every source has one, so none can reach a provider's own address.
	urls   map[string]string
	puller *pull.Puller

	lock sync.Mutex
	apis map[string]*providerapi.Server
	// intercept, if set, may answer in an API's place.
	intercept func(http.ResponseWriter, *http.Request) (answered bool)
}

// newWorld starts with no money, at noon on 10 September. It pulls the sources named.
func newWorld(t *testing.T, sources ...string) *world {
	t.Helper()
	t.Parallel()
	quiet := slog.New(slog.DiscardHandler)
	log, err := eventlog.Open(t.Context(), eventlog.Options{DataDir: t.TempDir(), Logger: quiet})
	require.NoError(t, err)
	projection := projector.New(projector.Options{Dir: t.TempDir(), Log: log, Logger: quiet})
	t.Cleanup(func() { require.NoError(t, projection.Close()); require.NoError(t, log.Close()) })

	w := &world{t: t, log: log, urls: map[string]string{}, History: &simulator.History{
		Sources: simulator.Sources(), Statements: map[simulator.Wallet][]simulator.Line{},
		Outcome: simulator.Outcome{ProviderBalances: map[simulator.Wallet]simulator.ProviderBalance{}},
	}}
	w.clock.Store(time.Date(2026, 9, 10, 12, 0, 0, 0, ledger.Brasilia).UnixMicro())
	w.payZu.Now, w.brazilPix.Now, w.brazilPix.SubAccounts = w.now, w.now, true
	w.decisions = &decide.Service{Log: log, Reconciler: &reconcile.Reconciler{Books: projection, Clock: w.now, ProviderOf: providerOf}}
	for _, name := range w.Sources[0].Wallets {
		w.Statements[simulator.Wallet{Source: "loja", Environment: simulator.Production, Name: name}] = []simulator.Line{{At: w.now()}}
	}
	for _, source := range w.Sources {
		server := httptest.NewServer(http.StripPrefix("/v1", http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			w.lock.Lock()
			api, intercept := w.apis[source.Name], w.intercept
			w.lock.Unlock()
			if intercept == nil || !intercept(out, r) {
				api.ServeHTTP(out, r)
			}
		})))
		t.Cleanup(server.Close)
		w.urls[source.Name] = server.URL + "/v1/"
	}
	w.publish()
	var pulled []pull.Source
	for _, name := range sources {
		pulled = append(pulled, w.source(name))
	}
	w.puller = pull.New(w.decisions, pulled...)
	return w
}

func providerOf(source string) string {
	if source == "loja" {
		return simulator.BrazilPix
	}
	return simulator.PayZu
}

func (w *world) source(name string) pull.Source {
	return pull.Source{
		Name: name, Provider: must(providers.Named(providerOf(name))), BaseURL: w.urls[name],
		Credentials: func() (pull.Credentials, error) {
			return pull.Credentials{Login: schema.Login{ClientID: providerapi.ClientID, ClientSecret: providerapi.ClientSecret}}, nil
		},
	}
}

func (w *world) now() time.Time { return time.UnixMicro(w.clock.Load()) }

func (w *world) wait(time time.Duration) { w.clock.Add(time.Microseconds()) }

// publish starts the APIs afresh on the history as it is now.
func (w *world) publish() {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.apis = map[string]*providerapi.Server{"loja": providerapi.BrazilPix(w.History, w.brazilPix)}
	for _, source := range w.Sources[1:] {
		w.payZu.Source = source.Name
		w.apis[source.Name] = providerapi.PayZu(w.History, w.payZu)
	}
}

// answer has a handler take the requests for a path.
func (w *world) answer(path string, handler http.HandlerFunc) {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.intercept = func(out http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == path {
			handler(out, r)
		}
		return r.URL.Path == path
	}
}

// requests counts those for a path since the last publish.
func (w *world) requests(source, path string) (count int) {
	for _, request := range w.apis[source].Requests() {
		if request.Path == path {
			count++
		}
	}
	return count
}

// post moves a wallet's money at the provider, now unless the line has a time.
func (w *world) post(wallet simulator.Wallet, line simulator.Line, held simulator.ProviderBalance) {
	b := w.ProviderBalances[wallet]
	b.Available, b.HeldForDisputes, b.HeldForRefunds = b.Available+line.Amount, b.HeldForDisputes+held.HeldForDisputes, b.HeldForRefunds+held.HeldForRefunds
	if line.At.IsZero() {
		line.At = w.now()
	}
	line.Wallet, line.ID, line.BalanceAfter = wallet, fmt.Sprint("line-", len(w.Statements[wallet])), b.Available
	w.ProviderBalances[wallet], w.Statements[wallet] = b, append(w.Statements[wallet], line)
	w.publish()
}

func endToEndID(id string) string { return fmt.Sprintf("E%031s", id) }

// webhook is an event of now, not yet delivered.
func (w *world) webhook(wallet simulator.Wallet, event, data string, args ...any) simulator.Delivery {
	body := fmt.Sprintf(`{"event":%q,"id":"%d","sentAt":%[3]q,"timestamp":%[3]q,"accountId":%[4]q,"subAccount":%[4]q,"data":{%s}}`,
		event, w.clock.Load(), w.now().UTC().Format(time.RFC3339Nano), wallet.Name, fmt.Sprintf(data, args...))
	return simulator.Delivery{Source: wallet.Source, Provider: providerOf(wallet.Source), Body: []byte(body)}
}

// pay credits a payment of whole reais, less a fee of 1.00, and returns its webhook. Its order is "order-" and its id.
func (w *world) pay(wallet simulator.Wallet, id string, reais int64) simulator.Delivery {
	w.Transactions = append(w.Transactions, simulator.Transaction{
		Wallet: wallet, ID: id, Type: "payment", Status: "completed", Reference: "order-" + id, Amount: reais * 100, CreatedAt: w.now(), PaidAt: w.now(),
	})
	w.post(wallet, simulator.Line{OperationID: id, EndToEndID: endToEndID(id), Type: "PAYMENT", Description: "Pagamento", Amount: reais*100 - 100, Fee: 100}, simulator.ProviderBalance{})
	if wallet.Source == "loja" {
		return w.webhook(wallet, "payment_completed", `"transactionId":%q,"externalReference":"order-%[1]s","amount":%d,"feeAmount":1`, id, reais)
	}
	return w.webhook(wallet, "PAYMENT_PAID", `"paymentId":%q,"endToEndId":%q,"amount":%d,"serviceFee":100`, id, endToEndID(id), reais*100)
}

func (w *world) deliver(deliveries ...simulator.Delivery) {
	records := make([]schema.Record, len(deliveries))
	for i, d := range deliveries {
		records[i] = schema.Record{
			Kind: schema.KindDelivery, At: ledger.InstantOf(w.now()), Source: d.Source, Provider: d.Provider, Environment: ledger.Production, Body: d.Body,
		}
	}
	require.NoError(w.t, w.log.AppendAll(w.t.Context(), records))
}

func (w *world) try() []pull.Result { return w.puller.Pull(w.t.Context(), pull.Options{By: finance}) }

func (w *world) pullWith(options pull.Options) []pull.Result {
	w.t.Helper()
	options.By = finance
	results := w.puller.Pull(w.t.Context(), options)
	for _, result := range results {
		require.Empty(w.t, result.Failure)
	}
	return results
}

// pull must succeed. It returns the first wallet's result.
func (w *world) pull() pull.Result {
	w.t.Helper()
	return w.pullWith(pull.Options{})[0]
}

func (w *world) view() *books.View {
	view := must(w.decisions.Reconciler.Books.View(w.t.Context()))
	w.t.Cleanup(view.Close)
	return view
}

func (w *world) reconciled() reconcile.Result {
	return must(w.decisions.Reconciler.Reconcile(w.view(), reconcile.Query{}))
}

// state lists the exceptions and then the timing differences, each with its amount.
func (w *world) state() (state []string) {
	result := w.reconciled()
	for _, f := range result.Exceptions {
		state = append(state, fmt.Sprint(f.Kind, " ", f.Amount))
	}
	for _, timing := range result.Timing {
		state = append(state, fmt.Sprint(timing.Lag, " ", timing.Amount))
	}
	return state
}

// adopt takes every exception that can be adopted.
func (w *world) adopt() {
	w.t.Helper()
	var adoption decide.Adoption
	for _, f := range w.reconciled().Exceptions {
		if f.CanAdopt() {
			adoption.Exceptions = append(adoption.Exceptions, f.ID)
		}
	}
	_, err := w.decisions.Adopt(w.t.Context(), finance, adoption)
	require.NoError(w.t, err)
}

func inBooks(wallet simulator.Wallet) ledger.Wallet {
	return ledger.Wallet{Source: wallet.Source, Environment: ledger.Environment(wallet.Environment), Name: wallet.Name}
}

// balance returns "AVAILABLE HELD" in the books.
func (w *world) balance(wallet simulator.Wallet) string {
	balance := must(w.view().Balances(books.Selection(inBooks(wallet)), 0))[0]
	return fmt.Sprint(balance.Available, " ", balance.Held)
}

func (w *world) importOrders(orders ...simulator.Order) {
	file := importing.Import{Subject: schema.Orders}
	for _, order := range orders {
		at := ledger.InstantOf(order.PaidAt)
		file.Statement.Lines = append(file.Statement.Lines, schema.Line{Day: at.Day(), At: at, Amount: ledger.Money(order.Amount), Reference: order.Reference})
	}
	must(importing.New(w.decisions).Import(w.t.Context(), finance, file))
}

// simulate replaces the history with a simulated month, and moves to just after its end. It delivers nothing.
func (w *world) simulate(options simulator.Options) {
	w.History = simulator.Simulate(options)
	_, end := options.Period()
	w.clock.Store(end.Add(time.Hour).UnixMicro())
	w.publish()
}
