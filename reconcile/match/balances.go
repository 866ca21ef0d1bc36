package match

import (
	"cmp"
	"database/sql"
	"slices"
	"sort"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Balance is a wallet's money in the books at an instant for which an import gives a balance, or at which one ends.
type Balance struct {
	At              ledger.Instant
	Available, Held ledger.Money
	// InTransit is what balanced groups, other than adoptions, have by then given the provider's balance and not the books'.
	InTransit ledger.Money
}

func (b *Balance) add(other Balance) {
	b.Available, b.Held, b.InTransit = b.Available+other.Available, b.Held+other.Held, b.InTransit+other.InTransit
}

func (b *Balance) post(account ledger.Account, amount ledger.Money) {
	var effect ledger.Effect
	effect.Include(account, amount)
	b.add(Balance{Available: effect.Available, Held: effect.Held})
}

// Balances returns a wallet's, in order.
func (m *matching) Balances(scope *Scope) []Balance {
	for stored := range each(m.store, scanSteps, "SELECT steps FROM balances WHERE scope = ?", scope.number) {
		stored.accumulate()
		return stored
	}
	return nil
}

func scanSteps(rows *sql.Rows) (s steps, err error) {
	var packed sql.RawBytes
	if err = rows.Scan(&packed); err != nil {
		return nil, err
	}
	u := schema.NewUnpacker(packed)
	s = make(steps, u.Count())
	var at ledger.Instant
	for i := range s {
		at += ledger.Instant(u.Int())
		s[i] = Balance{at, ledger.Money(u.Int()), ledger.Money(u.Int()), ledger.Money(u.Int())}
	}
	if u.Finish() != nil {
		return nil, books.ErrAltered
	}
	return s, nil
}

// packSteps packs balances as what each adds to the one before.
func packSteps(balances []Balance) []byte {
	var p schema.Packer
	var last Balance
	p.Uint(uint64(len(balances)))
	for _, b := range balances {
		p.Int(int64(b.At - last.At))
		p.Int(int64(b.Available - last.Available))
		p.Int(int64(b.Held - last.Held))
		p.Int(int64(b.InTransit - last.InTransit))
		last = b
	}
	return p.Bytes
}

// steps has, for each of some instants in order, what has changed since the one before.
type steps []Balance

// at returns the step that an instant's changes belong to. Those after the last go nowhere.
func (s steps) at(instant ledger.Instant) *Balance {
	if i := sort.Search(len(s), func(i int) bool { return s[i].At >= instant }); i < len(s) {
		return &s[i]
	}
	return new(Balance)
}

// accumulate turns the steps into balances.
func (s steps) accumulate() {
	for i := 1; i < len(s); i++ {
		s[i].add(s[i-1])
	}
}

// balanceSheet has what an update does to the stored balances.
type balanceSheet struct {
	*matching
	// changes are to those that were stored, and added are new ones. Transit is what groups add to the new ones.
	changes, added, transit map[*Scope]steps
}

func (b balanceSheet) changesOf(scope *Scope) steps {
	changes, known := b.changes[scope]
	if !known {
		for _, balance := range b.Balances(scope) {
			changes = append(changes, Balance{At: balance.At})
		}
		b.changes[scope] = changes
	}
	return changes
}

// readBalances takes in the entries that are new, and works out the balances that new imports call for.
// It goes by the groups as they are stored, so it comes before they are replaced.
func (u *update) readBalances() (balanceSheet, error) {
	b := balanceSheet{u.matching, map[*Scope]steps{}, map[*Scope]steps{}, map[*Scope]steps{}}
	instants := map[*Scope][]ledger.Instant{}
	for _, imported := range u.imports[u.known:] {
		if scope := imported.scope; scope.Subject == schema.WalletStatement {
			for _, balance := range imported.Balances() {
				instants[scope] = append(instants[scope], imported.Known(balance.At))
			}
			if covered, ok := imported.Import.Covers(imported.At); ok {
				instants[scope] = append(instants[scope], covered.To)
			}
		}
	}
	for scope, all := range instants {
		slices.Sort(all)
		for _, at := range slices.Compact(all) {
			if b.changesOf(scope).at(at).At == at {
				continue
			}
			b.added[scope], b.transit[scope] = append(b.added[scope], Balance{At: at}), append(b.transit[scope], Balance{At: at})
		}
	}
	if err := b.fillAdded(); err != nil || u.after == 0 {
		return b, err
	}
	for scope, added := range b.added {
		for i := range added {
			for group := range b.Across(scope, added[i].At) {
				added[i].InTransit += group.Gap(added[i].At)
			}
		}
	}
	return b, u.follower().EachPostingAfter(u.after, func(at ledger.Instant, posting ledger.Posting) {
		if scope := u.statements[posting.Wallet]; scope != nil {
			b.changesOf(scope).at(at).post(posting.Account, posting.Amount)
		}
	})
}

// fillAdded reads the daily totals and, for a day with an instant before its end, the entries.
func (b balanceSheet) fillAdded() error {
	if len(b.added) == 0 {
		return nil
	}
	first, split := ledger.Never, map[ledger.Day]bool{}
	var wallets books.Selection
	for scope, added := range b.added {
		if first = min(first, added[0].At); len(b.added) == 1 {
			wallets = books.Selection(scope.Wallet)
		}
		for _, balance := range added {
			if day := balance.At.Day(); balance.At != day.End() {
				split[day] = true
			}
		}
	}
	post := func(at ledger.Instant, posting ledger.Posting, sign ledger.Money) {
		b.added[b.statements[posting.Wallet]].at(at).post(posting.Account, sign*posting.Amount)
	}
	before, err := b.View.AccountBalances(wallets, first.Day().Start()-1)
	for _, posting := range before {
		post(0, posting, 1)
	}
	for total, err := range b.View.EachTotal(wallets, books.Period{From: first.Day()}) {
		if err != nil {
			return err
		}
		if total.Day >= first.Day() {
			post(total.Day.End(), total.Posting, 1)
		}
	}
	for day := range split {
		err = cmp.Or(err, b.follower().EachPostingOn(day, func(at ledger.Instant, posting ledger.Posting) {
			post(day.End(), posting, -1)
			post(at, posting, 1)
		}))
	}
	for _, added := range b.added {
		added.accumulate()
	}
	return err
}

// addGroup counts a balanced group in, or with a negative sign out.
func (b balanceSheet) addGroup(g *Group, sign ledger.Money) {
	if g.From == g.To || g.Scope.Subject != schema.WalletStatement {
		return
	}
	for _, s := range [...]steps{b.changesOf(g.Scope), b.transit[g.Scope]} {
		for i := 0; i < len(g.Lines) && s != nil; i++ {
			s.at(g.Lines[i].At).InTransit += sign * g.Lines[i].Amount
		}
		for i := 0; i < len(g.Items) && s != nil; i++ {
			s.at(g.Items[i].At).InTransit -= sign * g.Items[i].Amount
		}
	}
}

// write stores the wallets' balances that have changed. Every wallet with new ones is among the changes.
func (b balanceSheet) write(s *store) {
	rows := s.batch("INSERT OR REPLACE INTO balances ROWS")
	defer rows.flush()
	for scope, changes := range b.changes {
		added, transit := b.added[scope], b.transit[scope]
		if added == nil && !slices.ContainsFunc(changes, func(change Balance) bool { return change != Balance{At: change.At} }) {
			continue
		}
		changes.accumulate()
		transit.accumulate()
		balances := b.Balances(scope)
		for i := range balances {
			balances[i].add(changes[i])
		}
		for i := range added {
			added[i].add(transit[i])
		}
		balances = append(balances, added...)
		slices.SortFunc(balances, func(a, b Balance) int { return cmp.Compare(a.At, b.At) })
		rows.add(int64(scope.number), packSteps(balances))
	}
}
