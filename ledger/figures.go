package ledger

import "slices"

// figures are an event's amounts with the gaps filled in. Gross includes the fee; net does not.
type figures struct {
	gross, fee, net Money
	feeMissing      bool
}

// gap is what the stated figures fail to explain.
func (f figures) gap() Money { return f.gross - f.fee - f.net }

func (e *Event) hasAmount() bool { return e.Amount.Given || (e.FeeInside && e.Net.Given) }

func (e *Event) figures() figures {
	amount, fee, net := e.Amount.Value, e.Fee.Value, e.Net.Value
	switch {
	case !e.FeeInside:
		return figures{gross: amount + fee, fee: fee, net: amount, feeMissing: !e.Fee.Given}
	case !e.Amount.Given:
		return figures{gross: net + fee, fee: fee, net: net, feeMissing: !e.Fee.Given}
	case !e.Net.Given:
		return figures{gross: amount, fee: fee, net: amount - fee, feeMissing: !e.Fee.Given}
	default:
		return figures{gross: amount, fee: e.Fee.Or(max(amount-net, 0)), net: net}
	}
}

// shared is the sum of a payment's split.
func (e *Event) shared() Money {
	var sum Money
	for _, share := range e.Shares {
		sum += share.Amount
	}
	return sum
}

// contradicts reports whether two copies of one event would move money differently.
// A copy with no amount contradicts no amount, and one that leaves its fee to the statement no fee.
func (e *Event) contradicts(other *Event) bool {
	if e.FeeOnStatement || other.FeeOnStatement {
		return e.Wallet != other.Wallet || differ(e.Amount, other.Amount)
	}
	a, b := e.figures(), other.figures()
	bothHaveAmounts := e.hasAmount() && other.hasAmount()
	return e.Wallet != other.Wallet ||
		bothHaveAmounts && (a.gross != b.gross || a.fee != b.fee || a.net != b.net) ||
		differ(e.Fee, other.Fee) || differ(e.Settled, other.Settled) ||
		!slices.Equal(e.Shares, other.Shares)
}

// Repeats reports whether two events are copies of one, such as those of two channels: only their times may differ.
func (e *Event) Repeats(other *Event) bool { return e.Step == other.Step && !e.contradicts(other) }

// Fingerprint is the same for events of one step and wallet that give exactly the same figures.
// Voids store it, so the way it is made must never change.
func (e *Event) Fingerprint() string {
	parts := []string{string(e.Step), e.Wallet, e.Amount.String(), e.Fee.Or(0).String(), e.Net.String(), e.Settled.String()}
	for _, share := range e.Shares {
		parts = append(parts, share.Wallet, share.Amount.String())
	}
	return DeriveID(parts...)
}

func differ(a, b Figure) bool { return a.Given && b.Given && a.Value != b.Value }
