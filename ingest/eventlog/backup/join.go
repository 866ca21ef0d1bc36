package backup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// ErrOtherLedger means that the backups and the data folder disagree about a message.
var ErrOtherLedger = errors.New("the data folder belongs to another ledger than the backup; restore into a new one")

// copies are all the places where a ledger's messages may be left.
type copies struct {
	chain Chain
	// files is nil where the data folder's log is not this ledger's past.
	files *eventlog.Files
	// booked is the last sequence that books were made from.
	booked uint64
}

// messages yields each message of which there is a copy, once and in order. Where there are two, they must agree.
func (c copies) messages() iter.Seq2[schema.Message, error] {
	if c.files == nil {
		return c.chain.messages()
	}
	return func(yield func(schema.Message, error) bool) {
		nextSound, stop := iter.Pull2(c.files.Sound())
		defer stop()
		sound, soundErr, more := nextSound()
		for backedUp, err := range c.chain.messages() {
			if more && sound.Sequence == backedUp.Sequence && err == nil {
				if !bytes.Equal(sound.Data, backedUp.Data) && !backedUp.IsLoss() && !sound.IsLoss() {
					err = ErrOtherLedger
				}
				backedUp = sound
				sound, soundErr, more = nextSound()
			}
			if err = cmp.Or(err, soundErr); !yield(backedUp, err) || err != nil {
				return
			}
		}
		for more && yield(sound, soundErr) && soundErr == nil {
			sound, soundErr, more = nextSound()
		}
	}
}

// first returns the first message of which there is a copy, or the zero Message.
func (c copies) first() (schema.Message, error) {
	for message, err := range c.messages() {
		return message, err
	}
	return schema.Message{}, nil
}

// plan is the log that the copies add up to.
type plan struct {
	Summary
	// salvaged counts the frames that only the data folder had.
	salvaged int
	losses   []schema.Loss
}

func (c copies) plan(ctx context.Context) (p plan, err error) {
	if c.files == nil {
		return plan{Summary: c.chain.Summary()}, nil
	}
	var frames schema.FrameDecoder
	var last uint64
	var lastAppended ledger.Instant
	lose := func(through uint64, until ledger.Instant) {
		if through > last {
			p.losses = append(p.losses, schema.Loss{First: last + 1, Last: through, From: cmp.Or(lastAppended, until), To: max(lastAppended, until)})
		}
	}
	backedUp := c.chain.Summary().Through.Sequence
	for message, err := range c.messages() {
		var records []schema.StoredRecord
		if err = cmp.Or(err, ctx.Err()); err == nil {
			records, err = frames.Records(message)
		}
		if err == nil && c.files.Contradicts(message) {
			err = ErrOtherLedger
		}
		if err != nil {
			return p, err
		}
		lose(message.Sequence-1, records[0].Appended)
		last, lastAppended = message.Sequence, records[0].Appended
		p.Records, p.Position = p.Records+len(records), records[len(records)-1].Position
		if last > backedUp {
			p.salvaged++
		}
	}
	end, until := max(last, c.files.Acknowledged(), c.booked), time.Now()
	if moved := c.files.MarkedAt(end); !moved.IsZero() {
		until = moved
	}
	lose(end, ledger.InstantOf(until))
	if p.Through.Sequence = end; end > last {
		p.Position = schema.PositionAt(end, 0)
	}
	return p, nil
}

// log yields every message of the plan, with a person's record in the place of each that is lost.
func (c copies) log(p plan) iter.Seq2[schema.Message, error] {
	return func(yield func(schema.Message, error) bool) {
		losses, now := p.losses, ledger.InstantOf(time.Now())
		fillBefore := func(sequence uint64) bool {
			for ; len(losses) > 0 && losses[0].Last < sequence; losses = losses[1:] {
				loss := losses[0]
				frame, err := loss.Frame(now)
				for lost := loss.First; lost <= loss.Last; lost++ {
					if !yield(schema.Message{Sequence: lost, Data: frame}, err) {
						return false
					}
				}
			}
			return true
		}
		for message, err := range c.messages() {
			if !fillBefore(message.Sequence) || !yield(message, err) {
				return
			}
		}
		fillBefore(p.Through.Sequence + 1)
	}
}
