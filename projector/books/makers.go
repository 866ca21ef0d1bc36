package books

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Maker is the decision by which a person made an entry. It is zero for a delivery's entry.
type Maker struct {
	Decision string      `json:"decision"`
	Kind     schema.Kind `json:"kind"`
	Author   string      `json:"author"`
	// Approver is set if the decision waited for one, and Rule if it is a standing rule's use, which never does.
	Approver string `json:"approver,omitempty"`
	Rule     string `json:"rule,omitempty"`
	// Position is the decision's.
	Position schema.Position `json:"position"`
}

// IsPerson reports whether a person made the entry.
func (m Maker) IsPerson() bool { return m.Decision != "" }

// Makers tells the entries that people made from those of deliveries.
type Makers struct {
	view       *View
	owners     *Owners
	byID       map[string]*Decision
	byPosition map[schema.Position]*Decision
	// openings and ownerSettings are oldest first. A source's default is under a wallet with no name.
	openings      map[ledger.Wallet][]*Opened
	ownerSettings map[ledger.Wallet][]*Decision
}

// Makers indexes the view's decisions.
func (v *View) Makers() (*Makers, error) {
	decisions, err := v.DecisionsInBrief()
	if err != nil {
		return nil, err
	}
	m := &Makers{
		view: v, byID: make(map[string]*Decision, len(decisions)), byPosition: make(map[schema.Position]*Decision, len(decisions)),
		openings: map[ledger.Wallet][]*Opened{}, ownerSettings: map[ledger.Wallet][]*Decision{},
	}
	for i := range decisions {
		d := &decisions[i]
		m.byID[d.ID], m.byPosition[d.Position] = d, d
		for _, opened := range d.Opened() {
			m.openings[opened.Opening.Wallet] = append(m.openings[opened.Opening.Wallet], opened)
		}
		if setting := d.WalletSetting; setting != nil && setting.Owner != "" {
			m.ownerSettings[setting.Wallet] = append(m.ownerSettings[setting.Wallet], d)
		}
	}
	m.owners, err = v.Owners()
	return m, err
}

// Of returns who made an entry. It goes only by the records up to the entry's own, so no later one changes the answer.
func (m *Makers) Of(e *Entry) Maker {
	d := m.decisionBehind(e)
	if d == nil {
		return Maker{}
	}
	return Maker{d.ID, d.Kind, d.Author, d.Approver(), d.ByRule, d.Position}
}

func (m *Makers) decisionBehind(e *Entry) *Decision {
	writer := m.byPosition[e.Position]
	switch carried := m.carriedBy(e); {
	case carried != nil && carried.Close != nil:
		return nil // a restatement comes from a change of rules
	case carried != nil && carried.WalletSetting != nil:
		return writer // the change of owner, or its undo
	case e.Movement == ledger.Reclassified:
		return m.ownerSetting(e)
	case e.Movement == ledger.OpeningAsserted:
		return m.opening(e, writer)
	case writer == nil && !slices.ContainsFunc(e.operation.Events, isManual):
		return nil
	case (writer != nil || e.Reversal) && e.standsAt(e.Position-1) != e.standsAt(e.Position):
		return writer
	}
	// Its record only booked it again, under other accounts or on another day.
	return m.supplier(e)
}

// carriedBy returns the decision whose own entries the entry's operation carries, if it is such a note.
func (m *Makers) carriedBy(e *Entry) *Decision {
	if e.Operation.Kind != ledger.Note {
		return nil
	}
	return m.byID[e.Operation.ID]
}

func isManual(event ledger.Event) bool { return event.Manual }

// opening returns the decision that asserted an opening balance, or the undo that takes it back.
// An earlier movement that arrives later adds to that balance's entries.
func (m *Makers) opening(e *Entry, writer *Decision) *Decision {
	for _, opened := range slices.Backward(m.openings[e.Postings[0].Wallet]) {
		switch d := m.byID[opened.ID]; {
		case d.Position > e.Position || opened.Opening.At != e.At:
		case writer != nil && d.UndoneBy == writer.ID:
			return writer
		default:
			return d
		}
	}
	return nil
}

