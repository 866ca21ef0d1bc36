package ledger

// RulesVersion changes whenever the same log would give other entries or exceptions,
// whether the change is here or in a provider's reader. Books of another version are rebuilt.
const RulesVersion = 2

// Each rule below is one row of docs/posting-rules.md.

// A payment or deposit credits its net, less the shares that a split sends to other wallets.
// A share whose wallet is not known waits in suspense.
func receipt(movement Movement, fees Account, w Wallet, e *Event) Entry {
	f := e.figures()
	entry := newEntry(movement, e.At,
		w.debit(Available, f.net-e.shared()),
		w.debit(fees, f.fee),
		w.debit(Suspense, f.gap()+e.unassigned()),
		w.credit(Receipts, f.gross),
	)
	for _, share := range e.Shares {
		if share.Amount != 0 && share.Wallet != "" {
			recipient := Wallet{w.Source, w.Environment, share.Wallet}
			entry.Postings = append(entry.Postings, recipient.debit(Available, share.Amount))
		}
	}
	return entry
}

// A share whose payment is not known comes out of suspense.
func shareReceived(w Wallet, e *Event) Entry {
	return newEntry(PaymentReceived, e.At,
		w.debit(Available, e.Amount.Value),
		w.credit(Suspense, e.Amount.Value),
	)
}

// A refund costs the merchant its amount and its fee; the payment's own fee stays spent.
func refund(w Wallet, e *Event) Entry {
	f := e.figures()
	return newEntry(RefundPaid, e.At,
		w.debit(Refunds, f.net),
		w.debit(RefundFees, f.fee),
		w.credit(Available, f.gross),
	)
}

// A withdrawal pays out its net and its fee, from the available balance or from its hold.
func withdrawal(w Wallet, at Instant, from Account, f figures) Entry {
	return newEntry(WithdrawalPaid, at,
		w.debit(Payouts, f.net),
		w.debit(WithdrawalFees, f.fee),
		w.debit(Suspense, f.gap()),
		w.credit(from, f.gross),
	)
}

// A withdrawal that comes back credits its net.
func reversal(w Wallet, e *Event) Entry {
	f := e.figures()
	return newEntry(WithdrawalReturn, e.At,
		w.debit(Available, f.net),
		w.debit(WithdrawalFees, f.fee),
		w.debit(Suspense, f.gap()),
		w.credit(Payouts, f.gross),
	)
}

// A sent transfer costs its amount and its fee.
func transferSent(w Wallet, e *Event, via Account) Entry {
	f := e.figures()
	return newEntry(TransferSent, e.At,
		w.debit(via, f.net),
		w.debit(TransferFees, f.fee),
		w.credit(Available, f.gross),
	)
}

// A received transfer credits its amount; the sender paid the fee.
func transferReceived(w Wallet, e *Event, via Account) Entry {
	return newEntry(TransferReceived, e.At,
		w.debit(Available, e.Amount.Value),
		w.credit(via, e.Amount.Value),
	)
}

// A hold moves money out of the available balance until its outcome.
func placeHold(h Hold) Entry {
	return newEntry(HoldPlaced, h.Since,
		h.Wallet.debit(Held(h.Cause), h.Amount),
		h.Wallet.credit(Available, h.Amount),
	)
}

// A failed withdrawal, or a dispute won or cancelled, returns the hold, less any analysis fee.
func releaseHold(h Hold, at Instant, fee Money) Entry {
	return newEntry(HoldReleased, at,
		h.Wallet.debit(Available, h.Amount-fee),
		h.Wallet.debit(DisputeFees, fee),
		h.Wallet.credit(Held(h.Cause), h.Amount),
	)
}

// A lost dispute pays the payer and any fee out of the hold; the wallet keeps or covers the difference.
func disputeLoss(h Hold, at Instant, settled, fee Money) Entry {
	return newEntry(DisputeLost, at,
		h.Wallet.debit(DisputeLosses, settled),
		h.Wallet.debit(DisputeFees, fee),
		h.Wallet.debit(Available, h.Amount-settled-fee),
		h.Wallet.credit(Held(h.Cause), h.Amount),
	)
}

// A correction moves the available balance, up or down, against the account that its author chose.
func correction(w Wallet, e *Event) Entry {
	return newEntry(Corrected, e.At,
		w.debit(Available, e.Amount.Value),
		w.credit(e.Against, e.Amount.Value),
	)
}
