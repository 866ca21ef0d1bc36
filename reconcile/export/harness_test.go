package export_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/export"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/schema"
)

var (
	september = ledger.Date(2026, time.September, 1).Month()
	afterward = report.Scope{Period: books.Period{From: september.Last() + 1}}
	finance   = decide.By{Author: "finance", Reason: "a test"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// company is a ledger on a real log.
type company struct {
	*testing.T
	decide.Service
}

func newCompany(t *testing.T) *company {
	t.Parallel()
	quiet := slog.New(slog.DiscardHandler)
	log := must(eventlog.Open(t.Context(), eventlog.Options{DataDir: t.TempDir(), Logger: quiet}))
	kept := projector.New(projector.Options{Dir: t.TempDir(), Log: log, Logger: quiet})
	t.Cleanup(func() {
		require.NoError(t, kept.Close())
		require.NoError(t, log.Close())
	})
	return &company{t, decide.Service{
		Log: log, Reconciler: &reconcile.Reconciler{Books: kept, Clock: (september + 3).First().UTC},
		Checkpoint: func(context.Context, schema.Position) (string, error) { return "unsigned", nil },
	}}
}

func (c *company) deliver(deliveries ...simulator.Delivery) {
	records := make([]schema.Record, len(deliveries))
	for i, d := range deliveries {
		records[i] = schema.Record{Kind: schema.KindDelivery, At: september.Last().End(), Source: d.Source, Provider: d.Provider, Environment: ledger.Production, Body: d.Body}
	}
	require.NoError(c, c.Log.AppendAll(c.Context(), records))
}

// simulate plays two months, of which the first is closed before some of its deliveries come.
func (c *company) simulate() *simulator.History {
	history := simulator.Simulate(simulator.Options{Seed: 3, Mix: simulator.Rich, Operations: 400, Days: 61})
	cut := len(history.Deliveries) / 3
	c.deliver(history.Deliveries[:cut]...)
	must(c.CloseMonth(c.Context(), finance, september))
	c.deliver(history.Deliveries[cut:]...)
	return history
}

func (c *company) reporter(scope report.Scope) *report.Reporter {
	view := must(c.Reconciler.Books.View(c.Context()))
	c.Cleanup(view.Close)
	return must(report.New(view, scope))
}

func (c *company) journal(scope report.Scope, options export.Options) string {
	var out bytes.Buffer
	require.NoError(c, export.Hledger(&out, c.reporter(scope), options))
	return out.String()
}

// payment is of whole reais, with a fee of one.
func payment(id, wallet, reference string, amount int) simulator.Delivery {
	return simulator.Delivery{Source: "loja", Provider: simulator.BrazilPix, Body: fmt.Appendf(nil,
		`{"event":"payment_completed","timestamp":"2026-09-10T15:00:00Z","subAccount":%s,"data":{"transactionId":%s,"externalReference":%s,"amount":%d,"feeAmount":1}}`,
		must(json.Marshal(wallet)), must(json.Marshal(id)), must(json.Marshal(reference)), amount)}
}

// read runs hledger or ledger on a journal.
func read(t *testing.T, program, journal string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not installed", program)
	}
	command := exec.CommandContext(t.Context(), program, append([]string{"-f", "-"}, args...)...)
	command.Env = []string{"LANG=C.UTF-8", "HOME=" + t.TempDir()}
	command.Stdin = strings.NewReader(journal)
	output, err := command.CombinedOutput()
	require.NoError(t, err, string(output))
	return string(output)
}

// balancesBy returns the balances other than zero that a program finds in a journal.
func balancesBy(t *testing.T, program, journal string) map[string]ledger.Money {
	t.Helper()
	balances := map[string]ledger.Money{}
	for line := range strings.Lines(read(t, program, journal, "balance", "--flat", "--no-total")) {
		amount, account, _ := strings.Cut(strings.TrimSpace(line), " BRL  ")
		balances[account] = must(ledger.ParseReais(amount))
	}
	return balances
}

func closingBalances(reporter *report.Reporter) map[string]ledger.Money {
	balances := map[string]ledger.Money{}
	for _, line := range must(reporter.TrialBalance()).Accounts {
		if line.Closing != 0 {
			balances[line.Account] = line.Closing
		}
	}
	return balances
}
