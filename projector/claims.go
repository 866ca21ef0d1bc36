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

// touchedTargets returns the names under which the operations changed since the last check claim, or are claimed.
func (w *writer) touchedTargets(view books.WriterView) ([]string, error) {
	touched := w.touched
	w.touched = nil
	slices.Sort(touched)
	return view.Targets(slices.Compact(touched))
}

// checkClaims sets the exceptions of the claims that name the targets which list gives, and of the originals that those name.
func (w *writer) checkClaims(ctx context.Context, list func(books.WriterView) ([]string, error)) error {
	view := w.view(ctx)
	allTargets, err := list(view)
	if err != nil {
		return err
	}
	for targets := range slices.Chunk(allTargets, targetsPerCheck) {
		originals, claims, err := view.OriginalsAndClaims(targets)
		if err != nil {
			return err
		}
		relations, settled := ledger.Relations{}, map[int64]*ledger.Settled{}
		for _, o := range slices.Concat(originals, claims) {
			settled[o.Row] = o.Settled()
			relations.Add(settled[o.Row])
		}
		for _, o := range claims {
			// A claim found by a name that it no longer gives is checked under the one it does.
			claim := settled[o.Row]
			if _, asked := slices.BinarySearch(targets, claim.Target()); o.Kind.IsClaim() && (asked || claim.State == "") {
				w.setExceptions(o.Row, true, relations.CheckClaim(claim))
			}
		}
		for _, o := range originals {
			w.setExceptions(o.Row, true, relations.CheckOriginal(settled[o.Row]))
		}
		w.flush()
	}
	return nil
}
