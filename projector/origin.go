package projector

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// ErrOtherLog means that the books were not made from this log.
var ErrOtherLog = errors.New("the books came from another log; run `lastro verify`, and if this log is the right one, delete the books folder")

// CheckOrigin checks that the log still holds the last message that the books were made from.
func CheckOrigin(ctx context.Context, view *books.View, log schema.Log) error {
	sequence := view.Position.Sequence()
	if sequence == 0 {
		return nil
	}
	frame, err := view.Frame(sequence)
	if err != nil {
		return err
	}
	end, err := log.End(ctx)
	if err != nil {
		return err
	}
	if end < sequence {
		return shorterThanBooks(end, view.Position)
	}
	for message, err := range log.Read(ctx, sequence, sequence) {
		if err != nil {
			return err
		}
		if digest := message.Digest(); !bytes.Equal(frame.Digest, digest[:books.FrameDigestBytes]) {
			return fmt.Errorf("at position %s: %w", schema.PositionAt(sequence, 0), ErrOtherLog)
		}
	}
	return nil
}

func shorterThanBooks(end uint64, reached schema.Position) error {
	return &schema.DamageError{Sequence: end + 1, Cause: fmt.Sprintf("it stops short of there, but the books were made from a log that reached %s", reached)}
}
