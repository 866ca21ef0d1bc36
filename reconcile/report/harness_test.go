package report_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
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
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

var (
	september = ledger.Date(2026, time.September, 1).Month()
	october   = september + 1
	finance   = decide.By{Author: "finance", Reason: "a test"}
	principal = ledger.Wallet{Source: "loja", Environment: ledger.Production, Name: "principal"}
)

// rig is a real log, with books and a service.
type rig struct {
	*testing.T
	log       *eventlog.Log
	projector *projector.Projector
	decisions *decide.Service
	// duringClose runs after a close has taken its figures and before its record is in the log.
	duringClose func()
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	quiet := slog.New(slog.DiscardHandler)
	log, err := eventlog.Open(t.Context(), eventlog.Options{DataDir: t.TempDir(), Logger: quiet})
	require.NoError(t, err)
	r := &rig{T: t, log: log, projector: projector.New(projector.Options{Dir: t.TempDir(), Log: log, Logger: quiet}), duringClose: func() {}}
	t.Cleanup(func() {
		require.NoError(t, r.projector.Close())
		require.NoError(t, log.Close())
	})
	r.decisions = &decide.Service{
		Log: log, Reconciler: &reconcile.Reconciler{Books: r.projector, Clock: at("12-15").Time},
		Checkpoint: func(context.Context, schema.Position) (string, error) {
			r.duringClose()
			return "unsigned", nil
		},
	}
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// deliver appends records and returns the last one's position.
func (r *rig) deliver(records ...schema.Record) schema.Position {
	r.Helper()
	require.NoError(r, r.log.AppendAll(r.Context(), records))
	return r.view().Position
}

func (r *rig) view() *books.View {
	view := must(r.projector.View(r.Context()))
	r.Cleanup(view.Close)
	return view
}

func (r *rig) close(month ledger.Month) { must(r.decisions.CloseMonth(r.Context(), finance, month)) }

func (r *rig) void(positions ...schema.Position) books.Decision {
	r.Helper()
	decision, err := r.decisions.Void(r.Context(), finance, decide.Voiding{Void: schema.Void{Positions: positions}})
	require.NoError(r, err)
	return decision.Decision
}

func (r *rig) reporter(scope report.Scope) *report.Reporter {
	reporter := must(report.New(r.view(), scope))
	reporter.Reconciler = r.decisions.Reconciler
	return reporter
}

func (r *rig) month(month ledger.Month) *report.Reporter {
	return r.reporter(report.Scope{Period: books.MonthPeriod(month)})
}

func written(reporter *report.Reporter, kind report.Kind, format sheet.Format) string {
	var out bytes.Buffer
	must(0, sheet.Write(&out, must(reporter.Sheet(kind)), sheet.Options{Format: format}))
	return out.String()
}

// rows returns some columns of a report's first table, a row to a string.
func rows(reporter *report.Reporter, kind report.Kind, keys ...string) (lines []string) {
	table := must(reporter.Sheet(kind)).Tables[0]
	for row, err := range table.Rows {
		byKey := map[string]string{}
		for _, cell := range must(row, err) {
			byKey[cell.Key] = cell.Plain(sheet.Options{})
		}
		var fields []string
		for _, key := range keys {
			if byKey[key] != "" {
				fields = append(fields, byKey[key])
			}
		}
		lines = append(lines, strings.Join(fields, " "))
	}
	return lines
}

// at returns noon of a day in 2026, such as 09-30.
func at(day string) ledger.Instant {
	return must(ledger.ParseInstant("2026-" + day + "T12:00:00-03:00"))
}

func delivery(source, provider string, body []byte) schema.Record {
	return schema.Record{Kind: schema.KindDelivery, At: at("12-01"), Source: source, Provider: provider, Environment: ledger.Production, Body: body}
}

func bp(day, event, data string) schema.Record {
	return delivery("loja", "brazilpix", fmt.Appendf(nil, `{"event":%q,"eventId":"e","timestamp":%q,"data":{%s}}`, event, at(day), data))
}

func pz(day, event, data string) schema.Record {
	return delivery("zu", "payzu", fmt.Appendf(nil, `{"event":%q,"id":%q,"sentAt":%q,"accountId":"conta","data":{%s}}`, event, day+event, at(day), data))
}

func paid(day, id string, amount, fee int) schema.Record {
	return bp(day, "payment_completed", fmt.Sprintf(`"transactionId":%q,"amount":%d,"feeAmount":%d,"netAmount":%d`, id, amount, fee, amount-fee))
}

// twoMonths plays September and October, closing September while some of its deliveries are still to come.
func (r *rig) twoMonths(seed uint64) *simulator.History {
	history := simulator.Simulate(simulator.Options{Seed: seed, Mix: simulator.Rich, Operations: 400, Days: 61})
	var early, late []schema.Record
	for i, d := range history.Deliveries {
		if record := delivery(d.Source, d.Provider, d.Body); i%7 == 0 || d.Arrival.After(at("10-05").Time()) {
			late = append(late, record)
		} else {
			early = append(early, record)
		}
	}
	r.deliver(early...)
	r.close(september)
	r.deliver(late...)
	return history
}
