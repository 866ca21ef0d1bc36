package reconcile

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
)

// addMove gives a move to each check that it concerns.
func (s *surveyor) addMove(move *books.Move) {
	operation := &move.Operation
	names, standIn := operation.Names(), move.StandIn()
	if len(s.contract) > 0 {
		s.checkFee(move, names)
	}
	if len(s.checks) == 0 {
		return
	}
	day := move.At.Day()
	if move.Booked > day {
		s.late[int32(move.Row)] = max(s.late[int32(move.Row)], move.Booked)
	}
	item := match.Member{
		Names: [4]match.Name{match.NameOf(operation.ID), match.NameOf(names.EndToEndID), match.NameOf(names.Reference), match.NameOf(names.Original)},
		At:    move.At, From: after(move.At, -eventLag).Day(), To: s.calendar.windowEnd(day), Row: int32(move.Row),
	}
	item.Vouches = vouches(&item)
	if standIn {
		item.Vouches &^= match.Sorts(0).With(match.ProviderID) // its id may be one that Lastro made up
	} else if move.Row%formSample == 0 || move.Row < formSample {
		s.idForms[formOf(operation.ID)] = true
	}
	facts := itemFacts{movement: uint8(slices.Index(s.movements, move.Movement)), standIn: standIn}

	for i, posting := range move.Postings {
		if slices.ContainsFunc(move.Postings[:i], func(p ledger.Posting) bool { return p.Wallet == posting.Wallet }) {
			continue
		}
		facts.wallet = s.number(posting.Wallet)
		effect := move.EffectOn(posting.Wallet)
		if c := s.byWallet[facts.wallet]; c != nil {
			s.addToWallet(c, move, item, facts, effect)
		}
		if posting.Wallet.Environment == ledger.Production && effect.Gross != 0 {
			s.addOutside(move, item, facts, effect.Gross)
		}
	}
}

func (s *surveyor) addToWallet(c *check, move *books.Move, item match.Member, facts itemFacts, effect ledger.Effect) {
	if effect.Held != 0 {
		c.heldChanges = append(c.heldChanges, change{move.At, effect.Held})
	}
	if item.Amount = effect.Available; item.Amount == 0 {
		if effect.Held < 0 {
			c.forfeited = append(c.forfeited, item.Names[match.ProviderID])
		}
		return
	}
	if lead := s.lead(c.wallet.Source, move.Operation.Kind); lead > 0 && item.Amount < 0 {
		item.From, facts.leadHours = after(move.At, -lead).Day(), uint8(lead.Hours())
	}
	facts.optional = move.Movement == ledger.Corrected
	if move.Movement == ledger.OpeningAsserted {
		item.Tie, facts.trusted = match.Aside, true
	}
	if facts.standIn {
		key := suppliedAt{move.Operation.Key, c.wallet.Name, move.At}
		s.standIns[key] = append(s.standIns[key], int32(len(c.Items)))
	}
	c.add(item, facts)
}

// addOutside gives payouts to the bank's check, and receipts to that of the orders.
func (s *surveyor) addOutside(move *books.Move, item match.Member, facts itemFacts, gross ledger.Money) {
	switch move.Movement {
	case ledger.WithdrawalPaid, ledger.WithdrawalReturn:
		if i := slices.IndexFunc(move.Postings, func(p ledger.Posting) bool { return p.Account == ledger.Payouts }); i >= 0 && s.bank != nil {
			item.Amount, facts.optional = move.Postings[i].Amount, move.Movement == ledger.WithdrawalReturn
			s.bank.add(item, facts)
		}
	case ledger.PaymentReceived, ledger.DepositReceived:
		if s.orders != nil {
			// An order may be dated when it was placed, the day before it was paid.
			item.Amount, item.From, facts.optional = gross, move.At.Day()-1, move.Movement == ledger.DepositReceived
			s.orders.add(item, facts)
		}
	default:
	}
	if move.Movement == ledger.RefundPaid || move.Movement == ledger.WithdrawalReturn {
		s.repaid[item.Names[match.Other]] += gross.Abs()
	}
}

func (c *check) add(item match.Member, facts itemFacts) {
	c.Items, c.facts = append(c.Items, item), append(c.facts, facts)
}

// wasRepaid reports whether all of a payment was refunded, or all of a payout came back.
func (s *surveyor) wasRepaid(item *match.Member) bool {
	return s.repaid[item.Names[match.ProviderID]] >= item.Amount.Abs()
}
