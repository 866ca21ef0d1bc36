package schema

import (
	"errors"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
)

// ZoneHours is how far Brasília's clocks are behind UTC, and so how far off a time with the wrong label is.
const ZoneHours = 3

// Redate corrects the times in a source's deliveries that were first received within a period, both ends inclusive.
// Of those that cover a delivery, the latest counts.
type Redate struct {
	Source string         `json:"source"`
	From   ledger.Instant `json:"from"`
	To     ledger.Instant `json:"to,omitzero" doc:"Absent if it has no end"`
	Hours  int            `json:"hours" doc:"What is added to each time: 3, -3, or 0 to leave them as they came"`
}

// Check says what is wrong with it, if anything.
func (r *Redate) Check() error {
	if r.Source == "" || r.From <= 0 || r.To != 0 && r.To < r.From || r.Hours != 0 && r.Hours != ZoneHours && r.Hours != -ZoneHours {
		return errors.New("redating needs a source, a period, and 3, -3 or 0 hours")
	}
	return nil
}

// Covers reports whether it is about what a source delivered at that time.
func (r *Redate) Covers(source string, received ledger.Instant) bool {
	return r.Source == source && r.From <= received && (r.To == 0 || received <= r.To)
}

// Redates are those that stand, oldest first.
type Redates []*Redate

// Hours returns what they add to the times in a delivery.
func (all Redates) Hours(source string, received ledger.Instant) (hours int) {
	for _, r := range all {
		if r.Covers(source, received) {
			hours = r.Hours
		}
	}
	return hours
}

// Delay sorts deliveries by how long after their own time they came: 0 or ZoneHours either way, if they came at once by that clock.
type Delay int

// OtherDelay is that of a retry or a backlog, which says nothing of the sender's clock.
const OtherDelay Delay = 99

// DelayOf sorts a delivery.
func DelayOf(stated, received ledger.Instant) Delay {
	const mostEarly, mostLate = 2 * time.Minute, 5 * time.Minute
	for _, hours := range [...]Delay{0, ZoneHours, -ZoneHours} {
		if at := stated.Add(time.Duration(hours) * time.Hour); at.Add(-mostEarly) <= received && received <= at.Add(mostLate) {
			return hours
		}
	}
	return OtherDelay
}
