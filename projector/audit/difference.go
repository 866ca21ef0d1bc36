package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lastro-ledger/lastro/schema"
)

// Place says where a difference is.
type Place string

// The places.
const (
	InLog        Place = "log"
	InSignature  Place = "signature"
	InCheckpoint Place = "checkpoint"
	InBooks      Place = "books"
	InMatches    Place = "matches"
	InFile       Place = "file"
	InFigures    Place = "figures"
)

// Difference is something that a check found to be other than it should be.
type Difference struct {
	Place Place
	// Position is zero where the difference has no place in the log.
	Position schema.Position
	Detail   string
}

// Differences are in the order of the log once sorted, with those that have no place in it last.
type Differences []Difference

func (d *Differences) add(place Place, position schema.Position, format string, args ...any) {
	*d = append(*d, Difference{place, position, fmt.Sprintf(format, args...)})
}

// AddDamage adds the place at which an error says that the log is damaged. It returns any other error.
func (d *Differences) AddDamage(err error) error {
	damage, damaged := errors.AsType[*schema.DamageError](err)
	if !damaged {
		return err
	}
	d.add(InLog, schema.PositionAt(damage.Sequence, 0), "%s", damage.Detail)
	return nil
}

func (d Differences) sort() {
	slices.SortStableFunc(d, func(a, b Difference) int { return cmp.Compare(a.Position-1, b.Position-1) }) // zero wraps round
}
