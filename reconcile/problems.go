package reconcile

import "github.com/lastro-ledger/lastro/ledger"

func problem(kind ledger.ExceptionKind, code, what, advice string) ledger.Problem {
	return ledger.Problem{Kind: kind, Code: code, What: what, Advice: advice}
}

// The problems that reconciliation can show. Treat them as constants.
var (
	LineNotBooked = problem("missing_in_books", "line_not_booked",
		"The provider shows a movement that the books do not have.",
		"Have the webhook resent, or bring the line in with `lastro resolve adopt`.")
	NotOnStatement = problem("missing_in_statement", "not_on_statement",
		"The books have a movement that the provider's statement does not show.",
		"Check that the statement is whole. If its line is there under another date, pair them with `lastro resolve match`. If the webhook was a test or forged, disown it with `lastro void`.")
	AdoptedWithoutLine = problem("missing_in_statement", "adopted_without_line",
		"The books have an adopted line whose import was withdrawn.",
		"Import that statement again, or take the adoption back with `lastro undo`.")
	AdoptedApart = problem("conflict", "adopted_apart",
		"The lines of a split payment were adopted as separate money, so receipts and fees are wrong.",
		"Take the adoption back with `lastro undo`, then adopt the lines again.")
	PayoutNotAtBank = problem("missing_in_statement", "payout_not_at_bank",
		"A payout left the wallet and is not on the bank's statement.",
		"Import the account that it went to, match it by hand, or accept it if it paid someone else.")
	LineDiffers = problem("amount_mismatch", "line_differs",
		"The provider's statement and the books give one movement different amounts.",
		"Ask the provider which is right. If the statement is, book the difference with `lastro resolve adopt`.")
	BankDiffers = problem("amount_mismatch", "bank_differs",
		"The bank received another amount than the payout sent.",
		"Ask the bank or the provider for the difference, then accept this.")
	OrderDiffers = problem("amount_mismatch", "order_differs",
		"An order was paid with another amount than it asks for.",
		"Correct the order and import it again. Or charge or refund the difference, then accept this.")
	SeveralFit = problem("ambiguous_match", "several_fit",
		"Lines and movements of one amount could be paired in more than one way, so none was.",
		"Pair them with `lastro resolve match`, or import a file that has ids.")
	CountedTwice = problem("counted_twice", "counted_twice",
		"An adopted line's webhook seems to have come since, and the books count both.",
		"If they are the same money, confirm it with `lastro resolve match`, which reverses the adoption.")
	BalanceDiffers = problem("balance_mismatch", "balance_differs",
		"The provider's available balance differs from the books by more than the open items explain.",
		"If the wallet had money before Lastro, enter it with `lastro adjust opening`; otherwise import the statement of the days before.")
	HeldDiffers = problem("balance_mismatch", "held_differs",
		"The provider holds another amount than the books do.",
		"Compare the open holds with the provider's, and supply the missing event with `lastro adjust event`.")
	OrderUnpaid = problem("order_unpaid", "order_unpaid",
		"The shop has an order as paid, and the books have no payment for it.",
		"Look it up at the provider. If it was paid, adopt its statement line; if not, cancel the order and import it again.")
	NoOrder = problem("payment_without_order", "no_order",
		"A payment came in for which the shop has no order.",
		"Find the order and import it, or refund the payer.")
	PaidTwice = problem("paid_twice", "paid_twice",
		"An order that was already paid was paid again.",
		"Refund this payment; the refund's webhook clears this. If it was refunded already, accept this.")
	OrderInTwoWallets = problem("ambiguous_match", "order_in_two_wallets",
		"Payments to different wallets give one order's number. They may be two shops' orders.",
		"If so, undo the import and import each shop's orders with --source, and --wallet if need be. If one order was paid twice, refund this payment.")
	FeeDiffers = problem("fee_mismatch", "fee_differs",
		"The fee charged is not the one in the contract.",
		"Claim the difference from the provider and accept this, or enter the new schedule with `lastro fees set`.")
	PayoutOverdue = problem("payout_overdue", "payout_overdue",
		"A withdrawal has had no outcome for more than a day.",
		"Look it up at the provider. If it ended, supply the outcome with `lastro adjust event`.")
	DisputeOpen = problem("dispute_open", "dispute_open",
		"A dispute is open, and may be waiting for your answer.",
		"Answer it at the provider, then accept this. If it has ended, supply the outcome with `lastro adjust event`.")
	HoldOverdue = problem("hold_overdue", "hold_overdue",
		"A dispute has been open for more than three weeks.",
		"Look it up at the provider. If it ended, supply the outcome with `lastro adjust event`.")
	DeadlineNear = problem("dispute_deadline", "deadline_near",
		"A dispute's deadline is less than two days away, or has passed.",
		"Answer it at the provider, then accept this. If it has ended, supply the outcome with `lastro adjust event`.")
)

// Problems lists every problem that this package raises.
func Problems() []ledger.Problem {
	return []ledger.Problem{
		LineNotBooked, NotOnStatement, PayoutNotAtBank, LineDiffers, BankDiffers, OrderDiffers, SeveralFit, CountedTwice,
		BalanceDiffers, HeldDiffers, OrderUnpaid, NoOrder, PaidTwice, FeeDiffers, PayoutOverdue, HoldOverdue, DeadlineNear,
		AdoptedWithoutLine, AdoptedApart, OrderInTwoWallets, DisputeOpen,
	}
}
