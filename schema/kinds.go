package schema

import (
	"errors"
	"fmt"
	"slices"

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
	KindOpenings Kind = "openings"
	KindVoid     Kind = "void"
	KindFees     Kind = "fees"
	KindClose    Kind = "close"
	KindUndo     Kind = "undo"
	KindSettings Kind = "settings"
	KindRedate   Kind = "redate"

	KindWallet    Kind = "wallet"
	KindTransfers Kind = "transfers"
	KindRule      Kind = "rule"

	KindApprovals Kind = "approvals"
	KindRequest   Kind = "request"
	KindRejection Kind = "rejection"
)

// Traits are what the rest of Lastro must know of a kind of decision.
type Traits struct {
	// ReasonOptional lets it be recorded with no reason.
	ReasonOptional bool
	// LapsesAcceptances is set if it can bring an exception back, or take its cause away until it does.
	LapsesAcceptances bool
	// Private is set if it can move no money, so that an audit file may withhold its body.
	Private bool
	// Waiting says when it waits for a second person. See Decision.Waiting for the exceptions.
	Waiting Waiting
	// Final is set if it cannot be undone.
	Final bool
}

// decisionKind declares a kind of decision.
type decisionKind struct {
	kind Kind
	Traits
	// has reports whether a decision has the kind's part. check is called only if it does.
	has func(*Decision) bool
	// check, if set, refuses a part that could not be booked safely.
	check func(*Decision) error
}

var decisionKinds = []decisionKind{{
	kind: KindImport, Traits: Traits{ReasonOptional: true, Private: true, Waiting: NeverWaits},
	has: func(d *Decision) bool { return d.Import != nil },
}, {
	kind: KindAccept, Traits: Traits{Private: true},
	has: func(d *Decision) bool { return d.Accepted != nil },
}, {
	kind: KindMatch,
	has:  func(d *Decision) bool { return d.Match != nil },
}, ofManualEvents(KindAdopt), ofManualEvents(KindAdjust), {
	kind: KindOpening, Traits: Traits{LapsesAcceptances: true},
	has:   func(d *Decision) bool { return d.Opening != nil },
	check: func(d *Decision) error { return checkOpening(d.Opening) },
}, {
	kind: KindOpenings, Traits: Traits{LapsesAcceptances: true},
	has:   func(d *Decision) bool { return len(d.Openings) > 0 },
	check: func(d *Decision) error { return checkOpenings(d.Openings) },
}, {
	kind: KindVoid, Traits: Traits{LapsesAcceptances: true, Waiting: AlwaysWaits},
	has: func(d *Decision) bool { return d.Void != nil },
	check: func(d *Decision) error {
		if positions := d.Void.Positions; !slices.IsSorted(positions) || len(slices.Compact(slices.Clone(positions))) < len(positions) {
			return errors.New("a void must list each position once, in order")
		}
		return nil
	},
}, {
	kind: KindRedate, Traits: Traits{LapsesAcceptances: true, Waiting: AlwaysWaits},
	has:   func(d *Decision) bool { return d.Redate != nil },
	check: func(d *Decision) error { return d.Redate.Check() },
}, {
	kind: KindFees, Traits: Traits{ReasonOptional: true, LapsesAcceptances: true, Private: true, Waiting: AlwaysWaits},
	has: func(d *Decision) bool { return d.Fees != nil },
}, {
	kind: KindSettings, Traits: Traits{ReasonOptional: true, LapsesAcceptances: true, Waiting: AlwaysWaits},
	has:   func(d *Decision) bool { return d.Settings != nil },
	check: func(d *Decision) error { return d.Settings.Check() },
}, {
	kind: KindWallet, Traits: Traits{LapsesAcceptances: true, Waiting: AlwaysWaits},
	has:   func(d *Decision) bool { return d.WalletSetting != nil },
	check: func(d *Decision) error { return d.WalletSetting.check() },
}, {
	kind: KindTransfers, Traits: Traits{Waiting: AlwaysWaits},
	has:   func(d *Decision) bool { return d.Transfers != nil },
	check: func(d *Decision) error { return d.Transfers.check() },
}, {
	kind: KindRule, Traits: Traits{Private: true, Waiting: AlwaysWaits}, // its wording may have a payer's name
	has:   func(d *Decision) bool { return d.Rule != nil },
	check: func(d *Decision) error { return d.Rule.check() },
}, {
	kind: KindClose, Traits: Traits{ReasonOptional: true, Waiting: AlwaysWaits}, // it needs a reason, and waits, only if it overrides something
	has: func(d *Decision) bool { return d.Close != nil },
}, {
	kind: KindApprovals, Traits: Traits{Waiting: AlwaysWaits, Final: true},
	has: func(d *Decision) bool { return d.Approvals != nil },
}, {
	kind: KindRequest, Traits: Traits{ReasonOptional: true, Private: true, Waiting: NeverWaits, Final: true},
	has: func(d *Decision) bool { return d.Request != nil },
}, {
	kind: KindRejection, Traits: Traits{Private: true, Waiting: NeverWaits, Final: true},
	has: func(d *Decision) bool { return d.Rejection != nil },
}, {
	kind: KindUndo, Traits: Traits{LapsesAcceptances: true, Waiting: AlwaysWaits, Final: true},
	has: func(d *Decision) bool { return d.Undoes != "" },
}}

func ofManualEvents(kind Kind) decisionKind {
	return decisionKind{
		kind:  kind,
		has:   func(d *Decision) bool { return d.ManualEvents != nil },
		check: func(d *Decision) error { return checkManualEvents(d.ManualEvents) },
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
