package payzu

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// The money fields. PayZu documents them for PAYMENT_PAID only; on every other event
// they are assumed from the REST resource of the same name.
const (
	amountField   = "amount"
	feeField      = "serviceFee"
	netField      = "netAmount"
	endToEndField = "endToEndId"

	// These are assumed on every event.
	debitedField    = "totalDebited"
	blockedField    = "blockedAmount"
	settledField    = "settledAmount"
	disputeFeeField = "feeCharged"
	resultField     = "analysisResult"
	deadlineField   = "dueAt"
)

// shape says where one event keeps its id, and how to read the rest of it.
type shape struct {
	kind       ledger.Kind
	step       ledger.Step
	id         string
	movesMoney bool
	read       func(data schema.Object, event *ledger.Event)
}

var shapes = map[string]shape{
	"PAYMENT_CREATED":            {ledger.Payment, ledger.Created, "paymentId", false, readShown},
	"PAYMENT_PAID":               {ledger.Payment, ledger.Completed, "paymentId", true, readReceipt},
	"PAYMENT_EXPIRED":            {ledger.Payment, ledger.Expired, "paymentId", false, readShown},
	"PAYMENT_REFUNDED":           {ledger.Refund, ledger.Completed, "paymentId", true, readBankRefund},
	"DEPOSIT_RECEIVED":           {ledger.Deposit, ledger.Completed, "depositId", true, readReceipt},
	"WITHDRAW_CREATED":           {ledger.Withdrawal, ledger.Opened, "withdrawId", true, readFeeOnTop},
	"WITHDRAW_COMPLETED":         {ledger.Withdrawal, ledger.Completed, "withdrawId", true, readWithdrawalOutcome},
	"WITHDRAW_FAILED":            {ledger.Withdrawal, ledger.Failed, "withdrawId", true, readWithdrawalOutcome},
	"WITHDRAW_REFUND_RECEIVED":   {ledger.Reversal, ledger.Completed, "", true, readReturn},
	"REFUND_COMPLETED":           {ledger.Refund, ledger.Completed, "refundId", true, readRefund},
	"REFUND_FAILED":              {ledger.Refund, ledger.Failed, "refundId", false, readFailedRefund},
	"INTERNAL_TRANSFER_SENT":     {ledger.Transfer, ledger.Sent, "transferId", true, readFeeOnTop},
	"INTERNAL_TRANSFER_RECEIVED": {ledger.Transfer, ledger.Received, "transferId", true, readTransferReceived},
	"INFRACTION_OPENED":          {ledger.Dispute, ledger.Opened, "protocol", true, readDispute},
	"INFRACTION_CLOSED":          {ledger.Dispute, ledger.Closed, "protocol", true, readDisputeOutcome},
	"INFRACTION_DEADLINE":        {ledger.Dispute, ledger.Reminded, "protocol", false, readReminder},
	"ACCOUNT_BLOCKED":            {ledger.Restriction, ledger.Blocked, "", false, readRestriction},
	"ACCOUNT_UNBLOCKED":          {ledger.Restriction, ledger.Unblocked, "", false, readRestriction},
}

// Read implements schema.Provider.
func (Provider) Read(payload schema.Object, operations *schema.Operations) {
	operations.Add(payload, read)
}

func read(payload schema.Object, keyed *schema.KeyedEvent) error {
	key, event := &keyed.Key, &keyed.Event
	data := payload.Object("data")
	name := payload.NeededName("event")
	shape, known := shapes[name]
	at, unread := payload.Moment("sentAt")
	*event = ledger.Event{
		Step:       shape.step,
		Wallet:     payload.Name("accountId"),
		At:         at,
		EndToEndID: data.Text(endToEndField),
		Reference:  data.Text("externalRef"),
	}
	switch {
	case name == "":
		return nil
	case !known:
		event.Detail = name
		return schema.ErrUnknownEvent
	}

	shape.read(data, event)
	*key = ledger.Key{Kind: shape.kind, Scope: Provider{}.Scope(event.Wallet)}
	switch {
	case shape.kind == ledger.Restriction:
		key.ID = event.At.String() // these events have no id
	case shape.kind == ledger.Reversal && ledger.IsReturnID(event.EndToEndID):
		key.ID = event.EndToEndID // partial returns share their withdrawId
	case shape.kind == ledger.Reversal:
		key.ID = payload.NeededName("id")
	case shape.movesMoney:
		key.ID = data.NeededName(shape.id)
	default:
		key.ID = data.Name(shape.id)
	}
	if shape.movesMoney {
		payload.NeededName("accountId")
		if data.RequireBRL("currency"); unread != "" {
			event.Assume(ledger.AssumedTime, unread)
		}
	}
	return nil
}

func readShown(data schema.Object, event *ledger.Event) {
	event.Amount = data.Shown(amountField, ledger.ParseCentavos)
}

func readAmount(data schema.Object, event *ledger.Event) {
	event.Amount = data.NeededFigure(amountField, ledger.ParseCentavos)
}

func readFeeOnTop(data schema.Object, event *ledger.Event) {
	readAmount(data, event)
	event.Fee = data.Figure(feeField, ledger.ParseCentavos)
	if event.Fee.Given {
		expect(data, event, debitedField, event.Amount.Value+event.Fee.Value)
	}
}

