package brazilpix

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// mainWallet is what a null or absent subAccount means.
const mainWallet = schema.MainWallet

// shape says where one event keeps its id and time, and how to read its money.
type shape struct {
	kind  ledger.Kind
	step  ledger.Step
	id    string
	times []string
	// money is nil for an event that moves none.
	money func(data schema.Object, event *ledger.Event)
}

// The envelope's eventId is never used: a block's creation and its outcome share it.
var shapes = map[string]shape{
	"payment_completed":      {ledger.Payment, ledger.Completed, "transactionId", []string{"completedAt"}, readPayment},
	"payment_expired":        {ledger.Payment, ledger.Expired, "transactionId", []string{"expiredAt"}, nil},
	"payment_failed":         {ledger.Payment, ledger.Failed, "transactionId", []string{"failedAt"}, nil},
	"refund_completed":       {ledger.Refund, ledger.Completed, "refundTransactionId", []string{"refundedAt", "completedAt"}, readRefund},
	"withdrawal_completed":   {ledger.Withdrawal, ledger.Completed, "withdrawalId", []string{"completedAt"}, readFeeInside},
	"withdrawal_failed":      {ledger.Withdrawal, ledger.Failed, "withdrawalId", []string{"failedAt"}, nil},
	"withdrawal_reversed":    {ledger.Reversal, ledger.Completed, "reversalTransactionId", []string{"reversedAt"}, readReversal},
	"balance_block_created":  {ledger.Dispute, ledger.Opened, "blockId", []string{"createdAt"}, readBlock},
	"balance_block_approved": {ledger.Dispute, ledger.Lost, "blockId", []string{"resolvedAt"}, readBlock},
	"balance_block_rejected": {ledger.Dispute, ledger.Won, "blockId", []string{"resolvedAt"}, readBlock},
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
	*key = ledger.Key{Environment: environment(data), Kind: shape.kind}
	*event = ledger.Event{
		Step:       shape.step,
		Wallet:     cmp.Or(payload.Name("subAccount"), mainWallet),
		EndToEndID: data.Text("e2eId"),
		Reference:  data.Text("externalReference"),
	}
	at, unread := data.Moment(shape.times...)
	if event.At = at; at == 0 {
		var alsoUnread string
		event.At, alsoUnread = payload.Moment("timestamp")
		unread = cmp.Or(unread, alsoUnread)
	}

	switch {
	case name == "":
	case !known:
		event.Detail = name
		return schema.ErrUnknownEvent
	case shape.money == nil:
		key.ID = data.Name(shape.id)
		event.Amount, event.Detail = data.Shown("amount", ledger.ParseReais), data.Text("failureReason")
	default:
		key.ID = data.NeededName(shape.id)
		data.RequireBRL("currency")
		if shape.money(data, event); unread != "" {
			event.Assume(ledger.AssumedTime, unread)
		}
	}
	return nil
}

func environment(data schema.Object) ledger.Environment {
	switch name := data.Name("environment"); {
	case strings.EqualFold(name, string(ledger.Production)):
		return ledger.Production
	case strings.EqualFold(name, string(ledger.Sandbox)):
		return ledger.Sandbox
	case name != "":
		data.Refuse("environment", errors.New("neither production nor sandbox"))
	}
	return ""
}

func readFeeInside(data schema.Object, event *ledger.Event) {
	data.ReadFeeInside(event, "amount", "feeAmount", "netAmount", ledger.ParseReais)
}

func readPayment(data schema.Object, event *ledger.Event) {
	readFeeInside(data, event)
	for _, share := range data.Objects("split", schema.MaxShares) {
		event.Shares = append(event.Shares, ledger.Share{
			Wallet: cmp.Or(share.Name("subAccount"), mainWallet),
			Amount: share.NeededFigure("amount", ledger.ParseReais).Value,
		})
	}
	ledger.SortShares(event.Shares)
}

// A refund's netAmount is not read: its meaning changed between versions of the payload.
func readRefund(data schema.Object, event *ledger.Event) {
	event.Amount = data.NeededFigure("amount", ledger.ParseReais)
	event.Fee = data.Figure("feeAmount", ledger.ParseReais)
	event.Original = data.Text("originalTransactionId")
}

func readReversal(data schema.Object, event *ledger.Event) {
	readFeeInside(data, event)
	event.Original = data.Text("originalTransactionId")
}

func readBlock(data schema.Object, event *ledger.Event) {
	event.Original, event.Detail = data.Text("transactionId"), data.Text("referenceNumber")
	switch cause := ledger.Cause(strings.ToLower(data.Text("blockType"))); cause {
	case ledger.ForMED, ledger.ForJudicial, ledger.ForAdministrative:
		event.Cause = cause
	default:
		event.Cause = ledger.ForOther
	}
	if event.Step == ledger.Opened {
		event.Amount = data.NeededFigure("amount", ledger.ParseReais)
		return
	}
	event.Amount = data.Figure("amount", ledger.ParseReais)
	heldAt, unread := data.Moment("createdAt")
	if event.WasHeld, event.HeldAt = true, heldAt; unread != "" {
		event.Assume(ledger.AssumedHoldTime, unread)
	}
}

// Counterpart implements schema.Provider.
func (Provider) Counterpart(payload schema.Object) schema.Counterpart {
	data := payload.Object("data")
	return schema.Counterpart{Name: data.Text("counterpartName"), Document: data.Text("counterpartDocument")}
}

// Metadata implements schema.Provider.
func (Provider) Metadata(payload schema.Object) schema.Object {
	return payload.Object("data").Object("metadata")
}

// Lags implements schema.Provider. A withdrawal is reserved for up to six hours before its one event.
func (Provider) Lags(kind ledger.Kind) schema.Lags {
	if kind == ledger.Withdrawal {
		return schema.Lags{Debit: 6 * time.Hour}
	}
	return schema.Lags{}
}
