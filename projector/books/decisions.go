package books

import (
	"database/sql"
	"encoding/json"
	"slices"
	"sort"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// Decision is a person's record as the books keep it.
type Decision struct {
	ID       string          `json:"id"`
	Kind     schema.Kind     `json:"kind"`
	Position schema.Position `json:"position"`
	Author   string          `json:"author"`
	At       ledger.Instant  `json:"at"`
	// UndoneBy is the id of the decision that undid this one.
	UndoneBy string `json:"undone_by,omitempty"`
	schema.Decision
}

// CanBeUndone reports whether the decision stands and is of a kind that can be. Of the closes, only the latest can be.
func (d *Decision) CanBeUndone() bool { return d.UndoneBy == "" && !d.Kind.Traits().Final }

// Decisions returns every decision, undone ones too, oldest first. The caller must not change the result.
func (v *View) Decisions() ([]Decision, error) {
	if v.wholeDecisions != nil {
		return v.wholeDecisions, nil
	}
	decisions, err := v.DecisionsInBrief()
	decisions = slices.Clone(decisions)
	for i := 0; i < len(decisions) && err == nil; i++ {
		err = v.Complete(&decisions[i])
	}
	if err != nil {
		return nil, err
	}
	v.wholeDecisions = decisions
	return decisions, nil
}

// DecisionsInBrief is Decisions without the adoptions' manual events, so its cost does not grow with them. See Complete.
func (v *View) DecisionsInBrief() ([]Decision, error) {
	if v.decisions != nil {
		return v.decisions, nil
	}
	var known []Decision
	whole := true
	if kept := v.shared.decisions.Load(); kept != nil {
		known = (*kept)[:sort.Search(len(*kept), func(i int) bool { return (*kept)[i].Position > v.Position })]
		whole = len(known) == len(*kept)
	}
	var after schema.Position
	if len(known) > 0 {
		after = known[len(known)-1].Position
	}
	newer, err := v.readDecisions("position > ?", after)
	if err != nil {
		return nil, err
	}
	if whole && len(newer) == 0 && known != nil {
		v.decisions = known
		return known, nil
	}

	decisions := append(append(make([]Decision, 0, len(known)+len(newer)), known...), newer...)
	undoneBy := map[string]string{}
	for i := range slices.Backward(decisions) {
		decisions[i].UndoneBy = undoneBy[decisions[i].ID]
		for _, id := range decisions[i].Undone() {
			undoneBy[id] = decisions[i].ID
		}
	}
	if v.decisions = decisions; whole {
		v.shared.decisions.Store(&decisions)
	}
	return decisions, nil
}

// DecisionsOf is DecisionsInBrief for one kind, and reads no other. It does not say which were undone.
func (v *View) DecisionsOf(kind schema.Kind) ([]Decision, error) {
	return v.readDecisions("kind = ?", kind)
}

func (v *View) readDecisions(condition string, arg any) ([]Decision, error) {
	return collect(v, func(rows *sql.Rows) (d Decision, err error) {
		var body []byte
		switch err = rows.Scan(&d.Position, &d.ID, &d.Kind, &d.Author, &d.At, &body); {
		case err != nil:
		case d.Kind == schema.KindAdopt:
			err = json.Unmarshal(body, &d.Decision)
		default:
			d.Decision, err = schema.ParseDecision(d.Kind, body)
		}
		return d, err
	}, "SELECT position, id, kind, author, at, iif(brief = '', body, brief) FROM decisions WHERE "+condition+" AND position <= ? ORDER BY position", arg, v.Position)
}

// ActiveDecisions returns the decisions of one kind that have not been undone, oldest first.
func (v *View) ActiveDecisions(kind schema.Kind) ([]Decision, error) {
	decisions, err := v.DecisionsInBrief()
	active := []Decision{}
	for i := 0; i < len(decisions) && err == nil; i++ {
		if decisions[i].UndoneBy == "" && decisions[i].Kind == kind {
			active = append(active, decisions[i])
			err = v.Complete(&active[len(active)-1])
		}
	}
	return active, err
}

// Settings returns the settings in force.
func (v *View) Settings() (schema.Settings, error) {
	all, err := v.ActiveDecisions(schema.KindSettings)
	if len(all) == 0 {
		return schema.Settings{Window: 1}, err
	}
	return *all[len(all)-1].Settings, err
}
