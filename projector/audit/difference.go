package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lastro-ledger/lastro/schema"
)

// Subject says where a difference is.
type Subject string

// The subjects.
const (
	InLog        Subject = "log"
	InSignature  Subject = "signature"
	InCheckpoint Subject = "checkpoint"
	InBooks      Subject = "books"
	InFile       Subject = "file"
	InFigures    Subject = "figures"
)

// Difference is something that a check found to be other than it should be.
type Difference struct {
	Subject Subject
	// Position is zero where the difference has no place in the log.
	Position schema.Position
	Detail   string
}

// Differences are in the order of the log once sorted, with those that have no place in it last.
type Differences []Difference

func (d *Differences) add(subject Subject, position schema.Position, format string, args ...any) {
	*d = append(*d, Difference{subject, position, fmt.Sprintf(format, args...)})
}

// AddDamage adds the place at which an error says that the log is damaged. It returns any other error.
func (d *Differences) AddDamage(err error) error {
	damage, damaged := errors.AsType[*schema.DamageError](err)
	if !damaged {
		return err
	}
	d.add(InLog, schema.PositionAt(damage.Sequence, 0), "%s", damage.Cause)
	return nil
}

func (d Differences) sort() {
	slices.SortStableFunc(d, func(a, b Difference) int { return cmp.Compare(a.Position-1, b.Position-1) }) // zero wraps round
}
