package ledger

import "cmp"

// The checks in this file look across operations. They raise exceptions and never move money.

// Settled is an operation's key with its result.
type Settled struct {
	Key
	Result
}

// IsClaim reports whether operations of this kind take money back from an original.
func (k Kind) IsClaim() bool { return k == Refund || k == Dispute || k == Reversal }

// IsOriginal reports whether operations of this kind can be claimed against.
func (k Kind) IsOriginal() bool { return k == Payment || k == Deposit || k == Withdrawal }

// Target returns the name by which a claim of this kind finds its original: an id, or a dispute's end-to-end id.
func (k Kind) Target(original, endToEndID string) string {
	if k == Dispute {
		return cmp.Or(original, endToEndID)
	}
	return original
}

// Target returns the name by which the claim finds its original.
func (s *Settled) Target() string { return s.Kind.Target(s.Original, s.EndToEndID) }

// Claims reports whether s is a refund, dispute or reversal of original.
func (s *Settled) Claims(original *Settled) bool {
	target := s.Target()
	return s.Kind.IsClaim() && original.Kind.IsOriginal() && (s.Kind == Reversal) == (original.Kind == Withdrawal) &&
		s.Source == original.Source && s.Environment == original.Environment && s.Scope == original.Scope &&
		target != "" && (target == original.ID || target == original.EndToEndID)
}

// CheckClaim raises an orphan unless one of the candidates is the claim's original, and doubts a partial return where its reader does.
func CheckClaim(claim *Settled, candidates []*Settled) []Exception {
	if !claim.Taken.Given || claim.StandIn {
		return nil
	}
	for _, candidate := range candidates {
		if !candidate.Returnable.Given || !claim.Claims(candidate) {
			continue
		}
		if claim.assumesWhole && claim.Taken.Value != candidate.Amount {
			return []Exception{PartialReturn.about(claim.Key, claim.Result.Wallet, claim.At, claim.Amount)}
		}
		return nil
	}
	orphan := NoOriginal.about(claim.Key, claim.Result.Wallet, claim.At, claim.Amount)
	orphan.Detail = claim.Target()
	return []Exception{orphan}
}

// CheckOriginal raises an exception if those candidates that claim the original took back more than it moved.
func CheckOriginal(original *Settled, candidates []*Settled) []Exception {
	excess, since := -original.Returnable.Value, Instant(0)
	for _, candidate := range candidates {
		if candidate.Taken.Value > 0 && candidate.Claims(original) {
			excess, since = excess+candidate.Taken.Value, max(since, candidate.At)
		}
	}
	if !original.Returnable.Given || excess <= 0 {
		return nil
	}
	return []Exception{TooMuchTaken.about(original.Key, original.Result.Wallet, since, excess)}
}

// CheckBalance raises an exception if a wallet's available balance is below zero.
func CheckBalance(wallet Wallet, available Money, since Instant) []Exception {
	if available >= 0 {
		return nil
	}
	return []Exception{BelowZero.aboutWallet(wallet, since, available)}
}
