package ledger

import (
	"cmp"
	"slices"
)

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

// Link is a name under which claims meet their original. It holds only within one source's scope.
type Link struct {
	scope      Wallet
	withdrawal bool
	Name       string
}

// Link returns the link by which a claim finds its original. Its name is empty if the claim gives none.
func (s *Settled) Link() Link { return Link{s.Key.Wallet(s.Scope), s.Kind == Reversal, s.Target()} }

// Links returns those by which claims may find an original. Any other operation has none.
func (s *Settled) Links() []Link {
	if !s.Kind.IsOriginal() {
		return nil
	}
	links := []Link{{s.Key.Wallet(s.Scope), s.Kind == Withdrawal, s.ID}}
	if s.EndToEndID != "" && s.EndToEndID != s.ID {
		links = append(links, Link{links[0].scope, links[0].withdrawal, s.EndToEndID})
	}
	return links
}

// Claims reports whether s is a refund, dispute or reversal of original.
func (s *Settled) Claims(original *Settled) bool {
	return s.Kind.IsClaim() && s.Target() != "" && slices.Contains(original.Links(), s.Link())
}

// Relations sums up originals and claims by their links, so that checking each costs the same however many share a name.
type Relations map[Link]relation

type relation struct {
	// original is the first that moved money.
	original  *Settled
	taken     Money
	lastTaken Instant
}

// payoutLink is where a withdrawal meets a receipt of the same Pix, in any source.
func (s *Settled) payoutLink() Link {
	return Link{Wallet{Environment: s.Environment}, true, s.EndToEndID}
}

// Add takes in an original or a claim.
func (r Relations) Add(s *Settled) {
	for _, link := range s.Links() {
		if known := r[link]; known.original == nil && s.Returnable.Given {
			known.original = s
			r[link] = known
		}
	}
	if s.Kind == Withdrawal && s.Returnable.Given && s.EndToEndID != "" {
		r[s.payoutLink()] = relation{original: s}
	}
	if s.Kind.IsClaim() && s.Taken.Value > 0 {
		known := r[s.Link()]
		r[s.Link()] = relation{known.original, known.taken + s.Taken.Value, max(known.lastTaken, s.At)}
	}
}

// CheckClaim raises an orphan unless the claim's original is there, and doubts a partial return where its reader does.
func (r Relations) CheckClaim(claim *Settled) []Exception {
	switch original := r[claim.Link()].original; {
	case !claim.Taken.Given || claim.Manual:
		return nil
	case original == nil:
		orphan := NoOriginal.about(claim.Key, claim.Result.Wallet, claim.At, claim.Amount)
		orphan.Detail = claim.Target()
		return []Exception{orphan}
	case claim.assumesWhole && claim.Taken.Value != original.Amount:
		return []Exception{PartialReturn.about(claim.Key, claim.Result.Wallet, claim.At, claim.Amount)}
	}
	return nil
}

// CheckOriginal raises an exception if its claims took back more than it moved, or if it is our own payout arriving.
func (r Relations) CheckOriginal(original *Settled) (raised []Exception) {
	if original.Kind != Withdrawal && original.Returnable.Given && !original.Manual && r[original.payoutLink()].original != nil {
		raised = append(raised, OwnPayout.about(original.Key, original.Result.Wallet, original.At, original.Amount))
	}
	excess, since := -original.Returnable.Value, Instant(0)
	for _, link := range original.Links() {
		excess, since = excess+r[link].taken, max(since, r[link].lastTaken)
	}
	if !original.Returnable.Given || excess <= 0 {
		return raised
	}
	return append(raised, TooMuchTaken.about(original.Key, original.Result.Wallet, since, excess))
}

// CheckBalance raises an exception if a wallet's available balance is below zero.
func CheckBalance(wallet Wallet, available Money, since Instant) []Exception {
	if available >= 0 {
		return nil
	}
	return []Exception{BelowZero.aboutWallet(wallet, since, available)}
}
