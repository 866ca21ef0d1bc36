package reconcile

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/reconcile/overlap"
	"github.com/lastro-ledger/lastro/schema"
)

// shopOf returns the first of the shops whose orders may be paid to a wallet, or nil.
func shopOf(shops []*check, wallet ledger.Wallet) *check {
	if i := slices.IndexFunc(shops, func(c *check) bool { return books.Selection(c.wallet).Has(wallet) }); i >= 0 {
		return shops[i]
	}
	return nil
}

// pairOrders matches each shop's orders, and offers the payments that it leaves to the wider shops after it.
func (s *surveyor) pairOrders(shops []*check) error {
	if len(shops) == 0 {
		return nil
	}
	c := shops[0]
	if err := s.applyMatches(c); err != nil {
		return err
	}
	c.ByTotals(func(item int32) bool { return s.wasRepaid(&c.Items[item]) })
	c.ByAmounts()

	type offer struct {
		item, as int32
		to       *check
	}
	var offers []offer
	for _, i := range match.FreeOf(c.Items) {
		if wider := shopOf(shops[1:], s.wallets[c.facts[i].wallet]); wider != nil {
			offers = append(offers, offer{i, int32(len(wider.Items)), wider})
			wider.add(c.Items[i], c.facts[i])
		}
	}
	err := s.pairOrders(shops[1:])
	for _, o := range offers {
		// A payment that no shop knows is raised once.
		if offered := &o.to.Items[o.as]; offered.Tie != match.Free || o.to.covered.have(offered.At) {
			c.Items[o.item].Tie = match.Aside
		}
	}
	return err
}

// paidElsewhere reports whether a surplus payment went to another wallet than the one that its order was matched with.
func (c *check) paidElsewhere(surplus int) bool {
	matched := surplus
	for c.Ties[matched].Verdict == match.Surplus {
		matched--
	}
	_, first := c.Members(&c.Ties[matched])
	_, again := c.Members(&c.Ties[surplus])
	return c.facts[first[0]].wallet != c.facts[again[0]].wallet
}

// restatedOrders compares a file with the latest word on each of its orders. It returns a line of no amount for each
// that was paid and no longer is, and whether any goes back to what an earlier file said.
func restatedOrders(earlier []overlap.Earlier, file *schema.Statement, keys []schema.LineKey) (cancelled []schema.Line, reverts bool, err error) {
	unpaid, paid, inFile := map[string]*schema.Line{}, map[string]bool{}, map[schema.LineKey]bool{}
	for i := range file.Unpaid {
		unpaid[file.Unpaid[i].Reference] = &file.Unpaid[i]
	}
	for i := range file.Lines {
		delete(unpaid, file.Lines[i].Reference)
		paid[file.Lines[i].Reference], inFile[keys[i]] = true, true
	}
	latest := map[string]int{}
	for n, imported := range slices.Backward(earlier) {
		for line, err := range imported.Lines(0, 0) {
			if err != nil {
				return nil, false, err
			}
			if said, known := latest[line.Reference]; known && said != n || !paid[line.Reference] && unpaid[line.Reference] == nil {
				continue
			}
			latest[line.Reference], reverts = n, reverts || paid[line.Reference] && !inFile[line.Key]
			if row := unpaid[line.Reference]; row != nil && line.Amount != 0 {
				cancelled = append(cancelled, schema.Line{Number: row.Number, Day: line.Day, Reference: row.Reference, Status: row.Status})
				delete(unpaid, line.Reference)
			}
		}
	}
	return cancelled, reverts, nil
}
