package schema

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
)

// Void disowns deliveries: those at the positions and all copies of their events, or those
// that a secret verified and that were received within a period, both ends inclusive.
type Void struct {
	// Positions are in ascending order.
	Positions []Position `json:"positions,omitempty"`
	// Events catch the copies that come after the void, as a retry or another channel's may.
	Events []VoidedEvent `json:"events,omitempty"`

	SecretID string `json:"secret,omitempty"`
	// Source, if set, narrows a void by secret to one source.
	Source string         `json:"source,omitempty"`
	From   ledger.Instant `json:"from,omitempty"`
	To     ledger.Instant `json:"to,omitempty"`
}

// VoidedEvent names an event by its operation and its ledger.Event fingerprint.
type VoidedEvent struct {
	Operation   ledger.Key `json:"operation"`
	Fingerprint string     `json:"fingerprint"`
}

// Covers reports whether the void disowns a delivery, which says that fact.
func (v *Void) Covers(delivery *StoredRecord, fact *Fact) bool {
	return v.Names(delivery) || slices.ContainsFunc(v.Events, func(e VoidedEvent) bool {
		return e.Operation == fact.Key && e.Fingerprint == fact.Event.Fingerprint()
	})
}

// MayCover spares reading the payload of a record that the void cannot cover.
func (v *Void) MayCover(record *StoredRecord) bool {
	return record.Kind == KindDelivery && (v.Events != nil || v.Names(record))
}

// Names reports whether the void gives a delivery's position, or its secret and time.
func (v *Void) Names(delivery *StoredRecord) bool {
	_, listed := slices.BinarySearch(v.Positions, delivery.Position)
	return listed || v.SecretID != "" && v.SecretID == delivery.SecretID && (v.Source == "" || v.Source == delivery.Source) &&
		v.From <= delivery.At && delivery.At <= v.To
}
