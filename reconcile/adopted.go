package reconcile

import (
	"cmp"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// adoptedOperation is what the standing adoptions of one operation show.
type adoptedOperation struct {
	first *schema.StandIn
	// decisions adopted it, and withdrawn are those of them that adopted a line which no import has.
	decisions, withdrawn []string
	// apart is set if the lines of a split were booked as separate money. Rows are the lines that could show that.
	apart bool
	rows  []int64
}

// checkAdoptions raises the adoptions that a person must take back, since no rule can mend them:
// those whose import was withdrawn, and those that booked each wallet's part of a payment by itself.
func (s *surveyor) checkAdoptions() error {
	decisions, err := s.view.Standing(schema.KindAdopt)
	if err != nil {
		return err
	}
	var all []*adoptedOperation
	byKey := map[ledger.Key]*adoptedOperation{}
	for _, decision := range decisions {
		for i := range decision.StandIns {
			standIn := &decision.StandIns[i]
			if byKey[standIn.Operation] == nil {
				byKey[standIn.Operation] = &adoptedOperation{first: standIn}
				all = append(all, byKey[standIn.Operation])
			}
			byKey[standIn.Operation].add(decision.ID, standIn, s.statementsOf(standIn.Operation.Wallet(standIn.Wallet)))
		}
	}
	for _, adopted := range all {
		if err := s.raiseAdoption(adopted); err != nil {
			return err
		}
	}
	return nil
}

func (a *adoptedOperation) add(decision string, standIn *schema.StandIn, c *check) {
	a.decisions = append(a.decisions, decision)
	if c == nil || len(c.named[standIn.Line]) == 0 {
		a.withdrawn = append(a.withdrawn, decision)
	}
	if kind := standIn.Operation.Kind; !standIn.Part && c != nil && kind != ledger.Correction {
		a.apart = a.apart || standIn.Wallet != a.first.Wallet && kind != ledger.Transfer
		for _, key := range standIn.Lines() {
			for _, l := range c.named[key] {
				a.rows = append(a.rows, int64(c.Lines[l].Row))
			}
		}
	}
}

func (s *surveyor) raiseAdoption(a *adoptedOperation) error {
	if a.rows != nil && !a.apart {
		lines, err := s.view.LinesAt(a.rows)
		if err != nil {
			return err
		}
		a.apart = slices.ContainsFunc(movementsIn(lines), func(m movement) bool { return m.passedOn != 0 || m.isShare() })
	}
	if a.withdrawn == nil && !a.apart {
		return nil
	}
	key, wallet := a.first.Operation, a.first.Operation.Wallet(a.first.Wallet)
	operation, err := operationWithKey(s.view, key)
	if err != nil {
		return err
	}
	settled := ledger.Settle(operation, nil)
	if !settled.StandIn {
		return nil // a webhook has replaced it
	}
	problem, remedy, then := AdoptedApart, &Remedy{Undo: distinct(a.decisions)}, " Then adopt the lines again."
	if a.withdrawn != nil {
		problem, remedy.Undo, then = AdoptedWithoutLine, distinct(a.withdrawn), " Or import that statement again."
	}
	problem.Advice = remedy.advice() + then
	s.findings = append(s.findings, &finding{during: span{a.first.At, never}, Finding: Finding{
		Exception: ledger.Exception{
			ID: ledger.DeriveID(problem.Code, key.String()), Problem: problem, Wallet: wallet,
			Amount: cmp.Or(available(settled.Entries, wallet), a.first.Amount.Value), Reference: key.ID, Since: a.first.At,
		},
		Sides: noSides(), Remedy: remedy,
	}})
	return nil
}
