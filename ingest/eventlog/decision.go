package eventlog

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/lastro-ledger/lastro/schema"
)

// AppendDecision appends a person's record, alone in its frame, provided that the last decision
// is still the message with sequence lastDecision (0 for none). Otherwise it returns schema.ErrStale.
// If a decision from lastDecision on has the record's ID, that is a retry, and its position comes back.
func (l *Log) AppendDecision(ctx context.Context, record schema.Record, lastDecision uint64) (position schema.Position, err error) {
	if record.ID == "" {
		return 0, errors.New("a decision needs an id")
	}
	if err := checkSize(&record); err != nil {
		return 0, err
	}
	var sequence uint64
	err = l.queue.bypass(func() (err error) {
		sequence, err = l.decide(ctx, record, lastDecision)
		return err
	})
	return schema.PositionAt(sequence, 0), err
}

func (l *Log) decide(ctx context.Context, record schema.Record, lastDecision uint64) (uint64, error) {
	if lastDecision > 0 {
		if sequence, err := l.findDecision(ctx, record.ID, lastDecision, lastDecision); sequence > 0 || err != nil {
			return sequence, err
		}
	}
	message := schema.Message{Data: encodeFrame(record), Decision: true}
	sequence, err := l.publish(ctx, message, jetstream.WithExpectLastSequencePerSubject(lastDecision))
	if !wrongLastSequence(err) {
		return sequence, err
	}
	end, err := l.End(ctx)
	if err != nil {
		return 0, err
	}
	if sequence, err = l.findDecision(ctx, record.ID, lastDecision+1, end); sequence > 0 || err != nil {
		return sequence, err
	}
	return 0, schema.ErrStale
}

func wrongLastSequence(err error) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence
}

// findDecision returns the sequence of the decision with an id between two sequences, or 0.
func (l *Log) findDecision(ctx context.Context, id string, from, to uint64) (uint64, error) {
	for cleared := from - 1; cleared < to; {
		var err error
		if cleared, err = l.backend.clear(cleared + 1); err != nil {
			return 0, err
		}
	}
	for from <= to {
		var message schema.Message
		var found bool
		err := l.do(ctx, policy{patience: appendPatience, failFast: true}, func(ctx context.Context, s *session) (err error) {
			message, found, err = s.askLeader(ctx, getRequest{Sequence: from, Subject: l.names.decisions()})
			return err
		})
		if err != nil || !found {
			return 0, err
		}
		records, err := message.Records()
		if err != nil {
			return 0, err
		}
		if records[0].ID == id {
			l.mark.advance(markOf(message)) // its first acknowledgement may never have arrived
			return message.Sequence, nil
		}
		from = message.Sequence + 1
	}
	return 0, nil
}