// ownerSetting returns the change of owner whose reclassification an entry keeps exact.
func (m *Makers) ownerSetting(e *Entry) (latest *Decision) {
	wallet := e.Postings[0].Wallet
	for _, settings := range [...][]*Decision{m.ownerSettings[wallet], m.ownerSettings[sourceOf(wallet)]} {
		for _, d := range slices.Backward(settings) {
			if d.Position > e.Position {
				continue
			}
			if from, _ := m.owners.From(d); from == e.At.Day() {
				return d
			}
			if latest == nil {
				latest = d // it was undone, and the change is its end
			}
		}
	}
	return latest
}

// supplier returns the decision whose manual event an entry comes from, or nil if the deliveries alone give that movement.
func (m *Makers) supplier(e *Entry) (found *Decision) {
	stood := e.operation.At(e.Position)
	if !slices.ContainsFunc(stood.Events, isManual) {
		return nil
	}
	delivered := ledger.Operation{Key: stood.Key, Events: slices.DeleteFunc(slices.Clone(stood.Events), isManual)}
	if slices.ContainsFunc(ledger.Settle(delivered, nil).Entries, func(given ledger.Entry) bool { return given.Movement == e.Movement && given.At == e.At }) {
		return nil
	}
	for i, event := range slices.Backward(stood.Events) {
		if !event.Manual {
			continue
		}
		d := m.byPosition[stood.Arrivals[i].Position]
		if event.At == e.At && e.Touches(stood.Wallet(event.Wallet)) {
			return d
		}
		if found == nil {
			found = d
		}
	}
	return found
}

// standsAt reports whether, after the record at a position, the operation's events moved the wallets as the entry, or the one that it reverses, does.
func (e *Entry) standsAt(position schema.Position) bool {
	moved := e.Entry
	if e.Reversal {
		moved = moved.Reversed()
	}
	return slices.ContainsFunc(ledger.Settle(e.operation.At(position).Operation, nil).Entries, func(given ledger.Entry) bool {
		return given.Movement == moved.Movement && given.At == moved.At &&
			!slices.ContainsFunc(slices.Concat(given.Postings, moved.Postings), func(p ledger.Posting) bool { return given.EffectOn(p.Wallet) != moved.EffectOn(p.Wallet) })
	})
}

// Evidence returns the position of the record that says that an entry's money moved: a person's decision, or a delivery.
func (m *Makers) Evidence(e *Entry) schema.Position {
	if maker := m.Of(e); maker.IsPerson() {
		return maker.Position
	}
	stood := e.operation.At(e.Position)
	if slices.ContainsFunc(stood.Arrivals, func(a schema.Arrival) bool { return a.Position == e.Position }) {
		return e.Position
	}
	// Another record booked it again.
	for i, event := range slices.Backward(stood.Events) {
		if !event.Manual && event.Step != ledger.Created && (event.At == e.At || event.HeldAt == e.At) {
			return stood.Arrivals[i].Position
		}
	}
	return e.Position
}

// Operations returns the rows of the operations that may have an entry which a person made, booked up to a period's end.
// With them, an EntryFilter reads only what decisions touched. It is never nil, and leaves out reclassifications.
func (m *Makers) Operations(booked Period) ([]int64, error) {
	var positions []int64
	for position, d := range m.byPosition {
		if d.Kind == schema.KindAdopt || d.ManualEvents != nil || d.AllOpenings() != nil || d.Void != nil || d.Redate != nil || d.Undoes != "" || d.Match != nil && d.Match.Replaces != nil {
			positions = append(positions, int64(position))
		}
	}
	if positions == nil {
		return []int64{}, nil
	}
	rows, err := column[int64](m.view, entriesWritten+"SELECT DISTINCT operation FROM written CROSS JOIN entries USING (id) WHERE booked <= ?3",
		sqlite.List(positions), m.view.lastEntry, booked.last())
	if err != nil || len(m.openings) == 0 {
		return rows, err
	}
	for entry, err := range m.view.Entries(EntryFilter{Movement: ledger.OpeningAsserted, Booked: booked}) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, entry.OperationRow)
	}
	return rows, nil
}
