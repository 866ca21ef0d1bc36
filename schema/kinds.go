package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
)

// The kinds of decision. Each fills one part of a Decision; adopt and adjust both fill ManualEvents.
const (
	KindImport   Kind = "import"
	KindAccept   Kind = "accept"
	KindMatch    Kind = "match"
	KindAdopt    Kind = "adopt"
	KindAdjust   Kind = "adjust"
	KindOpening  Kind = "opening"
	KindVoid     Kind = "void"
	KindFees     Kind = "fees"
	KindClose    Kind = "close"
	KindUndo     Kind = "undo"
	KindSettings Kind = "settings"
)

// Traits are what the rest of Lastro must know of a kind of decision.
type Traits struct {
	// ReasonOptional lets it be recorded with no reason.
	ReasonOptional bool
	// LapsesAcceptances is set if it can bring an exception back, or take its cause away until it does.
	LapsesAcceptances bool
	// Private is set if it can move no money, so that an audit file may withhold its body.
	Private bool
}

// decisionKind declares a kind of decision.
type decisionKind struct {
	kind Kind
	Traits
	// has reports whether a decision has the kind's part. The other functions are called only if it does.
	has func(*Decision) bool
	// check, if set, refuses a part that could not be booked safely.
	check   func(*Decision) error
	summary func(*Decision) string
}

var decisionKinds = []decisionKind{{
	kind: KindImport, Traits: Traits{ReasonOptional: true, Private: true},
	has: func(d *Decision) bool { return d.Import != nil },
	summary: func(d *Decision) string {
		about := d.Import.Account
		if d.Import.Wallet.Source != "" {
			about = strings.TrimSuffix(d.Import.Wallet.String(), "/")
		}
		return fmt.Sprintf("%s from %s, lines: %d", strings.TrimSpace(string(d.Import.Subject)+" "+about), d.Import.File, d.Import.Lines)
	},
}, {
	kind: KindAccept, Traits: Traits{Private: true},
	has: func(d *Decision) bool { return d.Accepted != nil },
	summary: func(d *Decision) string {
		ids := firstOf(d.Accepted, func(a Acceptance) string { return a.Exception })
		if len(d.Accepted) > 0 && d.Accepted[0].Reopens {
			return "reopens " + ids
		}
		return "accepts " + ids
	},
}, {
	kind: KindMatch,
	has:  func(d *Decision) bool { return d.Match != nil },
	summary: func(d *Decision) string {
		return fmt.Sprintf("lines: %d, operations: %d, decisions replaced: %d", len(d.Match.Lines), len(d.Match.Operations), len(d.Match.Replaces))
	},
}, ofManualEvents(KindAdopt), ofManualEvents(KindAdjust), {
	kind: KindOpening, Traits: Traits{LapsesAcceptances: true},
	has: func(d *Decision) bool { return d.Opening != nil },
	check: func(d *Decision) error {
		if d.Opening.At == 0 || d.Opening.Wallet.Name == "" {
			return errors.New("an opening balance needs a wallet and a time")
		}
		err := checkAmounts(d.Opening.Available)
		for _, hold := range d.Opening.Holds {
			err = cmp.Or(err, checkAmounts(hold.Amount))
		}
		return err
	},
	summary: func(d *Decision) string {
		return fmt.Sprintf("%s had %s available at %s, holds: %d", d.Opening.Wallet, d.Opening.Available, d.Opening.At, len(d.Opening.Holds))
	},
}, {
	kind: KindVoid, Traits: Traits{LapsesAcceptances: true},
	has: func(d *Decision) bool { return d.Void != nil },
	check: func(d *Decision) error {
		if positions := d.Void.Positions; !slices.IsSorted(positions) || len(slices.Compact(slices.Clone(positions))) < len(positions) {
			return errors.New("a void must list each position once, in order")
		}
		return nil
	},
	summary: func(d *Decision) string {
		if d.Void.SecretID != "" {
			return fmt.Sprintf("secret %s from %s to %s", d.Void.SecretID, d.Void.From, d.Void.To)
		}
		return firstOf(d.Void.Positions, Position.String)
	},
}, {
	kind: KindFees, Traits: Traits{ReasonOptional: true, LapsesAcceptances: true, Private: true},
	has: func(d *Decision) bool { return d.Fees != nil },
	summary: func(d *Decision) string {
		return fmt.Sprintf("%s %s from %s: %s + %s%%", d.Fees.Source, d.Fees.Kind, d.Fees.From, d.Fees.Fixed, d.Fees.Rate)
	},
}, {
	kind: KindSettings, Traits: Traits{ReasonOptional: true, LapsesAcceptances: true},
	has:     func(d *Decision) bool { return d.Settings != nil },
	check:   func(d *Decision) error { return d.Settings.Check() },
	summary: func(d *Decision) string { return fmt.Sprintf("window of %d business days", d.Settings.Window) },
}, {
	kind: KindClose, Traits: Traits{ReasonOptional: true}, // unless it overrides something, which CloseMonth checks
	has: func(d *Decision) bool { return d.Close != nil },
	summary: func(d *Decision) string {
		return fmt.Sprintf("%s at position %s, open exceptions: %d, unchecked days: %d", d.Close.Month, d.Close.Position, d.Close.OpenExceptions, d.Close.UncheckedDays)
	},
}, {
	kind: KindUndo, Traits: Traits{LapsesAcceptances: true},
	has:     func(d *Decision) bool { return d.Undoes != "" },
	summary: func(d *Decision) string { return "undoes " + strings.Join(d.Undone(), ", ") },
}}

