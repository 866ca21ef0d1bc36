package projector_test

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// rig is a real log with books beside it.
type rig struct {
	t   *testing.T
	log *eventlog.Log
	*projector.Projector
}

func newRig(t *testing.T) *rig {
	t.Helper()
	log, err := eventlog.Open(t.Context(), eventlog.Options{DataDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, log.Close()) })
	r := &rig{t: t, log: log}
	r.Projector = r.projectorIn(filepath.Join(t.TempDir(), "books"))
	return r
}

func (r *rig) projectorIn(dir string) *projector.Projector {
	p := projector.New(projector.Options{Dir: dir, Log: r.log, Logger: slog.New(slog.DiscardHandler)})
	r.t.Cleanup(func() { require.NoError(r.t, p.Close()) })
	return p
}

func (r *rig) append(records ...schema.Record) {
	r.t.Helper()
	require.NoError(r.t, r.log.AppendAll(r.t.Context(), records))
}

// view returns the books at the log's end, open until the test ends.
func (r *rig) view() *books.View {
	r.t.Helper()
	view, err := r.View(r.t.Context())
	require.NoError(r.t, err)
	r.t.Cleanup(view.Close)
	return view
}

// balances describes each wallet that has money: "WALLET AVAILABLE", and " held HELD" if any.
func balances(t *testing.T, view *books.View, at ledger.Instant) string {
	t.Helper()
	all, err := view.Balances(books.Selection{}, at)
	require.NoError(t, err)
	var parts []string
	for _, b := range all {
		part := b.Name + " " + b.Available.String()
		if b.Environment == ledger.Sandbox {
			part = "sandbox " + part
		}
		if b.Held != 0 {
			part += " held " + b.Held.String()
		}
		if b.Available != 0 || b.Held != 0 {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "; ")
}

func delivery(source, provider, body string) schema.Record {
	return schema.Record{
		Kind: schema.KindDelivery, At: minute(59), Source: source, Provider: provider, Environment: ledger.Production, Body: []byte(body),
	}
}

// minute returns a time on the one day when all small scenarios happen.
func minute(n int) ledger.Instant {
	return ledger.InstantOf(time.Date(2026, 9, 10, 12, n, 0, 0, ledger.Brasilia))
}

// bp is a BrazilPix delivery whose envelope is dated at a minute.
func bp(at int, event, data string) schema.Record {
	return delivery("loja", "brazilpix", fmt.Sprintf(`{"event":%q,"eventId":"shared","timestamp":%q,"data":{%s}}`, event, minute(at), data))
}

// pz is a PayZu delivery for the account "conta", whose delivery id follows from its minute.
func pz(at int, event, data string) schema.Record {
	return delivery("zu", "payzu", fmt.Sprintf(`{"event":%q,"id":"d%d","sentAt":%q,"accountId":"conta","data":{%s}}`, event, at, minute(at), data))
}

// edited returns the delivery with some of its body replaced.
func edited(record schema.Record, old, replacement string) schema.Record {
	record.Body = []byte(strings.ReplaceAll(string(record.Body), old, replacement))
	return record
}

func under(source string, record schema.Record) schema.Record {
	record.Source = source
	return record
}
