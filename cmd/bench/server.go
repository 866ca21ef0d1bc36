package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"time"

	"github.com/lastro-ledger/lastro/projector/books"
)

// server is a running `lastro ingest` or `lastro serve`.
type server struct {
	webhooks netip.AddrPort
	logPath  string
}

// running keeps a server up for as long as use runs, and returns what it cost.
func (f *folder) running(ctx context.Context, args []string, use func(context.Context, server) error) (usage, error) {
	log, err := os.CreateTemp("", "lastro-bench-log")
	if err != nil {
		return usage{}, err
	}
	defer os.Remove(log.Name())
	defer log.Close()

	var used usage
	ctx, stop := context.WithCancelCause(ctx)
	ended := make(chan error)
	go func() {
		var err error
		used, err = launch(ctx, log, log, f.binary, append([]string{"--data", f.dir, "--listen", "127.0.0.1:0"}, args...)...)
		stop(errors.New("the server stopped by itself"))
		ended <- err
	}()

	s := server{logPath: log.Name()}
	address, err := s.logged(ctx, `receiving webhooks.* address=(\S+)`)
	if err == nil {
		s.webhooks, err = netip.ParseAddrPort(address)
	}
	if err == nil {
		err = use(ctx, s)
	}
	stop(nil)
	if end := <-ended; !errors.Is(end, context.Canceled) { // that is a clean stop
		err = errors.Join(err, end)
	}
	if err != nil {
		text, _ := os.ReadFile(log.Name())
		err = fmt.Errorf("%w\nlastro %s logged:\n%s", err, args[0], text)
	}
	return used, err
}

// logged waits for the server to log something, and returns the pattern's group.
func (s server) logged(ctx context.Context, pattern string) (string, error) {
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if found := findIn(s.logPath, pattern); found != "" {
			return found, nil
		}
	}
	return "", context.Cause(ctx)
}

// booked counts the deliveries in the books as they stand. A command would first catch them up.
func (f *folder) booked(ctx context.Context) (count int, err error) {
	path, err := books.Current(f.dir + "/books")
	if errors.Is(err, books.ErrNone) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	db, err := books.OpenDatabase(path, "_query_only=1")
	if err != nil {
		return 0, err
	}
	defer db.Close()
	err = db.QueryRowContext(ctx, "SELECT ifnull(sum(deliveries), 0) FROM sources").Scan(&count)
	return count, err
}
