package books

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Related returns the originals from which some operations take money back, and the claims (refunds, disputes
// and reversals) on those and on the operations themselves. All are of the operations' own sources and scopes.
// Voided events count, so that a void does not hide what an operation was related to.
func (v *View) Related(operations []Operation) (originals, claims []Operation, err error) {
	var targets, names []string
	claimed, claimable := map[ledger.Link]bool{}, map[ledger.Link]bool{}
	for i := range operations {
		named := operations[i].named()
		if named.Kind.IsClaim() && named.Target() != "" {
			claimed[named.Link()], targets = true, append(targets, named.Target())
		}
		for _, link := range named.Links() {
			claimable[link], names = true, append(names, link.Name)
		}
	}
	originals, claims, err = v.originalsAndClaims(targets, names)
	originals = slices.DeleteFunc(originals, func(o Operation) bool {
		return !slices.ContainsFunc(o.named().Links(), func(link ledger.Link) bool { return claimed[link] })
	})
	for i := range originals {
		for _, link := range originals[i].named().Links() {
			claimable[link] = true
		}
	}
	return originals, slices.DeleteFunc(claims, func(o Operation) bool { return !claimable[o.named().Link()] }), err
}

// originalsAndClaims searches by name alone, in every source. It returns the originals that the targets name,
// and every claim that has ever given a target, one of those originals' names or one of more as its original's.
func (v *View) originalsAndClaims(targets, more []string) (originals, claims []Operation, err error) {
	if originals, err = v.Find(targets...); err != nil {
		return nil, nil, err
	}
	originals = slices.DeleteFunc(originals, func(o Operation) bool { return !o.Kind.IsOriginal() })
	names := slices.Concat(targets, more)
	for _, original := range originals {
		names = append(names, original.ID)
		for _, event := range original.Events {
			if event.EndToEndID != "" {
				names = append(names, event.EndToEndID)
			}
		}
	}
	slices.Sort(names)
	claims, err = v.claimsOn(slices.Compact(names)...)
	return originals, claims, err
}

func (v *View) claimsOn(targets ...string) ([]Operation, error) {
	return Collect(v.operations("o.id IN (SELECT operation FROM json_each(?) CROSS JOIN claims ON target = value)", sqlite.List(targets)))
}

// named has just enough of a settled operation to give its links.
func (o *Operation) named() *ledger.Settled {
	return &ledger.Settled{Key: o.Key, Result: ledger.Result{Names: o.Names()}}
}
