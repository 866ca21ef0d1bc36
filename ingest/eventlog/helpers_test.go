package eventlog_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/schema"
)

// Waits end as soon as their condition holds; the deadline is for a loaded machine.
const (
	deadline = 2 * time.Minute
	tick     = 10 * time.Millisecond
)

func bounded(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), deadline)
	t.Cleanup(cancel)
	return ctx
}

func open(t testing.TB, options eventlog.Options) *eventlog.Log {
	t.Helper()
	log, err := eventlog.Open(bounded(t), options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, log.Close()) })
	return log
}

func delivery(body string) schema.Record {
	return schema.Record{Kind: schema.KindDelivery, At: 1, Source: "loja", Provider: "payzu", Body: []byte(body)}
}

// bulky returns a delivery that does not compress.
func bulky(seed byte, size int) schema.Record {
	record := delivery("")
	record.Body = make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(record.Body)
	return record
}

func decision(id string) schema.Record {
	return schema.Record{Kind: "decision", At: 1, ID: id, Body: []byte("{}")}
}

func mustAppend(t testing.TB, log *eventlog.Log, record schema.Record) schema.Position {
	t.Helper()
	position, err := log.Append(bounded(t), record)
	require.NoError(t, err)
	return position
}

// fill appends count messages of one record each.
func fill(t testing.TB, log *eventlog.Log, count int) {
	t.Helper()
	for i := range count {
		mustAppend(t, log, delivery(fmt.Sprint("delivery ", i)))
	}
}

func readMessages(ctx context.Context, log schema.Log) (messages []schema.Message, err error) {
	end, err := log.End(ctx)
	if err != nil {
		return nil, err
	}
	for message, err := range log.Read(ctx, 1, end) {
		if err != nil {
			return messages, err
		}
		messages = append(messages, message)
	}
	return messages, nil
}

// bodies returns every record's body by position.
func bodies(t testing.TB, log schema.Log) map[schema.Position]string {
	t.Helper()
	messages, err := readMessages(bounded(t), log)
	require.NoError(t, err)
	found := map[schema.Position]string{}
	for _, message := range messages {
		records, err := message.Records()
		require.NoError(t, err)
		for _, record := range records {
			found[record.Position] = string(record.Body)
		}
	}
	return found
}

func requireDamage(t testing.TB, err error, sequence uint64) {
	t.Helper()
	var damage *schema.DamageError
	require.ErrorAs(t, err, &damage)
	require.Equal(t, sequence, damage.Sequence, damage.Error())
}
