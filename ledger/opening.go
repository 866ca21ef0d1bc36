package ledger

import "slices"

// Opening asserts what a wallet held at an instant. It replaces everything dated earlier,
// so an old event that arrives later changes no balance after that instant.
type Opening struct {
	Wallet    Wallet       `json:"wallet"`
	At        Instant      `json:"at"`
	Available Money        `json:"available"`
	Holds     []OpenedHold `json:"holds,omitempty"`
}

// OpenedHold is a withdrawal or dispute that was holding money at an opening's instant.
type OpenedHold struct {
	Operation Key   `json:"operation"`
	Cause     Cause `json:"cause"`
	Amount    Money `json:"amount"`
}

// NewOpenedHold returns a withdrawal's hold if that is the cause, and otherwise a dispute's.
func NewOpenedHold(cause Cause, id string, amount Money) OpenedHold {
	if cause == ForWithdrawal {
		return OpenedHold{Key{Kind: Withdrawal, ID: id}, cause, amount}
	}
	return OpenedHold{Key{Kind: Dispute, ID: id}, cause, amount}
}

// Event returns the manual event that opens a hold's operation.
func (o Opening) Event(hold OpenedHold) Event {
	return Event{Step: Opened, Wallet: o.Wallet.Name, At: o.At, Amount: Given(hold.Amount), Cause: hold.Cause, Manual: true}
}

// Includes reports whether the asserted figures already include an entry: it is earlier,
// or it is one of the asserted holds, which are dated at the instant itself.
func (o Opening) Includes(entry Entry) bool {
	return entry.Movement != OpeningAsserted && (entry.At < o.At || entry.At == o.At && entry.Movement == HoldPlaced)
}

// Entry brings in the asserted figures, less the postings that they already include.
func (o Opening) Entry(included []Posting) Entry {
	changes := []Posting{o.Wallet.debit(Available, o.Available)}
	for _, hold := range o.Holds {
		changes = append(changes, o.Wallet.debit(Held(hold.Cause), hold.Amount))
	}
	return o.balanced(changes, included)
}

// Absorb cancels, at the opening's instant, an included entry that was posted after the opening.
func (o Opening) Absorb(entry Entry) Entry { return o.balanced(nil, entry.Postings) }

func (o Opening) balanced(changes, included []Posting) Entry {
	for _, posting := range included {
		if posting.Wallet == o.Wallet && posting.Account.InWallet() {
			changes = append(changes, o.Wallet.credit(posting.Account, posting.Amount))
		}
	}
	var postings []Posting
	var total Money
	for _, change := range changes {
		total += change.Amount
		if same := slices.IndexFunc(postings, func(p Posting) bool { return p.Account == change.Account }); same >= 0 {
			postings[same].Amount += change.Amount
		} else {
			postings = append(postings, change)
		}
	}
	return newEntry(OpeningAsserted, o.At, append(postings, o.Wallet.credit(OpeningBalances, total))...)
}

// refundDays is how long after a payment Pix allows a refund; disputes come sooner.
const refundDays = 90

// Explains reports whether an exception is an orphan whose original can be older than the opening.
func (o Opening) Explains(exception Exception) bool {
	return exception.Is(NoOriginal) && exception.Wallet == o.Wallet && exception.Since.Day() <= o.At.Day()+refundDays
}

// Supersedes reports whether the opening says that an older hold was over by then, by leaving it out.
func (o Opening) Supersedes(operation Key, wallet Wallet, since Instant) bool {
	return wallet == o.Wallet && since <= o.At &&
		!slices.ContainsFunc(o.Holds, func(asserted OpenedHold) bool { return asserted.Operation == operation })
}

// CheckHeld raises an exception if the wallet's held balance is not the sum of its open holds.
// Only an opening that left out or misstated a hold can part the two.
func (o Opening) CheckHeld(held Money, holding []*Settled) []Exception {
	for _, operation := range holding {
		if hold := operation.Hold; hold.Wallet == o.Wallet && !o.Supersedes(operation.Key, hold.Wallet, hold.Since) {
			held -= hold.Amount
		}
	}
	if held == 0 {
		return nil
	}
	return []Exception{OpeningHoldsWrong.aboutWallet(o.Wallet, o.At, held)}
}
