package providers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures"
	"github.com/lastro-ledger/lastro/fixtures/accounts"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

func delivery(provider string, body []byte) *schema.Record {
	return &schema.Record{Kind: schema.KindDelivery, At: 1, Source: "s", Provider: provider, Body: body}
}

func TestAnUnknownProviderIsToldTheKnownOnes(t *testing.T) {
	_, err := providers.Named("PayZu")
	assert.EqualError(t, err, `unknown provider "PayZu"; Lastro knows brazilpix, payzu, pix-api, efi, asaas, statement`)
}

func TestEverySampleIsReadByItsProviderAndByNoOther(t *testing.T) {
	var reader schema.PayloadReader
	for _, sample := range fixtures.Payloads() {
		for _, name := range append(providers.Names(), "nobody") {
			keyed := providers.Read(&reader, delivery(name, sample.Body))[0]
			assert.Equal(t, name != sample.Provider, keyed.Key.Kind == ledger.Note, "%s read as %s", sample.Name, name)
		}
	}
}

func counterpart(delivery *schema.Record) schema.Counterpart {
	return providers.ParticularsOf(new(schema.PayloadReader), delivery).Counterpart(ledger.Key{})
}

func TestCounterpart(t *testing.T) {
	body := []byte(`{"data":{"counterpartName":"Maria Silva","counterpartDocument":12345678900}}`)
	assert.Equal(t, schema.Counterpart{Name: "Maria Silva", Document: "12345678900"}, counterpart(delivery("brazilpix", body)))
	assert.Zero(t, counterpart(delivery("nobody", body)))
	assert.Zero(t, counterpart(delivery("brazilpix", body[1:])))
}

// FuzzRead takes two bodies, because a reader reuses its memory and an outcome depends on its opening event.
func FuzzRead(f *testing.F) {
	samples := fixtures.Payloads()
	for i, sample := range samples {
		f.Add(sample.Body, samples[(i+1)%len(samples)].Body)
	}
	for _, name := range []string{accounts.PixAPI, accounts.Efi, accounts.Asaas} {
		deliveries := accounts.Simulate(accounts.Options{Provider: name, Operations: 20}).Deliveries
		for i := 1; i < len(deliveries); i += 2 {
			f.Add(deliveries[i-1].Body, deliveries[i].Body)
		}
	}
	f.Add([]byte(`{"event":"payment_completed","data":{"transactionId":1,"amount":1e999999999,"split":[7]}}`), []byte("[]"))

	f.Fuzz(func(t *testing.T, first, second []byte) {
		for _, name := range providers.Names() {
			var reader schema.PayloadReader
			var events []schema.KeyedEvent
			for _, body := range [][]byte{first, second} {
				read := providers.Read(&reader, delivery(name, body))
				require.Equal(t, providers.Read(new(schema.PayloadReader), delivery(name, body)), read)
				events = append(events, read...)
				counterpart(delivery(name, body))
			}
			for _, keyed := range events {
				require.NotEmpty(t, keyed.Key.ID)
				events := []ledger.Event{keyed.Event}
				stored, _, err := schema.UnpackEvents(schema.PackEvents(nil, events, make([]schema.Arrival, 1)))
				require.NoError(t, err)
				require.Equal(t, events, stored)
				requireBalanced(t, ledger.Operation{Key: keyed.Key, Events: events})
			}
			if events[0].Key.Kind == events[1].Key.Kind {
				requireBalanced(t, ledger.Operation{Key: events[0].Key, Events: []ledger.Event{events[0].Event, events[1].Event}})
			}
		}
	})
}

func requireBalanced(t *testing.T, operation ledger.Operation) {
	t.Helper()
	for _, entry := range ledger.Settle(operation, nil).Entries {
		var sum ledger.Money
		for _, posting := range entry.Postings {
			require.NotEmpty(t, posting.Wallet.Name)
			require.LessOrEqual(t, posting.Amount.Abs(), (schema.MaxShares+1)*ledger.MaxAmount)
			sum += posting.Amount
		}
		require.Zero(t, sum, "%+v", entry)
	}
}
