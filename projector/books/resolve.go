package books

import (
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
)

// Resolved is what a reference leads to, oldest first.
type Resolved struct {
	// All have the reference as a name. Where none has, they are the operation that raises
	// the exception with that id, or the claims that give it as their missing original's.
	All []Operation
	// Best is for a command that acts on one operation. It has those with the reference as their id, failing
	// that as their end-to-end id or order reference, and failing that as the name in a voided event.
	Best []Operation
}

// Resolve reads a reference as a person types it: a provider's id, an end-to-end id or an order reference.
// KIND:NAME or WALLET:KIND:NAME picks among operations that share the name.
func (v *View) Resolve(reference string) (resolved Resolved, err error) {
	if reference == "" {
		return resolved, nil
	}
	names := []string{reference}
	for i := range len(reference) {
		if reference[i] == ':' { // a wallet or an id may have colons too
			names = append(names, reference[i+1:])
		}
	}
	found, err := v.Find(names...)
	if err != nil {
		return resolved, err
	}
	var byID, byName []Operation
	for _, o := range found {
		isAmong := func(candidates ...string) bool {
			return slices.ContainsFunc(candidates, func(name string) bool { return o.isSpelt(name, reference) })
		}
		switch current := o.Active().Names(); {
		case isAmong(o.ID):
			byID = append(byID, o)
		case isAmong(current.EndToEndID, current.Reference):
			byName = append(byName, o)
		case !slices.ContainsFunc(o.Events, func(e ledger.Event) bool { return isAmong(e.EndToEndID, e.Reference) }):
			continue
		}
		resolved.All = append(resolved.All, o)
	}
	for _, best := range [][]Operation{byID, byName, resolved.All} {
		if resolved.Best = slices.Clone(best); best != nil {
			return resolved, nil
		}
	}
	resolved.All, err = Collect(v.operations("o.id IN (SELECT operation FROM exceptions WHERE exceptions.id = ?)", reference))
	if err == nil && len(resolved.All) == 0 {
		resolved.All, err = v.claimsOn(reference)
	}
	return resolved, err
}

// isSpelt reports whether a reference is one of the operation's names, bare or after its kind and wallet.
func (o *Operation) isSpelt(name, reference string) bool {
	prefix, found := strings.CutSuffix(reference, name)
	kind := string(o.Kind) + ":"
	return name != "" && found && (prefix == "" || prefix == kind || prefix == o.Settled().Result.Wallet.Name+":"+kind)
}

// WithKeys returns those of the operations that the books have, oldest first.
func (v *View) WithKeys(keys ...ledger.Key) ([]Operation, error) {
	ids, wanted := make([]string, len(keys)), map[ledger.Key]bool{}
	for i, key := range keys {
		ids[i], wanted[key] = key.ID, true
	}
	found, err := v.Find(ids...)
	return slices.DeleteFunc(found, func(o Operation) bool { return !wanted[o.Key] }), err
}
