package reconcile

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

const (
	// reach is how many days beyond the imports a partner is looked for.
	reach = 45
	// eventLag is how long after a provider posts a line its event may be timed.
	eventLag = 15 * time.Minute
)

// survey is everything matched once, closed months too. Any period is a slice of it,
// which is why an item has the same fate whatever period is asked for.
// It depends on neither the clock nor acceptances, and does not change once made.
type survey struct {
	position schema.Position
	// start is the first day whose movements were read.
	start ledger.Day
	// wallets are those that items refer to by number.
	wallets      []ledger.Wallet
	walletNumber map[ledger.Wallet]int32
	checks       []*check
	// byWallet has a wallet's check at its number, or nil.
	byWallet []*check
	findings []*finding
	// confirmed has the ids of the books' own exceptions that a statement settles.
	confirmed map[string]bool
	// shownAt has, for those about a time, the other day that a statement gives.
	shownAt map[string]ledger.Instant
}

// check compares one sort of file with the books: a wallet's statements, the bank's, or the orders.
type check struct {
	target
	match.Pool
	// facts has an element for each item.
	facts   []itemFacts
	imports []importedLines
	covered spans
	// named finds the lines that decisions name.
	named map[schema.LineKey][]int32
	// adopted and matched are what people have decided about them, oldest first.
	adopted []*schema.StandIn
	matched []*schema.Match

	opening *books.Decision
	// findings has the tie of each finding that has one.
	findings map[int]*finding
	// ends has, for some ties, the instant from which they no longer keep the provider's balance from ours.
	ends map[int]ledger.Instant
	// lateDays had movement after the statement that covers them was taken.
	lateDays map[ledger.Day]bool
	// forfeited names the operations whose hold ended with nothing given back.
	forfeited []match.Name
	// passedOn names the payments of which the wallet kept nothing.
	passedOn map[match.Name]bool
	balances
}

// itemFacts is what matching need not know of an item.
type itemFacts struct {
	wallet   int32
	movement uint8 // in ledger.Movements
	standIn  bool
	// optional items raise nothing when no line shows them.
	optional bool
	// leadHours is how long before its event it may have been debited.
	leadHours uint8
	// queueHours is how long its webhook may have waited before it was timed.
	queueHours uint8
	// trusted items are taken to be in the provider's balance, though no line is theirs.
	trusted bool
}

func (f itemFacts) lead() time.Duration { return time.Duration(f.leadHours) * time.Hour }

// evidence is where a survey reads from: the whole of a period, or a few chosen rows.
type evidence struct {
	moves func(days books.Period) iter.Seq2[*books.Move, error]
	lines func(importID string) iter.Seq2[books.Line, error]
	// mostLines bounds the room made for lines before they are read.
	mostLines int
}

// surveyor makes one survey.
type surveyor struct {
	*survey
	desk     *Desk
	view     *books.View
	calendar *calendar
	contract Contract

	movements []ledger.Movement
	bank      *check
	// shops are the checks of orders, from those of one wallet to those of every source.
	shops     []*check
	providers map[string]schema.Provider
	// repaid sums the refunds and reversals of each operation that they name.
	repaid map[match.Name]ledger.Money
	// standIns finds the items that people supplied.
	standIns map[supplied][]int32
	// idForms are the forms of the providers' ids.
	idForms map[string]bool
	// misdated are the days of events whose own time could not be read. Their lines may be any distance away.
	misdated []ledger.Day
}

type supplied struct {
	operation ledger.Key
	wallet    string
}

func firstOpenDay(view *books.View) (ledger.Day, error) {
	closed, err := view.ClosedThrough()
	return closed.DayAfter(), err
}

// newSurvey matches all that was imported.
func (d *Desk) newSurvey(view *books.View) (*survey, error) {
	s, err := d.newSurveyor(view)
	if err != nil {
		return nil, err
	}
	if s.contract, err = ContractOf(view); err != nil {
		return nil, err
	}
	doubted, err := view.Doubted()
	if err != nil {
		return nil, err
	}
	if s.misdated, err = misdatedDays(view, doubted); err != nil {
		return nil, err
	}
	everyLine := func(importID string) iter.Seq2[books.Line, error] { return view.Lines(importID, books.Period{}) }
	if err := s.match(evidence{view.Moves, everyLine, math.MaxInt}); err != nil {
		return nil, err
	}
	for _, c := range s.checks {
		if err := s.judge(c); err != nil {
			return nil, err
		}
	}
	return s.survey, cmp.Or(s.checkAdoptions(), s.confirm(doubted...))
}

