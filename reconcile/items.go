package reconcile

import (
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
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
	lags := s.lags(operation.Source, operation.Kind)
	facts := itemFacts{movement: uint8(slices.Index(s.movements, move.Movement)), standIn: standIn, queueHours: uint8(lags.Queue.Hours())}

	for i, posting := range move.Postings {
		if slices.ContainsFunc(move.Postings[:i], func(p ledger.Posting) bool { return p.Wallet == posting.Wallet }) {
			continue
		}
		facts.wallet = s.number(posting.Wallet)
		if c := s.byWallet[facts.wallet]; c != nil {
			s.addToWallet(c, move, item, facts, lags.Debit)
		}
		if posting.Wallet.Environment == ledger.Production {
			s.addOutside(move, item, facts, posting.Wallet)
		}
	}
}

func (s *surveyor) addToWallet(c *check, move *books.Move, item match.Member, facts itemFacts, lead time.Duration) {
	effect := move.EffectOn(c.wallet)
	if effect.Held != 0 {
		c.heldChanges = append(c.heldChanges, change{move.At, effect.Held})
	}
	if item.Amount = effect.Available; item.Amount == 0 {
		if effect.Held < 0 {
			c.forfeited = append(c.forfeited, item.Names[match.ProviderID])
		} else if effect.Gross > 0 || move.StandIn() {
			c.passedOn[item.Names[match.ProviderID]], c.passedOn[item.Names[match.EndToEndID]] = true, true
		}
		return
	}
	if lead > 0 && item.Amount < 0 {
		item.From, facts.leadHours = after(move.At, -lead).Day(), uint8(lead.Hours())
	}
	facts.optional = move.Movement == ledger.Corrected
	if move.Movement == ledger.OpeningAsserted {
		item.Tie, facts.trusted = match.Aside, true
	}
	if facts.standIn {
		key := supplied{move.Operation.Key, c.wallet.Name}
		s.standIns[key] = append(s.standIns[key], int32(len(c.Items)))
	}
	c.add(item, facts)
}

// addOutside gives a wallet's payouts to the bank's check, and its receipts to that of the orders.
func (s *surveyor) addOutside(move *books.Move, item match.Member, facts itemFacts, wallet ledger.Wallet) {
	switch move.Movement {
	case ledger.WithdrawalPaid, ledger.WithdrawalReturn:
		if item.Amount = shownAs(schema.BankStatement, &move.Entry, wallet); item.Amount != 0 && s.bank != nil {
			facts.optional = move.Movement == ledger.WithdrawalReturn
			s.bank.add(item, facts)
		}
	case ledger.PaymentReceived, ledger.DepositReceived:
		if shop := shopOf(s.shops, wallet); shop != nil {
			// An order may be dated when it was placed, the day before it was paid.
			item.Amount, item.From, facts.optional = shownAs(schema.Orders, &move.Entry, wallet), move.At.Day()-1, move.Movement == ledger.DepositReceived
			if item.Amount != 0 {
				shop.add(item, facts)
			}
		}
	default:
	}
	if move.Movement == ledger.RefundPaid || move.Movement == ledger.WithdrawalReturn {
		s.repaid[item.Names[match.Other]] += move.EffectOn(wallet).Gross.Abs()
	}
}

// shownAs returns the amount with which a sort of file shows what an entry did to a wallet.
func shownAs(subject schema.Subject, entry *ledger.Entry, wallet ledger.Wallet) (amount ledger.Money) {
	for _, p := range entry.Postings {
		switch {
		case p.Wallet != wallet:
		case subject == schema.WalletStatement && p.Account == ledger.Available, subject == schema.BankStatement && p.Account == ledger.Payouts:
			amount += p.Amount
		case subject == schema.Orders && p.Account == ledger.Receipts:
			amount -= p.Amount
		}
	}
	return amount
}

func (c *check) add(item match.Member, facts itemFacts) {
	c.Items, c.facts = append(c.Items, item), append(c.facts, facts)
}

// wasRepaid reports whether all of a payment was refunded, or all of a payout came back.
func (s *surveyor) wasRepaid(item *match.Member) bool {
	return s.repaid[item.Names[match.ProviderID]] >= item.Amount.Abs()
}
