package schema

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
)

// Void cancels deliveries: those at the positions and all copies of their events, or those
// that a secret verified and that were received within a period, both ends inclusive.
type Void struct {
	// Positions are in ascending order.
	Positions []Position `json:"positions,omitempty"`
	// InPart are the deliveries of which only Events are voided, since they hold other operations too.
	InPart []Position `json:"in_part,omitempty"`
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

// Voids is a set of voids. Asking it about a delivery costs the same however many positions they list.
type Voids struct {
	// positions and events count the voids that list each.
	positions map[Position]int
	events    map[ledger.Key]map[string]int
	bySecret  []*Void
}

// Add puts a void in the set.
func (s *Voids) Add(void *Void) {
	if s.count(void, +1); void.SecretID != "" {
		s.bySecret = append(s.bySecret, void)
	}
}

// Remove takes out one that was added.
func (s *Voids) Remove(void *Void) {
	s.count(void, -1)
	s.bySecret = slices.DeleteFunc(s.bySecret, func(v *Void) bool { return v == void })
}

func (s *Voids) count(void *Void, change int) {
	if s.positions == nil {
		s.positions, s.events = map[Position]int{}, map[ledger.Key]map[string]int{}
	}
	for _, position := range void.Positions {
		s.positions[position] += change
	}
	for _, event := range void.Events {
		if s.events[event.Operation] == nil {
			s.events[event.Operation] = map[string]int{}
		}
		s.events[event.Operation][event.Fingerprint] += change
	}
}

// Cover reports whether any of the voids covers one of a delivery's events.
func (s *Voids) Cover(delivery *StoredRecord, keyed *KeyedEvent) bool {
	if s.positions == nil {
		return false
	}
	events := s.events[keyed.Key]
	return s.positions[delivery.Position] > 0 || events != nil && events[keyed.Event.Fingerprint()] > 0 ||
		slices.ContainsFunc(s.bySecret, func(v *Void) bool { return v.Names(delivery) })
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
