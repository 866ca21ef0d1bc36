package quarantine_test

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ingest/quarantine"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/payzu"
)

const bound = 256 << 10

var provider, stranger = netip.MustParseAddr("203.0.113.7"), netip.MustParseAddr("198.51.100.9")

func delivery(key string, n int, at time.Time) schema.Record {
	body := fmt.Appendf(nil, `{"n":%-600d}`, n)
	return schema.Record{
		Kind: schema.KindDelivery, At: ledger.InstantOf(at), Source: "conta", Provider: "payzu", Environment: ledger.Production,
		Headers: payzu.Provider{}.Sign(schema.NewSecret(key), "X-Payzu-", body, at), Body: body,
	}
}

func sources(key string) func(string) (ingest.Source, error) {
	return func(name string) (ingest.Source, error) {
		return ingest.Source{Name: name, Provider: payzu.Provider{}, Secrets: []schema.Secret{schema.NewSecret(key)}}, nil
	}
}

func open(t *testing.T) *quarantine.Quarantine {
	q, err := quarantine.Open(t.TempDir(), nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, q.Close()) })
	return q
}

// receive is one run of a receiver. It returns what is held afterwards.
func receive(t *testing.T, q *quarantine.Quarantine, run func(*quarantine.Intake)) []quarantine.Held {
	intake, err := q.Intake(bound, nil)
	require.NoError(t, err)
	run(intake)
	intake.Close()
	held, err := q.List(t.Context())
	require.NoError(t, err)
	return held
}

func TestRecheckJudgesAsOfTheTimeReceived(t *testing.T) {
	q, yesterday := open(t), time.Now().Add(-24*time.Hour)
	genuine := delivery("rotated", 1, yesterday)
	require.Len(t, receive(t, q, func(intake *quarantine.Intake) {
		intake.Offer(delivery("forged", 1, yesterday), stranger) // the same body, first
		intake.Offer(genuine, provider)
		intake.Offer(genuine, provider) // a retry
	}), 2)

	var appended []schema.Record
	collect := func(_ context.Context, records []schema.Record) error {
		appended = append(appended, records...)
		return nil
	}
	recheck := func(key string) quarantine.Outcome {
		outcome, err := q.Recheck(t.Context(), sources(key), collect)
		require.NoError(t, err)
		return outcome
	}
	assert.Equal(t, quarantine.Outcome{Remaining: 2}, recheck("the old one"))

	away := errors.New("the log is away")
	_, err := q.Recheck(t.Context(), sources("rotated"), func(context.Context, []schema.Record) error { return away })
	require.ErrorIs(t, err, away)

	assert.Equal(t, quarantine.Outcome{Recovered: 1, Remaining: 1}, recheck("rotated"))
	assert.Equal(t, quarantine.Outcome{Remaining: 1}, recheck("rotated"))
	genuine.SecretID = schema.NewSecret("rotated").ID()
	assert.Equal(t, []schema.Record{genuine}, appended)
}

func sizeOf(held []quarantine.Held) (size int) {
	for _, h := range held {
		size += h.Delivery.StoredSize()
	}
	return size
}

func TestFloodsNeitherEvictNorTakeTheProvidersRoom(t *testing.T) {
	q, now := open(t), time.Now()
	receive(t, q, func(intake *quarantine.Intake) { intake.Trust(provider) })

	held := receive(t, q, func(intake *quarantine.Intake) {
		for n := range 500 {
			intake.Offer(delivery("junk", n, now), netip.AddrFrom4([4]byte{198, 51, 100, byte(n)}))
		}
	})
	assert.NotEmpty(t, held)
	assert.LessOrEqual(t, sizeOf(held), bound/8, "one network")

	held = receive(t, q, func(intake *quarantine.Intake) {
		intake.Offer(delivery("rotated", 0, now), netip.MustParseAddr("192.0.2.1")) // a new address of the provider's
		for n := range 3000 {
			intake.Offer(delivery("junk", 1000+n, now), netip.AddrFrom4([4]byte{10, byte(n >> 8), byte(n), 1}))
		}
		for n := range 100 {
			intake.Offer(delivery("rotated", 1+n, now), provider.Next())
		}
	})
	assert.LessOrEqual(t, sizeOf(held), bound)
	outcome, err := q.Recheck(t.Context(), sources("rotated"), func(context.Context, []schema.Record) error { return nil })
	require.NoError(t, err)
	assert.Equal(t, 101, outcome.Recovered)
}

func TestTheBoundHoldsForTrustedNetworksUntilRoomIsMade(t *testing.T) {
	q, now := open(t), time.Now()
	flood := func(intake *quarantine.Intake) {
		intake.Trust(provider)
		intake.Offer(schema.Record{Body: make([]byte, 17<<10)}, provider)
		for n := range 500 {
			intake.Offer(delivery("rotated", n, now), provider)
		}
	}
	held := receive(t, q, flood)
	assert.Greater(t, sizeOf(held), bound/2)
	assert.LessOrEqual(t, sizeOf(held), bound)
	assert.Equal(t, delivery("rotated", 0, now), held[0].Delivery, "the oldest stays, and the oversized was never kept")

	discarded, err := q.Discard(t.Context(), ledger.InstantOf(now)-1)
	require.NoError(t, err)
	assert.Zero(t, discarded)
	discarded, err = q.Discard(t.Context(), ledger.InstantOf(now))
	require.NoError(t, err)
	assert.EqualValues(t, len(held), discarded)
	assert.Len(t, receive(t, q, flood), len(held))
}

func TestOnlyStrangersDeliveriesExpire(t *testing.T) {
	q, longAgo := open(t), time.Now().AddDate(0, 0, -31)
	receive(t, q, func(intake *quarantine.Intake) {
		intake.Trust(provider)
		intake.Offer(delivery("rotated", 1, longAgo), provider)
		intake.Offer(delivery("junk", 2, longAgo), stranger)
		intake.Offer(delivery("junk", 3, longAgo.AddDate(0, 0, 2)), stranger)
	})
	var left []string
	for _, held := range receive(t, q, func(*quarantine.Intake) {}) {
		left = append(left, fmt.Sprint(held.Network, " ", held.Trusted))
	}
	assert.ElementsMatch(t, []string{"203.0.113.0/24 true", "198.51.100.0/24 false"}, left)
}
