package projector

import (
	"context"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
)

// targetsPerCheck bounds how many originals are in memory at once.
const targetsPerCheck = 2000

// touch notes the names under which a changed operation may claim, or be claimed. A build checks every claim at its end instead.
func (w *writer) touch(o *operation) {
	if w.index != nil {
		return
	}
	if o.Kind.IsOriginal() {
		w.touched = append(w.touched, o.ID)
	}
	for i := range o.Events {
		switch event := &o.Events[i]; {
		case o.Kind.IsClaim():
			w.touched = append(w.touched, o.Kind.Target(event.Original, event.EndToEndID))
		case o.Kind.IsOriginal() && event.EndToEndID != "":
			w.touched = append(w.touched, event.EndToEndID)
		}
	}
}

func (w *writer) checkTouchedClaims(ctx context.Context) error {
	view, err := w.view(ctx)
	if err != nil {
		return err
	}
	slices.Sort(w.touched)
	targets, err := view.Targets(slices.Compact(w.touched))
	if w.touched = nil; err != nil {
		return err
	}
	return w.checkClaims(ctx, targets)
}

func (w *writer) checkAllClaims(ctx context.Context) error {
	view, err := w.view(ctx)
	if err != nil {
		return err
	}
	targets, err := view.AllTargets()
	if err != nil {
		return err
	}
	return w.checkClaims(ctx, targets)
}

// checkClaims sets the exceptions of the claims that name the targets, and of the originals that those name.
func (w *writer) checkClaims(ctx context.Context, allTargets []string) error {
	for targets := range slices.Chunk(allTargets, targetsPerCheck) {
		view, err := w.view(ctx)
		if err != nil {
			return err
		}
		originals, claims, err := readRelatives(view, targets)
		if err != nil {
			return err
		}
		relations := ledger.Relations{}
		for _, relative := range slices.Concat(originals, claims) {
			relations.Add(relative.Settled)
		}
		for _, claim := range claims {
			// A claim found by a name that it no longer gives is checked under the one it does.
			if _, asked := slices.BinarySearch(targets, claim.Target()); asked || claim.State == "" {
				w.setExceptions(claim.row, true, relations.CheckClaim(claim.Settled))
			}
		}
		for _, original := range originals {
			w.setExceptions(original.row, true, relations.CheckOriginal(original.Settled))
		}
		if err := w.flush(); err != nil {
			return err
		}
	}
	return nil
}

// relative is an original or a claim.
type relative struct {
	row int64
	*ledger.Settled
}

// readRelatives returns the originals that the targets name, and every claim on those or on the targets.
func readRelatives(view *books.View, targets []string) (originals, claims []relative, err error) {
	named, err := view.Find(targets...)
	if err != nil {
		return nil, nil, err
	}
	names := slices.Clone(targets)
	for _, operation := range named {
		if operation.Kind.IsOriginal() {
			original := relative{operation.Row, operation.Settled()}
			originals = append(originals, original)
			for _, link := range original.Links() {
				names = append(names, link.Name)
			}
		}
	}
	slices.Sort(names)
	claiming, err := view.Claims(slices.Compact(names)...)
	for _, operation := range claiming {
		claims = append(claims, relative{operation.Row, operation.Settled()})
	}
	return originals, claims, err
}
