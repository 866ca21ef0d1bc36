package main

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"time"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/projector/books"
)

var serveAnywhere = []string{"serve", "--console", "127.0.0.1:0"}

// server is a running `lastro ingest` or `lastro serve`.
type server struct {
	webhooks netip.AddrPort
	logPath  string
}

// running keeps a server up for as long as use runs, and returns what it cost.
func (f *folder) running(ctx context.Context, args []string, use func(context.Context, server)) (used usage) {
	log := must(os.CreateTemp("", "lastro-bench-log"))
	defer os.Remove(log.Name())
	defer log.Close()

	ctx, stop := context.WithCancelCause(ctx)
	ended := make(chan error)
	go func() {
		var err error
		used, err = launch(ctx, log, log, f.binary, append([]string{"--data", f.dir, "--listen", "127.0.0.1:0"}, args...)...)
		stop(errors.New("the server stopped by itself"))
		ended <- err
	}()

	err := attempt(func() {
		s := server{logPath: log.Name()}
		s.webhooks = must(netip.ParseAddrPort(s.logged(ctx, `receiving webhooks.* address=(\S+)`)))
		use(ctx, s)
	})
	stop(nil)
	if end := <-ended; !errors.Is(end, context.Canceled) { // that is a clean stop
		err = errors.Join(err, end)
	}
	if err != nil {
		text, _ := os.ReadFile(log.Name())
		stopf("%w\nlastro %s logged:\n%s", err, args[0], text)
	}
	return used
}

// logged waits for the server to log something, and returns the pattern's group.
func (s server) logged(ctx context.Context, pattern string) string {
	for ; ; time.Sleep(10 * time.Millisecond) {
		stopOn(context.Cause(ctx))
		if found := findIn(s.logPath, pattern); found != "" {
			return found
		}
	}
}

// post sends one delivery from the simulator's first source.
func (s server) post(ctx context.Context, event, body string) {
	source := simulator.Sources()[0]
	delivery := simulator.Delivery{Source: source.Name, Provider: source.Provider, Secret: source.Secrets[0], Event: event, Body: []byte(body)}
	send(ctx, s.webhooks, [][]byte{request(delivery, time.Now())}, 0)
}

// booked counts the deliveries in the books as they stand. A command would first catch them up.
func (f *folder) booked(ctx context.Context) (count int) {
	path, err := books.Current(f.dir + "/books")
	if errors.Is(err, books.ErrNone) {
		return 0
	}
	stopOn(err)
	db := must(books.OpenDatabase(path, "_query_only=1"))
	defer db.Close()
	stopOn(db.QueryRowContext(ctx, "SELECT ifnull(sum(deliveries), 0) FROM sources").Scan(&count))
	return count
}