func ofManualEvents(kind Kind) decisionKind {
	return decisionKind{
		kind:  kind,
		has:   func(d *Decision) bool { return d.ManualEvents != nil },
		check: func(d *Decision) error { return checkManualEvents(d.ManualEvents) },
		summary: func(d *Decision) string {
			return firstOf(d.ManualEvents, func(e ManualEvent) string {
				return strings.TrimSpace(fmt.Sprintf("%s %s in %s: %s %s", e.Operation.Kind, e.Operation.ID, e.InWallet(), e.Step, e.Amount))
			})
		},
	}
}

// DecisionKinds lists the kinds of decision.
func DecisionKinds() (kinds []Kind) {
	for _, declared := range decisionKinds {
		kinds = append(kinds, declared.kind)
	}
	return kinds
}

// declared returns the zero value for a kind that is no decision's.
func (k Kind) declared() decisionKind {
	if i := slices.IndexFunc(decisionKinds, func(d decisionKind) bool { return d.kind == k }); i >= 0 {
		return decisionKinds[i]
	}
	return decisionKind{}
}

// IsDecision reports whether this version knows the kind as a decision's.
func (k Kind) IsDecision() bool { return k.declared().has != nil }

// Traits returns those of a kind of decision.
func (k Kind) Traits() Traits { return k.declared().Traits }

// Summarise says in a line what a valid decision of the kind did.
func (k Kind) Summarise(d *Decision) string {
	if !k.IsDecision() {
		return ""
	}
	return k.declared().summary(d)
}

// validate demands the kind's part and no other.
func (d *Decision) validate(kind Kind) error {
	own, parts := kind.declared(), 0
	for _, other := range decisionKinds {
		if other.kind != KindAdopt && other.has(d) { // an adoption's part is an adjustment's
			parts++
		}
	}
	switch {
	case own.has == nil || !own.has(d) || parts > 1:
		return fmt.Errorf("the body is not that of a decision of kind %q", kind)
	case own.check == nil:
		return nil
	}
	return own.check(d)
}

func checkAmounts(amounts ...ledger.Money) error {
	if slices.ContainsFunc(amounts, func(amount ledger.Money) bool { return amount > ledger.MaxAmount || amount < -ledger.MaxAmount }) {
		return fmt.Errorf("an amount is %w", ledger.ErrTooLarge)
	}
	return nil
}

// firstOf describes the first few of a list.
func firstOf[T any](list []T, describe func(T) string) string {
	const shown = 3
	var parts []string
	for _, item := range list[:min(len(list), shown)] {
		parts = append(parts, describe(item))
	}
	if len(list) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(list)-shown))
	}
	return strings.Join(parts, ", ")
}
