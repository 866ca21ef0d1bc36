package blocks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/lastro-ledger/lastro/schema"
)

// Report is what Inspect found in blocks that are sound.
type Report struct {
	// End is the sequence of the last whole message.
	End uint64
	// Torn is what a crash left of a message that was never acknowledged. The server will cut it off.
	Torn []byte
}

// Inspect checks the last block and those written after since; a zero time means all of them.
// They must hold every message through acknowledged. Damage is a *schema.DamageError.
func (f Folder) Inspect(ctx context.Context, acknowledged uint64, since time.Time) (Report, error) {
	// The index comes first: beside a running server, blocks listed earlier could be behind it.
	indexed := f.IndexedEnd()
	acknowledged = max(acknowledged, indexed)
	files, err := f.list()
	if err != nil {
		return Report{}, err
	}
	if len(files) > 0 && f.Settings() == nil {
		return Report{}, &schema.DamageError{Sequence: 1, Detail: f.path("meta.inf") + " is missing or fails its checksum"}
	}
	next := uint64(1)
	for len(files) > 1 && files[0].modified.Before(since) {
		files = files[1:]
		next = 0
	}
	if next == 0 {
		next = files[0].first()
	}

	report, err := inspect(ctx, files, next, acknowledged)
	if !since.IsZero() && (err != nil || report.End != indexed || report.Torn != nil) {
		// Only a walk from the start knows the first bad sequence, and a stale index makes the server load every block.
		return f.Inspect(ctx, acknowledged, time.Time{})
	}
	return report, err
}

func inspect(ctx context.Context, files []file, next, acknowledged uint64) (Report, error) {
	var buffer bytes.Buffer
	var torn []byte
	for i, file := range files {
		block, err := load(&buffer, file)
		if errors.Is(err, syscall.EIO) {
			err = &schema.DamageError{Sequence: next, Detail: err.Error()}
		}
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return Report{}, err
		}
		var offset int
		next, offset = block.walk(next)
		switch {
		case offset == len(block.data):
		case i == len(files)-1 && next > acknowledged && block.tornAt(offset, next):
			torn = block.data[offset:]
		case block.intactAt(offset) > 0:
			return Report{}, &schema.DamageError{Sequence: next,
				Detail: fmt.Sprintf("the message is missing: %s has another in its place, at byte %d", file.path, offset)}
		default:
			return Report{}, &schema.DamageError{Sequence: next,
				Detail: fmt.Sprintf("%s is altered or cut off at byte %d", file.path, offset)}
		}
	}
	if next <= acknowledged {
		return Report{}, Shorter(next-1, acknowledged)
	}
	return Report{End: next - 1, Torn: torn}, nil
}

// Shorter describes a log that ends before a message that it should hold.
func Shorter(end, expected uint64) error {
	return &schema.DamageError{Sequence: end + 1,
		Detail: fmt.Sprintf("it ends at message %d, but should reach message %d", end, expected)}
}