// expect doubts an event whose field is there and is not what the posting rules take it to be.
func expect(data schema.Object, event *ledger.Event, field string, amount ledger.Money) {
	if text := data.Text(field); text != "" {
		if stated, err := ledger.ParseCentavos(text); err != nil || stated != amount {
			event.Assume(ledger.AssumedEffect, fmt.Sprintf("%s is %.20s, not %d", field, text, int64(amount)))
		}
	}
}

func readTransferReceived(data schema.Object, event *ledger.Event) {
	readAmount(data, event)
	expect(data, event, netField, event.Amount.Value)
}

func readReceipt(data schema.Object, event *ledger.Event) {
	data.ReadFeeInside(event, amountField, feeField, netField, ledger.ParseCentavos)
	expect(data, event, blockedField, 0)
}

// The bank takes back the whole amount, and charges nothing for it.
func readBankRefund(data schema.Object, event *ledger.Event) {
	readAmount(data, event)
	event.Fee, event.Original = ledger.Given(0), data.Text("paymentId")
}

func readRefund(data schema.Object, event *ledger.Event) {
	readFeeOnTop(data, event)
	event.Original = refunded(data)
}

func readFailedRefund(data schema.Object, event *ledger.Event) {
	readShown(data, event)
	event.Original = refunded(data)
}

func refunded(data schema.Object) string {
	return cmp.Or(data.Text("paymentId"), data.Text("depositId"))
}

func readWithdrawalOutcome(data schema.Object, event *ledger.Event) {
	event.Amount = data.Figure(amountField, ledger.ParseCentavos)
	event.Fee = data.Figure(feeField, ledger.ParseCentavos)
	if event.WasHeld = true; event.Amount.Given && event.Fee.Given {
		expect(data, event, debitedField, event.Amount.Value+event.Fee.Value)
	}
}

// Nothing is known of this event's body.
func readReturn(data schema.Object, event *ledger.Event) {
	if event.Amount = data.Figure(netField, ledger.ParseCentavos); !event.Amount.Given {
		readAmount(data, event)
	}
	event.Fee, event.Original = ledger.Given(0), data.Text("withdrawId")
	expect(data, event, amountField, event.Amount.Value)
	expect(data, event, feeField, 0)
	if event.Assumed |= ledger.AssumedWhole; !ledger.IsReturnID(event.EndToEndID) {
		event.Assume(ledger.AssumedEffect, "no id tells this return from a copy of it")
	}
}

func readDispute(data schema.Object, event *ledger.Event) {
	event.Cause, event.Deadline = ledger.ForMED, data.Instant(deadlineField)
	event.Amount = data.Figure(blockedField, ledger.ParseCentavos)
}

func readDisputeOutcome(data schema.Object, event *ledger.Event) {
	readDispute(data, event)
	event.WasHeld = true
	switch result := data.Text(resultField); {
	case strings.EqualFold(data.Text("status"), "CANCELLED"):
		event.Step = ledger.Cancelled
		expect(data, event, settledField, 0)
		expect(data, event, disputeFeeField, 0)
		return
	case strings.EqualFold(result, "AGREED"):
		event.Step, event.Settled = ledger.Lost, data.Figure(settledField, ledger.ParseCentavos)
		if !event.Settled.Given {
			event.Assume(ledger.AssumedLoss, "no "+settledField)
		} else if event.Settled.Value == 0 {
			event.Assume(ledger.AssumedEffect, "lost, yet "+settledField+" is 0")
		}
	case strings.EqualFold(result, "DISAGREED"):
		event.Step = ledger.Won
		expect(data, event, settledField, 0)
	}
	if event.Fee = data.Figure(disputeFeeField, ledger.ParseCentavos); !event.Fee.Given && event.Step != ledger.Closed {
		event.Assume(ledger.AssumedFee, "no "+disputeFeeField)
	}
}

func readReminder(data schema.Object, event *ledger.Event) {
	event.Cause, event.Deadline = ledger.ForMED, data.Instant(deadlineField)
	if hours, err := strconv.ParseUint(data.Text("hoursRemaining"), 10, 16); event.Deadline == 0 && err == nil && event.At != 0 {
		event.Deadline = event.At.Add(time.Duration(hours) * time.Hour)
	}
}

func readRestriction(data schema.Object, event *ledger.Event) {
	event.At = cmp.Or(data.Instant("changedAt"), event.At)
}

// Metadata implements schema.Provider.
func (Provider) Metadata(payload schema.Object) schema.Object {
	return payload.Object("data").Object("metadata")
}

// Lags implements schema.Provider. A delivery that fails holds back the later ones for up to 18 hours.
// A refund is debited when it is requested; that it settles within two days, or a month if its line is still pending, is assumed.
func (Provider) Lags(kind ledger.Kind) schema.Lags {
	lags := schema.Lags{Queue: 18 * time.Hour}
	if kind == ledger.Refund {
		lags.Debit, lags.Pending = 48*time.Hour, 30*24*time.Hour
	}
	return lags
}

// IsFree implements schema.Provider. A refund under its payment's own id is the payer's bank taking the payment back.
func (Provider) IsFree(operation ledger.Operation) bool {
	return operation.Kind == ledger.Refund && operation.ID == operation.Names().Original
}

// DefaultWallet implements schema.Provider. A wallet is named by its account's id.
func (Provider) DefaultWallet() string { return "" }

// Scope implements schema.Provider. Both accounts of a transfer use the same id.
func (Provider) Scope(wallet string) string { return wallet }
