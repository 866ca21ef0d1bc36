package schema

import (
	"fmt"
	"strconv"
	"strings"
)

// Position is a record's place in the log: its message's sequence and its index in that
// message's frame. Positions compare as numbers; zero is before the first record.
type Position uint64

const indexBits = 16

// PositionAt returns the position of a frame's index-th record, counted from 0.
func PositionAt(sequence uint64, index int) Position {
	return Position(sequence<<indexBits | uint64(index))
}

// ParsePosition reads the token that String writes.
func ParsePosition(token string) (Position, error) {
	sequenceText, indexText, _ := strings.Cut(token, ":")
	sequence, sequenceErr := strconv.ParseUint(sequenceText, 10, 63-indexBits)
	index, indexErr := strconv.ParseUint(indexText, 10, indexBits)
	if sequenceErr != nil || indexErr != nil {
		return 0, fmt.Errorf("%q is not a log position such as 1042:7", token)
	}
	return PositionAt(sequence, int(index)), nil
}

// Sequence returns the JetStream sequence of the record's message.
func (p Position) Sequence() uint64 { return uint64(p) >> indexBits }

// Index returns the record's index in its frame.
func (p Position) Index() int { return int(p & (1<<indexBits - 1)) }

// String writes SEQUENCE:INDEX.
func (p Position) String() string {
	return strconv.FormatUint(p.Sequence(), 10) + ":" + strconv.Itoa(p.Index())
}

// MarshalText writes what String does.
func (p Position) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what ParsePosition does.
func (p *Position) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePosition(string(text))
	return err
}
