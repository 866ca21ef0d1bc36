//go:build linux

package faults

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/schema"
)

const (
	connections = 32
	perSecond   = 400
	// noAnswer stands for the status of a request whose connection failed.
	noAnswer = 0
)

// request tells one attempt at a delivery from its repeats, so that none of them can cover for its loss.
type request struct {
	source, timestamp string
	body              [sha256.Size]byte
}

// answer is a status from one receiver.
type answer struct {
	from   *process
	status int
}

// load plays the providers: it sends a history at a steady rate, and each delivery
// again, to the next receiver, until it is acknowledged and never after.
type load struct {
	t         *testing.T
	receivers []*process
	client    *http.Client
	pace      *rate.Limiter
	finishing atomic.Bool
	senders   sync.WaitGroup

	mu           sync.Mutex
	acknowledged map[request]int
	statuses     map[int]int
	// recent counts the answers to requests begun since the last watch.
	recent map[answer]int
}

func startLoad(t *testing.T, deliveries []simulator.Delivery, receivers ...*process) *load {
	l := &load{
		t: t, receivers: receivers, pace: rate.NewLimiter(perSecond, connections),
		client:       &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}, Timeout: patience},
		acknowledged: map[request]int{}, statuses: map[int]int{}, recent: map[answer]int{},
	}
	var taken atomic.Int64
	for range connections {
		l.senders.Go(func() {
			for l.pace.Wait(t.Context()) == nil {
				// On a slow machine the faults outlast the history, which then comes again as duplicates.
				n := int(taken.Add(1) - 1)
				if n >= len(deliveries) && l.finishing.Load() {
					return
				}
				l.deliver(t.Context(), deliveries[n%len(deliveries)], n)
			}
		})
	}
	t.Cleanup(l.senders.Wait)
	return l
}

func (l *load) deliver(ctx context.Context, delivery simulator.Delivery, turn int) {
	for ; ctx.Err() == nil; turn++ {
		l.mu.Lock()
		recent := l.recent
		l.mu.Unlock()

		receiver, now := l.receivers[turn%len(l.receivers)], time.Now()
		status := l.post(ctx, receiver.url+"/webhooks/"+delivery.Source, delivery.Header(now), delivery.Body)

		l.mu.Lock()
		recent[answer{receiver, status}]++
		l.statuses[status]++
		if status == http.StatusOK {
			l.acknowledged[request{delivery.Source, strconv.FormatInt(now.UnixMilli(), 10), sha256.Sum256(delivery.Body)}]++
			l.mu.Unlock()
			return
		}
		l.mu.Unlock()
		time.Sleep(50 * time.Millisecond)
	}
}

func (l *load) post(ctx context.Context, url string, header http.Header, body []byte) (status int) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body)) // the URL is ours
	request.Header = header
	response, err := l.client.Do(request)
	if err != nil {
		return noAnswer
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // only to keep the connection
	return response.StatusCode
}

// watch starts the count of recent answers afresh.
func (l *load) watch() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recent = map[answer]int{}
}

func (l *load) seen(from *process, status int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.recent[answer{from, status}]
}

// awaitMore waits until a receiver has given that status a good many more times.
func (l *load) awaitMore(from *process, status int) {
	l.t.Helper()
	enough := l.seen(from, status) + 2*connections
	await(l.t, "more answers of "+http.StatusText(status), func() bool {
		from.requireAlive()
		return l.seen(from, status) >= enough
	})
}

// finish sends the rest of the history at full speed.
func (l *load) finish() {
	l.finishing.Store(true)
	l.pace.SetLimit(rate.Inf)
	l.senders.Wait()
	require.Subset(l.t, []int{http.StatusOK, http.StatusServiceUnavailable, noAnswer}, slices.Collect(maps.Keys(l.statuses)))
}

// requireStored finds every acknowledged request in a machine's log, and returns the log's last position and its number of deliveries.
func (l *load) requireStored(m *machine) (last schema.Position, records int) {
	ctx := l.t.Context()
	log, err := eventlog.Open(ctx, eventlog.Options{DataDir: m.dir, External: m.external})
	require.NoError(l.t, err)
	defer log.Close()
	end, err := log.End(ctx)
	require.NoError(l.t, err)

	lost := maps.Clone(l.acknowledged)
	for record, err := range schema.ReadRecords(ctx, log, 0, schema.PositionAt(end, schema.MaxFrameRecords-1)) {
		require.NoError(l.t, err)
		stored := request{record.Source, record.Headers.Get("Timestamp"), sha256.Sum256(record.Body)}
		if lost[stored]--; lost[stored] <= 0 {
			delete(lost, stored)
		}
		if last = record.Position; record.Kind == schema.KindDelivery {
			records++
		}
	}
	require.Zero(l.t, len(lost), "acknowledged deliveries that are not in the log")
	return last, records
}

// send posts deliveries to a receiver that must acknowledge them all.
func send(to *process, deliveries ...simulator.Delivery) {
	_, err := simulator.Sender{URL: to.url, Connections: 8}.Send(to.t.Context(), slices.Values(deliveries))
	require.NoError(to.t, err)
}
