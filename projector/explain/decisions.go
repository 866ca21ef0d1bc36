package explain

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// mentions are the things in a story that a decision can be about.
type mentions struct {
	decisions, exceptions map[string]bool
	operations            map[ledger.Key]bool
	lines                 map[schema.LineKey]bool
	// positions are those of the records that made its entries.
	positions  map[schema.Position]bool
	deliveries []schema.StoredRecord
}

func mentionsOf(story *Story) mentions {
	m := mentions{map[string]bool{}, map[string]bool{}, map[ledger.Key]bool{}, map[schema.LineKey]bool{}, map[schema.Position]bool{}, nil}
	for _, line := range story.Lines {
		m.decisions[line.Import], m.lines[line.Key] = true, true
	}
	for _, operation := range story.Operations {
		m.operations[operation.Key] = true
		for _, d := range operation.Deliveries {
			m.decisions[d.VoidedBy] = d.VoidedBy != ""
			m.deliveries = append(m.deliveries, schema.StoredRecord{
				Position: d.Position, Record: schema.Record{Kind: schema.KindDelivery, At: d.Received, Source: operation.Source, SecretID: d.SecretID},
			})
		}
		for _, manual := range operation.ManualEvents {
			m.decisions[manual.Decision] = true
		}
		for _, entry := range operation.Entries {
			m.positions[entry.Position] = true
		}
		for _, exception := range operation.Exceptions {
			m.exceptions[exception.ID] = true
		}
	}
	return m
}

func (m *mentions) hasLine(key schema.LineKey) bool { return m.lines[key] }

func (m *mentions) hasDecision(id string) bool { return m.decisions[id] }

func (m *mentions) concern(d *books.Decision) bool {
	switch {
	case m.decisions[d.ID] || d.RequestEnded() != "" && m.decisions[d.RequestEnded()] || slices.ContainsFunc(d.Undone(), m.hasDecision) || m.positions[d.Position]:
		return true
	case d.Void != nil:
		return slices.ContainsFunc(m.deliveries, func(delivery schema.StoredRecord) bool { return d.Void.Names(&delivery) }) ||
			d.Void.InPart != nil && slices.ContainsFunc(d.Void.Events, func(e schema.VoidedEvent) bool { return m.operations[e.Operation] })
	case d.Redate != nil:
		return slices.ContainsFunc(m.deliveries, func(delivery schema.StoredRecord) bool { return d.Redate.Covers(delivery.Source, delivery.At) })
	case d.Match != nil:
		return slices.ContainsFunc(d.Match.Operations, func(key ledger.Key) bool { return m.operations[key] }) ||
			slices.ContainsFunc(d.Match.Lines, m.hasLine) ||
			slices.ContainsFunc(d.Match.Replaces, m.hasDecision)
	default:
		return slices.ContainsFunc(d.Accepted, func(a schema.Acceptance) bool { return m.exceptions[a.Exception] }) ||
			slices.ContainsFunc(d.ManualEvents, func(s schema.ManualEvent) bool { return slices.ContainsFunc(s.Lines(), m.hasLine) })
	}
}

// tellDecisions picks the decisions that bear on a story, and those with the ids given.
func tellDecisions(story *Story, ids []string, all []books.Decision) []books.Decision {
	mentioned := mentionsOf(story)
	for _, id := range ids {
		mentioned.decisions[id] = true
	}
	// A standing rule comes before its uses.
	for i := range all {
		if use := &all[i]; use.ByRule != "" && mentioned.concern(use) {
			mentioned.decisions[use.ByRule] = true
		}
	}
	told := []books.Decision{}
	for _, decision := range all {
		if mentioned.concern(&decision) {
			mentioned.decisions[decision.ID] = true
			told = append(told, decision)
		}
	}
	return told
}

// decided is what the decisions say of any operation, read once for a story.
type decided struct {
	decisions []books.Decision
	accepted  books.Acceptances
	// voids are the active ones, oldest first.
	voids []activeVoid
	// deliveries are those that the story has read so far.
	deliveries map[schema.Position]*readDelivery
}

type activeVoid struct {
	id string
	schema.Voids
}

func readDecided(view *books.View) (d decided, err error) {
	d.deliveries = map[schema.Position]*readDelivery{}
	if d.decisions, err = view.Decisions(); err != nil {
		return d, err
	}
	for _, decision := range d.decisions {
		if decision.Void != nil && decision.UndoneBy == "" {
			void := activeVoid{id: decision.ID}
			void.Add(decision.Void)
			d.voids = append(d.voids, void)
		}
	}
	if d.accepted, err = view.Accepted(); errors.Is(err, ledger.ErrOverflow) {
		err = nil // the story shows the secret to void, which is the cure
	}
	return d, err
}

// voidedBy returns the id of the last void that covers a delivery, or nothing.
func (d decided) voidedBy(delivery *schema.StoredRecord, keyed *schema.KeyedEvent) string {
	for _, void := range slices.Backward(d.voids) {
		if void.Cover(delivery, keyed) {
			return void.id
		}
	}
	return ""
}

func decisionAt(decisions []books.Decision, position schema.Position) *books.Decision {
	at, found := slices.BinarySearchFunc(decisions, position, func(d books.Decision, p schema.Position) int { return cmp.Compare(d.Position, p) })
	if !found {
		return nil
	}
	return &decisions[at]
}