func (d *Desk) newSurveyor(view *books.View) (*surveyor, error) {
	calendar, err := d.calendar(view)
	if err != nil {
		return nil, err
	}
	s := &surveyor{
		survey: &survey{position: view.Position, confirmed: map[string]bool{}, shownAt: map[string]ledger.Instant{}, walletNumber: map[ledger.Wallet]int32{}},
		desk:   d, view: view, calendar: calendar,
		movements: ledger.Movements(), providers: map[string]schema.Provider{},
		repaid: map[match.Name]ledger.Money{}, standIns: map[supplied][]int32{}, idForms: map[string]bool{},
	}
	imports, err := view.Standing(schema.KindImport)
	if err != nil {
		return nil, err
	}
	for i := range imports {
		c := s.checkOf(imports[i].Import)
		c.imports = append(c.imports, importedLines{Decision: &imports[i]})
		if during, ok := covers(imports[i].Import, imports[i].At); ok {
			c.covered = c.covered.with(during)
		}
	}
	slices.SortFunc(s.shops, func(a, b *check) int {
		return cmp.Or(cmp.Compare(b.wallet.Name, a.wallet.Name), cmp.Compare(b.wallet.Source, a.wallet.Source))
	})
	if err := s.noteDecisions(); err != nil {
		return nil, err
	}
	openings, err := view.Openings()
	for _, c := range s.checks {
		if c.subject == schema.WalletStatement {
			c.opening = openings[c.wallet]
		}
	}
	return s, err
}

// checkOf returns an import's check. All bank accounts share one, since a payout may reach any.
func (s *surveyor) checkOf(i *schema.Import) *check {
	slot := &s.bank
	switch i.Subject {
	case schema.WalletStatement:
		number := s.number(i.Wallet)
		slot = &s.byWallet[number]
	case schema.Orders:
		at := slices.IndexFunc(s.shops, func(c *check) bool { return c.wallet == i.Wallet })
		if at < 0 {
			at, s.shops = len(s.shops), append(s.shops, nil)
		}
		slot = &s.shops[at]
	case schema.BankStatement:
	}
	if *slot == nil {
		*slot = &check{
			target: target{subject: i.Subject, wallet: i.Wallet},
			named:  map[schema.LineKey][]int32{}, findings: map[int]*finding{}, ends: map[int]ledger.Instant{}, lateDays: map[ledger.Day]bool{}, passedOn: map[match.Name]bool{},
		}
		s.checks = append(s.checks, *slot)
	}
	return *slot
}

// statementsOf returns the check of a wallet's statements, or nil.
func (s *survey) statementsOf(wallet ledger.Wallet) *check {
	if number, known := s.walletNumber[wallet]; known {
		return s.byWallet[number]
	}
	return nil
}

func (s *surveyor) number(wallet ledger.Wallet) int32 {
	number, known := s.walletNumber[wallet]
	if !known {
		number = int32(len(s.wallets))
		s.walletNumber[wallet], s.wallets, s.byWallet = number, append(s.wallets, wallet), append(s.byWallet, nil)
	}
	return number
}

// lags returns how much later than its line a source may time an operation's event.
func (s *surveyor) lags(source string, kind ledger.Kind) schema.Lags {
	provider, known := s.providers[source]
	if !known {
		provider, _ = s.desk.Provider(s.view, source) // a source that is gone from the configuration has no lags
		s.providers[source] = provider
	}
	if provider == nil {
		return schema.Lags{}
	}
	return provider.Lags(kind)
}

// match reads both sides and pairs them.
func (s *surveyor) match(from evidence) error {
	days := books.Period{From: math.MaxInt32}
	include := func(day ledger.Day) {
		days = books.Period{From: min(days.From, day-reach), To: max(days.To, day+reach)}
	}
	for _, c := range s.checks {
		if err := s.readLines(c, from, include); err != nil {
			return err
		}
	}
	for i := 0; i < len(s.misdated) && len(s.checks) > 0; i++ {
		include(s.misdated[i])
	}
	if len(s.contract) > 0 {
		days = books.Period{From: min(days.From, s.contract.since())}
	}
	if days.From = max(days.From, 0); days.From == math.MaxInt32 || days.To != 0 && days.To < days.From {
		return nil
	}
	s.start = days.From
	for move, err := range from.moves(days) {
		if err != nil {
			return err
		}
		s.addMove(move)
	}
	for _, c := range s.checks {
		if c.subject == schema.Orders {
			continue
		}
		if err := s.pair(c); err != nil {
			return err
		}
	}
	return s.pairOrders(s.shops)
}
