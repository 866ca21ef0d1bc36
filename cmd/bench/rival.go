package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/goccy/go-json"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/valyala/fasthttp"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// rival is a receiver that a user might write in Lastro's place, on the same HTTP library and with the same check of signatures.
// It is named by what it does with a delivery.
type rival string

const (
	storingNothing rival = "storing nothing"
	inserting      rival = "inserting into PostgreSQL"
	booking        rival = "booking in PostgreSQL"

	// rivalArgument makes this program that receiver. The rival and its database follow.
	rivalArgument = "be-a-rival"

	rivalTables = "CREATE TABLE booked (id text PRIMARY KEY, body text NOT NULL); CREATE TABLE postings (delivery text NOT NULL, account text NOT NULL, amount numeric NOT NULL)"
	// bookDelivery is one statement, so a delivery costs one round trip.
	bookDelivery = `WITH new AS (INSERT INTO booked VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id)
		INSERT INTO postings SELECT id, account, amount FROM new,
		(VALUES ('available', $3::numeric - $4::numeric), ('fees', $4), ('receipts', -$3)) AS p (account, amount)`
)

// beRivalIfAsked does not return if this process is one.
func beRivalIfAsked() {
	if at := slices.Index(os.Args, rivalArgument); at > 0 {
		rival(os.Args[at+1]).serve(os.Args[at+2])
		os.Exit(0)
	}
}

func (r rival) serve(database string) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	pool := must(pgxpool.New(ctx, database)) // it connects when first used
	signers, secrets := map[string]schema.Signer{}, map[string][]schema.Secret{}
	for _, source := range simulator.Sources() {
		signers[source.Name] = must(providers.Named(source.Provider)).(schema.Signer)
		for _, key := range source.Secrets {
			secrets[source.Name] = append(secrets[source.Name], schema.NewSecret(key))
		}
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	context.AfterFunc(ctx, func() { listener.Close() })
	fmt.Printf("receiving webhooks address=%s\n", listener.Addr())
	stopOn(fasthttp.Serve(listener, func(request *fasthttp.RequestCtx) {
		source := strings.TrimPrefix(string(request.Path()), "/webhooks/")
		signer, body := signers[source], request.PostBody()
		headers := headersOf(signer, func(name string) string { return string(request.Request.Header.Peek(name)) })
		_, err := signer.Verify(secrets[source], headers, body, request.Time())
		if err == nil {
			err = r.store(pool, cmp.Or(headers.Get("Webhook-ID"), headers.Get("Delivery")), body)
		}
		if request.SetBodyString("stored\n"); err != nil {
			request.Error(err.Error(), fasthttp.StatusServiceUnavailable)
		}
	}))
}

func (r rival) store(pool *pgxpool.Pool, id string, body []byte) (err error) {
	switch r {
	case storingNothing:
	case inserting:
		_, err = pool.Exec(context.Background(), "INSERT INTO deliveries VALUES ($1)", body)
	case booking:
		var payload struct {
			Data struct{ Amount, FeeAmount, ServiceFee json.Number }
		}
		if err = json.Unmarshal(body, &payload); err == nil {
			figures := payload.Data
			_, err = pool.Exec(context.Background(), bookDelivery, id, body, string(cmp.Or(figures.Amount, "0")), string(cmp.Or(figures.FeeAmount, figures.ServiceFee, "0")))
		}
	}
	return err
}

// rate sends a history to the rival. If it has a database, that must then have every delivery.
func (r rival) rate(ctx context.Context, c *cluster, history simulator.Options, t tuning) float64 {
	f, database := &folder{binary: must(os.Executable()), history: history}, ""
	if c != nil {
		c.reset(ctx, t)
		database = fmt.Sprintf("host=%s user=bench dbname=postgres pool_max_conns=%d", c.dir, t.clients)
	}
	var sent intake
	f.running(ctx, []string{rivalArgument, string(r), database}, func(ctx context.Context, s server) { sent.receive(ctx, f, s, func() {}) })
	if c != nil {
		// About one delivery in thirty is a repeat, which booking drops.
		rows := must(strconv.Atoi(c.sql(ctx, "SELECT (SELECT count(*) FROM deliveries) + (SELECT count(*) / 3 FROM postings)")))
		if rows != f.want.Deliveries && (r != booking || rows < f.want.Deliveries*9/10) {
			stopf("the receiver %s has %d of %d deliveries", r, rows, f.want.Deliveries)
		}
	}
	return sent.rate()
}

func (r rival) row(work string, rate float64, peers peerRates, times float64) row {
	return rateRow(work, rate, "A receiver "+string(r), peers.rivals[r], times)
}
