package match

import (
	"cmp"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Scope is lines that are matched together: one wallet's statements, one shop's orders, or all bank
// accounts' statements, since a payout may reach any.
type Scope struct {
	Subject schema.Subject
	// Wallet is a statement's. For orders it selects the wallets through which they are paid.
	Wallet ledger.Wallet
	// Imports are those that stand, oldest first, and Covered is the time that they vouch for.
	Imports []*Import
	Covered ledger.Spans

	// number counts the scopes from 1, in the order of their first imports.
	number int32
}

// shops is the side number that all scopes of orders share, since one payment may be offered to several.
const shops int32 = 0

// side numbers the items that the scope's lines are matched with.
func (s *Scope) side() int32 {
	if s.Subject == schema.Orders {
		return shops
	}
	return s.number
}

// Import is an import with what its lines say as a whole.
type Import struct {
	*books.Decision
	// Days are those with lines, in order. Of a pull they count only the lines of the time that it covers.
	Days []Day
	// First and Last are the days of its oldest line and its newest, or zero.
	First, Last ledger.Day

	// providerIDs is set where its id column holds the provider's ids.
	providerIDs bool
	// number counts the imports from 0, withdrawn ones too.
	number int32
	scope  *Scope
}

// Day is what one import says of one day.
type Day struct {
	Day     ledger.Day
	Lines   int
	Closing ledger.Figure
}

// count adds a line to the import's days. A file's come in its own order, which gives each day's closing balance.
func (i *Import) count(line *schema.Line) {
	i.First, i.Last = min(cmp.Or(i.First, line.Day), line.Day), max(i.Last, line.Day)
	if pulled := ledger.Between(i.Import.Since, i.Import.Through); i.Import.Through != 0 && !pulled.Has(cmp.Or(line.At, min(line.Day.End(), pulled.To))) {
		return
	}
	n, found := slices.BinarySearchFunc(i.Days, line.Day, func(d Day, day ledger.Day) int { return cmp.Compare(d.Day, day) })
	if !found {
		i.Days = slices.Insert(i.Days, n, Day{Day: line.Day})
	}
	day := &i.Days[n]
	day.Lines++
	if line.BalanceAfter.Given {
		day.Closing = line.BalanceAfter
	} else {
		day.Closing.Value += line.Amount
	}
}

// Known moves the end of the day on which a file was imported back to the time of the import.
func (i *Import) Known(at ledger.Instant) ledger.Instant {
	if taken := cmp.Or(i.Import.Through, i.At); at > taken && at == taken.Day().End() {
		return taken
	}
	return at
}

// Balances returns those that the import states: its days' closing ones, and then its own.
func (i *Import) Balances() []schema.StatedBalance {
	stated := make([]schema.StatedBalance, 0, len(i.Days)+len(i.Import.Balances))
	for _, day := range i.Days {
		if day.Closing.Given {
			stated = append(stated, schema.StatedBalance{At: day.Day.End(), Available: day.Closing.Value})
		}
	}
	return append(stated, i.Import.Balances...)
}

const (
	// reachDays is how far past an import's days and their window an item is kept for matching by amount. Names match beyond it.
	reachDays = 7
	// LongestLag bounds the sum of a provider's lags.
	LongestLag = reachDays * 24 * time.Hour
)

// reach returns the time whose items may be paired with the import's lines by amount, or be missing from it.
func (i *Import) reach(calendar *Calendar) (ledger.Span, bool) {
	days := []ledger.Day{i.First, i.Last, i.Import.From, i.Import.To}
	if i.Import.Through != 0 {
		days = append(days, i.Import.Since.Day(), i.Import.Through.Day())
	}
	for _, balance := range i.Import.Balances {
		days = append(days, balance.At.Day())
	}
	if days = slices.DeleteFunc(days, func(day ledger.Day) bool { return day == 0 }); len(days) == 0 {
		return ledger.Span{}, false
	}
	return ledger.Days(calendar.WindowStart(slices.Min(days))-reachDays, slices.Max(days)+reachDays), true
}

// catalog is the imports that a view has ever had, by scope.
type catalog struct {
	imports []*Import
	scopes  []*Scope
	bank    *Scope
	// shops are the scopes of orders, from those of one wallet to those of every source.
	shops      []*Scope
	statements map[ledger.Wallet]*Scope
}

func newCatalog(decisions []books.Decision) *catalog {
	c := &catalog{statements: map[ledger.Wallet]*Scope{}}
	for n := range decisions {
		d := &decisions[n]
		if d.Import == nil {
			continue
		}
		imported := &Import{Decision: d, number: int32(len(c.imports)), scope: c.scopeFor(d.Import.Subject, d.Import.Wallet)}
		if imported.scope == nil {
			imported.scope = c.add(d.Import.Subject, d.Import.Wallet)
		}
		if c.imports = append(c.imports, imported); d.UndoneBy != "" {
			continue
		}
		scope := imported.scope
		scope.Imports = append(scope.Imports, imported)
		if during, ok := d.Import.Covers(d.At); ok {
			scope.Covered = scope.Covered.With(during)
		}
	}
	slices.SortFunc(c.shops, func(a, b *Scope) int {
		return cmp.Or(cmp.Compare(b.Wallet.Name, a.Wallet.Name), cmp.Compare(b.Wallet.Source, a.Wallet.Source))
	})
	return c
}

// scopeFor returns the scope of such imports, or nil.
func (c *catalog) scopeFor(subject schema.Subject, wallet ledger.Wallet) *Scope {
	switch subject {
	case schema.WalletStatement:
		return c.statements[wallet]
	case schema.BankStatement:
		return c.bank
	case schema.Orders:
		if i := slices.IndexFunc(c.shops, func(s *Scope) bool { return s.Wallet == wallet }); i >= 0 {
			return c.shops[i]
		}
	}
	return nil
}

func (c *catalog) add(subject schema.Subject, wallet ledger.Wallet) *Scope {
	scope := &Scope{Subject: subject, Wallet: wallet, number: int32(len(c.scopes) + 1)}
	switch c.scopes = append(c.scopes, scope); subject {
	case schema.WalletStatement:
		c.statements[wallet] = scope
	case schema.BankStatement:
		c.bank = scope
	case schema.Orders:
		c.shops = append(c.shops, scope)
	}
	return scope
}

// reach returns, by side, the time that the first so many imports reach. Withdrawing one takes none away, so it only grows.
func (c *catalog) reach(imports int, calendar *Calendar) map[int32]ledger.Spans {
	reach := map[int32]ledger.Spans{}
	for _, imported := range c.imports[:imports] {
		if span, ok := imported.reach(calendar); ok && !reach[imported.scope.side()].Contain(span) {
			reach[imported.scope.side()] = reach[imported.scope.side()].With(span)
		}
	}
	return reach
}

// Takes reports whether a wallet's payments may be those of a shop's orders.
func (s *Scope) Takes(wallet ledger.Wallet) bool { return books.Selection(s.Wallet).Has(wallet) }

// ShownAs returns the amount with which a sort of file shows what an entry did to a wallet. A seller's payout is not on our bank's statement.
func ShownAs(subject schema.Subject, entry *ledger.Entry, wallet ledger.Wallet) (amount ledger.Money) {
	for _, p := range entry.Postings {
		switch {
		case p.Wallet != wallet:
		case subject == schema.WalletStatement && p.Account == ledger.Available, subject == schema.BankStatement && p.Account == ledger.Payouts:
			amount += p.Amount
		case subject == schema.Orders && p.Account.Plain() == ledger.Receipts:
			amount -= p.Amount
		}
	}
	return amount
}
