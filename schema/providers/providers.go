// Package providers lists the providers that Lastro knows.
package providers

import (
	"fmt"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/asaas"
	"github.com/lastro-ledger/lastro/schema/brazilpix"
	"github.com/lastro-ledger/lastro/schema/efi"
	"github.com/lastro-ledger/lastro/schema/payzu"
	"github.com/lastro-ledger/lastro/schema/pixapi"
	"github.com/lastro-ledger/lastro/schema/statementonly"
)

var all = []schema.Provider{
	brazilpix.Provider{},
	payzu.Provider{},
	pixapi.Provider{},
	efi.Provider{},
	asaas.Provider{},
	statementonly.Provider{},
}

// All returns every provider. The caller must not change the result.
func All() []schema.Provider { return all }

// Named returns the provider with that name.
func Named(name string) (schema.Provider, error) {
	for _, provider := range all {
		if provider.Name() == name {
			return provider, nil
		}
	}
	return nil, fmt.Errorf("unknown provider %q; Lastro knows %s", name, strings.Join(Names(), ", "))
}

// Names returns every provider's name.
func Names() []string {
	names := make([]string, len(all))
	for i, provider := range all {
		names[i] = provider.Name()
	}
	return names
}

// Read turns a delivery into events, by the provider that its record names. They are good until the reader's next use.
func Read(reader *schema.PayloadReader, delivery *schema.Record) []schema.KeyedEvent {
	provider, _ := Named(delivery.Provider) // the reader makes a note of an unknown one
	return reader.Read(provider, delivery)
}

// Batches reports whether a delivery's provider may put several operations in one.
func Batches(delivery *schema.Record) bool {
	provider, unknown := Named(delivery.Provider)
	return unknown == nil && provider.Profile().Batches
}

// Particulars are what a delivery says of its operations, and the books do not keep.
type Particulars struct {
	provider schema.Provider
	objectOf func(ledger.Key) schema.Object
}

// ParticularsOf reads a delivery. The result is good until the reader's next use.
func ParticularsOf(reader *schema.PayloadReader, delivery *schema.Record) Particulars {
	provider, _ := Named(delivery.Provider)
	return Particulars{provider, reader.ObjectsOf(provider, delivery)}
}

// Counterpart returns who paid or was paid, if the delivery says.
func (p Particulars) Counterpart(operation ledger.Key) schema.Counterpart {
	if p.provider == nil {
		return schema.Counterpart{}
	}
	return p.provider.Counterpart(p.objectOf(operation))
}

// Metadata returns the merchant's as a JSON object that identifies no person, or nil if there is none.
func (p Particulars) Metadata(operation ledger.Key) []byte {
	if p.provider == nil {
		return nil
	}
	return p.provider.Metadata(p.objectOf(operation)).Impersonal(p.Counterpart(operation))
}
