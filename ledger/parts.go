package ledger

import (
	"cmp"
	"slices"
)

// A statement shows one wallet's part of a payment. The wallet that charged shows the amount, the fee and what it
// passed on, but not to whom; each recipient shows its share. Together the parts say what the webhook would have.

// joinParts returns the one event that a payment's parts amount to, whichever was adopted first.
// Shares are the parts that call themselves a share received.
func joinParts(parts, shares []*Event) *Event {
	main := slices.MaxFunc(parts, likelierCharged)
	whole := *main
	whole.Net, whole.Shares = Figure{}, nil

	var gross, fee, passedOn, received Money
	for _, part := range slices.Concat(parts, shares) {
		f := part.figures()
		if part.Wallet == main.Wallet && part.Step == main.Step {
			gross, fee, passedOn = gross+f.gross, fee+f.fee, passedOn+part.shared()
			continue
		}
		share := f.net - part.shared()
		whole.Shares, received = append(whole.Shares, Share{part.Wallet, share}), received+share
	}
	SortShares(whole.Shares)

	switch unseen := received - passedOn; {
	case unseen < 0:
		whole.Shares = append(whole.Shares, Share{Amount: -unseen})
	case main.Net.Given: // its fee was taken to be the gross less the net, which includes the shares
		gross, fee = gross+max(unseen-fee, 0), max(fee-unseen, 0)
	default: // its line was net of the shares
		gross += unseen
	}
	whole.Amount, whole.Fee = Given(gross), Figure{fee, !main.figures().feeMissing}
	return &whole
}

// likelierCharged orders parts by how surely they are of the wallet that made the charge.
func likelierCharged(a, b *Event) int {
	x, y := a.figures(), b.figures()
	return cmp.Or(
		cmp.Compare(min(a.shared(), 1), min(b.shared(), 1)), cmp.Compare(x.fee, y.fee), cmp.Compare(x.gross, y.gross),
		cmp.Compare(b.Wallet, a.Wallet), cmp.Compare(b.At, a.At),
	)
}

// SortShares puts shares in one order, since theirs means nothing and must not tell two copies apart.
func SortShares(shares []Share) {
	slices.SortFunc(shares, func(a, b Share) int { return cmp.Or(cmp.Compare(a.Wallet, b.Wallet), cmp.Compare(a.Amount, b.Amount)) })
}

// unassigned is what a payment passed on to wallets that are not known.
func (e *Event) unassigned() (sum Money) {
	for _, share := range e.Shares {
		if share.Wallet == "" {
			sum += share.Amount
		}
	}
	return sum
}

// Line is a change in a wallet's available balance, as a statement could show it.
type Line struct {
	Wallet Wallet
	At     Instant
	Amount Money
}

// Lines returns the ways in which statements could show an event by itself: each wallet's
// movement whole and, for the wallet that split a payment, also its net and each share apart.
func (e *Event) Lines(key Key) (lines []Line) {
	for _, entry := range Settle(Operation{key, []Event{*e}}, nil).Entries {
		for _, posting := range entry.Postings {
			if posting.Account == Available {
				lines = append(lines, Line{posting.Wallet, entry.At, posting.Amount})
			}
		}
	}
	if e.Shares != nil {
		lines = append(lines, Line{key.Wallet(e.Wallet), e.At, e.figures().net})
	}
	for _, share := range e.Shares {
		lines = append(lines, Line{key.Wallet(e.Wallet), e.At, -share.Amount})
	}
	return lines
}
