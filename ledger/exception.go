package ledger

import (
	"cmp"
	"slices"
	"strconv"
)

// ExceptionKind is the name by which scripts know a sort of exception.
type ExceptionKind string

// Words are a text in each of the console's languages.
type Words struct{ English, Portuguese string }

// Problem is the exact cause of an exception. One kind may have several.
type Problem struct {
	Kind ExceptionKind `json:"kind"`
	// Code is unique among problems, and keys their translations.
	Code   string `json:"problem"`
	What   string `json:"what"`
	Advice string `json:"advice"`
}

// Exception is something that a person should look at.
type Exception struct {
	// ID derives from what the exception is about, so it survives a rebuild.
	ID string `json:"id"`
	Problem
	Wallet
	Amount Money `json:"amount"`
	// Reference is the provider's id for the operation, or else the best name there is.
	Reference string  `json:"reference"`
	Since     Instant `json:"since"`
	// Detail holds the particulars, which may include a sender's own text.
	Detail string `json:"detail"`
}

// Is reports whether the exception shows one of the problems. Its advice may be more exact than theirs.
func (e *Exception) Is(problems ...Problem) bool {
	return slices.ContainsFunc(problems, func(p Problem) bool { return p.Code == e.Code })
}

// The problems that deliveries can show. Treat them as constants.
var (
	BodyUnreadable = Problem{"unreadable", "body_unreadable",
		"A signed record could not be read, so nothing was booked.",
		"Read it with `lastro explain --raw`. If money moved, adopt its statement line or enter a correction; then accept this."}
	NoAmount = Problem{"unreadable", "no_amount",
		"A withdrawal completed with no amount, and its opening event has not come.",
		"Resend the opening event from the provider, or adopt the statement line."}
	EventUnknown = Problem{"unknown_event", "event_unknown",
		"The provider sent an event that Lastro does not know, so nothing was booked.",
		"Check whether it moves money. If it does, adopt its statement line; then accept this."}
	NoFee = Problem{"fee_missing", "no_fee",
		"The event gave no fee, so it was booked with none.",
		"Import the wallet's statement: a line that agrees clears this, and adopting one that differs books the fee. Or give it with `lastro adjust event --fee`."}
	AdoptedWithoutFee = Problem{"fee_missing", "adopted_without_fee",
		"An adopted line gave no fee, and this source charges fees. It was booked with none.",
		"Look it up at the provider and give its amount and fee with `lastro adjust event`, or accept this if it was free."}
	TimeUnread = Problem{"time_unreadable", "time_unread",
		"An event's time could not be read, so it is dated by when it was sent or received.",
		"Import the wallet's statement: a line of the same day clears this. Otherwise give the right time with `lastro adjust event --at`."}
	FiguresAssumed = Problem{"unconfirmed", "figures_assumed",
		"A field that the provider does not document is absent, inconsistent or of unknown effect, so the figures booked are assumed.",
		"Import the wallet's statement: a line that agrees clears this, and one that differs raises an exception to adopt."}
	PartialReturn = Problem{"unconfirmed", "partial_return",
		"A withdrawal came back with another amount than it sent. The provider does not document such an event's figures.",
		"Import the wallet's statement: a line that agrees clears this, and one that differs raises an exception to adopt."}
	SplitIncomplete = Problem{"split_incomplete", "split_incomplete",
		"Only some wallets' lines of a split payment were adopted, and the difference is in suspense.",
		"Import the other wallets' statements and adopt their lines of this payment. Or, as you must if the lines have no id, give all of it with `lastro adjust event payment --share`."}
	NoHoldAmount = Problem{"hold_unknown", "no_hold_amount",
		"A dispute is open and the provider did not say how much it holds.",
		"Look the dispute up at the provider, and adopt the statement's block line if there is one."}
	FiguresDoNotAdd = Problem{"amounts_disagree", "figures_do_not_add",
		"The amount is not the fee plus the net. The wallet was booked as stated and the gap went to suspense.",
		"Ask the provider which figure is right, and enter a correction against suspense if the wallet is off; then accept this."}
	NetExceeded = Problem{"amounts_disagree", "net_exceeded",
		"The split or the fee takes more than the payment brought. The wallets were booked as stated.",
		"Import each wallet's statement and adopt any difference that it shows; then accept this."}
	OtherFigures = Problem{"conflict", "other_figures",
		"The same event came again with other figures. The earliest stands.",
		"Compare the deliveries with `lastro explain`, and void the wrong one."}
	TooManyDeliveries = Problem{"conflict", "too_many_deliveries",
		"The same event came in more than 1,000 different bodies. The earliest stands, and only the 1,001 earliest were compared.",
		"See where they come from with `lastro explain`. If they are forged, void them by their secret; otherwise accept this."}
	RecordsLost = Problem{"records_lost", "records_lost",
		"Records of this day may be lost from the log: no copy of their frames was left when it was restored.",
		"Have the provider resend the day's webhooks, or import every wallet's statement for it and adopt what is missing. Repeat any import or decision made then, and accept this."}
	RivalOutcomes = Problem{"conflict", "rival_outcomes",
		"The operation has rival outcomes. The latest stands.",
		"Check the outcome at the provider, and void the wrong delivery."}
	OutcomeDiffers = Problem{"conflict", "outcome_differs",
		"The outcome's figures differ from what was held. Exactly the hold was released.",
		"Import the wallet's statement and adopt any difference that it shows; then accept this."}
	TwoSources = Problem{"conflict", "two_sources",
		"The same operation came under two sources and is booked in both.",
		"Give each provider account one source, and void the deliveries under the other."}
	OpeningHoldsWrong = Problem{"conflict", "opening_holds_wrong",
		"The held balance is not the sum of the open holds, so the opening balance left out or misstated a hold.",
		"Undo the opening balance, and enter it again with exactly the holds that were open at its instant."}
	NoResult = Problem{"outcome_unknown", "no_result",
		"A dispute closed with no readable result, so its hold stays.",
		"Look the result up at the provider, and adopt the statement line that ends the hold."}
	NoLossAmount = Problem{"outcome_unknown", "no_loss_amount",
		"A dispute was lost and no event says for how much.",
		"Look the amount up at the provider, and adopt its statement line."}
	NoOriginal = Problem{"orphan", "no_original",
		"A refund, reversal or dispute refers to an operation that is not in the books.",
		"Import the statement that has its original and adopt that line; if the line does not give the id shown here, then accept this. If the original is older than the books, enter the wallet's opening balance."}
	TooMuchTaken = Problem{"over_refunded", "too_much_taken",
		"More was taken back than the operation moved.",
		"Compare its refunds, disputes and reversals with `lastro explain`, and take it up with the provider."}
	BelowZero = Problem{"negative_balance", "below_zero",
		"The wallet's available balance is below zero.",
		"Enter its opening balance if it had money before Lastro; otherwise reconcile it, or fund it."}
)

