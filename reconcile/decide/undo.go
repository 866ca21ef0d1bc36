package decide

import (
	"context"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// Undoing names a decision to take back.
type Undoing struct {
	ID string
	// WithDependents takes back, with an import, the adoptions and matches that people made of its lines; without it such
	// an import is refused. With a standing rule it takes back its uses; without it they stay.
	WithDependents bool
}

// Undo takes back an earlier decision.
func (s *Service) Undo(ctx context.Context, by By, asked Undoing) (Decided, error) {
	return s.Decide(ctx, schema.KindUndo, by, func(view *books.View, decided *Decided) error {
		undone, err := DecisionWithID(view, asked.ID)
		if err != nil {
			return err
		}
		if err = CheckUndo(view, undone); err != nil {
			return err
		}
		decided.Undoes = undone.ID
		dependents, err := DependentsOf(view, undone)
		switch {
		case asked.WithDependents:
			decided.UndoesAlso = dependents.All
		case dependents.ByHand != nil:
			return reconcile.Conflict.RefuseField("with_dependents", text.HasDependents(undone.ID, strings.Join(dependents.ByHand, " ")))
		case undone.Import != nil:
			decided.UndoesAlso = dependents.ByRule
		}
		if err == nil {
			decided.TakenBack, err = decisionsWithIDs(view, decided.Undone())
		}
		return err
	})
}

// decisionsWithIDs returns them oldest first.
func decisionsWithIDs(view *books.View, ids []string) ([]books.Decision, error) {
	wanted := map[string]bool{}
	for _, id := range ids {
		wanted[id] = true
	}
	all, err := view.Decisions()
	return slices.DeleteFunc(slices.Clone(all), func(d books.Decision) bool { return !wanted[d.ID] }), err
}

// CheckUndo returns the Refusal that says why a decision cannot be undone, if it cannot.
func CheckUndo(view *books.View, decision *books.Decision) error {
	switch {
	case decision.UndoneBy != "":
		return reconcile.Conflict.RefuseField("id", text.AlreadyUndone(decision.ID, decision.UndoneBy))
	case decision.Undoes != "":
		return reconcile.Conflict.RefuseField("id", text.UndoIsFinal)
	case !decision.CanBeUndone():
		return reconcile.Conflict.RefuseField("id", text.RecordIsFinal)
	case decision.Close == nil:
		return nil
	}
	latest, err := view.ClosedThrough()
	if err == nil && latest != decision.Close.Month {
		return reconcile.Conflict.RefuseField("id", text.CloseNotLatest(latest))
	}
	for late, err := range view.Recorded(decision.Close).MadeLate() {
		if err != nil {
			return err
		}
		return reconcile.Conflict.RefuseField("id", text.CloseIsFinal(latest, late.Operation.Kind, late.Operation.ID, latest+1))
	}
	return err
}

// Dependents are the ids of the active decisions that rest on another, newest first: all of them, those that people made, and the uses of rules.
type Dependents struct{ All, ByHand, ByRule []string }

// DependentsOf returns a rule's uses, or the adoptions and matches of lines that only one import has.
func DependentsOf(view *books.View, decision *books.Decision) (found Dependents, err error) {
	if decision.Import == nil && decision.Rule == nil {
		return found, nil
	}
	decisions, err := view.Decisions()
	depends := func(d *books.Decision) bool { return d.ByRule == decision.ID && d.UndoneBy == "" }
	if err == nil && decision.Import != nil {
		depends, err = namesLinesOnlyIn(view, decision, decisions)
	}
	if err != nil {
		return found, err
	}
	for i := range slices.Backward(decisions) {
		switch d := &decisions[i]; {
		case !depends(d):
		case d.IsRoutine():
			found.All, found.ByRule = append(found.All, d.ID), append(found.ByRule, d.ID)
		default:
			found.All, found.ByHand = append(found.All, d.ID), append(found.ByHand, d.ID)
		}
	}
	return found, nil
}

// namesLinesOnlyIn returns a test of whether a decision adopts or matches a line that only this import has.
func namesLinesOnlyIn(view *books.View, imported *books.Decision, decisions []books.Decision) (func(*books.Decision) bool, error) {
	place := schema.Target{Subject: imported.Import.Subject, Wallet: imported.Import.Wallet}
	named := map[schema.LineKey]bool{}
	for i := range decisions {
		for _, key := range linesNamedBy(place, &decisions[i]) {
			named[key] = true
		}
	}
	going, staying := map[schema.LineKey]bool{}, map[schema.LineKey]bool{}
	for _, other := range decisions {
		if len(named) == 0 || other.Import == nil || other.UndoneBy != "" || other.Import.Subject != place.Subject || other.Import.Wallet != place.Wallet {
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
	return func(d *books.Decision) bool {
		return slices.ContainsFunc(linesNamedBy(place, d), func(key schema.LineKey) bool { return going[key] && !staying[key] })
	}, nil
}

// linesNamedBy returns the target's lines that a decision adopts or matches, if it is active.
func linesNamedBy(t schema.Target, d *books.Decision) (keys []schema.LineKey) {
	if d.UndoneBy != "" {
		return nil
	}
	if d.Match != nil && d.Match.Target() == t {
		return d.Match.Lines
	}
	for i := range d.ManualEvents {
		if manual := &d.ManualEvents[i]; t.Subject == schema.WalletStatement && t.Wallet == manual.InWallet() {
			keys = append(keys, manual.Lines()...)
		}
	}
	return keys
}
