package schema

import (
	"encoding/json"
	"fmt"

	"github.com/lastro-ledger/lastro/ledger"
)

// KindLoss takes the place of a frame of which no copy is left, so that every later record keeps its position.
// It is alone in its frame, on the records' subject, and its body is a Loss.
const KindLoss Kind = "loss"

// Loss is a run of lost frames. Each of them has the same record.
type Loss struct {
	// First and Last are their sequences.
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
	// From and To are the times of the frames around them.
	From ledger.Instant `json:"from"`
	To   ledger.Instant `json:"to"`
	// LogEnd is where the log ended when the loss was recorded. A close up to there signed what was lost.
	LogEnd uint64 `json:"log_end"`
	Reason string `json:"reason"`
	// Author is the record's.
	Author string `json:"-"`
}

// String names the frames and their times.
func (l Loss) String() string {
	frames := fmt.Sprintf("frames %d to %d", l.First, l.Last)
	if l.First == l.Last {
		frames = fmt.Sprint("frame ", l.First)
	}
	return fmt.Sprintf("%s, appended between %s and %s", frames, l.From, l.To)
}

// Frame returns what stands in for each lost frame. It bears the earlier time, so that the log's times stay in order.
func (l Loss) Frame(at ledger.Instant) ([]byte, error) {
	body, err := json.Marshal(l)
	return EncodeFrame(l.From, []Record{{Kind: KindLoss, At: at, Author: l.Author, Body: body}}), err
}

// ParseLoss reads a KindLoss record.
func ParseLoss(record *Record) (Loss, error) {
	loss := Loss{Author: record.Author}
	if err := json.Unmarshal(record.Body, &loss); err != nil {
		return Loss{}, fmt.Errorf("the record of a loss cannot be read: %w", err)
	}
	return loss, nil
}

// IsLoss reports whether the message stands in for a lost one.
func (m Message) IsLoss() bool {
	records, err := m.Records()
	return err == nil && records[0].Kind == KindLoss
}