// Problems lists every problem that this package raises.
func Problems() []Problem {
	return []Problem{
		BodyUnreadable, NoAmount, EventUnknown, NoFee, AdoptedWithoutFee, TimeUnread, FiguresAssumed, PartialReturn, SplitIncomplete,
		NoHoldAmount, FiguresDoNotAdd, NetExceeded, OtherFigures, TooManyDeliveries, RecordsLost,
		RivalOutcomes, OutcomeDiffers, TwoSources, OpeningHoldsWrong, NoResult, NoLossAmount, NoOriginal, TooMuchTaken, BelowZero,
	}
}

// raise adds an exception about an event, once for each problem; once for each body if it is unreadable.
func (s *settlement) raise(problem Problem, e *Event, amount Money) {
	exception := problem.about(s.key, s.wallet(e), e.At, amount)
	exception.Detail = e.Detail
	if s.key.Kind == Note {
		exception.Reference = cmp.Or(e.Reference, s.key.ID)
	}
	if problem == NoAmount {
		exception.ID = DeriveID(exception.ID, strconv.FormatUint(e.Digest, 16))
	}
	if !slices.ContainsFunc(s.Exceptions, func(raised Exception) bool { return raised.ID == exception.ID }) {
		s.Exceptions = append(s.Exceptions, exception)
	}
}

func (p Problem) about(key Key, wallet Wallet, since Instant, amount Money) Exception {
	return Exception{ID: DeriveID(p.Code, key.String()), Problem: p, Wallet: wallet, Amount: amount, Reference: key.ID, Since: since}
}

func (p Problem) aboutWallet(wallet Wallet, since Instant, amount Money) Exception {
	return p.about(Key{Source: wallet.Source, Environment: wallet.Environment, ID: wallet.Name}, wallet, since, amount)
}
