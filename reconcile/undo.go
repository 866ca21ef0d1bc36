package reconcile

import (
	"context"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Undo takes back an earlier decision. It refuses an import whose lines were adopted or matched, and names those decisions.
func (d *Desk) Undo(ctx context.Context, by By, id string) (Decided, error) {
	return d.undo(ctx, by, id, false)
}

// UndoWithDependents is Undo, but takes back with an import the decisions that rest on it.
func (d *Desk) UndoWithDependents(ctx context.Context, by By, id string) (Decided, error) {
	return d.undo(ctx, by, id, true)
}

func (d *Desk) undo(ctx context.Context, by By, id string, withDependents bool) (Decided, error) {
	return d.decide(ctx, schema.KindUndo, by, func(view *books.View, decided *Decided) error {
		undone, err := DecisionWithID(view, id)
		if err != nil {
			return err
		}
		if err = CheckUndo(view, undone); err != nil {
			return err
		}
		decided.Undoes = id
		if decided.UndoesAlso, err = Dependents(view, undone); err == nil && decided.UndoesAlso != nil && !withDependents {
			err = Conflict.refuse("has_dependents", "these decisions adopted or matched lines of import %s: %s. Undo them first, or add --with-dependents",
				id, strings.Join(decided.UndoesAlso, " "))
		}
		return err
	})
}

// CheckUndo returns the Refusal that says why a decision cannot be undone, if it cannot.
func CheckUndo(view *books.View, decision *books.Decision) error {
	switch {
	case decision.UndoneBy != "":
		return Conflict.refuse("already_undone", "decision %s was already undone, by %s", decision.ID, decision.UndoneBy)
	case !decision.CanBeUndone():
		return Conflict.refuse("undo_is_final", "an undo cannot be undone; make the decision again")
	case decision.Close == nil:
		return nil
	}
	latest, err := view.ClosedThrough()
	if err == nil && latest != decision.Close.Month {
		return Conflict.refuse("close_not_latest", "only the latest close can be undone, which is that of %s", latest)
	}
	for late, err := range view.Recorded(decision.Close).MadeLate() {
		if err != nil {
			return err
		}
		return Conflict.refuse("close_is_final", "%s stays closed: %s %s has been booked late because of it. `lastro report late --month %s` lists all such",
			latest, late.Operation.Kind, late.Operation.ID, latest+1)
	}
	return err
}

// Dependents returns, newest first, the adoptions and matches of lines that only this import has.
func Dependents(view *books.View, imported *books.Decision) (ids []string, err error) {
	if imported.Import == nil {
		return nil, nil
	}
	decisions, err := view.Decisions()
	if err != nil {
		return nil, err
	}
	place := target{subject: imported.Import.Subject, wallet: imported.Import.Wallet}
	named := map[schema.LineKey]bool{}
	for i := range decisions {
		for _, key := range place.linesNamedBy(&decisions[i]) {
			named[key] = true
		}
	}
	going, staying := map[schema.LineKey]bool{}, map[schema.LineKey]bool{}
	for _, other := range decisions {
		if len(named) == 0 || other.Import == nil || other.UndoneBy != "" || other.Import.Subject != place.subject || other.Import.Wallet != place.wallet {
			continue
		}
		for key, err := range view.LineKeys(other.ID, books.Period{}) {
			switch {
			case err != nil:
				return nil, err
			case !named[key]:
			case other.ID == imported.ID:
				going[key] = true
			default:
				staying[key] = true
			}
		}
	}
	for i := range slices.Backward(decisions) {
		if slices.ContainsFunc(place.linesNamedBy(&decisions[i]), func(key schema.LineKey) bool { return going[key] && !staying[key] }) {
			ids = append(ids, decisions[i].ID)
		}
	}
	return ids, nil
}

// linesNamedBy returns the target's lines that a decision adopts or matches, if it stands.
func (t target) linesNamedBy(d *books.Decision) (keys []schema.LineKey) {
	if d.UndoneBy != "" {
		return nil
	}
	if d.Match != nil && t.isFor(d.Match) {
		return d.Match.Lines
	}
	for i := range d.StandIns {
		if standIn := &d.StandIns[i]; t.isOf(standIn.Operation.Wallet(standIn.Wallet)) {
			keys = append(keys, standIn.Lines()...)
		}
	}
	return keys
}
